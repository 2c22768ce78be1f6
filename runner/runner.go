// Package runner drives a spec's plan to a branch on which every task is proven.
//
// [Run] does the work and reports each event as it happens. From any process,
// [Status], [Log] and [Watch] look on, and [Send] steers. The package never
// touches the user's checkout, and knows no folder but the repository and those
// that it is given. It decides nothing: it performs the actions of package schedule.
package runner

import (
	"context"
	"errors"
	"fmt"

	"github.com/loop/loop/runner/command"
	"github.com/loop/loop/runner/config"
	"github.com/loop/loop/runner/internal/store/journal"
	"github.com/loop/loop/runner/kit"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

// Options say what to run and how.
type Options struct {
	Spec   *specs.Spec   // without errors, and inside a git repository
	Config config.Config // start from [config.Default]
	Cache  string        // a folder outside the repository, for worktrees
	Kit    kit.Kit       // the tools and providers of the built-in agent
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
	ctx = o.withSecrets(ctx)
	r, err := newRun(ctx, o)
	if err != nil {
		return nil, err
	}
	ctx, err = r.open(ctx, toBuild)
	if errors.Is(err, journal.ErrLive) {
		return nil, fmt.Errorf(`%s is being run by another process; see it with "loop watch", or stop that one first`, o.Spec.Name)
	}
	if err != nil {
		return nil, r.explain(err)
	}
	defer r.close()

	if err := r.admit(ctx); err != nil {
		return nil, r.explain(err)
	}
	err = r.buildWithFleet(ctx)
	return r.tasks.State, r.finish(ctx, err)
}

// close ends all that the run has started, and then gives up the journal's lock.
func (r *run) close() {
	if r.dispatcher != nil {
		r.dispatcher.Close()
	}
	r.toolbox.Close()
	r.site.owner().EndAll()
	r.events.journal.Close()
}

// forAmending returns the options without those that are only for building.
func (o Options) forAmending() Options {
	o.Only = nil
	o.OnEvent = nil
	return o
}
