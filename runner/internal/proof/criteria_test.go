package proof

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

func TestTheCriteriaAreTheTitleTheBulletsAndTheRequirements(t *testing.T) {
	task := specs.Task{Title: "Parse dates", Text: "1. Parse dates\n  - Accept  ISO dates\n  - [ ] Parse dates in words\n  - Prompt: for one\n" +
		"  - _Depends on:_ none\n  - **Test:** `make`\n  - _Prompt: Role: expert_\n```\n- not: this\n```\n"}
	got := Criteria(task, []string{"Parse times"}, []specs.Requirement{{ID: "R1.2", Text: "It SHALL know leap years."}})
	want := []state.Criterion{
		{Text: "Parse dates"},
		{Text: "Parse times"},
		{Text: "Accept ISO dates"},
		{Text: "Parse dates in words"},
		{Text: "Prompt: for one"},
		{Requirement: "R1.2", Text: "It SHALL know leap years."},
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

func TestWhatAReviewerPassesOver(t *testing.T) {
	asked := []state.Criterion{{Text: "Add `parse`"}, {Text: "Reject 30 February."}, {Text: "要快"}}
	for _, c := range []struct{ named, want []state.Criterion }{
		{[]state.Criterion{{Text: "add parse."}, {Text: "It rejects 30 February"}}, asked[2:]},
		{[]state.Criterion{{Text: "Nothing else breaks"}, {Text: "结果准确"}}, asked},
		{[]state.Criterion{{}, {}}, asked[2:]},
	} {
		if diff := cmp.Diff(c.want, PassedOver(asked, c.named)); diff != "" {
			t.Errorf("%v: %s", c.named, diff)
		}
	}
}
