package state

import (
	"slices"
	"strings"
)

// A TaskTest is what passed when a task landed, and must go on passing.
type TaskTest struct {
	Commands []string `json:"commands,omitempty"`
	// Tests has the tests that passed by name.
	Tests        []string `json:"tests,omitempty"`
	ByExitStatus bool     `json:"by_exit_status,omitempty"` // One of the commands names no tests.

	Task        string `json:"-"`
	FromHistory bool   `json:"from_history,omitempty"` // Only a commit's message has the commands, so nobody has agreed to them.
}

// noteTest keeps a landing's test, and what its exceptions take away of earlier ones. It must come before the work is cleared.
func (r *Run) noteTest(t *Task, e TaskLanded) {
	green := t.Work.Green
	var test TaskTest
	switch {
	case e.Test != nil:
		test = *e.Test
		test.FromHistory = e.Recovered && !slices.Equal(test.Commands, green.Commands)
	case len(e.Paid) == 0 && (e.Proof == RedGreen || e.Proof == Covered): // The first release did not record it.
		test = TaskTest{Commands: green.Commands, Tests: green.Tests, ByExitStatus: green.ByExitStatus}
	}
	if !t.Open {
		t.Tests = nil
	}
	if len(test.Commands) > 0 && e.Proof != RedOnly {
		t.Tests = append(slices.Clip(t.Tests), test)
	}
	if !e.Recovered {
		isProven := func(subject string) bool {
			return slices.Contains(test.Tests, subject) || slices.Contains(test.Commands, subject)
		}
		r.Retired = without(r.Retired, isProven)
		r.Baseline.Broken = without(r.Baseline.Broken, isProven)
	}
	r.Retired = append(r.Retired, e.Renamed...)
	for _, exception := range e.Exceptions { // Each is in the form of [Exception.String], as the landing's trailers have it.
		kind, subject, _ := strings.Cut(exception, ": ")
		if ExceptionKind(kind) == ExceptRemoved || ExceptionKind(kind) == ExceptSkipped {
			r.Retired = append(r.Retired, subject)
		}
	}
}

// EarlierTests returns the tests of the tasks that have landed, less what approved exceptions have taken away.
// A check has none, since it says how things stood at one point, and nor does a task whose text has changed.
func (r *Run) EarlierTests() []TaskTest {
	retired := map[string]bool{}
	for _, subject := range r.Retired {
		retired[subject] = true
	}
	isRetired := func(subject string) bool { return retired[subject] }
	var all []TaskTest
	for _, t := range r.Tasks {
		hasLanded := t.Status == Landed || t.Open
		if !hasLanded || t.Stale != "" || t.Kind == kindCheck {
			continue
		}
		for _, test := range t.Tests {
			test.Task = t.ID
			test.Commands = without(test.Commands, isRetired)
			test.Tests = without(test.Tests, isRetired)
			if len(test.Commands) > 0 && (test.ByExitStatus || len(test.Tests) > 0) {
				all = append(all, test)
			}
		}
	}
	return all
}
