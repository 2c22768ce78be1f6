// Package history is the format of what loop leaves in git: the names of its
// refs, and the messages and trailers of its commits. All of it is released, and
// must stay readable.
//
// It runs nothing.
package history

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

// A Spec is a spec's name, in the form that is safe in refs and paths.
type Spec string

var unsafeInRef = regexp.MustCompile(`(?:[^\pL\pM\pN_.+-]|\.{2,})+|\.lock$`)

// SpecNamed returns name with a dash for whatever git would refuse.
func SpecNamed(name string) Spec {
	if safe := strings.Trim(unsafeInRef.ReplaceAllString(name, "-"), ".-"); safe != "" {
		return Spec(safe)
	}
	return "spec"
}

// Branch is where the spec's tasks land.
func (s Spec) Branch() string { return "loop/" + string(s) }

// Ref is the full name of the branch.
func (s Spec) Ref() string { return "refs/heads/" + s.Branch() }

// Keep returns the ref that keeps a commit of a task from being collected.
func (s Spec) Keep(task, what, commit string) string {
	return fmt.Sprintf("refs/loop/%s/%s/%s-%.12s", s, task, what, commit)
}

// Hash identifies a task's text, however its lines are wrapped.
func Hash(t specs.Task) string {
	sum := sha256.Sum256([]byte(strings.Join(strings.Fields(t.Text), " ")))
	return hex.EncodeToString(sum[:8])
}

// A message is a subject and trailers. Whatever goes into it stays on its own line.
type message struct{ strings.Builder }

func (s Spec) message(kind, subject string) *message {
	m := &message{}
	m.WriteString(oneLine(subject) + "\n\n")
	m.add("Kind", kind)
	m.add("Spec", string(s))
	return m
}

func oneLine(text string) string {
	return strings.TrimSpace(strings.Join(strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsGraphic(r) }), " "))
}

// add writes a trailer for each value. One that a line cannot hold as it is becomes a Go string literal.
func (m *message) add(key string, values ...string) {
	for _, value := range values {
		if strings.HasPrefix(value, `"`) || strings.ContainsFunc(value, func(r rune) bool { return !unicode.IsGraphic(r) }) {
			value = strconv.Quote(value)
		}
		fmt.Fprintf(m, "Loop-%s: %s\n", key, value)
	}
}

// SpecMessage is that of the commit that takes in the user's documents.
func (s Spec) SpecMessage() string {
	return s.message("spec", "Take in the spec "+string(s)).String()
}

// RedMessage is that of a task's failing tests.
func (s Spec) RedMessage(t specs.Task) string {
	return s.message("red", fmt.Sprintf("Tests for task %s: %s", t.ID, t.Title)).String()
}

// WorkMessage is that of any other commit on the way to a landing.
func (s Spec) WorkMessage(task, title string, phase state.Phase) string {
	what := map[state.Phase]string{state.PhaseRed: "Tests", state.PhaseGreen: "Work", state.PhaseFix: "Fix"}[phase]
	return s.message("work", fmt.Sprintf("%s for task %s: %s", what, task, title)).String()
}

// TaskMessage is that of a landing. It holds what a replay of the proof needs.
func (s Spec) TaskMessage(t specs.Task, w state.Work, suite []string) string {
	m := s.message("task", fmt.Sprintf("Task %s: %s", t.ID, t.Title))
	m.add("Task", t.ID)
	m.add("Task-Hash", Hash(t))
	m.add("Proof", string(w.Green.Proof))
	m.add("Test", w.Green.Commands...)
	if w.Green.ByExitStatus {
		m.add("Results", string(state.ByExitStatus))
	}
	if w.Red.Commit != "" {
		m.add("Red", w.Red.Commit)
		m.add("Red-By", string(w.Red.By))
		m.add("Failed", w.Red.Tests...)
	}
	m.add("Passed", w.Green.Tests...)
	m.add("Excused", w.Green.Excused...)
	m.add("Suite", suite...)
	return m.String()
}

// A Landing is what a task commit says of itself.
type Landing struct {
	Task, Title, Hash string
	Proof             state.Proof
	ByExitStatus      bool
}

// Titled reports whether the landing has the task's title.
func (l Landing) Titled(t specs.Task) bool { return l.Title == oneLine(t.Title) }

// Marker is text that every commit of the spec has in its message.
func (s Spec) Marker() string { return "Loop-Spec: " + string(s) }

// Landing reads a commit's message. It reports false unless that is a task commit of this spec.
func (s Spec) Landing(message string) (Landing, bool) {
	trailers := map[string]string{}
	subject, block, _ := strings.Cut(message, "\n\n")
	_, title, _ := strings.Cut(subject, ": ")
	block, _, _ = strings.Cut(block, "\n\n") // not a message that merely quotes one of ours
	for line := range strings.Lines(block) {
		key, value, _ := strings.Cut(strings.TrimSpace(line), ": ")
		trailers[key] = value
	}
	l := Landing{
		Task: trailers["Loop-Task"], Title: title, Hash: trailers["Loop-Task-Hash"],
		Proof: state.Proof(trailers["Loop-Proof"]), ByExitStatus: trailers["Loop-Results"] == string(state.ByExitStatus),
	}
	return l, trailers["Loop-Kind"] == "task" && trailers["Loop-Spec"] == string(s)
}
