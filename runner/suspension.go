package runner

import (
	"time"

	"github.com/loop/loop/runner/internal/sys/awake"
	"github.com/loop/loop/runner/state"
)

// unrecordedSuspensions returns the times since the run's start in which it was stopped or asleep, and that the journal lacks.
func (r *run) unrecordedSuspensions() []awake.Suspension {
	known := r.state.Started
	if resumed := r.state.Resumed(); resumed.After(known) {
		known = resumed
	}
	return awake.Suspensions(known)
}

// recordSuspensions gives their time back to the budgets.
func (r *run) recordSuspensions() error {
	var events []state.Event
	for _, s := range r.unrecordedSuspensions() {
		events = append(events, state.ClockTicked{Suspended: state.Suspension(s)})
	}
	return r.record(events...)
}

// budgetTime returns the time up to which budgets are counted: now, or the start of a suspension that is not recorded yet.
func (r *run) budgetTime(now time.Time) time.Time {
	if pending := r.unrecordedSuspensions(); len(pending) > 0 {
		return pending[0].From
	}
	return now
}
