package proof

import (
	"slices"
)

// How often a failure is tried again: enough to see most flaky tests pass, and more for one that is known to be.
const reruns, rerunsOfFlaky = 2, 5

// Doubt is for a run in which tests should pass. It doubts what is neither excused nor among a task's own, which must pass at once.
func (r Rules) Doubt(own []string) func(id string) int {
	return func(id string) int {
		switch {
		case r.failedBefore(id) || slices.Contains(own, id):
			return 0
		case slices.Contains(r.Baseline.Flaky, id):
			return rerunsOfFlaky
		}
		return reruns
	}
}

// Excused says whether a failure is the baseline's, and not among those that a task is to mend.
func (r Rules) Excused(own []string) func(id string) bool {
	return func(id string) bool { return r.failedBefore(id) && !slices.Contains(own, id) }
}
