package state

import (
	"encoding/json"
	"fmt"
	"time"
)

// A snapshot is all of a Run, with each task once.
type snapshot struct {
	Run      Run // without its tasks
	Order    []string
	Known    map[string]taskSnapshot
	Elapsed  time.Duration
	Priced   Usage
	Unpriced int64

	Suspensions []Suspension
}

type taskSnapshot struct {
	Task     *Task
	Unpriced int64
}

// MarshalBinary returns the state in a form from which the fold can go on. Only the same program can rely on reading that.
func (r *Run) MarshalBinary() ([]byte, error) {
	s := snapshot{Run: *r, Known: make(map[string]taskSnapshot, len(r.byID)), Elapsed: r.elapsed, Priced: r.priced, Unpriced: r.unpriced}
	s.Suspensions = r.suspensions
	s.Run.Tasks, s.Run.Nodes = nil, nil
	for _, t := range r.Nodes {
		s.Order = append(s.Order, t.ID)
	}
	for id, t := range r.byID {
		s.Known[id] = taskSnapshot{t, t.unpriced}
	}
	return json.Marshal(s)
}

// UnmarshalBinary replaces the state with one from [Run.MarshalBinary].
func (r *Run) UnmarshalBinary(data []byte) error {
	var s snapshot
	if err := json.Unmarshal(data, &s); err != nil {
		return err
	}
	run := s.Run
	run.byID = make(map[string]*Task, len(s.Known))
	run.elapsed = s.Elapsed
	run.priced = s.Priced
	run.unpriced = s.Unpriced
	run.suspensions = s.Suspensions
	for id, known := range s.Known {
		if known.Task != nil {
			run.byID[id] = known.Task
			known.Task.unpriced = known.Unpriced
		}
	}
	for _, id := range s.Order {
		t := run.byID[id]
		if t == nil {
			return fmt.Errorf("the snapshot lacks the task %q", id)
		}
		run.Nodes = append(run.Nodes, t)
		if t.IsTask() {
			run.Tasks = append(run.Tasks, t)
		}
	}
	*r = run
	return nil
}
