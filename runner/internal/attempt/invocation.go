package attempt

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/loop/loop/runner/internal/schedule"

	"github.com/loop/loop/runner/internal/agent"
	"github.com/loop/loop/runner/internal/sys/disk"
	"github.com/loop/loop/runner/internal/sys/pool"
	"github.com/loop/loop/runner/internal/sys/proc"
	"github.com/loop/loop/runner/prompt"
	"github.com/loop/loop/runner/state"
)

// errDenied ends a step whose turn is not permitted. The attempt then has its outcome.
var errDenied = errors.New("the turn is not permitted")

// An invocation is one permitted run of an agent, for a turn of the work or for one aside.
type invocation struct {
	a      *attempt
	permit schedule.Permit
	agent  agent.Agent
	turn   agent.Turn
}

// newInvocation asks for a permit. The phase is that of a turn aside, or "".
func newInvocation(a *attempt, aside state.Phase) (*invocation, error) {
	p := a.Permit(a.Task.ID, aside)
	if p.Denied != (schedule.Denial{}) {
		a.out = Output{Outcome: schedule.Denied, Denial: p.Denied}
		return nil, errDenied
	}
	return &invocation{a: a, permit: p, agent: a.AgentsByName[p.Agent]}, nil
}

// setUp fills in what every turn has.
func (v *invocation) setUp(slot *pool.Slot, private string) {
	a, p := v.a, v.permit
	v.turn = withTestCommands(a.Input, agent.Turn{
		Task: a.Task.ID, Phase: a.Work.Phase, Attempt: a.Work.Failures + 1, Dir: slot.Dir, Private: private, Env: slot.Env(),
		Model: p.Model, Effort: p.Effort, MaxCost: p.MaxCost, Limit: a.TurnLimit, Idle: a.IdleLimit, Activity: a.log,
		Writable: slot.Writable, Text: a.Task.Title + "\n" + a.Task.Text,
	})
}

// equip gives the agent the tools that some sections of the prompts offer, until unequip is called.
func (v *invocation) equip(ctx context.Context, sections ...string) (unequip func(), err error) {
	a := v.a
	task := prompt.Task{
		Title: a.Task.Title, Text: a.Task.Text, Kind: string(a.Task.Kind), Spec: string(a.Spec),
		Files: a.Task.Files, Requirements: a.Task.Requirements, Tests: v.turn.Tests["task"],
	}
	v.agent, unequip, err = agent.PrepareTools(ctx, v.agent, v.turn, agent.Script{Prompts: a.Prompts, Sections: sections, Task: task})
	return unequip, err
}

// prompter must be called after equip, since what an agent is told depends on its tools.
func (v *invocation) prompter() prompter {
	return prompter{in: &v.a.Input, trees: v.a.trees, steering: v.a.steering(), agent: v.agent, turn: v.turn}
}

// run has the agent take the turn, and ends that with [agent.ErrSpent] once it is overdrawn.
// A turn during which the disk fills is ended too, and has an error however it went.
func (v *invocation) run(ctx context.Context) (agent.Result, error) {
	t := v.turn
	watcher := &diskWatcher{mark: diskMarkOf(v.a), output: t.Activity}
	if v.a.Work.Unsaved != "" { // A turn aside leaves nothing to save.
		if err := watcher.mark.create(); err != nil {
			return agent.Result{}, err
		}
		t.Activity = watcher
	}
	ctx, stop := context.WithCancelCause(ctx)
	stopWatchingDisk := disk.Watch(func(lastRoom time.Time) {
		watcher.filled(lastRoom)
		stop(disk.ErrFull)
	}, filepath.Dir(t.Dir), os.TempDir())
	var usage atomic.Pointer[state.Usage]
	t.Meter = func(u state.Usage) { usage.Store(&u) }
	var metering sync.WaitGroup
	metering.Go(func() { v.meter(ctx, &usage, stop) })

	result, err := v.agent.Take(proc.WithSweep(ctx), t)
	if cause := context.Cause(ctx); err != nil && errors.Is(cause, agent.ErrSpent) {
		err = cause
	}
	if errDisk := stopWatchingDisk(); errDisk != nil {
		err = errDisk
	}
	stop(nil)
	metering.Wait()
	return result, err
}

// meterInterval is how often a turn's spending is recorded and checked.
const meterInterval = 250 * time.Millisecond

// meter records what the turn spends until the context ends, and stops a turn that may spend no more.
// It runs beside the turn, so it must not touch the work.
func (v *invocation) meter(ctx context.Context, usage *atomic.Pointer[state.Usage], stop context.CancelCauseFunc) {
	a := v.a
	var recorded state.Usage
	tick := time.Tick(meterInterval)
	for {
		select {
		case <-ctx.Done():
			return
		case <-tick:
		}
		if u := usage.Load(); u != nil && *u != recorded {
			recorded = *u
			if err := a.Record(state.TurnMetered{Of: a.of, Usage: recorded}); err != nil {
				stop(errors.New("what the turn spends cannot be recorded"))
			}
		}
		if a.Overdrawn(a.Task.ID) {
			stop(agent.ErrSpent)
		}
	}
}
