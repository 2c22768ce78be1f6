package state

import "time"

// A Posting is a task's attempt on a worker. With it, a run that was killed finds the attempt again.
type Posting struct {
	ID     string `json:"id,omitempty"`     // "" once it has ended
	Worker string `json:"worker,omitempty"` // that has taken it
	Agent  string `json:"agent,omitempty"`  // that worker's own
	Heard  int    `json:"heard,omitempty"`  // the number of the worker's last call that is journalled
	Turn   int    `json:"turn,omitempty"`   // that of the call which began the turn at hand, if there is one
	Void   bool   `json:"void,omitempty"`   // the work has been changed since, so the attempt cannot go on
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
		if e.Posting.ID == "" && t.Posting.Turn != 0 { // its worker will not say that the turn has ended
			r.closeTurn(t)
			t.closeSpans(now, len(t.Spans)-1)
		}
		t.Posting = e.Posting
	case TaskStarted:
		if t.Posting.Open() && t.Posting.Turn != 0 { // the turn has outlived the last start
			t.Spans = append(t.Spans, Span{Phase: t.Work.Phase, From: now})
		}
	case TaskReset, TaskRetried, TaskTaken, TaskDropped, TaskAttested, TaskLanded:
		t.Posting.Void = t.Posting.ID != ""
	}
}
