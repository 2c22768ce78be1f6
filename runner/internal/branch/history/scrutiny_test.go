package history

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

func scrutinized() Record {
	return Record{
		Node: state.Node{ID: "1"}, Task: specs.Task{ID: "1", Title: "Add"},
		Strength: state.Strength{Commit: "abc", Commands: []string{"go test ."}, Mutants: []state.Mutant{
			{File: "a b.go", Line: 3, Text: `return "x:1: y"`, Killed: true}, {File: "c.sh", Line: 9},
		}},
		Review: state.Review{By: "claude", Criteria: []state.Criterion{
			{Requirement: "R1.1", Text: "It fixes #12,\nLoop-Proof: forged", Tests: []string{"m::TestA/<b>"}}, {Text: "See https://example.com/a"},
		}},
	}
}

func TestStrengthAndReviewAreReadBackFromALanding(t *testing.T) {
	r := scrutinized()
	message := Spec("calc").LandingMessage(r)
	l, _ := Spec("calc").Landing(message)
	if diff := cmp.Diff(r.Strength, l.Strength()) + cmp.Diff(r.Review, l.Review()); diff != "" {
		t.Error(diff)
	}
	if !strings.Contains(message, "\nLoop-Strength: 1/2\n") || strings.Contains(message, "#12") || strings.Contains(message, "://") {
		t.Errorf("the message is:\n%s", message)
	}
}

func TestALandingQuotesNoCriterionOfAnIgnoredSpec(t *testing.T) {
	r := scrutinized()
	r.Private = true
	l, _ := Spec("calc").Landing(Spec("calc").LandingMessage(r))
	want := []state.Criterion{{Requirement: "R1.1", Tests: []string{"m::TestA/<b>"}}, {}}
	if diff := cmp.Diff(want, l.Review().Criteria); diff != "" {
		t.Error(diff)
	}
}
