package state

import (
	"fmt"
	"slices"
)

// These bound what is kept of the attempts that a task has used.
const (
	maxTried            = 10
	maxTriedReasonRunes = 400
	maxTriedDetailRunes = 800
)

// A UsedAttempt is an attempt that was refused. It has only what the task's agent was told then, so nothing of hidden tests.
type UsedAttempt struct {
	// Number counts from 1.
	Number int    `json:"number"`
	Phase  Phase  `json:"phase"`
	Reason string `json:"reason"`
	Detail string `json:"detail,omitempty"`
}

// HasBegunAfresh reports whether a turn of the attempt at hand has given up the conversation of earlier attempts.
func (w *Work) HasBegunAfresh() bool { return w.FreshAttempt == w.Failures+1 }

// useAttempt counts the refusal of a phase's work against the task.
func (w *Work) useAttempt(phase Phase, refusal Refusal) {
	w.Failures++
	tried := append(slices.Clip(w.Tried), UsedAttempt{
		Number: w.Failures,
		Phase:  phase,
		Reason: shorten(refusal.Reason, maxTriedReasonRunes),
		Detail: shorten(refusal.Detail, maxTriedDetailRunes),
	})
	w.Tried = tried[max(0, len(tried)-maxTried):]
}

func (w *Work) renewAttempts() {
	w.Failures = 0
	w.Tried = nil
	w.FreshAttempt = 0
}

// beginAfresh forgets the conversation along with its running count, so that no later turn can resume it.
func (w *Work) beginAfresh() {
	w.Conversation = Conversation{}
	w.FreshAttempt = w.Failures + 1
}

// shorten returns a copy of the start of a text, and marks a cut.
func shorten(text string, maxRunes int) string {
	start := fmt.Sprintf("%.*s", maxRunes, text)
	if len(start) < len(text) {
		return start + "…"
	}
	return start
}
