package tool

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/google/jsonschema-go/jsonschema"
)

// A Registry holds the packs that are loaded. The zero Registry is empty, and it is safe for concurrent use.
type Registry struct {
	mu    sync.Mutex
	packs map[string]*loadedPack
}

type loadedPack struct {
	Pack
	entries []entry
	sources []*source
}

// An entry is a tool that has been checked, with its defaults filled in.
type entry struct {
	Tool
	schema *jsonschema.Resolved
}

var (
	packID = regexp.MustCompile(`^[a-z][a-z\d-]*$`) // It has no underscore, so that no two tools share a wire name.
	toolID = regexp.MustCompile(`^[a-z][a-z\d-]*/[\w-]+$`)
)

const maxWireName = 64

// Load adds packs: all of them, or with an error none. One whose id is loaded already is passed over.
func (r *Registry) Load(packs ...Pack) error {
	var fresh []*loadedPack
	for _, p := range packs {
		l, err := prepare(p)
		if err != nil {
			return err
		}
		fresh = append(fresh, l)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.packs == nil {
		r.packs = map[string]*loadedPack{}
	}
	for _, p := range fresh {
		r.packs[p.ID] = cmp.Or(r.packs[p.ID], p)
	}
	return nil
}

func prepare(p Pack) (*loadedPack, error) {
	if !packID.MatchString(p.ID) {
		return nil, fmt.Errorf("%q cannot be a pack's id; use lower-case letters, digits and dashes", p.ID)
	}
	if p.ID == AdhocPack || p.ID == SearchPack {
		return nil, fmt.Errorf("the pack id %s is reserved; choose another", p.ID)
	}
	var entries []entry
	for _, t := range p.Tools {
		e, err := newEntry(t, p, entries)
		if err != nil {
			return nil, err
		}
		entries = append(entries, e)
	}
	slices.SortFunc(entries, byID)
	sources, err := sourcesOf(p)
	return &loadedPack{p, entries, sources}, err
}

// newEntry checks a tool that is to join others in a pack.
func newEntry(t Tool, p Pack, others []entry) (entry, error) {
	pack := p.ID
	t.Vendor = p.Vendor
	t.Capability = cmp.Or(t.Capability, t.ID)
	t.Timeout = cmp.Or(t.Timeout, defaultTimeout)
	t.MaxOutput = cmp.Or(t.MaxOutput, defaultMaxOutput)
	runnable := t.Run != nil || t.relay != nil
	hasEffect := slices.Contains([]Effect{Reads, Writes, Executes, External}, t.Effect)
	switch {
	case !toolID.MatchString(t.ID) || t.Pack() != pack || len(t.WireName()) > maxWireName:
		const format = "%q cannot be the id of a tool of %s; write %[2]s/NAME, in at most %d letters, digits, dashes and underscores"
		return entry{}, fmt.Errorf(format, t.ID, pack, maxWireName)
	case slices.ContainsFunc(others, func(e entry) bool { return e.ID == t.ID }):
		return entry{}, fmt.Errorf("there are two tools %s", t.ID)
	case !runnable || !hasEffect || !strings.HasPrefix(t.Capability, pack+"/"):
		return entry{}, fmt.Errorf("the tool %s needs a Run, an Effect, and a Capability of its own pack", t.ID)
	case t.Timeout < 0 || t.MaxOutput < 0:
		return entry{}, fmt.Errorf("the tool %s has a negative limit", t.ID)
	}
	e := entry{Tool: t}
	if err := e.closeSchema(); err != nil {
		return entry{}, fmt.Errorf("the schema of %s: %w", t.ID, err)
	}
	return e, nil
}

func byID(a, b entry) int { return strings.Compare(a.ID, b.ID) }

func (r *Registry) all() []*loadedPack {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.SortedFunc(maps.Values(r.packs), func(a, b *loadedPack) int { return strings.Compare(a.ID, b.ID) })
}

// Packs returns the loaded packs, sorted by id, with their tools' defaults filled in. It discovers nothing.
func (r *Registry) Packs() []Pack {
	var packs []Pack
	for _, l := range r.all() {
		p := l.Pack
		p.Tools = toolsOf(l.entries)
		packs = append(packs, p)
	}
	return packs
}

func toolsOf(entries []entry) []Tool {
	tools := make([]Tool, len(entries))
	for i, e := range entries {
		tools[i] = e.Tool
	}
	return tools
}

// Grant returns the tools that the grants allow. It is an error if one names nothing that is loaded.
func (r *Registry) Grant(ctx context.Context, grants Grants) (*Set, error) {
	if err := r.Check(grants); err != nil {
		return nil, err
	}
	packs := r.all()
	all, err := gather(ctx, packs, grants)
	if err != nil {
		return nil, err
	}
	set := Set{known: known(packs, all.entries, grants)}
	for _, refused := range all.refused {
		if slices.Contains(grants, refused.tool.ID) && !slices.Contains(namesOf(all.entries), refused.tool.ID) {
			return nil, refused.reason
		}
		if grants.Allow(refused.tool) {
			set.refused = append(set.refused, refused.reason)
		}
	}
	if err := grants.check(packs, all.entries); err != nil {
		return nil, err
	}
	set.entries = slices.DeleteFunc(all.entries, func(e entry) bool { return !grants.Allow(e.Tool) })
	slices.SortFunc(set.entries, byID)
	return &set, nil
}

// known returns a function that tells the id of an existing pack or tool, granted or not, from a typo.
// A source that the grants do not reach is never asked, and so may have any tool.
func known(packs []*loadedPack, tools []entry, grants Grants) func(id string) bool {
	ids := map[string]bool{}
	var unasked []string
	for _, l := range packs {
		ids[l.ID] = true
		for _, s := range l.sources {
			if !slices.ContainsFunc(grants, s.reachedBy) {
				unasked = append(unasked, s.prefix)
			}
		}
	}
	for _, e := range tools {
		ids[e.ID] = true
	}
	return func(id string) bool {
		return ids[id] || slices.ContainsFunc(unasked, func(prefix string) bool { return strings.HasPrefix(id, prefix) })
	}
}

// gather returns the packs' own tools, and those of the sources that the grants reach.
func gather(ctx context.Context, packs []*loadedPack, grants Grants) (all discovered, err error) {
	for _, l := range packs {
		all.entries = append(all.entries, l.entries...)
		for _, s := range l.sources {
			if !slices.ContainsFunc(grants, s.reachedBy) {
				continue
			}
			found, err := s.find(ctx, l)
			if err != nil {
				return discovered{}, fmt.Errorf("%s: %w", s.name, err)
			}
			all.entries = append(all.entries, found.entries...)
			all.refused = append(all.refused, found.refused...)
		}
	}
	return all, nil
}

// Check returns the errors of [Registry.Grant] that can be found without discovering any tool.
func (r *Registry) Check(grants Grants) error {
	packs := r.all()
	certain := slices.Clone(grants)
	var entries []entry
	for _, l := range packs {
		entries = append(entries, l.entries...)
		for _, s := range l.sources {
			certain = slices.DeleteFunc(certain, s.reachedBy)
		}
	}
	return certain.check(packs, entries)
}

// Close ends whatever the packs have started.
func (r *Registry) Close() (err error) {
	for _, l := range r.all() {
		if l.Close != nil {
			err = errors.Join(err, l.Close())
		}
	}
	return err
}
