package attempt

import "github.com/loop/loop/runner/state"

// An Outcome says how an attempt ended. The zero Outcome comes only with an error.
type Outcome string

// The outcomes of an attempt.
const (
	// Ready means that the work has passed and can land.
	Ready Outcome = "ready"
	// Blocked means that no further turn would help. The Reason says why.
	Blocked Outcome = "blocked"
	// Asked means that the agent has a question for a person. The Reason is the question.
	Asked Outcome = "asked"
	// NeedsApproval means that a person must decide on exceptions. The Reason lists them.
	NeedsApproval Outcome = "needs-approval"
	// Reviewed means that a review has Findings, which are to become tasks.
	Reviewed Outcome = "reviewed"
	// Denied means that the next turn was not permitted. The Denial says what to wait for.
	Denied Outcome = "denied"
	// Yielded means that the attempt was told to hold.
	Yielded Outcome = "yielded"
	// Idle means that a checkpoint has no files to run on.
	Idle Outcome = "idle"
)

// Output is how an attempt ended. Its Outcome says which of the fields after Work is set.
type Output struct {
	Outcome  Outcome         `json:"outcome"`
	Work     state.Work      `json:"work"`
	Reason   string          `json:"reason,omitempty"`
	Findings []state.Finding `json:"findings,omitempty"`
	Denial   Denial          `json:"denial,omitzero"`
}
