package tool

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// A Source is a part of a pack, such as one server, whose tools are not known until it is asked.
type Source struct {
	// Capability is "pack/word", with at most 32 letters, digits and dashes in the word.
	// Its tools have it unless they say otherwise, and their ids are "pack/word_name".
	Capability string
	// Discover returns its tools. It is first called when a grant of the pack, of the capability or of
	// such an id is put to use, and again only if it failed. See also [Set.Refused].
	Discover func(ctx context.Context) ([]Tool, error)
}

var sourceWord = regexp.MustCompile(`^[a-zA-Z\d-]{1,32}$`) // It has no underscore, so that an id shows its source.

// A source is a Source, or a pack's own Discover, with what it has found.
type source struct {
	name       string // the grant that covers it
	prefix     string // how the ids of its tools begin
	capability string // the capability of the tools that name none
	discover   func(ctx context.Context) ([]Tool, error)

	lock  chan struct{} // guards found; unlike a mutex, it can be given up on
	found *discovered   // nil until discover has worked
}

type discovered struct {
	entries []entry
	refused []refusal
}

// A refusal says why a discovered tool is left out.
type refusal struct {
	tool   Tool
	reason error
}

func sourcesOf(p Pack) (sources []*source, err error) {
	if p.Discover != nil {
		sources = append(sources, &source{name: p.ID, prefix: p.ID + "/", discover: p.Discover, lock: make(chan struct{}, 1)})
	}
	for _, s := range p.Sources {
		word, inPack := strings.CutPrefix(s.Capability, p.ID+"/")
		switch {
		case !inPack || !sourceWord.MatchString(word):
			const format = "%q cannot name a source of %s; write %[2]s/NAME, with at most 32 letters, digits and dashes in the name"
			return nil, fmt.Errorf(format, s.Capability, p.ID)
		case s.Discover == nil || slices.ContainsFunc(sources, func(other *source) bool { return other.name == s.Capability }):
			return nil, fmt.Errorf("%s, a source of %s, needs a Discover and a Capability of its own", s.Capability, p.ID)
		}
		sources = append(sources, s.load())
	}
	return sources, nil
}

func (s Source) load() *source {
	return &source{name: s.Capability, prefix: s.Capability + "_", capability: s.Capability, discover: s.Discover, lock: make(chan struct{}, 1)}
}

// ReachSource reports whether any grant may allow one of a source's tools.
func (g Grants) ReachSource(s Source) bool { return slices.ContainsFunc(g, s.load().reachedBy) }

// reachedBy reports whether a grant may allow one of the source's tools.
func (s *source) reachedBy(grant string) bool {
	return grant == s.name || strings.HasPrefix(s.name, grant+"/") || strings.HasPrefix(grant, s.prefix)
}

// find returns the source's tools. They come from elsewhere, so one that breaks the contract is merely left out.
func (s *source) find(ctx context.Context, pack *loadedPack) (*discovered, error) {
	select {
	case s.lock <- struct{}{}:
		defer func() { <-s.lock }()
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	if s.found != nil {
		return s.found, nil
	}
	tools, err := s.discover(ctx)
	if err != nil {
		return nil, err
	}
	s.found = &discovered{}
	for _, t := range tools {
		t.Capability = cmp.Or(t.Capability, s.capability)
		e, err := newEntry(t, pack.Pack, slices.Concat(pack.entries, s.found.entries))
		if err == nil && !strings.HasPrefix(t.ID, s.prefix) {
			err = fmt.Errorf("the id %s must begin with %s", t.ID, s.prefix)
		}
		if err != nil {
			s.found.refused = append(s.found.refused, refusal{t, err})
		} else {
			s.found.entries = append(s.found.entries, e)
		}
	}
	return s.found, nil
}
