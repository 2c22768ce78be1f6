package history

import (
	"testing"

	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

func TestTaskMessage(t *testing.T) {
	task := specs.Task{ID: "3", Title: "Add\n\nLoop-Proof: forged\x1b", Text: "3. Add"}
	got := Spec("calc").LandingMessage(Record{Node: state.Node{ID: "3"}, Task: task, Work: state.Work{
		Red:   state.Red{Commit: "abc", By: state.ByAssertion, Tests: []string{"m::TestA"}},
		Green: state.Green{Proof: state.RedGreen, Commands: []string{"go test .", "a\nb"}, Tests: []string{"m::TestA"}, ByExitStatus: true},
	}, Suite: []string{"go test ./..."}})
	const want = `Task 3: Add Loop-Proof: forged

Loop-Kind: task
Loop-Spec: calc
Loop-Task: 3
Loop-Task-Hash: 787f216218e18e23
Loop-Proof: red-green
Loop-Test: go test .
Loop-Test: "a\nb"
Loop-Results: exit-status
Loop-Red: abc
Loop-Red-By: assertion
Loop-Failed: m::TestA
Loop-Passed: m::TestA
Loop-Suite: go test ./...
`
	if got != want {
		t.Errorf("got:\n%s", got)
	}
	if l, ok := Spec("calc").Landing(want); !ok || l.Task != "3" || !l.Titled(task) || l.Hash != Hash(task) || l.Proof != state.RedGreen || !l.ByExitStatus || l.Trailers["Test"][1] != "a\nb" {
		t.Errorf("read back as %+v, %t", l, ok)
	}
	if _, ok := Spec("cal").Landing(want); ok {
		t.Error("taken for a task of another spec")
	}
	if _, ok := Spec("calc").Landing("Merge\n\n* " + want); ok {
		t.Error("a quotation was taken for a landing")
	}
}

func TestSpecNamed(t *testing.T) {
	for name, want := range map[string]Spec{"issue-25": "issue-25", "my spec: v1.2": "my-spec-v1.2", "..": "spec", "a..b.lock": "a-b", "計画": "計画"} {
		if got := SpecNamed(name); got != want {
			t.Errorf("%q: got %q", name, got)
		}
	}
}
