package schedule

import (
	"time"

	"github.com/loop/loop/runner/state"
)

// Steering is what people have said to a task, as it stands before a turn.
type Steering struct {
	// Hold says that no turn is to be taken now.
	Hold bool `json:"hold,omitempty"`
	// Earlier has the questions and messages that turns have had, and Unread the messages that none has.
	Earlier []state.Line `json:"earlier,omitempty"`
	Unread  []string     `json:"unread,omitempty"`
}

// A Permit allows one turn, unless it is Denied.
type Permit struct {
	Agent   string  `json:"agent"`
	Model   string  `json:"model,omitempty"`
	Effort  string  `json:"effort,omitempty"`
	MaxCost float64 `json:"max_cost,omitempty"`
	// MaxTokens and MaxTime are what the budgets have left, for a worker whose run may not be there to end the turn. 0 is any amount.
	MaxTokens int64         `json:"max_tokens,omitempty"`
	MaxTime   time.Duration `json:"max_time,omitempty"`
	Denied    Denial        `json:"denied,omitzero"`
}

// A Denial is what a task must wait for before its next turn. The zero Denial denies nothing.
type Denial struct {
	Awaiting state.Awaiting `json:"awaiting"`
	Reason   string         `json:"reason"`
	// NeedsWorker says that nothing is to be waited for, but that the turn must be taken on a worker.
	NeedsWorker bool `json:"-"`
}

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
	// NeedsTasks means that the agent has named tasks which the document puts before this one, and which it needs.
	NeedsTasks Outcome = "needs-tasks"
	// TooEarly means that the work of the task's prerequisites cannot be built on until it has landed. The Reason says why.
	TooEarly Outcome = "too-early"
	// Answered means that a planning turn is over.
	Answered Outcome = "answered"
	// Idle means that a checkpoint has no files to run on.
	Idle Outcome = "idle"
)
