package state

import "cmp"

// A Phase is what an agent is asked for.
type Phase string

// The phases of a task.
const (
	// PhaseRed asks for the tests.
	PhaseRed Phase = "red"
	// PhaseGreen asks for the code.
	PhaseGreen Phase = "green"
	// PhaseFix asks to fix whatever keeps the work from landing.
	PhaseFix Phase = "fix"
	// PhaseReview asks for a verdict.
	PhaseReview Phase = "review"
	// PhaseHidden asks for more tests, which the task's own agent does not see.
	PhaseHidden Phase = "hidden"
	// PhasePlan asks what each task really needs.
	PhasePlan Phase = "plan"
)

// A Step is what a task needs next.
type Step string

// The steps of a phase.
const (
	StepTurn  Step = "turn"
	StepJudge Step = "judge"
	// StepReview is the review of the work, and the decision on any exceptions that a landing has raised.
	StepReview Step = "review"
	StepLand   Step = "land"
)

// Work is how far a task has come. It is all that an attempt needs in order to
// go on, in this process or another. The zero Work has not begun.
type Work struct {
	Phase Phase `json:"phase"`
	Step  Step  `json:"step"`
	// Base is the commit that the task began on.
	Base string `json:"base"`
	// Failing is the baseline's list as it stood for that commit, or for the last tip merged in.
	Failing []string `json:"failing,omitempty"`

	// Start is the commit that the phase began on. Its test files are the frozen ones.
	Start string `json:"start"`
	// Parents has the parents of the commit that the phase will make.
	Parents []string `json:"parents"`
	// Conflicts has the files of Start that a merge left unresolved.
	Conflicts []string `json:"conflicts,omitempty"`
	// Head is the latest saved tree, as a commit.
	Head string `json:"head"`
	// Unsaved is the worktree of a turn that is not saved yet.
	Unsaved string `json:"unsaved,omitempty"`
	// Taken is the worktree in which a person is editing the work.
	Taken string `json:"taken,omitempty"`
	// Version is new with each turn and each edit of a person's, and stays the same when the work is only moved.
	// Even a turn that changes no file may change what lands, as after an amendment of the tests was refused.
	Version string `json:"version,omitempty"`

	Footing Footing `json:"footing,omitzero"`
	// Follows has the tasks on whose green work this one began. It may only share a file with them, and not need them.
	Follows []string `json:"follows,omitempty"`
	// Behind says that Base lacks a task that this one needs, such as a sub-task that was added since.
	Behind bool `json:"behind,omitempty"`
	// Redo has what the agent is to do again. It is shown in every turn until the work is green.
	Redo []Redo `json:"redo,omitempty"`
	// Moves counts how often the work has been given another footing. IsNewlyMoved says that no turn has seen the last.
	Moves        int  `json:"moves,omitempty"`
	IsNewlyMoved bool `json:"newly_moved,omitempty"`

	// Paid says that Head comes from a turn of this phase, so that refusing it uses an attempt.
	Paid bool `json:"paid,omitempty"`
	// Undone says that a full disk has undone some of the last turn.
	Undone bool `json:"undone,omitempty"`

	Red   Red   `json:"red,omitzero"`
	Green Green `json:"green,omitzero"`
	// Offered is the commit that the branch was about to move to.
	Offered string `json:"offered,omitempty"`
	// Verdict is what the last turn left, if that was a review.
	Verdict *Verdict `json:"verdict,omitempty"`

	// Reply is what a planning turn left.
	Reply *Reply `json:"reply,omitempty"`
	// Merged is the last tip that was merged in since Base.
	Merged string `json:"merged,omitempty"`
	// Owing says that the tests of Red are the whole task, and are to be owed. They are not frozen.
	Owing bool `json:"owing,omitempty"`
	// Dropped has the files whose edits were undone on purpose.
	Dropped []string `json:"dropped,omitempty"`
	// Ignored has the files of Head that git ignores. Explained has, sorted, those that the agent was told of, and has given a reason for.
	Ignored   []string `json:"ignored,omitempty"`
	Explained []string `json:"explained,omitempty"`
	// Owed has the owed tests that are in the task's worktree.
	Owed []Debt `json:"owed,omitempty"`
	// Batch has the ids of the chores that are done along with this one.
	Batch  []string `json:"batch,omitempty"`
	Hidden Hidden   `json:"hidden,omitzero"`
	// Notes has the lines that its agents have left for later tasks. Nobody has checked them.
	Notes []string `json:"notes,omitempty"`

	Plea *Plea `json:"plea,omitempty"`
	// ManualStep is a step of the task that its agent has left to a person. PersonAsked says that the task has waited for an answer since.
	ManualStep  string `json:"manual_step,omitempty"`
	PersonAsked bool   `json:"person_asked,omitempty"`
	// Asked has the exceptions that the work has come to need on its way.
	Asked []Exception `json:"asked,omitempty"`
	// Raised has the exceptions that wait for a decision.
	Raised    []Exception `json:"raised,omitempty"`
	Approved  []Exception `json:"approved,omitempty"`
	Approvers []string    `json:"approvers,omitempty"`
	Unamended *Unamended  `json:"unamended,omitempty"`

	// Examined and Review are the latest of their kinds, and may be of an earlier green commit.
	Examined Examination `json:"examined,omitzero"`
	Review   Review      `json:"review,omitzero"`
	// Heard has the kinds of doubt that the agent has had a turn for.
	Heard []ExceptionKind `json:"heard,omitempty"`
	// Askings counts the turns of the review at hand that have ended.
	Askings int `json:"askings,omitempty"`

	// Turn is the id of a turn that has begun, and is not finished.
	Turn string `json:"turn,omitempty"`
	// TurnIn is the worktree of the latest turn.
	TurnIn string `json:"turn_in,omitempty"`
	Goal   Goal   `json:"goal,omitzero"`
	// Stalled counts the turns in a row towards the goal that changed nothing.
	Stalled int `json:"stalled,omitempty"`

	// Failures counts the attempts that are used.
	Failures int `json:"failures,omitempty"`
	// Tried has the latest of the attempts that are used.
	Tried []UsedAttempt `json:"tried,omitempty"`
	// FreshAttempt is the number of the last attempt that began a fresh conversation, or 0.
	FreshAttempt int `json:"fresh_attempt,omitempty"`
	// Errors counts the errors of the environment since the last judgement.
	Errors int `json:"errors,omitempty"`
	// Unchanged counts the finished turns in a row that changed nothing.
	Unchanged int `json:"unchanged,omitempty"`
	// Agent is the one that took the latest turn.
	Agent string `json:"agent,omitempty"`
	// Clashed says that the work has had its one excused failure on a merged tree.
	Clashed bool `json:"clashed,omitempty"`
	// Reopened says that the work has had its one return from fix to red.
	Reopened bool `json:"reopened,omitempty"`
	// Former is the commit that the work had before it was reopened.
	Former string `json:"former,omitempty"`
	// Refusal is what the next turn must be told.
	Refusal      Refusal      `json:"refusal,omitzero"`
	Conversation Conversation `json:"conversation,omitzero"`
}

