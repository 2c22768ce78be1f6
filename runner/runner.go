// Package runner drives a spec's plan to a branch on which every task is proven.
//
// [Run] does the work and reports each event as it happens. From any process,
// [Status], [Log] and [Watch] look on, and [Send] steers. The package never
// touches the user's checkout, and knows no folder but the repository and those
// that it is given.
package runner

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/loop/loop/runner/command"
	"github.com/loop/loop/runner/config"
	"github.com/loop/loop/runner/internal/store/journal"
	"github.com/loop/loop/runner/internal/sys/awake"
	"github.com/loop/loop/runner/internal/sys/disk"
	"github.com/loop/loop/runner/internal/sys/proc"
	"github.com/loop/loop/runner/kit"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

// Options say what to run and how.
type Options struct {
	Spec   *specs.Spec   // without errors, and inside a git repository
	Config config.Config // start from [config.Default]
	Cache  string        // a folder outside the repository, for worktrees
	Kit    kit.Kit       // for agents that have a provider
	Fleet  *Fleet        // takes the turns, if it is set
	// Only limits the run to these tasks. One that is blocked or stale starts over.
	Only []string
	// SkipOptional skips the tasks that the document marks as optional.
	SkipOptional bool
	// Batch has neighbouring chores of one group done in one attempt.
	Batch bool
	// Update merges the user's commit into the branch first, if that has moved on.
	Update bool
	// Announce, if set, is shown the terms whenever there is work to do, before any consent is asked for.
	Announce func(Terms)
	// OnAlert, if set, is called with whatever the notify command is told. The run waits for it.
	OnAlert func(Alert)
	// Consent is shown the commands that will run, whenever some of them have not
	// been agreed to before. It returns nil to agree. If it is nil, none are agreed to.
	Consent func([]Command) error
	// Commands are what people may say to the run. Nil means the built-in ones. Those of the settings' plugins are added.
	Commands *command.Registry
	// Linger keeps the run waiting for input while any task has not ended, until ctx does.
	Linger bool
	// OnEvent, if set, is called after each event is journalled and folded in. The
	// run waits for it, and the state is valid only until it returns.
	OnEvent func(state.Record, *state.Run)
}

// Run builds the spec's open tasks, or resumes doing so, until nothing more can
// be done or ctx ends. The state's Outcome says which. The error is for what kept
// the run from starting or stopped it; in the first case there may be no state.
func Run(ctx context.Context, o Options) (*state.Run, error) {
	ctx = o.knowSecrets(ctx)
	r, err := preflight(ctx, o)
	if err != nil {
		return nil, err
	}
	r.readsAnew = true
	ctx, err = r.takeOver(ctx, 2*time.Second)
	if errors.Is(err, journal.ErrLive) {
		return nil, fmt.Errorf(`%s is being run by another process; see it with "loop watch", or stop that one first`, o.Spec.Name)
	} else if err != nil {
		return nil, r.explained(err)
	}
	defer r.journal.Close()
	defer r.owner().EndAll()
	defer r.toolbox.Close()
	defer r.hangUp()

	if err := r.admit(ctx); err != nil {
		return nil, r.explained(err)
	}
	err = r.explained(r.buildWithFleet(ctx))
	err = errors.Join(err, r.seeCheckoutAgain(context.WithoutCancel(ctx))) // The user may have reset their branch meanwhile.
	outcome := r.outcome()
	isUnfinished := outcome != state.Finished || r.lacksRebuild(r.state.Tip)
	if ctx.Err() != nil && isUnfinished && !r.idle {
		outcome, err = state.Interrupted, nil
	} else if err != nil {
		outcome = state.Stopped
	}
	if errEnd := r.record(append(r.signOff(outcome, err), state.RunEnded{Outcome: outcome})...); err == nil {
		err = r.explained(errEnd)
	}
	return r.state, err
}

// explained names a full disk as the cause of an error, which may itself say anything.
func (r *run) explained(err error) error {
	if err == nil || errors.Is(err, disk.ErrFull) {
		return err
	}
	return errors.Join(r.checkDisk(), err)
}

// hasWork reports whether anything is to be built or tested.
func (r *run) hasWork() bool {
	return len(r.open()) > 0 || r.Update && r.tips.start != r.tips.head || r.lacksRebuild(r.tips.start)
}

// build does what is open: the baseline, the branch, and then the tasks.
func (r *run) build(ctx context.Context) error {
	if !r.hasWork() {
		return errors.Join(r.refreshBranch(ctx), r.tidy(ctx))
	}
	if err := r.checkDisk(); err != nil {
		return err
	}
	awake.Start()
	allowSleep := proc.KeepAwake(ctx)
	defer allowSleep()
	r.notifier.listen(ctx, r.Config.Notify, r.repo.Root)
	only := slices.DeleteFunc(slices.Sorted(maps.Keys(r.asked)), func(id string) bool { return !r.asked[id] })
	if err := r.record(state.RunStarted{Agent: r.Config.Agent, Jobs: r.Config.Jobs, Attempts: r.Config.Attempts, Only: only}); err != nil {
		return err
	}
	if err := r.noteNoSandbox(); err != nil {
		return err
	}
	if err := r.prepareBranch(ctx); err != nil {
		return err
	}
	if err := r.coordinate(ctx); err != nil {
		return err
	}
	return r.tidy(ctx)
}

// tidy removes the worktrees once every task has ended.
func (r *run) tidy(ctx context.Context) error {
	if slices.ContainsFunc(r.state.Nodes, func(t *state.Task) bool { return !t.Finished() }) {
		return nil
	}
	ctx, folder := context.WithoutCancel(ctx), r.workshop.Agents.Folder
	if err := errors.Join(r.workshop.Agents.Remove(ctx), r.workshop.Judges.Remove(ctx), os.RemoveAll(folder)); err != nil {
		return r.note("the worktrees in %s could not be removed: %v", folder, err)
	}
	_ = os.Remove(filepath.Dir(folder)) // the repository's, unless another spec has worktrees there
	return nil
}

func (r *run) outcome() state.Outcome {
	if r.state.RebuildFailure() != "" {
		return state.Stuck
	}
	outcome := state.Finished
	held := r.state.Holders()
	for _, t := range r.state.Nodes {
		switch {
		case r.wanted(t.ID) && t.Role != "" && t.Status == state.Cancelled: // unlike a skip, that waives nothing
			return state.Stuck
		case !r.wanted(t.ID) || t.Finished():
		case t.Status == state.Blocked, held[t.ID] != nil && held[t.ID].Status == state.Cancelled:
			return state.Stuck
		default:
			outcome = state.NeedsPerson
		}
	}
	return outcome
}

// record journals events, all or none, and then folds them in. Only the run's own goroutine calls it.
func (r *run) record(events ...state.Event) error {
	if len(events) == 0 {
		return nil
	}
	records, err := r.journal.Append(time.Now(), events...)
	for _, record := range records {
		r.state.Apply(record)
		if r.OnEvent != nil {
			r.OnEvent(record, r.state)
		}
		r.alertOf(record.Event)
	}
	r.journal.Snapshot(r.state)
	return err
}

func (r *run) note(format string, args ...any) error {
	return r.record(state.Noted{Text: fmt.Sprintf(format, args...)})
}
