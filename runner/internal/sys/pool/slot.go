package pool

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"slices"

	"github.com/loop/loop/runner/internal/sys/disk"
	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/internal/sys/sandbox"
	"github.com/loop/loop/runner/internal/sys/secrets"
	"github.com/loop/loop/runner/internal/toolchain"
	"github.com/loop/loop/runner/internal/toolchain/results"
	"github.com/loop/loop/runner/internal/toolchain/testrun"
)

// A Slot is one worktree, with a temporary folder and ports. It belongs to its holder.
type Slot struct {
	Dir string

	pool   *Pool
	owner  string // The pool's lock guards it.
	commit string // The slot was last prepared at this commit.
	used   bool   // The present owner has used the worktree before.
	inheritedEnv
	resources
}

// Run runs commands, in the sandbox, on the commit that the slot was prepared at.
func (s *Slot) Run(ctx context.Context, commands []string, log io.Writer) (results.Reports, error) {
	return s.run(ctx, commands, Trial{Log: log})
}

func (s *Slot) run(ctx context.Context, commands []string, t Trial) (results.Reports, error) {
	p := s.pool
	tracked, err := p.Repo.Paths(s.commit)
	if err != nil {
		return nil, err
	}
	if err := p.linkSiblings(ctx, s.Dir, s.commit, commands); err != nil {
		return nil, err
	}
	bench := testrun.Bench{
		Tracked: tracked, Dir: s.Dir, Env: s.testEnv(), Log: t.Log, Reports: p.reports, GoOn: t.goOn,
		Limit: min(p.Limit, cmp.Or(t.Limit, p.Limit)), Idle: p.idle, Memory: p.memory, Writable: s.Writable(),
	}
	stopWatching := s.watchDisk()
	reports, err := bench.Run(ctx, commands)
	errFilled := stopWatching()
	for _, r := range reports {
		if len(results.Reports{r}.Failing()) > 0 && err == nil {
			err = disk.Probe(r.Output, s.Dir, s.temp, os.TempDir())
		}
	}
	if err != nil {
		return reports, err
	}
	return reports, errFilled
}

// Writable returns where a sandboxed process in the slot may write, or nil if the sandbox is off or there is none.
// The slot's temporary folder lies in one of them.
func (s *Slot) Writable() []string {
	repo := s.pool.Repo
	writable := sandbox.Writable(s.pool.sandbox, repo.Root, s.Dir)
	if scratch := repo.LFSScratch(); scratch != "" && writable != nil {
		return append(writable, scratch)
	}
	return writable
}

func (s *Slot) testEnv() []string {
	return slices.Concat(s.commonEnv(s.testVariables), secrets.Environ(s.pool.keys...))
}

// AddForPerson makes a worktree at dir for a person, outside the pool. It has all that a slot has before set-up, and the user's own repository.
func (p *Pool) AddForPerson(ctx context.Context, dir, commit string) error {
	w, err := p.Repo.Worktrees.AddForPerson(ctx, dir, commit)
	if err != nil {
		return err
	}
	if err := p.linkSiblings(ctx, dir, commit, nil); err != nil {
		return err
	}
	if err := p.populate(ctx, w, commit); err != nil && !isSetupError(err) { // The person may be there to mend that.
		return err
	}
	if err := w.LendSubmodules(ctx, git.Loan{}); err != nil {
		return err
	}
	_, err = w.RestoreSubmoduleEdits(ctx, commit)
	return err
}

// Wipe removes all that a turn left, and with it the worktree.
func (s *Slot) Wipe(ctx context.Context) error {
	s.release()
	return Discard(ctx, s.pool.Repo, s.Dir)
}

// Discard removes the worktree at dir, which nobody holds, with its temporary folder.
func Discard(ctx context.Context, repo *git.Repo, dir string) error {
	errTemp := git.RemoveAll(tempFolder(dir))
	errWorktree := repo.Worktrees.Remove(ctx, dir)
	return errors.Join(errTemp, errWorktree)
}

// Work returns what the holder of the worktree at dir has changed. It is the zero Work if the worktree is gone.
func Work(ctx context.Context, repo *git.Repo, dir string) (git.Work, error) {
	w, ok := repo.Worktrees.Open(dir)
	if !ok {
		return git.Work{}, nil
	}
	return w.Work(ctx, toolchain.Leftovers())
}

// Snapshot returns the tree of the [Work] at dir, or "" if the worktree is gone.
func Snapshot(ctx context.Context, repo *git.Repo, dir string) (string, error) {
	work, err := Work(ctx, repo, dir)
	return work.Tree, err
}
