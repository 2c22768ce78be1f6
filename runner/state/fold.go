package state

import (
	"slices"
	"time"
)

// Apply folds one record into the state. The zero Run is the state before any.
func (r *Run) Apply(record Record) {
	switch e := record.Event.(type) {
	case Planned:
		r.plan(e)
	case CheckoutSeen:
		r.Checkout = e.Checkout
	case CommandsAgreed:
		r.Agreed = slices.Concat(r.Agreed, e.Commands)
	case RunStarted:
		r.Agent, r.Attempts, r.Started, r.Ended, r.Outcome = e.Agent, e.Attempts, record.Time, time.Time{}, ""
		r.park(Running, Waiting) // what waited is asked again
	case BaselineTaken:
		r.Baseline = e.Baseline
	case BranchSet:
		r.Tip, r.Companions = e.Commit, e.Companions
	case RunEnded:
		r.Outcome, r.Ended = e.Outcome, record.Time
		r.park(Running)
	case TaskEvent:
		if t := r.byID[e.TaskID()]; t != nil {
			t.Work.Apply(e)
			r.applyToTask(t, e, record.Time)
		}
	}
}

func (r *Run) applyToTask(t *Task, event TaskEvent, now time.Time) {
	switch e := event.(type) {
	case TaskStarted:
		t.set(Running, "")
		t.Started = now
	case TurnEnded:
		t.Usage, r.Usage = t.Usage.plus(e.Usage), r.Usage.plus(e.Usage)
	case TaskLanded:
		t.set(Landed, "")
		t.Commit, t.Proof, t.ByExitStatus = e.Commit, e.Proof, e.ByExitStatus
		if !e.Recovered {
			r.Tip, t.Ended, r.Checkout.Merged = e.Commit, now, false
		}
		// A copy, because attempts under way hold the old list.
		r.Baseline.Failing = slices.DeleteFunc(slices.Clone(r.Baseline.Failing), func(id string) bool { return slices.Contains(e.Mended, id) })
	case TaskBlocked:
		t.set(Blocked, e.Reason)
		t.Ended = now
	case TaskWaiting:
		t.set(Waiting, e.Reason)
	case TaskReset:
		*t = Task{Node: t.Node, Work: t.Work, Usage: t.Usage}
		t.set(Pending, "")
	}
}

// set is the only place that changes a task's status. A box that someone
// ticked counts for more than anything but a landing.
func (t *Task) set(status Status, reason string) {
	if t.Ticked && status != Landed {
		status, reason = Ticked, ""
	}
	t.Status, t.Reason = status, reason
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
			r.byID[node.ID] = t
		}
		if t.Node = node; t.Status == "" || t.Status == Ticked {
			t.set(Pending, "")
		} else {
			t.set(t.Status, t.Reason)
		}
		r.Tasks = append(r.Tasks, t)
	}
}

func (r *Run) park(statuses ...Status) {
	for _, t := range r.Tasks {
		if slices.Contains(statuses, t.Status) {
			t.set(Pending, "")
		}
	}
}
