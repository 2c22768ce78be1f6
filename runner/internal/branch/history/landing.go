package history

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

// Trailers are the values of a commit's trailers, by their keys without "Loop-".
type Trailers map[string][]string

// First returns the first value of a key, or "".
func (t Trailers) First(key string) string {
	if len(t[key]) == 0 {
		return ""
	}
	return t[key][0]
}

// Trailers reads a commit's message. It returns nil unless that is a commit of this spec.
func (s Spec) Trailers(message string) Trailers {
	if t := parseTrailers(message); t.First("Spec") == string(s) {
		return t
	}
	return nil
}

// KindOf returns the kind that a commit's message gives it, such as [KindSpec], or "".
func KindOf(message string) string { return parseTrailers(message).First("Kind") }

// SpecOf returns the spec that a commit's message says it is of, or "".
func SpecOf(message string) Spec { return Spec(parseTrailers(message).First("Spec")) }

func parseTrailers(message string) Trailers {
	t := Trailers{}
	_, block, _ := strings.Cut(message, "\n\n")
	block, _, _ = strings.Cut(block, "\n\n") // A later paragraph may merely quote one of our messages.
	for line := range strings.Lines(block) {
		key, value, _ := strings.Cut(strings.TrimSpace(line), ": ")
		if text, err := strconv.Unquote(value); err == nil && value[0] == '"' {
			value = text
		}
		if key, ours := strings.CutPrefix(key, "Loop-"); ours {
			t[key] = append(t[key], value)
		}
	}
	return t
}

// A Landing is what the commit of a task, or of another node, says of itself.
type Landing struct {
	Task, Title, Hash string
	Proof             state.Proof
	ByExitStatus      bool
	Unseparated       bool
	Rework            bool
	Trailers          Trailers
}

// HasTitleOf reports whether the landing has the task's title.
func (l Landing) HasTitleOf(t specs.Task) bool { return l.Title == oneLine(t.Title) }

// Test returns the landing's own commands, and the tests that passed in them.
func (l Landing) Test() *state.TaskTest {
	e := l.Evidence()
	return &state.TaskTest{Commands: e.AllTests(), Tests: e.Passed, ByExitStatus: l.ByExitStatus}
}

// Debts returns what the landing came to owe.
func (l Landing) Debts() []state.Debt {
	var debts []state.Debt
	e := l.Evidence()
	for _, file := range e.Owed {
		debts = append(debts, state.Debt{File: file, Tasks: []string{l.Task}, Red: e.Red, Commands: e.Tests, Tests: e.Failed})
	}
	return debts
}

// Marker returns text that every commit of the spec has in its message.
func (s Spec) Marker() string { return "Loop-Spec: " + string(s) }

// Landing reads a commit's message. It reports false unless that is a landing of this spec.
func (s Spec) Landing(message string) (Landing, bool) {
	t := s.Trailers(message)
	subject, _, _ := strings.Cut(message, "\n")
	_, title, _ := strings.Cut(subject, ": ")
	l := Landing{
		Task:         cmp.Or(t.First("Task"), t.First("Checkpoint"), t.First("Rework")),
		Title:        cmp.Or(t.First("Title"), title),
		Hash:         t.First("Task-Hash"),
		Proof:        state.Proof(t.First("Proof")),
		ByExitStatus: t.First("Results") == string(state.ByExitStatus),
		Unseparated:  t.First("Separated") == "no",
		Rework:       t.First("Rework") != "",
		Trailers:     t,
	}
	return l, slices.Contains([]string{"task", "checkpoint", "evidence"}, t.First("Kind")) && l.Task != ""
}
