package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/loop/loop/runner/internal/fleet"
	"github.com/loop/loop/runner/state"
)

// A Fleet is the workers on which a run's turns are taken. Each of them calls [Work].
//
// Where the settings name no agent, each worker uses its own. None need be installed where the run is.
type Fleet struct {
	Server fleet.Server // the server that remote.Temporal returns
	Remote string       // the git remote that commits travel through; "" is origin, or the only one
	Label  string       // the label that a worker must have; "" takes any worker
	// Patience is how long a worker may be silent before its attempts move to others. 0 is a minute.
	Patience time.Duration
}

func (r *run) dialFleet(ctx context.Context) error {
	f := r.options.Fleet
	patience := cmp.Or(f.Patience, time.Minute)
	switch {
	case f.Server.Dial == nil:
		return errors.New("a Fleet needs a Server")
	case patience < time.Second:
		return fmt.Errorf("a worker cannot be given up after %s; allow at least 1s", patience)
	}
	settings := fleet.Settings{Server: f.Server, Remote: f.Remote, Label: f.Label, HeartbeatTimeout: patience, Folder: r.site.folder}
	var err error
	r.dispatcher, err = fleet.Dial(ctx, settings, r.env)
	return err
}

// buildWithFleet is build, between clearing up after the last run's postings and after its own.
func (r *run) buildWithFleet(ctx context.Context) error {
	d := r.dispatcher
	if d == nil {
		if err := r.closePostings(ctx, r.hasWork()); err != nil {
			return err
		}
		return r.build(ctx)
	}
	err := r.closePostings(ctx, d.RemoteChanged())
	if err == nil {
		err = d.RecordRemote()
	}
	if err == nil {
		err = r.build(ctx)
	}
	d.WaitForCleanup()
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), fleet.ShutdownGrace)
	defer cancel()
	return errors.Join(err, r.closePostings(ctx, false))
}

// closePostings ends the postings that cannot go on, or else all, and removes their refs.
func (r *run) closePostings(ctx context.Context, all bool) error {
	fold := r.tasks.State
	for _, t := range fold.Nodes {
		goesOn := !all && t.Posting.Open() && !t.Finished()
		if t.Posting.ID == "" || goesOn {
			continue
		}
		if r.dispatcher != nil {
			r.dispatcher.Terminate(ctx, t.Posting.ID)
		}
		if err := r.events.record(fleet.ClosePosting(t.ID, taskStateOf(fold, t.ID))...); err != nil {
			return err
		}
	}
	sweep := fleet.Sweep{Repo: r.site.repo, Folder: r.site.folder, Keep: fleet.OpenPostings(fold)}
	if _, err := sweep.Do(ctx); err != nil {
		return r.events.note("%v", err)
	}
	return nil
}

func taskStateOf(run *state.Run, task string) fleet.TaskState {
	t := run.Task(task)
	return fleet.TaskState{Work: t.Work, Posting: t.Posting, Tip: run.Tip}
}
