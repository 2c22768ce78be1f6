package state

import "slices"

// The events of hidden tests, flaky tests and stray commits.
type (
	// HiddenJudged keeps the hidden tests of a turn, unless it has a Fault.
	HiddenJudged struct {
		Of
		Fault string `json:"fault,omitempty"`
	}
	// FlakySeen names tests that failed and then passed on one tree.
	FlakySeen struct {
		Of
		Tests []string `json:"tests"`
	}
	// BranchStrayed names commits that something else put on the branch during a run. None of them counts as a landing.
	BranchStrayed struct {
		ofRun
		Commits []string `json:"commits"`
	}
)

func (r *Run) applyToProof(t *Task, event TaskEvent) {
	switch e := event.(type) {
	case FlakySeen:
		r.noteFlaky(e.Tests)
	case ExceptionsDecided:
		if t.Status == Waiting {
			t.set(Pending, "")
		}
	case TaskLanded:
		t.Exceptions = e.Exceptions
		t.Undone = e.Undone
		t.Strength = e.Strength
		t.Review = e.Review
		t.Unseparated = e.Unseparated
		if e.Recovered {
			return
		}
		r.noteFlaky(e.Flaky)
		r.Baseline.follow(e)
		if len(e.Added) > 0 || len(e.Gone) > 0 {
			kept := without(r.Baseline.Tests, func(id string) bool {
				_, gone := slices.BinarySearch(e.Gone, id)
				return gone
			})
			r.Baseline.Tests = slices.Sorted(slices.Values(append(kept, e.Added...)))
		}
		if len(e.Owes) > 0 || len(e.Paid) > 0 {
			r.owe(Settle(r.Debts, e.Owes, e.Paid))
		}
	}
}

// follow takes in what a landing has shown of the project's commands.
func (b *Baseline) follow(e TaskLanded) {
	b.Failing = slices.Concat(b.Failing, e.Excused)
	b.FailingChecks = without(b.FailingChecks, func(check string) bool { return slices.Contains(e.ChecksPassed, check) })
}

func (r *Run) noteFlaky(tests []string) {
	if len(tests) > 0 {
		r.Baseline.Flaky = union(r.Baseline.Flaky, tests)
	}
}

// without returns a new list that lacks some items. The fold never changes a list in place, because attempts under way may hold it.
func without[T any](list []T, drop func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(list), drop)
}

// union returns a new, sorted list that has each item of two others once.
func union(a, b []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}
