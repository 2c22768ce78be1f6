package outlook

import (
	"cmp"
	"time"

	"github.com/loop/loop/runner/state"
)

// TimeLeft is the longest chain of what remains, or all of it shared among the
// jobs if that is longer, at the mean time of the tasks that have landed.
func (o Outlook) TimeLeft(g Graph, now time.Time) (time.Duration, bool) {
	var mean time.Duration
	landed := 0
	for _, t := range o.Run.Nodes {
		if t.Status == state.Landed && len(t.Spans) > 0 && t.IsTask() {
			mean += Worked(t, now)
			landed++
		}
	}
	if landed == 0 {
		return 0, false
	}
	mean /= time.Duration(landed)
	var longest, all time.Duration
	ends := make([]time.Duration, len(g.Order))
	for i, t := range g.Order {
		for _, dep := range g.Deps[i] {
			ends[i] = max(ends[i], ends[dep])
		}
		if !t.Finished() && !o.NeedsYou(t) && o.Held[t.ID] == nil {
			own := max(mean-Worked(t, now), mean/10)
			if !t.Role.Traits().UsesAgent {
				own = mean / 10
			}
			ends[i] += own
			all += own
		}
		longest = max(longest, ends[i])
	}
	return max(longest, all/time.Duration(max(1, o.Run.Jobs))), all > 0
}

// Worked returns how long a task has held a job.
func Worked(t *state.Task, now time.Time) (total time.Duration) {
	for _, s := range t.Spans {
		if s.Phase == "" {
			total += cmp.Or(s.To, now).Sub(s.From)
		}
	}
	return total
}

// Period is what a timeline spans: all the work so far, or after a long break only the latest start of the run.
func (o Outlook) Period(now time.Time) (from, to time.Time) {
	for _, t := range o.Run.Nodes {
		for _, s := range t.Spans {
			if from.IsZero() || s.From.Before(from) {
				from = s.From
			}
			if end := cmp.Or(s.To, now); end.After(to) {
				to = end
			}
		}
	}
	if started := o.Run.Started; to.After(started) && started.Sub(from) > 10*to.Sub(started) {
		from = started // A night's break would otherwise leave no room for the work.
	}
	return from, to
}
