package state

// A GoalStatus is where an agent's goal stands.
type GoalStatus string

// The statuses of a goal.
const (
	GoalActive  GoalStatus = "active"
	GoalDone    GoalStatus = "done"
	GoalBlocked GoalStatus = "blocked"
)

// A Goal is what a task's agent works towards, as loop last read it. The zero Goal is none.
type Goal struct {
	Status    GoalStatus `json:"status"`
	Reason    string     `json:"reason,omitempty"`
	Objective string     `json:"objective,omitempty"`
	// Continuation counts the turns that it has had by itself, with the latest. No edit to the goal resets that.
	Continuation int  `json:"continuation"`
	Cap          int  `json:"cap"`           // on those; negative for off
	Due          bool `json:"due,omitempty"` // it is to have another
}

// holds reports whether the goal keeps the work from being judged.
func (g Goal) holds() bool { return g.Due || g.Status == GoalBlocked }
