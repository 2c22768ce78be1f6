package proof

import (
	"slices"
	"testing"

	"github.com/loop/loop/runner/internal/toolchain/results"
	"github.com/loop/loop/runner/state"
)

func TestOnlyWhatTheSuiteDoesNotShowIsRunAgain(t *testing.T) {
	suite := results.Reports{{Command: "make test", Tests: []results.Test{{ID: "a::Seen", Outcome: results.Passed}, {ID: "a::Short", Outcome: results.Skipped}}}}
	rules := Rules{Baseline: state.Baseline{Tests: []string{"a::Lost"}, Broken: []string{"sh broken.sh"}}}
	_, commands := rules.Uncovered([]state.TaskTest{
		{Commands: []string{"seen"}, Tests: []string{"a::Seen"}},
		{Commands: []string{"in the inventory"}, Tests: []string{"a::Lost"}},
		{Commands: []string{"skipped"}, Tests: []string{"a::Seen", "a::Short"}},
		{Commands: []string{"make test", "sh a.sh"}, ByExitStatus: true},
		{Commands: []string{"sh a.sh"}, ByExitStatus: true},
		{Commands: []string{"sh broken.sh"}, ByExitStatus: true},
	}, suite)
	if want := []string{"skipped", "sh a.sh"}; !slices.Equal(commands, want) {
		t.Errorf("got %q, want %q", commands, want)
	}
}

func TestARegressionIsAFailureOrALoss(t *testing.T) {
	tests := []state.TaskTest{
		{Task: "passes", Commands: []string{"a"}, Tests: []string{"a::Passes"}},
		{Task: "is skipped", Commands: []string{"a"}, Tests: []string{"a::Skipped"}},
		{Task: "fails", Commands: []string{"b"}, Tests: []string{"b::Fails"}},
	}
	got := Rules{}.Regressions(tests, results.Reports{
		{Command: "a", Tests: []results.Test{{ID: "a::Passes", Outcome: results.Passed}, {ID: "a::Skipped", Outcome: results.Skipped}}},
		{Command: "b", Tests: []results.Test{{ID: "b::Fails", Outcome: results.Failed}}},
	})
	if len(got) != 2 {
		t.Fatalf("got %+v", got)
	}
	if skipped := got[0]; skipped.TestFails || len(skipped.Failing) > 0 || len(skipped.Lost) != 1 || skipped.Lost[0].String() != "skipped: a::Skipped" {
		t.Errorf("got %+v", skipped)
	}
	if failed := got[1]; !failed.TestFails || failed.Refusal.Reason != "the test of task fails no longer passes: Fails fails" {
		t.Errorf("got %+v, %+v", failed, failed.Refusal)
	}
}
