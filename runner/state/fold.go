package state

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

// Apply folds one record into the state. The zero Run is the state before any.
func (r *Run) Apply(record Record) {
	r.clock(record)
	switch e := record.Event.(type) {
	case Planned:
		r.plan(e)
		r.owe(r.Debts)
	case PlanningDue:
		r.Order.beginPlanning(r.byID)
	case OrderPlanned:
		r.Order.endPlanning(e)
	case CheckoutSeen:
		r.Checkout = e.Checkout
	case CommandsAgreed:
		r.Agreed = slices.Concat(r.Agreed, e.Commands)
	case RunStarted:
		r.Agent = e.Agent
		r.Attempts = e.Attempts
		r.Jobs = e.Jobs
		r.Started = record.Time
		r.Ended = time.Time{}
		r.Outcome = ""
		r.makePending(record.Time, Running, Waiting)
		r.Lost = ""
		r.Only = e.Only
	case AmendmentsFound:
		r.Findings = e.Findings
		r.Comments = e.Comments
	case FeedbackAdded:
		r.Findings = append(r.Findings, e.Findings...)
	case AgentPaused:
		if r.Pauses == nil {
			r.Pauses = map[string]Pause{}
		}
		r.Pauses[e.Agent] = e.Pause
	case JournalLost:
		r.Lost = e.Reason
	case RunPaused:
		r.Paused = e.Paused
	case BaselineTaken:
		known := r.Baseline.Flaky
		r.Baseline = e.Baseline
		r.noteFlaky(known)
	case RebuildStarted:
		r.Rebuilding = true
	case RebuildEnded:
		r.Rebuild = e.Rebuild
		r.Rebuilding = false
		r.noteFlaky(e.Flaky)
	case DebtsFound:
		r.owe(e.Debts)
	case BranchStrayed:
		r.Strays = slices.Concat(r.Strays, e.Commits)
	case BranchSet:
		r.Tip = e.Commit
		r.Companions = e.Companions
		if e.Untested {
			r.Baseline.Commands = nil
		}
	case RunEnded:
		if r.Outcome == "" {
			r.Ended = cmp.Or(e.At, record.Time)
		}
		r.Outcome = e.Outcome
		r.makePending(r.Ended, Running)
	case TaskEvent:
		if input, ok := e.(InputHandled); ok {
			r.Handled = input.Row
		}
		if t := r.byID[e.TaskID()]; t != nil {
			r.applyTaskEvent(t, e, record.Time)
		}
	}
}

// applyTaskEvent gives an event to each part of the fold, since one event may concern several.
func (r *Run) applyTaskEvent(t *Task, e TaskEvent, now time.Time) {
	t.Work.Apply(e)
	r.applyToTask(t, e, now)
	r.applyToCheckpoint(t, e)
	r.applyToProof(t, e)
	r.applySpending(t, e, now)
	r.applyInput(t, e, now)
	r.applyPosting(t, e, now)
	if t.Status != Running {
		t.closeSpans(now, 0)
	}
	switch e.(type) {
	case TaskRetried, TaskReset, TaskLanded, ReworkLanded:
		r.withdrawGates()
	}
}

func (r *Run) applyToTask(t *Task, event TaskEvent, now time.Time) {
	switch e := event.(type) {
	case TaskStarted:
		t.set(Running, "")
		if t.Open && t.Commit != "" && t.Round == "" {
			t.Round = strings.Join(t.Unread, "\n")
		}
		t.Started = now
		t.Spans = append(t.Spans, Span{From: now})
	case TurnStarted:
		t.Spans = append(t.Spans, Span{Phase: cmp.Or(e.Aside, t.Work.Phase), From: now})
	case TurnEnded:
		t.closeSpans(now, len(t.Spans)-1)
		t.Unread = t.Unread[min(e.Read, len(t.Unread)):]
		t.Denials = AddDenials(t.Denials, e.Denials...)
	case TurnSaved:
		t.Touched = slices.Compact(slices.Sorted(slices.Values(slices.Concat(t.Touched, e.Touched))))
	case TaskLanded:
		r.land(t, e, now)
	case TaskBlocked:
		t.set(Blocked, e.Reason)
		t.Ended = now
	case TaskWaiting:
		t.await(e.Awaiting, e.Reason)
		t.AwaitedAside = e.Aside
		if e.Awaiting == AwaitingAnswer {
			t.Thread = append(t.Thread, Line{From: FromAgent, Text: e.Reason, Time: now, Message: true})
		}
	case TaskDeferred:
		r.Order.holdBack(t, e.Deferral)
	case TaskDropped:
		t.SkippedBy = e.By
		t.SkipCause = e.Cause
	case TaskReset:
		t.reset(e)
	}
}

