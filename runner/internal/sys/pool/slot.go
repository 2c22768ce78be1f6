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
	owner  string // guarded by the pool's lock
	commit string // that it was last prepared at
	used   bool   // by this owner
	inheritance
	room
}

// Run runs commands, in the sandbox, on the commit that the slot was prepared at.
func (s *Slot) Run(ctx context.Context, commands []string, log io.Writer) (results.Reports, error) {
	return s.run(ctx, commands, log, false)
}

func (s *Slot) run(ctx context.Context, commands []string, log io.Writer, goOn bool) (results.Reports, error) {
	p := s.pool
	tracked, err := p.Repo.Paths(s.commit)
	if err != nil {
		return nil, err
	}
	if err := p.linkSiblings(ctx, s.Dir, s.commit, commands); err != nil {
		return nil, err
	}
	bench := testrun.Bench{Tracked: tracked, Dir: s.Dir, Limit: p.Limit, Idle: p.idle, Env: s.testEnv(), Log: log, Reports: p.reports, Writable: s.Writable()}
	bench.Memory = p.memory
	bench.GoOn = goOn
	stopWatching := s.watchDisk()
	reports, err := bench.Run(ctx, commands)
	errFilled := stopWatching()
	for _, r := range reports {
		if len(results.Reports{r}.Failing()) > 0 && err == nil {
			err = disk.Probe(r.Output, s.Dir, s.temp, os.TempDir())
		}
	}
	return reports, cmp.Or(err, errFilled)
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
	return slices.Concat(s.commonEnv(s.ofTests), secrets.Give(s.pool.keys...))
}

// Prepare puts the slot at a commit, set up, and with a repository of its own. Ignored files, and an agent's
// branches and stash, stay only if the same holder left them. After a [SetupError] it has the commit's files all the same.
func (s *Slot) Prepare(ctx context.Context, commit string, log io.Writer) error {
	p := s.pool
	s.commit = commit
	if err := s.occupy(s.Dir); err != nil {
		return err
	}
	want, err := p.recipeFor(ctx, commit)
	if err != nil {
		return err
	}
	if err := p.linkSiblings(ctx, s.Dir, commit, want.Commands); err != nil {
		return err
	}
	loan := git.Loan{Agent: p.forAgents(), Continued: p.forAgents() && s.used}
	w, due, unfit := s.checkOut(ctx, commit, want)
	s.used = false
	if unfit != nil && !isSetupError(unfit) {
		return unfit
	}
	if err := w.Remember(holderName, s.owner); err != nil {
		return err
	}
	if err := s.equip(ctx); err != nil {
		return err
	}
	if unfit == nil {
		s.used = true
		unfit = s.complete(ctx, w, due, want, loan, log)
	}
	if err := w.Lend(ctx, loan); err != nil {
		return err
	}
	return unfit
}

func isSetupError(err error) bool {
	_, is := errors.AsType[*SetupError](err)
	return is
}

// checkOut gives the slot the files of a commit, and says how much of set-up is due. Whatever is wrong with the old worktree, a new one is right.
func (s *Slot) checkOut(ctx context.Context, commit string, want stamp) (git.Worktree, work, error) {
	p := s.pool
	if w, sound := p.Repo.Worktrees.Open(s.Dir); sound && w.Reusable() {
		due := p.due(w, want)
		if err := s.reset(ctx, w, commit, due); err == nil || isSetupError(err) || ctx.Err() != nil {
			return w, due, err
		}
	}
	w, err := p.Repo.Worktrees.Add(ctx, s.Dir)
	if err != nil {
		return w, everything, err
	}
	if err := w.Checkout(ctx, commit, nil); err != nil {
		return w, everything, err
	}
	if err := w.Remember(builtName, commit); err != nil {
		return w, everything, err
	}
	return w, everything, p.furnish(ctx, w, commit)
}

// complete runs what is due of set-up, and puts back the edits inside submodules that the commit has kept.
// Set-up has the user's remotes and credentials even in an agent's slot, since it may fetch private dependencies.
func (s *Slot) complete(ctx context.Context, w git.Worktree, due work, want stamp, loan git.Loan, log io.Writer) error {
	var failure error
	if due != nothing && len(want.Commands) > 0 {
		if err := w.Lend(ctx, git.Loan{Continued: loan.Continued}); err != nil {
			return err
		}
		failure = s.setUp(ctx, w, due, want, log)
	}
	edits, err := s.pool.Repo.RestoreSubmoduleEdits(ctx, w, s.commit)
	if err != nil {
		return err
	}
	if edits != "" && failure == nil {
		return &SetupError{Reason: "it changes files inside a submodule or a nested repository, which no commit of this repository can hold", Output: edits +
			"\nUndo these edits, and make the change outside that folder. If it can be made only there, ask a person."}
	}
	return failure
}

