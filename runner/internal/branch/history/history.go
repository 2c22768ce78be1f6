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
	return fmt.Sprintf("%s%s-%.12s", s.KeptBy(task), what, commit)
}

// Kept is how all such refs begin. The task's key follows.
func (s Spec) Kept() string { return AllKept + string(s) + "/" }

// AllKept is how those of any spec begin.
const AllKept = "refs/loop/"

// Hash identifies a task's text, however its lines are wrapped.
func Hash(t specs.Task) string { return hashOf(t.Text) }

// RequiredHash identifies the text of the requirements that a task cites. It is "" if there are none.
func RequiredHash(t specs.Task) string {
	if len(t.Required) == 0 {
		return ""
	}
	var all strings.Builder
	for _, e := range t.Required {
		all.WriteString(e.Text + "\n")
	}
	return hashOf(all.String())
}

func hashOf(text string) string {
	sum := sha256.Sum256([]byte(strings.Join(strings.Fields(text), " ")))
	return hex.EncodeToString(sum[:8])
}

// A message is a subject and trailers. Whatever goes into it stays on its own line.
type message struct{ strings.Builder }

// message begins one whose subject is the lead, and then the title if there is one.
// A title that the subject cannot hold whole is kept in a trailer.
func (s Spec) message(kind, lead, title string) *message {
	title = oneLine(title)
	whole := oneLine(lead)
	if title != "" {
		whole += ": " + title
	}
	subject := shorten(whole)
	m := &message{}
	m.WriteString(subject + "\n\n")
	m.add("Kind", kind)
	m.add("Spec", string(s))
	if subject != whole && title != "" {
		m.add("Title", title)
	}
	return m
}

const maxSubjectChars = 72

// shorten cuts a subject that is too long, between words if that leaves at least half of it.
func shorten(subject string) string {
	const ellipsis = "..."
	chars := []rune(subject)
	if len(chars) <= maxSubjectChars {
		return subject
	}
	end := maxSubjectChars - len(ellipsis)
	for i := end; i >= maxSubjectChars/2; i-- {
		if chars[i] == ' ' {
			return strings.TrimRight(string(chars[:i]), " ,;:.") + ellipsis
		}
	}
	// Half a number could name another issue: "fixes #12" for "fixes #123".
	return strings.TrimRight(string(chars[:end]), "#0123456789") + ellipsis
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
	return s.message("spec", "Take in the spec "+string(s), "").String()
}

// UpdateMessage is that of the merge that brings in the user's newer commits.
func (s Spec) UpdateMessage(head string) string {
	return s.message("update", fmt.Sprintf("Merge %.10s into %s", head, s.Branch()), "").String()
}

// RedMessage is that of a task's failing tests.
func (s Spec) RedMessage(t specs.Task) string {
	return s.message("red", "Tests for task "+t.ID, t.Title).String()
}

// WorkMessage is that of any other commit on the way to a landing.
func (s Spec) WorkMessage(task, title string, phase state.Phase) string {
	what := map[state.Phase]string{state.PhaseRed: "Tests", state.PhaseGreen: "Work", state.PhaseFix: "Fix", state.PhaseReview: "Review"}[phase]
	return s.message("work", what+" for task "+task, title).String()
}

// EvidenceMessage is that of the commit with the results of a verification that did not pass.
func (s Spec) EvidenceMessage() string {
	return s.message("evidence", "Record what the testing plan showed", "").String()
}

// A Record is what a landing's commit says of it.
type Record struct {
	Node   state.Node
	Task   specs.Task
	Rework bool // it answers a rejection, and settles nothing
	Work   state.Work
	Suite  []string // that ran on its tree, or else on SuiteTree
	Checks []string // of the checkpoints after each task, that ran on its tree
	// SuiteTree is that of the last landing of its train, if it was in one.
	SuiteTree string

	With    []string // the other tasks of its batch
	Carrier string   // the task whose landing has this one's work

	Exceptions          []state.Exception
	Owed, Paid          []string // files
	Hidden, HiddenTests []string // files, and the commands that run them
	Flaky               []string
}

// LandingMessage holds what a replay of the proof needs.
func (s Spec) LandingMessage(r Record) string {
	name, w := r.Node.Name(), r.Work
	traits := r.Node.Role.Traits()
	kind, key := traits.CommitKind, traits.Trailer
	lead := strings.ToUpper(name[:1]) + name[1:]
	title := r.Task.Title
	hash := r.Node.Hash
	switch {
	case r.Rework:
		kind, key = "checkpoint", "Rework"
		lead = "Answer the rejection of " + name
		title = ""
	case r.Node.IsTask():
		hash = Hash(r.Task)
	}
	m := s.message(kind, lead, title)
	m.add(key, r.Task.ID)
	m.add("Task-Hash", hash)
	m.add("Required-Hash", strings.Fields(RequiredHash(r.Task))...)
	if r.Task.Finding != "" {
		m.add("Finding", r.Task.Finding)
	}
	if r.Task.Finding == Feedback {
		m.add("Source", Sources(r.Task.Text)...)
	}
	m.add("With", r.With...)
	m.add("Done-With", strings.Fields(r.Carrier)...)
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
	if w.Red.Unseparated {
		m.add("Separated", "no")
	}
	if len(w.Green.Fails) > 0 {
		m.add("Fails", w.Green.Fails...)
		m.add("Fails-On", w.Green.FailsOn)
	}
	m.add("Passed", w.Green.Tests...)
	m.add("Excused", w.Green.Excused...)
	m.add("Suite", r.Suite...)
	m.add("Suite-Tree", strings.Fields(r.SuiteTree)...)
	m.add("Check", r.Checks...)
	m.add("Owed", r.Owed...)
	m.add("Paid", r.Paid...)
	m.add("Hidden", r.Hidden...)
	m.add("Hidden-Test", r.HiddenTests...)
	m.add("Flaky", r.Flaky...)
	for _, e := range r.Exceptions {
		m.add("Exception", e.String())
	}
	if len(r.Exceptions) > 0 {
		m.add("Approved-By", w.Approvers...)
	}
	return m.String()
}
