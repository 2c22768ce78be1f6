package runner

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/loop/loop/runner/app/plugin"
	"github.com/loop/loop/runner/internal/attempt"
	"github.com/loop/loop/runner/internal/branch/history"
	"github.com/loop/loop/runner/internal/store"
	"github.com/loop/loop/runner/internal/store/journal"
	"github.com/loop/loop/runner/internal/sys/disk"
	"github.com/loop/loop/runner/internal/sys/pool"
	"github.com/loop/loop/runner/internal/sys/proc"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

// owner is whose the run's processes are. It goes by the journal's lock, and so needs no record that could be lost.
func (s site) owner() proc.Owner { return proc.OwnerOf(s.folder) }

// takeOver locks the journal, and brings the state up to date: with the last run, the user's changes and the inbox.
// The processes of the context that it returns are the run's.
func (r *run) takeOver(ctx context.Context, patience time.Duration) (_ context.Context, err error) {
	var lost error
	r.journal, r.state, err = journal.Open(ctx, r.folder, patience)
	if errors.Is(err, journal.ErrDamaged) && r.readsAnew {
		lost = err
		r.journal, r.state, err = journal.Replace(ctx, r.folder, patience)
	}
	if err != nil {
		return ctx, err
	}
	ctx = r.owner().Own(ctx)
	host := plugin.Host{Root: r.repo.Root, Spec: string(r.name), Consent: r.consent().requirePlugin}
	r.Commands = host.Add(ctx, r.Commands, r.Config.Plugins.Commands)
	if lost != nil {
		err = r.record(state.JournalLost{Reason: lost.Error() + ". A new one begins beside it, with the landed tasks that git has; budgets count from nothing again"})
	}
	for _, step := range []func(context.Context) error{r.clearUp, r.catchUp, func(context.Context) error { return r.readInbox(nil) }} {
		if err == nil {
			err = step(ctx)
		}
	}
	if err != nil {
		return ctx, errors.Join(err, r.journal.Close())
	}
	return ctx, nil
}

// clearUp ends what a dead run left running, removes its locks, and saves what is in its worktrees.
func (r *run) clearUp(ctx context.Context) error {
	if old := r.state.Document; old != "" && old != r.document {
		if _, err := os.Stat(filepath.Join(r.repo.Root, old)); err == nil {
			return fmt.Errorf("%s and %s would both land on %s; rename one of their folders", r.document, old, r.name.Branch())
		}
	}
	events := closing(r.state)
	if n := r.owner().EndAll(); n > 0 {
		events = append(events, state.Noted{Text: fmt.Sprintf("ended the processes that the last run left behind (%d)", n)})
	}
	if err := errors.Join(r.leaveTrace(), store.NoteHome(r.repo), r.repo.Worktrees.Sweep(ctx), r.repo.Refs.RemoveStaleLocks(r.name.Ref(), r.name.Kept()), r.record(events...)); err != nil {
		return err
	}
	if err := r.migrateTaskFiles(); err != nil {
		return err
	}
	if err := r.saveTurns(ctx); err != nil {
		return err
	}
	if err := r.relinkTaken(); err != nil {
		return err
	}
	return r.retireWorktrees(ctx)
}

// saveTurns saves the turns that the journal has as begun.
func (r *run) saveTurns(ctx context.Context) error {
	if len(r.state.Nodes) == 0 {
		return r.saveStrays(ctx)
	}
	for _, t := range r.state.Nodes {
		if t.Work.Unsaved == "" || t.Posting.Open() { // its worker may yet hand the turn in
			continue
		}
		in := attempt.Input{Spec: r.name, Task: specs.Task{ID: t.ID, Title: t.Title}, Work: t.Work}
		if err := r.workshop.Salvage(ctx, in); err != nil && !errors.Is(err, attempt.ErrWorktreeLost) {
			return fmt.Errorf("cannot save the last turn of task %s, which is in %s: %w; mend that and run again, or remove the folder to give the turn up", t.ID, t.Work.Unsaved, err)
		}
	}
	return nil
}

// saveStrays keeps what agents' worktrees hold where no journal says whose that is.
func (r *run) saveStrays(ctx context.Context) error {
	var dirs []string
	for _, folder := range append(r.formerFolders(), r.workshop.Agents.Folder) {
		dirs = append(dirs, store.Worktrees(folder, store.Agents+"-")...)
	}
	for _, dir := range dirs {
		work, err := pool.Work(ctx, r.repo, dir)
		tree := work.Left
		var commit string
		if tree != "" {
			commit, err = r.repo.Commit(ctx, tree, r.name.WorkMessage("unknown", "what a worktree held", state.PhaseGreen))
		}
		if ref := r.name.KeepUnowned(history.UnknownOwner, "turn", commit); commit != "" {
			err = errors.Join(r.repo.Refs.Set(ctx, ref, commit), r.note("no journal knows what %s holds; it is saved as %s", dir, ref))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// checkDisk reports a disk that is too full to trust what is done on it.
func (r *run) checkDisk() error { return disk.Check(r.repo.Common, r.Cache, os.TempDir()) }

// catchUp takes in what has changed since the last run.
func (r *run) catchUp(ctx context.Context) (err error) {
	r.tips, err = r.site.tips(ctx)
	if err != nil {
		return err
	}
	r.project, err = r.projectAt(r.tips.start)
	if err != nil {
		return err
	}
	found, err := r.amendments(r.state, r.tips)
	err = errors.Join(err, r.record(found...))
	if err != nil {
		return err
	}
	r.adopt(r.state)
	planned, err := r.layOut(r.Config.GatesOf(r.runName), r.Config.Review, r.state)
	if err != nil {
		return err
	}
	for i, n := range planned.Tasks {
		if n.Role != "" && n.Runs() && slices.Contains(r.Only, n.ID) {
			planned.Tasks[i].Ticked = false
		}
	}
	events, err := r.reconcile(ctx, r.state, planned, r.tips)
	if err != nil {
		return err
	}
	return r.record(events...)
}
