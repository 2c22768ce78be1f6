package runner

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/loop/loop/runner/internal/attempt"
	"github.com/loop/loop/runner/internal/branch/history"
	"github.com/loop/loop/runner/internal/store"
	"github.com/loop/loop/runner/internal/sys/pool"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

// leftovers is what earlier runs of a spec have left behind.
type leftovers struct {
	site   *site
	events *recorder
	env    *attempt.Env
	cache  string
}

// clear ends what a dead run left running, removes its locks, and saves what is in its worktrees.
func (l leftovers) clear(ctx context.Context) error {
	site, repo := l.site, l.site.repo
	if other := l.events.state.Document; other != "" && other != site.document && exists(filepath.Join(repo.Root, other)) {
		return fmt.Errorf("%s and %s would both land on %s; rename one of their folders", site.document, other, site.name.Branch())
	}
	events := endOfKilledRun(l.events.state)
	if n := site.owner().EndAll(); n > 0 {
		events = append(events, state.Noted{Text: fmt.Sprintf("ended the processes that the last run left behind (%d)", n)})
	}
	err := errors.Join(
		site.leaveTrace(),
		store.NoteHome(repo),
		repo.Worktrees.Sweep(ctx),
		repo.Refs.RemoveStaleLocks(site.name.Ref(), site.name.KeepPrefix()),
		l.events.record(events...),
	)
	if err != nil {
		return err
	}
	if err := l.migrateTaskFiles(); err != nil { // Saving a turn reads its task's files, and writes its log.
		return err
	}
	if err := l.saveTurns(ctx); err != nil {
		return err
	}
	if err := l.relinkTaken(); err != nil {
		return err
	}
	if err := l.removeOldWorktrees(ctx); err != nil {
		return err
	}
	return l.moveTaskFiles()
}

// saveTurns saves the turns that the journal has as begun.
func (l leftovers) saveTurns(ctx context.Context) error {
	nodes := l.events.state.Nodes
	if len(nodes) == 0 {
		return l.saveUnknownTurns(ctx)
	}
	for _, t := range nodes {
		if t.Work.Unsaved == "" || t.Posting.Open() { // A worker may yet hand its turn in.
			continue
		}
		err := l.env.Salvage(ctx, attempt.Input{Spec: l.site.name, Task: specs.Task{ID: t.ID, Title: t.Title}, Work: t.Work})
		if err != nil && !errors.Is(err, attempt.ErrWorktreeLost) {
			const format = "cannot save the last turn of task %s, which is in %s: %w; mend that and run again, or remove the folder to give the turn up"
			return fmt.Errorf(format, t.ID, t.Work.Unsaved, err)
		}
	}
	return nil
}

// saveUnknownTurns keeps what agents' worktrees hold where no journal says whose that is.
func (l leftovers) saveUnknownTurns(ctx context.Context) error {
	for _, folder := range append(l.formerFolders(), l.env.Agents.Folder) {
		for _, dir := range store.Worktrees(folder, store.Agents+"-") {
			if err := l.saveUnknownTurn(ctx, dir); err != nil {
				return err
			}
		}
	}
	return nil
}

func (l leftovers) saveUnknownTurn(ctx context.Context, dir string) error {
	const task = history.UnknownOwner
	repo, name := l.site.repo, l.site.name
	work, err := pool.Work(ctx, repo, dir)
	if work.Left == "" {
		return err
	}
	commit, err := repo.Commit(ctx, work.Left, name.WorkMessage(task, "what a worktree held", state.PhaseGreen))
	if err != nil {
		return err
	}
	ref := name.UnownedKeepRef(task, "turn", commit)
	if err := repo.Refs.Set(ctx, ref, commit); err != nil {
		return err
	}
	return l.events.note("no journal knows what %s holds; it is saved as %s", dir, ref)
}

// relinkTaken lets git and loop find the repository from the worktrees that people have taken, if it has moved.
func (l leftovers) relinkTaken() error {
	for _, t := range l.events.state.Nodes {
		dir := t.Work.Taken
		if dir == "" {
			continue
		}
		if owner := Owner(dir); owner == "" || exists(owner) {
			continue
		}
		if err := l.site.repo.Worktrees.Relink(dir); err != nil {
			return err
		}
		if err := setOwner(dir, l.site.repo); err != nil {
			return err
		}
	}
	return nil
}

// formerFolders returns where the spec had its worktrees before the repository was moved.
func (l leftovers) formerFolders() []string {
	var folders []string
	for _, cache := range store.FormerCaches(l.cache, l.site.repo) {
		folders = append(folders, store.SpecFolder(cache, l.site.name))
	}
	return folders
}

// removeOldWorktrees removes those that no run will use again: the ones from before the repository was moved, and
// the linked ones of the first release. A linked one may have the run's branch checked out, which would stop the run.
func (l leftovers) removeOldWorktrees(ctx context.Context) error {
	old := l.site.repo.Worktrees.LinkedIn(l.env.Agents.Folder)
	for _, former := range l.formerFolders() {
		old = slices.Concat(old, store.Worktrees(former, store.Agents+"-"), store.Worktrees(former, store.Judges+"-"))
	}
	for _, dir := range old {
		if err := pool.Discard(ctx, l.site.repo, dir); err != nil {
			return err
		}
	}
	return nil
}

// moveTaskFiles brings the tasks' private folders and hidden tests to where they
// are kept now, from the former folders and from the first release's names.
func (l leftovers) moveTaskFiles() error {
	for _, former := range l.formerFolders() {
		if err := l.env.Inherit(former); err != nil {
			return err
		}
		if err := removeSpecFolder(former); err != nil {
			return err
		}
	}
	return l.migrateTaskFiles()
}

func (l leftovers) migrateTaskFiles() error {
	var ids []string
	for _, t := range l.events.state.Nodes {
		ids = append(ids, t.ID)
	}
	return l.env.Migrate(l.site.folder, ids)
}

// removeSpecFolder removes a spec's folder in the cache, and the repository's too unless something else is in it.
func removeSpecFolder(folder string) error {
	if err := os.RemoveAll(folder); err != nil {
		return err
	}
	_ = os.Remove(filepath.Dir(folder))
	return nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
