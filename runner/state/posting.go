package state

import "time"

// A Posting is a task's attempt on a worker. With it, a run that was killed finds the attempt again.
type Posting struct {
	// ID is "" once the posting has ended.
	ID string `json:"id,omitempty"`
	// Worker is the name of the worker that has taken the attempt.
	Worker string `json:"worker,omitempty"`
	// Agent is that worker's own agent.
	Agent string `json:"agent,omitempty"`
	// Heard is the number of the worker's last call that is journalled.
	Heard int `json:"heard,omitempty"`
	// Turn is the number of the call that began the turn at hand, or 0.
	Turn int `json:"turn,omitempty"`
	// Void says that the work has been changed since, so that the attempt cannot go on.
	Void bool `json:"void,omitempty"`
}

// Open reports whether a worker may still be at the attempt, with news that counts.
func (p Posting) Open() bool { return p.ID != "" && !p.Void }

// AttemptPosted says how a task's posting stands. It is written together with each event that comes from a worker.
type AttemptPosted struct {
	Of
	Posting Posting `json:"posting"`
}

func (r *Run) applyPosting(t *Task, event TaskEvent, now time.Time) {
	switch e := event.(type) {
	case AttemptPosted:
		// The worker of a posting that has ended will not report the end of its turn.
		if e.Posting.ID == "" && t.Posting.Turn != 0 {
			r.closeTurn(t)
			t.closeSpans(now, len(t.Spans)-1)
		}
		t.Posting = e.Posting
	case TaskStarted:
		// A turn on a worker can outlive a start of the run.
		if t.Posting.Open() && t.Posting.Turn != 0 {
			t.Spans = append(t.Spans, Span{Phase: t.Work.Phase, From: now})
		}
	case TaskReset, TaskRetried, TaskTaken, TaskDropped, TaskAttested, TaskLanded:
		t.Posting.Void = t.Posting.ID != ""
	}
}