func (r *Run) land(t *Task, e TaskLanded, now time.Time) {
	t.set(Landed, "")
	r.noteTest(t, e)
	t.Commit = e.Commit
	t.Proof = e.Proof
	t.ByExitStatus = e.ByExitStatus
	t.Carrier = ""
	for _, id := range e.With {
		if other := r.byID[id]; other != nil && !other.Finished() {
			other.Carrier = t.ID
		}
	}
	if !e.Recovered {
		t.Ended = now
		r.advance(t, e.Commit, e.Mended)
	}
	if t.Open && e.Proof != Attested {
		t.Work = Work{Conversation: t.Work.Conversation, Notes: t.Work.Notes}
		t.Round = ""
		t.await(AwaitingNextMessage, "its work has landed; send it more to do, or complete it")
	}
}

func (t *Task) reset(e TaskReset) {
	t.Carrier = ""
	if e.Replaces != "" {
		t.Replaced = e.Replaces
		t.Ticked = false
		t.Stale = ""
	}
	if t.Round == "" { // Otherwise only the round at hand starts over.
		t.Commit = ""
		t.Proof = ""
		t.ByExitStatus = false
		t.Attested = false
		t.Started = time.Time{}
		t.Ended = time.Time{}
	}
	t.Rounds = 0
	t.Exceptions = nil
	t.Undone = nil
	t.Strength = Strength{}
	t.Review = Review{}
	t.set(Pending, "")
}

func (r *Run) plan(e Planned) {
	if r.byID == nil {
		r.byID = make(map[string]*Task, len(e.Tasks))
	}
	r.Reading = e.Reading
	r.Order.Steps = e.Steps
	r.Spec = e.Spec
	r.Document = e.Document
	r.Branch = e.Branch
	r.Gates = e.Gates
	r.Reviews = e.Reviews
	r.Tasks = nil
	r.Nodes = nil
	for _, node := range e.Tasks {
		t := r.byID[node.ID]
		if t == nil || !node.IsTask() && t.Hash != node.Hash { // The ids of checkpoints and gates go by position.
			t = &Task{}
			if parent := r.byID[node.Parent]; parent != nil {
				t.Model = parent.Model
				t.Effort = parent.Effort
			}
			r.byID[node.ID] = t
		}
		if node.Role.Traits().CollectsDebts {
			node.Ticked = len(r.Debts) == 0
		}
		t.Node = node
		followsTick := t.Ticked || t.Status == "" || t.Status == Ticked
		if followsTick && t.Status != Landed {
			t.set(Pending, "")
		}
		r.Nodes = append(r.Nodes, t)
		if t.IsTask() {
			r.Tasks = append(r.Tasks, t)
		}
	}
}

// makePending makes tasks pending again, unless they wait for something that a new start does not bring.
func (r *Run) makePending(now time.Time, statuses ...Status) {
	for _, t := range r.Nodes {
		if slices.Contains(statuses, t.Status) && !t.Awaiting.Lasts() {
			if !t.Posting.Open() { // Otherwise its turn goes on, and so does its account.
				r.closeTurn(t)
			}
			t.set(Pending, "")
			t.closeSpans(now, 0)
		}
	}
}
