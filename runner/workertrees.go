package runner

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"

	"github.com/loop/loop/runner/config"
	"github.com/loop/loop/runner/internal/attempt"
	"github.com/loop/loop/runner/internal/branch/history"
	"github.com/loop/loop/runner/internal/store"
	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/internal/sys/pool"
)

// runWorktrees are a worker's worktrees for one run. Two checkouts may run one spec, and a run that was killed keeps what it holds.
type runWorktrees struct {
	spec           history.Spec
	agents, judges *pool.Pool

	// The mutex of the workerEnv guards users and taskLocks.
	users int
	// taskLocks has a channel for each task, which is full while an attempt uses that task's folders.
	taskLocks map[string]chan struct{}

	setUpMu sync.Mutex
	isSetUp bool
}

func newRunWorktrees(repo *git.Repo, folder string, spec history.Spec, settings config.Config) *runWorktrees {
	return &runWorktrees{
		spec:      spec,
		agents:    pool.New(repo, folder, store.Agents, settings),
		judges:    pool.New(repo, folder, store.Judges, settings),
		taskLocks: map[string]chan struct{}{},
	}
}

func (w *runWorktrees) lockOf(task string) chan struct{} {
	if w.taskLocks[task] == nil {
		w.taskLocks[task] = make(chan struct{}, 1)
	}
	return w.taskLocks[task]
}

// setUp settles the project's set-up as a run's baseline does, before any agent is paid.
func (w *runWorktrees) setUp(ctx context.Context, in attempt.Input) error {
	w.setUpMu.Lock()
	defer w.setUpMu.Unlock()
	if w.isSetUp {
		return nil
	}
	slot := w.judges.Hold(BaselineLog, "")
	defer w.judges.Release(BaselineLog)
	if _, err := slot.PrepareFirst(ctx, in.Work.Base, in.Rules.Suite, io.Discard); err != nil {
		return fmt.Errorf(`the project cannot be set up there: %w; "loop doctor" in its clone shows more`, err)
	}
	w.agents.Skipped = w.judges.Skipped
	w.isSetUp = true
	return nil
}

func (w *runWorktrees) remove(ctx context.Context) error {
	return errors.Join(w.agents.Remove(ctx), w.judges.Remove(ctx), os.RemoveAll(w.agents.Folder))
}
