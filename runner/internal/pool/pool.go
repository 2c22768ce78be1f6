// Package pool lends out worktrees, set up and at a given commit. Resetting one
// costs a fraction of making one, and its stable path keeps build caches warm.
//
// It does not know what they are used for.
package pool

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/loop/loop/runner/internal/git"
	"github.com/loop/loop/runner/internal/testrun"
	"github.com/loop/loop/runner/state"
)

// A Pool is a set of worktrees in one folder. It grows to the number that is
// held at once, and is safe for concurrent use.
type Pool struct {
	Repo   *git.Repo
	Folder string
	Name   string // of its worktrees, before their number
	Setup  []string
	Limit  time.Duration // for each command

	mu    sync.Mutex
	slots []*Slot
}

// Hold returns the owner's slot: the one that it has, else the one at prefer if that is free, else any.
func (p *Pool) Hold(owner, prefer string) *Slot {
	p.mu.Lock()
	defer p.mu.Unlock()
	if i := slices.IndexFunc(p.slots, func(s *Slot) bool { return s.owner == owner }); i >= 0 {
		return p.slots[i]
	}
	if filepath.Dir(prefer) != p.Folder || p.at(prefer).owner != "" {
		for n := 1; n == 1 || p.at(prefer).owner != ""; n++ {
			prefer = filepath.Join(p.Folder, fmt.Sprintf("%s-%d", p.Name, n))
		}
	}
	s := p.at(prefer)
	s.owner, s.used = owner, false
	return s
}

func (p *Pool) at(dir string) *Slot {
	if i := slices.IndexFunc(p.slots, func(s *Slot) bool { return s.Dir == dir }); i >= 0 {
		return p.slots[i]
	}
	p.slots = append(p.slots, &Slot{Dir: dir, pool: p})
	return p.slots[len(p.slots)-1]
}

// Release frees the owner's slot, if it has one.
func (p *Pool) Release(owner string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, s := range p.slots {
		if s.owner == owner {
			s.owner = ""
		}
	}
}

// Remove removes the pool's worktrees, also those that earlier runs made.
func (p *Pool) Remove(ctx context.Context) error {
	entries, _ := os.ReadDir(p.Folder)
	var errs []error
	for _, entry := range entries {
		if mine, _ := filepath.Match(p.Name+"-*", entry.Name()); !mine {
			continue
		}
		if w, ok := p.Repo.Worktree(filepath.Join(p.Folder, entry.Name())); ok {
			errs = append(errs, p.Repo.RemoveWorktree(ctx, w))
		}
	}
	return errors.Join(errs...)
}

// Test runs commands on a commit, in a worktree that holds nothing else but its
// dependencies. A set-up that fails there, and passes on base, is a refusal.
func (p *Pool) Test(ctx context.Context, owner, base, commit string, commands []string, log io.Writer) (testrun.Reports, *state.Refusal, error) {
	if len(commands) == 0 {
		return nil, nil, nil
	}
	slot := p.Hold(owner, "")
	defer p.Release(owner)
	err := slot.Prepare(ctx, commit, log)
	if setup, failed := errors.AsType[*SetupError](err); failed {
		if err := slot.Prepare(ctx, base, log); err != nil {
			return nil, nil, err
		}
		return nil, setup.Refusal(), nil
	} else if err != nil {
		return nil, nil, err
	}
	reports, err := slot.Run(ctx, commands, log)
	return reports, nil, err
}
