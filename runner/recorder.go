package runner

import (
	"fmt"
	"time"

	"github.com/loop/loop/runner/internal/store/journal"
	"github.com/loop/loop/runner/internal/sys/awake"
	"github.com/loop/loop/runner/state"
)

// A recorder is the only writer of a run's journal and of its fold.
type recorder struct {
	journal *journal.Journal
	state   *state.Run
	// observe is called after each record is folded in.
	observe func(state.Record)
}

// record journals events, all or none, and then folds them in.
func (r *recorder) record(events ...state.Event) error {
	if len(events) == 0 {
		return nil
	}
	records, err := r.journal.Append(time.Now(), events...)
	for _, record := range records {
		r.state.Apply(record)
		r.observe(record)
	}
	r.journal.Snapshot(r.state)
	return err
}

func (r *recorder) note(format string, args ...any) error {
	return r.record(state.Noted{Text: fmt.Sprintf(format, args...)})
}

// recordSuspensions gives back to the budgets the time in which the run was stopped, or its machine asleep.
func (r *recorder) recordSuspensions() error {
	known := r.state.Started
	if resumed := r.state.Resumed(); resumed.After(known) {
		known = resumed
	}
	var events []state.Event
	for _, s := range awake.Suspensions(known) {
		events = append(events, state.ClockTicked{Suspended: state.Suspension(s)})
	}
	return r.record(events...)
}
