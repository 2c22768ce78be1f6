package fleet

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/loop/loop/runner/internal/agent"
	"github.com/loop/loop/runner/internal/attempt"
	"github.com/loop/loop/runner/state"
)

// mostSetbacks in a row are an error: of postings that saved no turn, or of judgements on which a worker and the run differ.
const mostSetbacks = 3

// An errand is one attempt: what the run judges itself, and the postings between.
type errand struct {
	*Dispatcher
	in       attempt.Input
	task     string
	refusers map[string]bool
}

// An ending is how a posting ended. With neither an output nor an error, the attempt goes on.
type ending struct {
	out     *attempt.Output
	err     error
	worker  string
	refusal string
	lost    bool // its worker was given up, or has left
}

// Attempt is [attempt.Workshop.Run], with every turn taken on a worker. It first takes up the task's posting, if that is still open.
func (d *Dispatcher) Attempt(ctx context.Context, in attempt.Input) (attempt.Output, error) {
	e := &errand{Dispatcher: d, in: in, task: in.Task.ID, refusers: map[string]bool{}}
	for setbacks := 0; ; {
		if p := d.Standing(e.task).Posting; !p.Open() {
			if out, err := e.prepare(ctx, p); err != nil || !out.Denial.NeedsWorker {
				return out, err
			}
		}
		before := e.input().Work
		end := e.post(ctx)
		switch after := e.input().Work; {
		case end.out != nil:
			return *end.out, end.err
		case end.err != nil || ctx.Err() != nil:
			return attempt.Output{}, errors.Join(end.err, ctx.Err())
		case end.refusal != "":
			if err := e.refused(ctx, end); err != nil {
				return attempt.Output{}, err
			}
		case end.lost && end.worker == "": // before anyone had begun
			_ = sleep(ctx, time.Second)
		case after.Head != before.Head || after.Step != before.Step || after.Hidden != before.Hidden || end.worker == "":
			setbacks = 0
		case setbacks+1 < mostSetbacks:
			setbacks++
		case end.lost:
			return attempt.Output{}, fmt.Errorf("%d workers in a row were lost before they saved a turn, the last being %s; the task may be what ends them", mostSetbacks, end.worker)
		default:
			return attempt.Output{}, fmt.Errorf("worker %s gives the task back without a turn, time after time; see what it prints", end.worker)
		}
	}
}

// input returns the attempt's, with the work as the journal has it now.
func (e *errand) input() attempt.Input {
	in := e.in
	in.Work = e.Standing(e.task).Work
	return in
}

// prepare clears away what is left of the last posting, and judges.
func (e *errand) prepare(ctx context.Context, last state.Posting) (attempt.Output, error) {
	if err := ctx.Err(); err != nil {
		return attempt.Output{}, err
	}
	if last.ID != "" {
		e.Recall(ctx, last.ID)
		if err := e.Record(Closing(e.task, e.Standing(e.task))...); err != nil {
			return attempt.Output{}, err
		}
	}
	return e.judge(ctx)
}

// Closing returns the events that end a task's posting. A turn that its worker has not handed in is given up, and uses no attempt.
func Closing(task string, s Standing) []state.Event {
	of := state.Of{Task: task}
	events := []state.Event{state.AttemptPosted{Of: of, Posting: state.Posting{Worker: s.Posting.Worker, Agent: s.Posting.Agent}}}
	if IsAbroad(s.Work.Unsaved) {
		events = append(events, state.TurnSaved{Of: of})
	}
	return events
}

// judge runs the attempt on this machine, up to where it needs a turn.
func (e *errand) judge(ctx context.Context) (attempt.Output, error) {
	here := *e.workshop
	here.Permit = func(task string, aside state.Phase) attempt.Permit {
		if denied := e.Denied(task, aside); denied != (attempt.Denial{}) {
			return attempt.Permit{Denied: denied}
		}
		return attempt.Permit{Denied: attempt.Denial{NeedsWorker: true}}
	}
	return here.Run(ctx, e.input())
}

// refused leaves the task to another worker, and is an error only if there is none.
func (e *errand) refused(ctx context.Context, end ending) error {
	err := fmt.Errorf("worker %s cannot take it: %.1000s", end.worker, end.refusal)
	again := e.refusers[end.worker]
	e.refusers[end.worker] = true
	if !e.anyWorker(ctx, e.refusers) {
		return err
	}
	if !again {
		e.note("task %s waits for another worker, since %v", e.task, err)
		return nil
	}
	return sleep(ctx, 2*time.Second)
}

// reported returns the ending that a worker gives. It can stop a task, and never make one ready.
func reported(worker string, r *report) ending {
	end := ending{worker: worker}
	switch {
	case r == nil:
		end.refusal = "it cannot fetch from the run's git remote, or push to it; both must name the same repository with --remote, and see what the worker prints"
	case r.Refusal != "":
		end.refusal = r.Refusal
	case r.Left:
		end.lost = true
	case r.Unavailable != nil && (r.Unavailable.Cause == agent.RateLimit || r.Unavailable.Cause == agent.Outage):
		end.err = r.Unavailable
	case r.Error != "":
		end.err = fmt.Errorf("on worker %s: %.4000s", worker, r.Error)
	case r.Blocked != "":
		end.out = &attempt.Output{Outcome: attempt.Blocked, Reason: fmt.Sprintf("%.4000s", r.Blocked)}
	case r.Question != "":
		end.out = &attempt.Output{Outcome: attempt.Asked, Reason: fmt.Sprintf("%.4000s", r.Question)}
	}
	return end
}
