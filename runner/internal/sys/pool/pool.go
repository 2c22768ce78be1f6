// Package pool keeps worktrees that are set up and at a given commit, and runs tests, hooks and formatters in them.
// Resetting a worktree costs a fraction of making one, and its stable path keeps build caches warm. The package also
// finds the paths by which a change or a command would reach out of its worktree.
//
// It must not know about plans, attempts or the journal.
package pool

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/loop/loop/runner/config"
	"github.com/loop/loop/runner/internal/store"
	"github.com/loop/loop/runner/internal/sys/git"
)

// A Pool is a set of worktrees in one folder. It grows to the number that is
// held at once, and is safe for concurrent use.
type Pool struct {
	Repo   *git.Repo
	Folder string
	Name   string // Each worktree has this name, followed by a number.
	// Skipped has the detected commands of set-up that the suite can do without, and that fail.
	Skipped []string
	Limit   time.Duration // Each command may run for this long.

	setup    []string // If the settings give none, it is nil, and the commands are detected.
	idle     time.Duration
	memory   int64 // A test command may use this many bytes.
	reports  []string
	keys     []string
	inputs   []string // Set-up depends on the files that these globs match, besides the usual ones.
	patterns []string // They match the files to copy, besides those in includeFile.
	sandbox  config.Sandbox
	trials   chan struct{} // It holds a token for each trial that is under way. Nil means no limit.
	passes   passCache
	siblings siblings
	checkout checkoutCache

	mu    sync.Mutex
	slots []*Slot

	copiesMu sync.Mutex
	copies   []string // It is nil until the files are listed.
}

// New returns a pool as the settings describe it. It makes nothing yet. Set-up
// that they do not name is detected from each commit.
func New(repo *git.Repo, folder, name string, c config.Config) *Pool {
	return &Pool{
		Repo:     repo,
		Folder:   folder,
		Name:     name,
		Limit:    c.Timeouts.Test,
		setup:    c.Test.Setup,
		idle:     c.Timeouts.Idle,
		memory:   testMemory(c.Test),
		reports:  c.Test.Reports,
		keys:     c.Test.Keys,
		inputs:   c.Test.SetupInputs,
		patterns: c.Worktrees.Copy,
		sandbox:  c.Sandbox,
		trials:   make(chan struct{}, testJobs(c.Test)),
	}
}

// Hold returns the owner's slot: the one that it has, else the one at prefer if that is free, else any.
func (p *Pool) Hold(owner, prefer string) *Slot {
	p.mu.Lock()
	defer p.mu.Unlock()
	if i := slices.IndexFunc(p.slots, func(s *Slot) bool { return s.owner == owner }); i >= 0 {
		return p.slots[i]
	}
	s := p.freeSlot(prefer)
	s.owner = owner
	s.used = false
	return s
}

func (p *Pool) freeSlot(prefer string) *Slot {
	if store.FolderOf(prefer) == p.Folder {
		if s := p.slotAt(prefer); s.owner == "" {
			return s
		}
	}
	for n := 1; ; n++ {
		if s := p.slotAt(filepath.Join(store.Nest(p.Folder), fmt.Sprintf("%s-%d", p.Name, n))); s.owner == "" {
			return s
		}
	}
}

// slotAt returns the slot at dir, and adds one if there is none. The caller must hold the pool's lock.
func (p *Pool) slotAt(dir string) *Slot {
	if i := slices.IndexFunc(p.slots, func(s *Slot) bool { return s.Dir == dir }); i >= 0 {
		return p.slots[i]
	}
	p.slots = append(p.slots, &Slot{Dir: dir, pool: p})
	return p.slots[len(p.slots)-1]
}

// Release frees the owner's slot, if it has one, with its temporary folder and its ports.
func (p *Pool) Release(owner string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, s := range p.slots {
		if s.owner == owner {
			s.owner = ""
			s.release()
		}
	}
}

// Remove removes the pool's worktrees, also those that earlier runs made, and git's records of any of loop's that are gone.
func (p *Pool) Remove(ctx context.Context) error {
	errs := []error{p.Repo.Worktrees.Sweep(ctx)}
	for _, dir := range store.Worktrees(p.Folder, p.Name+"-") {
		p.mu.Lock()
		s := p.slotAt(dir)
		p.mu.Unlock()
		errs = append(errs, s.Wipe(ctx))
	}
	return errors.Join(errs...)
}

// forAgents reports whether agents work in the pool's worktrees, and so must not have the user's remotes and credentials.
func (p *Pool) forAgents() bool { return p.Name == store.Agents }
