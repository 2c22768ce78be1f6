package state

// A GoalStatus is where an agent's goal stands.
type GoalStatus string

// The statuses of a goal.
const (
	GoalActive  GoalStatus = "active"
	GoalDone    GoalStatus = "done"
	GoalBlocked GoalStatus = "blocked"
)

// A Goal is what a task's agent works towards, as loop last read it. The zero Goal means that there is none.
type Goal struct {
	Status    GoalStatus `json:"status"`
	Reason    string     `json:"reason,omitempty"`
	Objective string     `json:"objective,omitempty"`
	// Continuation counts the turns that followed without a message, the latest included. No edit to the goal resets that.
	Continuation int `json:"continuation"`
	// Cap is the limit on continuations. It is negative if they are off.
	Cap int `json:"cap"`
	// Due says that the goal is to have another turn.
	Due bool `json:"due,omitempty"`
}

// defersJudgement reports whether the goal keeps the work from being judged.
func (g Goal) defersJudgement() bool { return g.Due || g.Status == GoalBlocked }
