package state

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

// Apply folds one record into the state. The zero Run is the state before any.
func (r *Run) Apply(record Record) {
	if !record.Time.IsZero() {
		r.Last = record.Time
	}
	switch e := record.Event.(type) {
	case Planned:
		r.plan(e)
	case CheckoutSeen:
		r.Checkout = e.Checkout
	case CommandsAgreed:
		r.Agreed = slices.Concat(r.Agreed, e.Commands)
	case RunStarted:
		r.Agent, r.Attempts, r.Jobs, r.Started, r.Ended, r.Outcome = e.Agent, e.Attempts, e.Jobs, record.Time, time.Time{}, ""
		r.park(record.Time, Running, Waiting)
	case RunPaused:
		r.Paused = e.Paused
	case BaselineTaken:
		r.Baseline = e.Baseline
	case BranchSet:
		r.Tip, r.Companions = e.Commit, e.Companions
		if e.Untested {
			r.Baseline.Commands = nil
		}
	case RunEnded:
		if r.Outcome == "" {
			r.Ended = cmp.Or(e.At, record.Time)
		}
		r.Outcome = e.Outcome
		r.park(r.Ended, Running)
	case TaskEvent:
		if input, ok := e.(InputHandled); ok {
			r.Handled = input.Row
		}
		if t := r.byID[e.TaskID()]; t != nil {
			t.Work.Apply(e)
			r.applyToTask(t, e, record.Time)
			r.steer(t, e, record.Time)
			if t.Status != Running {
				t.closeSpans(record.Time, 0)
			}
		}
	}
}

func (r *Run) applyToTask(t *Task, event TaskEvent, now time.Time) {
	switch e := event.(type) {
	case TaskStarted:
		t.set(Running, "")
		if t.Open && t.Commit != "" && t.Round == "" {
			t.Round = strings.Join(t.Unread, "\n")
		}
		t.Started, t.Spans = now, append(t.Spans, Span{From: now})
	case TurnStarted:
		t.Spans = append(t.Spans, Span{Phase: t.Work.Phase, From: now})
	case TurnEnded:
		t.closeSpans(now, len(t.Spans)-1)
		t.Unread = t.Unread[min(e.Read, len(t.Unread)):]
		t.Usage, r.Usage = t.Usage.plus(e.Usage), r.Usage.plus(e.Usage)
	case TaskLanded:
		t.set(Landed, "")
		t.Commit, t.Proof, t.ByExitStatus = e.Commit, e.Proof, e.ByExitStatus
		if !e.Recovered {
			r.Tip, t.Ended, r.Checkout.Merged = e.Commit, now, false
		}
		if t.Open && e.Proof != Attested {
			t.Work, t.Round = Work{Conversation: t.Work.Conversation}, ""
			t.await(AwaitingNextMessage, "its work has landed; send it more to do, or complete it")
		}
		// A copy, because attempts under way hold the old list.
		r.Baseline.Failing = slices.DeleteFunc(slices.Clone(r.Baseline.Failing), func(id string) bool { return slices.Contains(e.Mended, id) })
	case TaskBlocked:
		t.set(Blocked, e.Reason)
		t.Ended = now
	case TaskWaiting:
		if t.await(e.Awaiting, e.Reason); e.Awaiting == AwaitingAnswer {
			t.Thread = append(t.Thread, Line{FromAgent, e.Reason, now, true})
		}
	case TaskReset:
		if t.Round == "" { // or else only the round at hand starts over
			t.Commit, t.Proof, t.ByExitStatus, t.Attested, t.Started, t.Ended = "", "", false, false, time.Time{}, time.Time{}
		}
		t.set(Pending, "")
	}
}

// set is the only place that changes a task's status. A box that someone ticked
// counts for more than anything but a landing, and a paused task is never pending.
func (t *Task) set(status Status, reason string) {
	t.Status, t.Reason, t.Awaiting = status, reason, ""
	if t.Ticked && status != Landed {
		t.Status, t.Reason = Ticked, ""
	} else if t.Paused && status == Pending {
		t.await(AwaitingResume, "resume it to have it go on")
	}
}

// closeSpans ends the spans that are open, from an index on.
func (t *Task) closeSpans(now time.Time, from int) {
	for i := max(from, 0); i < len(t.Spans); i++ {
		if t.Spans[i].To.IsZero() {
			t.Spans[i].To = now
		}
	}
}

func (r *Run) plan(e Planned) {
	if r.byID == nil {
		r.byID = make(map[string]*Task, len(e.Tasks))
	}
	r.Spec, r.Document, r.Branch, r.Tasks = e.Spec, e.Document, e.Branch, nil
	for _, node := range e.Tasks {
		t := r.byID[node.ID]
		if t == nil {
			t = &Task{}
			if parent := r.byID[node.Parent]; parent != nil {
				t.Model, t.Effort = parent.Model, parent.Effort
			}
			r.byID[node.ID] = t
		}
		if t.Node = node; t.Status != Landed && (t.Ticked || t.Status == "" || t.Status == Ticked) {
			t.set(Pending, "")
		}
		r.Tasks = append(r.Tasks, t)
	}
}

// park makes tasks pending again, unless they wait for something that a new start does not bring.
func (r *Run) park(now time.Time, statuses ...Status) {
	for _, t := range r.Tasks {
		if slices.Contains(statuses, t.Status) && t.Awaiting == "" {
			t.set(Pending, "")
			t.closeSpans(now, 0)
		}
	}
}
