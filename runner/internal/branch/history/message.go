package history

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

// These values of the trailer Loop-Kind mark the commits that bring in the user's work.
const (
	KindSpec   = "spec"
	KindUpdate = "update"
)

// A message is a subject and trailers. Whatever goes into it stays on its own line.
type message struct{ strings.Builder }

// newMessage begins a message whose subject is the lead, and then the title if there is one.
// A title that the subject cannot hold whole is kept in a trailer.
func (s Spec) newMessage(kind, lead, title string) *message {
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

func isControl(r rune) bool { return !unicode.IsGraphic(r) }

func oneLine(text string) string {
	return strings.TrimSpace(strings.Join(strings.FieldsFunc(text, isControl), " "))
}

// add writes a trailer for each value. A value that a line cannot hold becomes a Go string literal.
func (m *message) add(key string, values ...string) {
	for _, value := range values {
		if strings.HasPrefix(value, `"`) || strings.ContainsFunc(value, isControl) {
			value = strconv.Quote(value)
		}
		fmt.Fprintf(m, "Loop-%s: %s\n", key, value)
	}
}

// SpecMessage returns the message of the commit that takes in the user's documents.
func (s Spec) SpecMessage() string {
	return s.newMessage(KindSpec, "Take in the spec "+string(s), "").String()
}

// UpdateMessage returns the message of the merge that brings in the user's newer commits.
func (s Spec) UpdateMessage(head string) string {
	return s.newMessage(KindUpdate, fmt.Sprintf("Merge %.10s into %s", head, s.Branch()), "").String()
}

// RedMessage returns the message of the commit with a task's failing tests.
func (s Spec) RedMessage(t specs.Task) string {
	return s.newMessage("red", "Tests for task "+t.ID, t.Title).String()
}

// WorkMessage returns the message of any other commit on the way to a landing.
func (s Spec) WorkMessage(task, title string, phase state.Phase) string {
	return s.newMessage("work", phaseNouns[phase]+" for task "+task, title).String()
}

var phaseNouns = map[state.Phase]string{
	state.PhaseRed:    "Tests",
	state.PhaseGreen:  "Work",
	state.PhaseFix:    "Fix",
	state.PhaseReview: "Review",
}

// EvidenceMessage returns the message of the commit with the results of a verification that did not pass.
func (s Spec) EvidenceMessage() string {
	return s.newMessage("evidence", "Record what the testing plan showed", "").String()
}
