package state

import (
	"slices"
	"strings"
)

// A TaskTest is what passed when a task landed, and must go on passing.
type TaskTest struct {
	Commands     []string `json:"commands,omitempty"`
	Tests        []string `json:"tests,omitempty"`          // that passed by name
	ByExitStatus bool     `json:"by_exit_status,omitempty"` // One of the commands names no tests.

	Task        string `json:"-"`
	FromHistory bool   `json:"from_history,omitempty"` // Only a commit's message has the commands, so nobody has agreed to them.
}

// noteTest keeps a landing's test, and what its exceptions take away of earlier ones. It comes before the task's work is cleared.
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
		r.Retired = slices.DeleteFunc(slices.Clone(r.Retired), isProven)
		r.Baseline.Broken = slices.DeleteFunc(slices.Clone(r.Baseline.Broken), isProven)
	}
	for _, exception := range e.Exceptions {
		kind, subject, _ := strings.Cut(exception, ": ")
		if ExceptionKind(kind) == ExceptRemoved || ExceptionKind(kind) == ExceptSkipped {
			r.Retired = append(r.Retired, subject)
		}
	}
}

// EarlierTests returns those of the tasks that have landed, less what approved exceptions have taken away.
// A check has none, since it says how things stood at one point, and nor does a task whose text has changed.
func (r *Run) EarlierTests() []TaskTest {
	retired := map[string]bool{}
	for _, subject := range r.Retired {
		retired[subject] = true
	}
	isRetired := func(subject string) bool { return retired[subject] }
	var all []TaskTest
	for _, t := range r.Tasks {
		if t.Status != Landed && !t.Open || t.Stale != "" || t.Kind == "check" {
			continue
		}
		for _, test := range t.Tests {
			test.Task = t.ID
			test.Commands = slices.DeleteFunc(slices.Clone(test.Commands), isRetired)
			test.Tests = slices.DeleteFunc(slices.Clone(test.Tests), isRetired)
			if len(test.Commands) > 0 && (test.ByExitStatus || len(test.Tests) > 0) {
				all = append(all, test)
			}
		}
	}
	return all
}

// A Rebuild is how a commit of the branch came out when it was set up, tested and checked in a new worktree.
type Rebuild struct {
	Commit  string   `json:"commit"`
	Failure Refusal  `json:"failure,omitzero"`
	Failing []string `json:"failing,omitempty"` // The ids and commands that failed, which no later baseline may excuse.
	Flaky   []string `json:"flaky,omitempty"`
}

// The events of the rebuild with which a run ends.
type (
	// RebuildStarted says that nothing is left to do but to build the tip from nothing.
	RebuildStarted struct {
		ofRun
		Commit string `json:"commit"`
	}
	// RebuildEnded says how that came out.
	RebuildEnded struct {
		ofRun
		Rebuild
	}
)

// RebuildFailure says why the branch failed when it was last built from nothing. It is "" if it passed, was not built, or is merged.
func (r *Run) RebuildFailure() string {
	if r.Checkout.Merged {
		return ""
	}
	return r.Rebuild.Failure.Reason
}
