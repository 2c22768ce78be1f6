package say

import (
	"fmt"
	"strings"

	"github.com/loop/loop/runner/state"
)

// Usage writes tokens, and the cost where it is known.
func Usage(u state.Usage) string {
	text := fmt.Sprintf("%s tokens in, %s out", Tokens(u.InputTokens), Tokens(u.OutputTokens))
	if u.Tokens() == 0 && u.CostUSD > 0 {
		text = "tokens unknown"
	}
	if u.CostUSD > 0 {
		text += fmt.Sprintf(", $%.2f", u.CostUSD)
	} else {
		text += ", cost unknown"
	}
	return text
}

// Continuation counts the turns that a goal has had by itself.
func Continuation(g state.Goal) string {
	if g.Cap < 0 {
		return "continuations are off"
	}
	return fmt.Sprintf("continuation %d of %d", g.Continuation, g.Cap)
}

// Tokens writes a count in thousands or millions, where it is large.
func Tokens(n int64) string {
	if n < 10_000 {
		return fmt.Sprint(n)
	}
	if n >= 10_000_000 {
		return fmt.Sprintf("%dM", (n+500_000)/1_000_000)
	}
	return fmt.Sprintf("%dk", (n+500)/1000)
}

// Proof names a task's proof, and each weakness that it has.
func Proof(t *state.Task) string {
	text := ProofWithoutExceptions(t)
	if len(t.Exceptions) > 0 {
		text += ", " + Count(len(t.Exceptions), "exception")
	}
	return text
}

// ProofWithoutExceptions is [Proof] for a view that lists the exceptions by themselves.
func ProofWithoutExceptions(t *state.Task) string {
	text := string(t.Proof)
	if t.ByExitStatus {
		text += " by exit status"
	}
	if t.Unseparated {
		text += ", not separated"
	}
	if score := t.Strength.Score(); score != "" {
		text += ", strength " + score
	}
	if t.IsTask() && !t.Review.IsApproval() {
		text += ", " + NotReviewed
	}
	return text
}

// NotReviewed is what every view says of a task that has landed without a verdict.
const NotReviewed = "not reviewed"

// Strength says how tests did against mutants.
func Strength(s state.Strength) string {
	return fmt.Sprintf("%d of %s killed", s.Killed(), Count(len(s.Mutants), "mutant"))
}

// Criterion writes a criterion, with the tests that a reviewer says show it.
func Criterion(c state.Criterion) string {
	text := strings.Trim(c.Requirement+": "+c.Text, ": ")
	if len(c.Tests) == 0 {
		return text + " (no test)"
	}
	return text + " (" + List(c.Tests, 4) + ")"
}

// Reason returns a task's reason. For a task that another holds up, it gives the root cause.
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

// Verification says which rows of a testing plan came out how.
func Verification(v state.Verification) string {
	parts := []string{fmt.Sprintf("%d of %s passed", len(v.With(state.ResultPassed)), Count(len(v.Rows), "row"))}
	if failed := v.With(state.ResultFailed); len(failed) > 0 {
		parts = append(parts, "failed: "+List(failed, 8))
	}
	if waiting := v.With(state.ResultWaiting); len(waiting) > 0 {
		parts = append(parts, "waiting for a person: "+List(waiting, 8))
	}
	return strings.Join(parts, "; ")
}

// Exceptions writes each exception with what it is about.
func Exceptions(all []state.Exception) []string {
	lines := make([]string, len(all))
	for i, e := range all {
		lines[i] = e.String()
		if e.Detail != "" {
			lines[i] += " (" + e.Detail + ")"
		}
	}
	return lines
}

// Denial says what an agent was denied and why, and on a second line how a person could allow it.
func Denial(d state.Denial) (what, remedy string) {
	what = fmt.Sprintf("`%s` %s", d.What, d.Why)
	if d.Setting == "" {
		return what, "no setting allows it"
	}
	return what, fmt.Sprintf("to allow it, extend %s in loop.yaml, as in: %s", keyOf(d.Setting), d.Setting)
}

// keyOf returns the key that a line of loop.yaml sets: "sandbox.write" for "sandbox: {write: [a]}".
func keyOf(setting string) string {
	keys, _, _ := strings.Cut(setting, ": [")
	return strings.ReplaceAll(keys, ": {", ".")
}
