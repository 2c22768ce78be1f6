package pool

import (
	"context"
	"errors"
	"io"
	"slices"

	"github.com/loop/loop/runner/internal/sys/disk"
	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/internal/toolchain"
)

// Prepare puts the slot at a commit, set up, and with a repository of its own. Ignored files, and an agent's
// branches and stash, stay only if the same holder left them. After a [SetupError] it has the commit's files all the same.
func (s *Slot) Prepare(ctx context.Context, commit string, log io.Writer) error {
	p := s.pool
	s.commit = commit
	if err := s.acquire(s.Dir); err != nil {
		return err
	}
	want, err := p.wantedStamp(ctx, commit)
	if err != nil {
		return err
	}
	if err := p.linkSiblings(ctx, s.Dir, commit, want.Commands); err != nil {
		return err
	}
	loan := git.Loan{Agent: p.forAgents(), Continued: p.forAgents() && s.used}
	w, due, errSetup := s.checkOut(ctx, commit, want)
	s.used = false
	if errSetup != nil && !isSetupError(errSetup) {
		return errSetup
	}
	if err := w.SaveState(holderName, s.owner); err != nil {
		return err
	}
	if err := s.isolate(ctx); err != nil {
		return err
	}
	if errSetup == nil {
		s.used = true
		errSetup = s.finishSetup(ctx, w, due, want, loan, log)
	}
	if err := w.Lend(ctx, loan); err != nil {
		return err
	}
	return errSetup
}

func isSetupError(err error) bool {
	_, is := errors.AsType[*SetupError](err)
	return is
}

// checkOut gives the slot the files of a commit, and says how much of set-up is due. Whatever is wrong with the old worktree, a new one is right.
func (s *Slot) checkOut(ctx context.Context, commit string, want stamp) (git.Worktree, setupScope, error) {
	p := s.pool
	if w, sound := p.Repo.Worktrees.Open(s.Dir); sound && w.Reusable() {
		due := p.due(w, want)
		if err := s.reset(ctx, w, commit, due); err == nil || isSetupError(err) || ctx.Err() != nil {
			return w, due, err
		}
	}
	w, err := p.Repo.Worktrees.Add(ctx, s.Dir)
	if err != nil {
		return w, setupFromScratch, err
	}
	if err := w.Checkout(ctx, commit, nil); err != nil {
		return w, setupFromScratch, err
	}
	if err := w.SaveState(builtName, commit); err != nil {
		return w, setupFromScratch, err
	}
	return w, setupFromScratch, p.populate(ctx, w, commit)
}

// finishSetup runs what is due of set-up, and puts back the edits inside submodules that the commit has kept.
// Set-up has the user's remotes and credentials even in an agent's slot, since it may fetch private dependencies.
func (s *Slot) finishSetup(ctx context.Context, w git.Worktree, due setupScope, want stamp, loan git.Loan, log io.Writer) error {
	var failure error
	if due != setupNone && len(want.Commands) > 0 {
		if err := w.Lend(ctx, git.Loan{Continued: loan.Continued}); err != nil {
			return err
		}
		failure = s.setUp(ctx, w, due, want, log)
	}
	edits, err := w.RestoreSubmoduleEdits(ctx, s.commit)
	if err != nil {
		return err
	}
	if edits != "" && failure == nil {
		return &SetupError{
			Reason: "it changes files inside a submodule or a nested repository, which no commit of this repository can hold",
			Output: edits + "\nUndo these edits, and make the change outside that folder. If it can be made only there, ask a person.",
		}
	}
	return failure
}

const holderName = "holder"

// Reclaim has Prepare keep the ignored files if nobody else has had the worktree since its holder, as in an earlier run.
func (s *Slot) Reclaim() {
	var last string
	if w, sound := s.pool.Repo.Worktrees.Open(s.Dir); sound && !s.used {
		w.LoadState(holderName, &last)
		s.used = last == s.owner
	}
}

// reset moves a worktree that has been used to a commit.
func (s *Slot) reset(ctx context.Context, w git.Worktree, commit string, due setupScope) error {
	var had stamp
	w.LoadState(stampName, &had)
	if due != setupNone { // If set-up is cut off, it must not be taken for done.
		if err := w.SaveState(stampName, had.unfinished(due)); err != nil {
			return err
		}
	}
	var err error
	switch {
	case due == setupFromScratch:
		err = w.Renew(ctx, commit, toolchain.Leftovers(), nil)
	case due == setupReinstall:
		err = w.Renew(ctx, commit, toolchain.Leftovers(), toolchain.BuildFolders())
	case due != setupNone || !s.used:
		err = w.Renew(ctx, commit, toolchain.Leftovers(), slices.Concat(toolchain.Dependencies(), toolchain.BuildFolders()))
	default:
		err = w.Checkout(ctx, commit, toolchain.Leftovers())
	}
	if err != nil {
		return err
	}
	if due >= setupReinstall {
		if err := toolchain.OutdatePackages(s.Dir, had.Sources); err != nil {
			return err
		}
	}
	if err := s.pool.invalidateBuilds(ctx, w, commit); err != nil {
		return err
	}
	return s.pool.populate(ctx, w, commit)
}

// populate gives a worktree what a checkout leaves out: its submodules, and the files to copy.
func (p *Pool) populate(ctx context.Context, w git.Worktree, commit string) error {
	copies, err := p.listCopies(ctx)
	if err != nil {
		return err
	}
	errModules := w.CheckOutSubmodules(ctx, toolchain.Leftovers())
	if err := w.CopyInto(commit, copies); err != nil {
		return err
	}
	if m, missing := errors.AsType[*git.SubmoduleError](errModules); missing {
		if err := disk.Probe(m.Output, w.Dir); err != nil {
			return err
		}
		return &SetupError{Reason: "the submodule " + m.Path + " cannot be checked out", Output: m.Output + "\n" +
			`Its commit must be in the user's checkout ("git submodule update --init --recursive") or at its URL, ` +
			`unless "git config submodule.NAME.update none" leaves it out.`}
	}
	return errModules
}
