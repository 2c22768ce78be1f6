package runner

import (
	"context"
	"io"

	"github.com/loop/loop/runner/internal/git"
	"github.com/loop/loop/runner/internal/journal"
	"github.com/loop/loop/runner/internal/logfile"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

// Root returns the top of the git checkout around dir.
func Root(ctx context.Context, dir string) (string, error) {
	repo, err := git.Open(ctx, dir)
	if err != nil {
		return "", err
	}
	return repo.Root, nil
}

// Status returns the state of a spec's run, and whether a process is at work on
// it. If none is, the state is what the next run would start from, so it also
// holds in a clone that has no journal. Status records nothing.
func Status(ctx context.Context, spec *specs.Spec) (run *state.Run, live bool, err error) {
	s, err := locate(ctx, spec)
	if err != nil {
		return nil, false, err
	}
	live = journal.Live(s.folder)
	if run, err = journal.Read(ctx, s.folder); err != nil || live && len(run.Tasks) > 0 {
		return run, live, err
	}
	at, err := s.tips(ctx)
	if err != nil {
		return nil, false, err
	}
	events, err := s.reconcile(ctx, run, at)
	if run.Outcome == "" && !run.Started.IsZero() { // it was killed
		events = append(events, state.RunEnded{Outcome: state.Interrupted})
	}
	for _, e := range events {
		run.Apply(state.Record{Event: e})
	}
	return run, live, err
}

// Log writes what a task's agent and tests have printed, as they printed it. With
// follow it goes on until the task is settled or no run is live.
func Log(ctx context.Context, w io.Writer, spec *specs.Spec, task string, follow bool) error {
	if _, known := tasksByID(spec)[task]; !known && task != BaselineLog {
		return unknownTask(spec, task)
	}
	s, err := locate(ctx, spec)
	if err != nil {
		return err
	}
	return logfile.Copy(ctx, w, s.logPath(task), func() bool {
		if !follow || !journal.Live(s.folder) {
			return false
		}
		run, err := journal.Read(ctx, s.folder)
		if err != nil {
			return false
		}
		t := run.Task(task)
		return t == nil || t.Status == state.Pending || t.Status == state.Running
	})
}