// A Conversation is what an agent needs in order to resume where its last turn ended.
type Conversation struct {
	Agent    string `json:"agent"`
	ID       string `json:"id"`
	Worktree string `json:"worktree"`
	// Total is the agent's own running count.
	Total Usage `json:"total,omitzero"`
}

// Ground is the commit of the branch that the work stands on: its base, or the last tip merged in.
func (w *Work) Ground() string { return cmp.Or(w.Merged, w.Base) }

// IsFrozen reports whether the task's own tests have been seen to fail, and are now for its code to pass.
func (w *Work) IsFrozen() bool { return w.Red.Commit != "" && !w.Owing }

// MayLackManualStep reports whether the work was refused for what a person's step may mend, and nobody has been asked for that yet.
func (w *Work) MayLackManualStep() bool {
	isAgentsToMend := len(w.Conflicts) > 0 || w.Refusal.Code == RefusedIgnored || w.Refusal.Code.IsOfGreenWork()
	hasFailed := w.Step == StepTurn && w.Refusal.Exists() && !isAgentsToMend
	return hasFailed && w.ManualStep != "" && !w.PersonAsked
}

// Hidden is how far a task's hidden tests have come. Nothing of their content is ever journalled.
type Hidden struct {
	Kept bool `json:"kept,omitempty"`
	// Tries counts the turns that gave no usable tests.
	Tries int `json:"tries,omitempty"`
	// Fault says what was wrong with the last of those turns.
	Fault string `json:"fault,omitempty"`
}
