package proof

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

func TestTheCriteriaAreTheTitleTheBulletsAndTheRequirements(t *testing.T) {
	task := specs.Task{Title: "Parse dates", Text: "1. Parse dates\n  - Accept  ISO dates\n  - [ ] Refuse the 31st of June\n" +
		"  - _Depends on:_ none\n  - **Test:** `make`\n```\n- not: this\n```\n"}
	got := Criteria(task, []specs.Requirement{{ID: "R1.2", Text: "It SHALL know leap years."}})
	want := []state.Criterion{
		{Text: "Parse dates"}, {Text: "Accept ISO dates"}, {Text: "Refuse the 31st of June"}, {Requirement: "R1.2", Text: "It SHALL know leap years."},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestAReviewerMayNameARequirementInSeveralWays(t *testing.T) {
	asked := []state.Criterion{{Text: "Parse"}, {Requirement: "R1.1", Text: "One."}, {Requirement: "R1.10", Text: "Ten."}}
	for _, c := range [][3]string{ // the id and the text that it gives, and the requirement that it means
		{"R1.10", "", "R1.10"}, {"", "R1.10: Ten.", "R1.10"}, {"", "R1.1", "R1.1"}, {"", "Ten.", "R1.10"}, {"", "Parse", ""}, {"R9", "Nine", ""},
	} {
		if got := Identify(state.Criterion{Requirement: c[0], Text: c[1]}, asked); got.Requirement != c[2] {
			t.Errorf("%q: got %q", c, got.Requirement)
		}
	}
}
