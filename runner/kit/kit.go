// Package kit is how a program hands the built-in agent its providers and packs, and how the settings grant their tools.
//
// It knows no concrete provider or tool, and no task.
package kit

import (
	"context"
	"fmt"
	"slices"

	"github.com/loop/loop/runner/config"
	"github.com/loop/loop/runner/harness"
	"github.com/loop/loop/runner/tool"
)

// A Kit is what the built-in agent is made of. With the zero Kit there is no such agent.
type Kit struct {
	// Providers are by the name that an agent's "provider" has in the settings.
	Providers map[string]func(harness.Endpoint) harness.Provider
	// Packs returns the packs for the settings of the repository at root. It must start nothing.
	Packs func(c config.Config, root string) ([]tool.Pack, error)
}

// defaultGrant is the grant that stands for the default ones.
const defaultGrant = "default"

var defaultGrants = tool.Grants{"fs", "process", "goal", "git/read", "ask", "review"}

// A Box is the packs that are loaded for a repository, and what its settings grant of them. It is safe for concurrent use.
type Box struct {
	Grants   tool.Grants // the grants, with "default" spelled out
	registry tool.Registry
}

// Open loads the packs and checks the grants. It starts nothing.
func (k Kit) Open(c config.Config, root string) (*Box, error) {
	b := &Box{Grants: tool.Grants{}}
	if k.Packs != nil {
		packs, err := k.Packs(c, root)
		if err != nil {
			return nil, err
		}
		if err := b.registry.Load(packs...); err != nil {
			return nil, err
		}
	}
	grants := c.Grants
	if grants == nil {
		grants = []string{defaultGrant}
	}
	for _, grant := range grants {
		if grant != defaultGrant {
			b.add(grant)
			continue
		}
		for _, grant := range defaultGrants {
			if b.registry.Check(tool.Grants{grant}) == nil { // A kit need not have every pack.
				b.add(grant)
			}
		}
	}
	if err := b.registry.Check(b.Grants); err != nil {
		return nil, fmt.Errorf(`grants: %w; "loop tools" lists what can be granted`, err)
	}
	return b, nil
}

func (b *Box) add(grant string) {
	if !slices.Contains(b.Grants, grant) {
		b.Grants = append(b.Grants, grant)
	}
}

// Packs returns the packs that are loaded, whether granted or not. It starts nothing.
func (b *Box) Packs() []tool.Pack { return b.registry.Packs() }

// Tools returns the tools that are granted, and any more that are named. The first call starts the servers that they come from.
func (b *Box) Tools(ctx context.Context, more ...string) (*tool.Set, error) {
	return b.registry.Grant(ctx, slices.Concat(b.Grants, more))
}

// Close ends the servers that the tools have started.
func (b *Box) Close() error { return b.registry.Close() }
