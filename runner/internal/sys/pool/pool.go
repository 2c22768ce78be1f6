// Package pool lends out worktrees, set up and at a given commit. Resetting one
// costs a fraction of making one, and its stable path keeps build caches warm.
//
// It does not know what they are used for.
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
	Name   string // of its worktrees, before their number
	// Skipped has the detected commands of set-up that the suite can do without, and that fail.
	Skipped []string
	Limit   time.Duration // for each command

	setup    []string // as the settings give it; nil is detected
	idle     time.Duration
	memory   int64 // the bytes that a test command may use
	reports  []string
	keys     []string
	inputs   []string // globs of the files that set-up goes by, beside the usual ones
	patterns []string // of the files to copy, beside those in includeFile
	sandbox  config.Sandbox
	trials   chan struct{} // has a token for each that is under way; nil is no limit
	passes   passes
	siblings siblings
	checkout checkout

	mu    sync.Mutex
	slots []*Slot

	listing sync.Mutex
	copies  []string // nil until they are listed
}

// New returns a pool as the settings describe it. It makes nothing yet. Set-up
// that they do not name is detected from each commit.
func New(repo *git.Repo, folder, name string, c config.Config) *Pool {
	return &Pool{
		setup: c.Test.Setup,
		Repo:  repo, Folder: folder, Name: name, Limit: c.Timeouts.Test, sandbox: c.Sandbox,
		idle: c.Timeouts.Idle, reports: c.Test.Reports, keys: c.Test.Keys, inputs: c.Test.SetupInputs, patterns: c.Worktrees.Copy,
		trials: make(chan struct{}, testJobs(c.Test)), memory: testMemory(c.Test),
	}
}

// Hold returns the owner's slot: the one that it has, else the one at prefer if that is free, else any.
func (p *Pool) Hold(owner, prefer string) *Slot {
	p.mu.Lock()
	defer p.mu.Unlock()
	if i := slices.IndexFunc(p.slots, func(s *Slot) bool { return s.owner == owner }); i >= 0 {
		return p.slots[i]
	}
	if store.FolderOf(prefer) != p.Folder || p.at(prefer).owner != "" {
		for n := 1; n == 1 || p.at(prefer).owner != ""; n++ {
			prefer = filepath.Join(store.Nest(p.Folder), fmt.Sprintf("%s-%d", p.Name, n))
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

// Release frees the owner's slot, if it has one, with its temporary folder and its ports.
func (p *Pool) Release(owner string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, s := range p.slots {
		if s.owner == owner {
			s.owner = ""
			s.vacate()
		}
	}
}

// Remove removes the pool's worktrees, also those that earlier runs made, and git's records of any of loop's that are gone.
func (p *Pool) Remove(ctx context.Context) error {
	errs := []error{p.Repo.Worktrees.Sweep(ctx)}
	for _, dir := range store.Worktrees(p.Folder, p.Name+"-") {
		p.mu.Lock()
		s := p.at(dir)
		p.mu.Unlock()
		errs = append(errs, s.Wipe(ctx))
	}
	return errors.Join(errs...)
}

// forAgents reports whether agents work in the pool's worktrees, and so must not have the user's remotes and credentials.
func (p *Pool) forAgents() bool { return p.Name == store.Agents }