const holderName = "holder"

// Reclaim has Prepare keep the ignored files if nobody else has had the worktree since its holder, as in an earlier run.
func (s *Slot) Reclaim() {
	var last string
	if w, sound := s.pool.Repo.Worktrees.Open(s.Dir); sound && !s.used {
		w.Recall(holderName, &last)
		s.used = last == s.owner
	}
}

// reset moves a worktree that has been used to a commit.
func (s *Slot) reset(ctx context.Context, w git.Worktree, commit string, due work) error {
	var had stamp
	w.Recall(stampName, &had)
	if due != nothing { // If set-up is cut off, it must not be taken for done.
		if err := w.Remember(stampName, had.unfinished(due)); err != nil {
			return err
		}
	}
	var err error
	switch {
	case due == everything:
		err = w.Renew(ctx, commit, toolchain.Leftovers(), nil)
	case due == reinstall:
		err = w.Renew(ctx, commit, toolchain.Leftovers(), toolchain.BuildFolders())
	case due != nothing || !s.used:
		err = w.Renew(ctx, commit, toolchain.Leftovers(), slices.Concat(toolchain.Dependencies(), toolchain.BuildFolders()))
	default:
		err = w.Checkout(ctx, commit, toolchain.Leftovers())
	}
	if err != nil {
		return err
	}
	if due >= reinstall {
		if err := toolchain.OutdatePackages(s.Dir, had.Sources); err != nil {
			return err
		}
	}
	if err := s.pool.forgetBuilds(ctx, w, commit); err != nil {
		return err
	}
	return s.pool.furnish(ctx, w, commit)
}

// furnish gives a worktree what a checkout leaves out: its submodules, and the files to copy.
func (p *Pool) furnish(ctx context.Context, w git.Worktree, commit string) error {
	copies, err := p.listCopies(ctx)
	if err != nil {
		return err
	}
	errModules := p.Repo.CheckOutSubmodules(ctx, w, toolchain.Leftovers())
	if err := p.Repo.CopyInto(w, commit, copies); err != nil {
		return err
	}
	if m, missing := errors.AsType[*git.SubmoduleError](errModules); missing {
		if err := disk.Probe(m.Output, w.Dir); err != nil {
			return err
		}
		return &SetupError{Reason: "the submodule " + m.Path + " cannot be checked out", Output: m.Output + "\n" +
			`Its commit must be in the user's checkout ("git submodule update --init --recursive") or at its URL, unless "git config submodule.NAME.update none" leaves it out.`}
	}
	return errModules
}

// Give makes a worktree at dir that is no slot, for a person. It has all that a slot has before set-up, and the user's own repository.
func (p *Pool) Give(ctx context.Context, dir, commit string) error {
	w, err := p.Repo.Worktrees.AddForPerson(ctx, dir, commit)
	if err != nil {
		return err
	}
	if err := p.linkSiblings(ctx, dir, commit, nil); err != nil {
		return err
	}
	if err := p.furnish(ctx, w, commit); err != nil && !isSetupError(err) { // the person may be there to mend that
		return err
	}
	if err := w.LendSubmodules(ctx, git.Loan{}); err != nil {
		return err
	}
	_, err = p.Repo.RestoreSubmoduleEdits(ctx, w, commit)
	return err
}

// Wipe removes all that a turn left, and with it the worktree.
func (s *Slot) Wipe(ctx context.Context) error {
	s.vacate()
	return Discard(ctx, s.pool.Repo, s.Dir)
}

// Discard removes the worktree at dir, which nobody holds, with its temporary folder.
func Discard(ctx context.Context, repo *git.Repo, dir string) error {
	return errors.Join(git.RemoveAll(tempFolder(dir)), repo.Worktrees.Remove(ctx, dir))
}

// Work returns what the holder of the worktree at dir has changed. It is the zero Work if the worktree is gone.
func Work(ctx context.Context, repo *git.Repo, dir string) (git.Work, error) {
	w, ok := repo.Worktrees.Open(dir)
	if !ok {
		return git.Work{}, nil
	}
	return w.Work(ctx, toolchain.Leftovers())
}

// Snapshot returns the tree of that work, or "" if the worktree is gone.
func Snapshot(ctx context.Context, repo *git.Repo, dir string) (string, error) {
	work, err := Work(ctx, repo, dir)
	return work.Tree, err
}
