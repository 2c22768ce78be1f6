package say

import (
	"fmt"

	"github.com/loop/loop/runner/state"
)

// Usage writes tokens, and the cost where it is known.
func Usage(u state.Usage) string {
	text := fmt.Sprintf("%s tokens in, %s out", thousands(u.InputTokens), thousands(u.OutputTokens))
	if u.CostUSD > 0 {
		text += fmt.Sprintf(", $%.2f", u.CostUSD)
	}
	return text
}

func thousands(n int64) string {
	if n < 10_000 {
		return fmt.Sprint(n)
	}
	return fmt.Sprintf("%dk", (n+500)/1000)
}

// Proof names a proof, and its weakness if it has one.
func Proof(p state.Proof, byExitStatus bool) string {
	if byExitStatus {
		return string(p) + " by exit status"
	}
	return string(p)
}

// Reason carries the root cause downstream.
func Reason(t *state.Task, held map[string]*state.Task) string {
	if cause := held[t.ID]; cause != nil {
		return fmt.Sprintf("waits on %s, which is %s: %s", cause.ID, cause.Status, cause.Reason)
	}
	return t.Reason
}

// SavedWork returns the commit with a task's latest work, or "".
func SavedWork(t *state.Task) string {
	if t.Work.Head == t.Work.Base {
		return ""
	}
	return t.Work.Head
}
