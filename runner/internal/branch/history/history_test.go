package history

import (
	"strings"
	"testing"
	"unicode/utf8"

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
Loop-Review: not reviewed
`
	if got != want {
		t.Errorf("got:\n%s", got)
	}
	if l, ok := Spec("calc").Landing(want); !ok || l.Task != "3" || !l.HasTitleOf(task) || l.Hash != Hash(task) || l.Proof != state.RedGreen || !l.ByExitStatus || l.Trailers["Test"][1] != "a\nb" {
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

func TestALongTitleIsCutFromTheSubjectAndReadBackWhole(t *testing.T) {
	for title, want := range map[string]string{
		strings.Repeat("x", 64): "Task 3: " + strings.Repeat("x", 64),
		"Implement the repository of albums, with its queries, ordering, and tests of each": "Task 3: Implement the repository of albums, with its queries...",
		`"Quoted" at the start: ` + strings.Repeat("word ", 12) + "end":                     `Task 3: "Quoted" at the start: word word word word word word word...`,
		strings.Repeat("計", 80):                  "Task 3: " + strings.Repeat("計", 61) + "...",
		strings.Repeat("計", 58) + "#1234567 を直す": "Task 3: " + strings.Repeat("計", 58) + "...",
	} {
		task := specs.Task{ID: "3", Title: title, Finding: "critic"}
		message := Spec("calc").LandingMessage(Record{Node: state.Node{ID: "3"}, Task: task})
		if subject, _, _ := strings.Cut(message, "\n"); subject != want {
			t.Errorf("got the subject %q, want %q", subject, want)
		}
		l, _ := Spec("calc").Landing(message)
		if finding, _ := l.Finding(); !l.HasTitleOf(task) || finding.Title != title {
			t.Errorf("%q was read back as %q", title, l.Title)
		}
	}
}

func TestEverySubjectFits(t *testing.T) {
	long := strings.Repeat("long-", 20) + "name"
	spec := Spec(long)
	task := specs.Task{ID: long, Title: long}
	for _, message := range []string{
		spec.SpecMessage(), spec.UpdateMessage("0123456789abcdef"), spec.RedMessage(task), spec.EvidenceMessage(),
		spec.WorkMessage(long, long, state.PhaseFix),
		spec.LandingMessage(Record{Node: state.Node{ID: long}, Task: task}),
		spec.LandingMessage(Record{Node: state.Node{ID: long}, Task: task, Rework: true}),
		spec.LandingMessage(Record{Node: state.Node{ID: long, Role: state.RoleCheckpoint}, Task: task}),
	} {
		subject, _, _ := strings.Cut(message, "\n")
		if utf8.RuneCountInString(subject) > 72 || SpecOf(message) != spec {
			t.Errorf("got:\n%s", message)
		}
	}
}

func TestAReleasedCommitHasItsTitleInItsSubject(t *testing.T) {
	title := strings.Repeat("a long title: ", 10) + "..."
	l, ok := Spec("calc").Landing("Task 3: " + title + "\n\nLoop-Kind: task\nLoop-Spec: calc\nLoop-Task: 3\n")
	if !ok || l.Title != title {
		t.Errorf("read as %+v, %t", l, ok)
	}
}
