package attempt

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/loop/loop/runner/internal/agent"
	"github.com/loop/loop/runner/internal/sys/disk"
	"github.com/loop/loop/runner/internal/sys/pool"
	"github.com/loop/loop/runner/internal/sys/proc"
	"github.com/loop/loop/runner/prompt"
	"github.com/loop/loop/runner/state"
)

// A Permit is leave for one turn, unless it is Denied.
type Permit struct {
	Agent   string  `json:"agent"`
	Model   string  `json:"model,omitempty"`
	Effort  string  `json:"effort,omitempty"`
	MaxCost float64 `json:"max_cost,omitempty"`
	// MaxTokens and MaxTime are what the budgets have left, for a worker whose run may not be there to end the turn. 0 is any amount.
	MaxTokens int64         `json:"max_tokens,omitempty"`
	MaxTime   time.Duration `json:"max_time,omitempty"`
	Denied    Denial        `json:"denied,omitzero"`
}

// A Denial is what a task must wait for before its next turn. The zero Denial is none.
type Denial struct {
	Awaiting state.Awaiting `json:"awaiting"`
	Reason   string         `json:"reason"`
	// NeedsWorker says that nothing is to be waited for, but that the turn must be taken on a worker.
	NeedsWorker bool `json:"-"`
}

var errDenied = errors.New("the turn is not permitted")

func (a *attempt) permit(aside state.Phase) (Permit, error) {
	p := a.Permit(a.Task.ID, aside)
	if p.Denied != (Denial{}) {
		a.stop = Output{Outcome: Denied, Denial: p.Denied}
		return p, errDenied
	}
	a.taker = a.Crew[p.Agent]
	return p, nil
}

// turnIn returns what any turn has.
func (a *attempt) turnIn(slot *pool.Slot, private string, p Permit) agent.Turn {
	return a.withTypedTests(agent.Turn{
		Task: a.Task.ID, Phase: a.Work.Phase, Attempt: a.Work.Failures + 1, Dir: slot.Dir, Private: private, Env: slot.Env(),
		Model: p.Model, Effort: p.Effort, MaxCost: p.MaxCost, Limit: a.TurnLimit, Idle: a.IdleLimit, Activity: a.log,
		Writable: slot.Writable, Text: a.Task.Title + "\n" + a.Task.Text,
	})
}

// equip gives the agent of the turn at hand its tools, until what it returns is called.
func (a *attempt) equip(ctx context.Context, t agent.Turn, sections ...string) (unequip func(), err error) {
	task := prompt.Task{
		Title: a.Task.Title, Text: a.Task.Text, Kind: string(a.Task.Kind), Spec: string(a.Spec),
		Files: a.Task.Files, Requirements: a.Task.Requirements, Tests: t.Tests["task"],
	}
	a.taker, unequip, err = agent.Equip(ctx, a.taker, t, agent.Script{Prompts: a.Prompts, Sections: sections, Task: task})
	return unequip, err
}

// place returns how the prompt of the turn at hand tells of a file in a private folder, or "" if its agent cannot reach that.
func (a *attempt) place(private, file string) string { return agent.Place(a.taker, private, file) }

// watchPace is how often a turn's spending is recorded and checked.
const watchPace = 250 * time.Millisecond

// take has an agent do a turn, and ends that with [agent.ErrSpent] once it is overdrawn.
// A turn during which the disk fills is ended too, and has an error however it went.
func (a *attempt) take(ctx context.Context, taker agent.Agent, t agent.Turn) (agent.Result, error) {
	witness := &diskWitness{mark: a.diskMark(), output: t.Activity}
	if a.Work.Unsaved != "" { // A turn aside leaves nothing to save.
		if err := witness.mark.create(); err != nil {
			return agent.Result{}, err
		}
		t.Activity = witness
	}
	ctx, stop := context.WithCancelCause(ctx)
	stopWatchingDisk := disk.Watch(func(lastRoom time.Time) {
		witness.filled(lastRoom)
		stop(disk.ErrFull)
	}, filepath.Dir(t.Dir), os.TempDir())
	var metered atomic.Pointer[state.Usage]
	t.Meter = func(u state.Usage) { metered.Store(&u) }
	var watching sync.WaitGroup
	watching.Go(func() {
		var recorded state.Usage
		for tick := time.Tick(watchPace); ; {
			select {
			case <-ctx.Done():
				return
			case <-tick:
			}
			if u := metered.Load(); u != nil && *u != recorded {
				recorded = *u
				if a.Record(state.TurnMetered{Of: a.of, Usage: recorded}) != nil {
					stop(errors.New("what the turn spends cannot be recorded"))
				}
			}
			if a.Overdrawn(a.Task.ID) {
				stop(agent.ErrSpent)
			}
		}
	})
	result, err := taker.Take(proc.Sweeping(ctx), t)
	if cause := context.Cause(ctx); err != nil && errors.Is(cause, agent.ErrSpent) {
		err = cause
	}
	err = cmp.Or(stopWatchingDisk(), err)
	stop(nil)
	watching.Wait()
	if t.Phase == state.PhaseHidden {
		for i := range result.Denials {
			result.Denials[i].What = "a call of the turn for hidden tests" // Its words may quote them.
		}
	}
	return result, err
}
