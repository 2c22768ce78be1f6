package fleet

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/loop/loop/runner/internal/schedule"

	"github.com/loop/loop/runner/internal/attempt"
	"github.com/loop/loop/runner/state"
)

// maxSetbacks is how many setbacks in a row make an error. A setback is a posting that saves no turn,
// or a judgement on which a worker and the run differ.
const maxSetbacks = 3

// A remoteAttempt is the run's end of one attempt. It alternates between judging the work itself and posting it to a worker.
type remoteAttempt struct {
	*Dispatcher
	in        attempt.Input
	task      string
	refusedBy map[string]bool // The keys are the names of workers.
}

// A postingResult says how a posting ended. With neither an output nor an error, the attempt goes on.
type postingResult struct {
	out     *attempt.Output
	err     error
	worker  string
	refusal string
	lost    bool // The worker was given up, or has left.
}

// Attempt is [attempt.Env.Run], with every turn taken on a worker. It first resumes the task's posting, if that is still open.
func (d *Dispatcher) Attempt(ctx context.Context, in attempt.Input) (attempt.Output, error) {
	a := &remoteAttempt{Dispatcher: d, in: in, task: in.Task.ID, refusedBy: map[string]bool{}}
	setbacks := 0
	for {
		if last := d.TaskState(a.task).Posting; !last.Open() {
			if out, err := a.closeAndJudge(ctx, last); err != nil || !out.Denial.NeedsWorker {
				return out, err
			}
		}
		before := a.input().Work
		result := a.post(ctx)
		after := a.input().Work
		switch {
		case result.out != nil:
			return *result.out, result.err
		case result.err != nil || ctx.Err() != nil:
			return attempt.Output{}, errors.Join(result.err, ctx.Err())
		case result.refusal != "":
			if err := a.onRefusal(ctx, result); err != nil {
				return attempt.Output{}, err
			}
		case result.lost && result.worker == "": // No worker had begun.
			_ = sleep(ctx, time.Second)
		case hasProgressed(before, after) || result.worker == "":
			setbacks = 0
		case setbacks+1 < maxSetbacks:
			setbacks++
		case result.lost:
			return attempt.Output{}, fmt.Errorf(
				"%d workers in a row were lost before they saved a turn, the last being %s; the task may be what ends them",
				maxSetbacks, result.worker)
		default:
			return attempt.Output{}, fmt.Errorf("worker %s gives the task back without a turn, time after time; see what it prints", result.worker)
		}
	}
}

func hasProgressed(before, after state.Work) bool {
	hasTakenAside := after.Hidden != before.Hidden || after.Askings != before.Askings || after.Reply != nil
	return after.Head != before.Head || after.Step != before.Step || hasTakenAside
}

// input returns the attempt's input, with the work as the journal has it now.
func (a *remoteAttempt) input() attempt.Input {
	in := a.in
	in.Work = a.TaskState(a.task).Work
	return in
}

// closeAndJudge closes what is left of the last posting, and judges the work.
func (a *remoteAttempt) closeAndJudge(ctx context.Context, last state.Posting) (attempt.Output, error) {
	if err := ctx.Err(); err != nil {
		return attempt.Output{}, err
	}
	if last.ID != "" {
		a.Terminate(ctx, last.ID)
		if err := a.recordClosed(); err != nil {
			return attempt.Output{}, err
		}
	}
	return a.judge(ctx)
}

func (a *remoteAttempt) recordClosed() error {
	return a.Record(ClosePosting(a.task, a.TaskState(a.task))...)
}

// ClosePosting returns the events that end a task's posting. A turn that its worker has not handed in is given up, and uses no attempt.
func ClosePosting(task string, s TaskState) []state.Event {
	of := state.Of{Task: task}
	events := []state.Event{state.AttemptPosted{Of: of, Posting: state.Posting{Worker: s.Posting.Worker, Agent: s.Posting.Agent}}}
	if isOnWorker(s.Work.Unsaved) {
		events = append(events, state.TurnSaved{Of: of})
	}
	return events
}

// judge runs the attempt on this machine, up to where it needs a turn.
func (a *remoteAttempt) judge(ctx context.Context) (attempt.Output, error) {
	local := *a.attemptEnv
	local.Permit = func(task string, aside state.Phase) schedule.Permit {
		if denied := a.Denied(task, aside); denied != (schedule.Denial{}) {
			return schedule.Permit{Denied: denied}
		}
		return schedule.Permit{Denied: schedule.Denial{NeedsWorker: true}}
	}
	return local.Run(ctx, a.input())
}

// onRefusal leaves the task to another worker, and returns an error only if there is none.
func (a *remoteAttempt) onRefusal(ctx context.Context, result postingResult) error {
	err := fmt.Errorf("worker %s cannot take it: %.1000s", result.worker, result.refusal)
	refusedBefore := a.refusedBy[result.worker]
	a.refusedBy[result.worker] = true
	if !a.hasWorker(ctx, a.refusedBy) {
		return err
	}
	if refusedBefore {
		return sleep(ctx, 2*time.Second)
	}
	a.notef("task %s waits for another worker, since %v", a.task, err)
	return nil
}
