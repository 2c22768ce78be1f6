// Package forge is the pack for one repository's issues, pull requests, reviews and checks.
//
// No tool takes an address, a repository or a token. The package knows no SDK, and no particular forge.
package forge

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/loop/loop/runner/forge"
	"github.com/loop/loop/runner/internal/forgeclient"
	"github.com/loop/loop/runner/tool"
)

// The capabilities. None includes another, and a grant of the whole pack leaves out the last.
const (
	reading   = "forge/read"
	writing   = "forge/write"
	reviewing = "forge/review"
	merging   = "forge/merge"
)

// Pack returns the tools for the repository around dir. They look for its forge when one is first used, and again only if that failed.
func Pack(access forge.Access, dir string) tool.Pack {
	s := &connector{access: access, dir: dir}
	return tool.Pack{
		ID:          "forge",
		Vendor:      tool.Loop,
		Description: "the repository's issues, pull requests, reviews and checks; forge/merge must be granted by name",
		Tools:       slices.Concat(s.readers(), s.writers()),
	}
}

// A connector opens the forge's client on first use.
type connector struct {
	access forge.Access
	dir    string
	mu     sync.Mutex
	opened *forgeclient.Client
}

func (s *connector) client(ctx context.Context) (_ *forgeclient.Client, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.opened == nil {
		s.opened, err = forgeclient.Open(ctx, s.access, s.dir)
	}
	return s.opened, err
}

// define makes a tool. Even what a write returns is untrusted, since an error quotes the forge.
func define[A any](
	s *connector, capability, name, description string, run func(context.Context, *forgeclient.Client, A) (string, error),
) tool.Tool {
	t := tool.Tool{
		ID: "forge/" + name, Description: description, Capability: capability, Explicit: capability == merging,
		Effect: tool.External, Timeout: 3 * time.Minute, MaxOutput: maxOutputBytes, Untrusted: true,
	}
	if capability == reading {
		t.Effect = tool.Reads
	}
	return tool.Typed(t, func(ctx context.Context, _ tool.Call, a A) (text string, err error) {
		if checked, ok := any(a).(interface{ check() error }); ok {
			if err := checked.check(); err != nil {
				return "", err
			}
		}
		c, err := s.client(ctx)
		if err == nil {
			text, err = run(ctx, c, a)
		}
		if err != nil {
			return "", tool.Errorf(codeFor(forge.CodeOf(err)), "%w", err)
		}
		return text, nil
	})
}

func codeFor(code forge.Code) tool.Code {
	switch code {
	case forge.Invalid, forge.NotFound:
		return tool.Invalid
	case forge.Denied:
		return tool.Denied
	case forge.Conflict:
		return tool.Conflict
	case forge.Unknown:
		return tool.Unknown
	}
	return tool.Failed
}

// numberArg is the argument of every tool that is about one issue or pull request.
type numberArg struct {
	Number int `json:"number" jsonschema:"of the issue or pull request"`
}

func (a numberArg) check() error {
	if a.Number < 1 {
		return tool.Errorf(tool.Invalid, "numbers begin at 1")
	}
	return nil
}
