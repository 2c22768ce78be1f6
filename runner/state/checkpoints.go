package state

import (
	"slices"
	"time"
)

// A Comment is a person's decision at a gate.
type Comment struct {
	On       string    `json:"on"` // the node's name
	By       string    `json:"by"`
	Approved bool      `json:"approved"`
	Text     string    `json:"text,omitempty"`
	Time     time.Time `json:"time"`
}

// A Verdict is what a review turn left. Without a Fault and without Findings, it approves.
type Verdict struct {
	Fault    string    `json:"fault,omitempty"` // why it is none
	Findings []Finding `json:"findings,omitempty"`
}

// A Finding is a fault that a review saw. It has an ID once it is a task.
type Finding struct {
	ID     string `json:"id,omitempty"`
	Review string `json:"review,omitempty"` // the phase
	Title  string `json:"title"`
	Detail string `json:"detail,omitempty"`
}

// A Result is how a row of the testing plan, or a scenario, came out.
type Result string

// The results.
const (
	ResultPassed  Result = "passed"
	ResultFailed  Result = "failed"
	ResultSkipped Result = "skipped"
	ResultWaiting Result = "waiting" // for a person; any commands of the row passed
)

// A Verification is one run of the testing plan. Its text is redacted.
type Verification struct {
	By        string           `json:"by,omitempty"`     // the node that ran it
	Commit    string           `json:"commit,omitempty"` // that it ran on
	Plan      string           `json:"plan"`             // a hash of the rows
	Time      time.Time        `json:"time"`
	Rows      []RowResult      `json:"rows"`
	Scenarios []ScenarioResult `json:"scenarios,omitempty"`
}

// A RowResult is what a row's commands showed.
type RowResult struct {
	ID      string `json:"id"`
	Result  Result `json:"result"`
	Summary string `json:"summary"`          // one line
	Output  string `json:"output,omitempty"` // each command, and the start and the end of what it printed
}

// A ScenarioResult is what godog showed of one scenario.
type ScenarioResult struct {
	File   string `json:"file"`
	Title  string `json:"title"`
	Result Result `json:"result"`
}

// With returns the ids of the rows that have a result.
func (v Verification) With(result Result) []string {
	var ids []string
	for _, r := range v.Rows {
		if r.Result == result {
			ids = append(ids, r.ID)
		}
	}
	return ids
}

// The events of checkpoints, gates and reviews.
type (
	// PlanVerified records a run of the testing plan. Repaired says that the tree had a fix which has not landed.
	PlanVerified struct {
		Of
		Verification Verification `json:"verification"`
		Repaired     bool         `json:"repaired,omitempty"`
	}
	// CommentAdded keeps a decision for the task document. A rejection sends its node to the agent.
	CommentAdded struct {
		Of
		Comment Comment `json:"comment"`
	}
	// FindingsAdded ends a round of a review, which is held again when its findings are done.
	FindingsAdded struct {
		Of
		Findings []Finding `json:"findings"`
	}
	// FeedbackAdded makes tasks of findings that came from outside the run.
	FeedbackAdded struct {
		ofRun
		Findings []Finding `json:"findings"`
	}
	// AmendmentsFound gives a journal what earlier runs added to the branch: to its task document, or in landings.
	AmendmentsFound struct {
		ofRun
		Findings []Finding `json:"findings,omitempty"`
		Comments []Comment `json:"comments,omitempty"`
	}
	// ReworkLanded says that the branch holds an agent's answer to a rejection. Its node is for a person again.
	ReworkLanded struct {
		Of
		Commit string   `json:"commit"`
		Mended []string `json:"mended,omitempty"`
	}
)

func (r *Run) applyToCheckpoint(t *Task, event TaskEvent) {
	switch e := event.(type) {
	case PlanVerified:
		if !e.Repaired || len(e.Verification.With(ResultFailed)) == 0 { // or it says nothing of what the branch has, or will have
			r.Verification = e.Verification
		}
	case CommentAdded:
		r.Comments = append(r.Comments, e.Comment)
		if !e.Comment.Approved && t.Work.Step != StepReview {
			t.again()
			t.Rejection = e.Comment.By + " rejected it:\n\n" + e.Comment.Text
		}
	case FindingsAdded:
		r.Findings = append(r.Findings, e.Findings...)
		t.again()
		t.Rounds++
	case ReworkLanded:
		r.advance(t, e.Commit, e.Mended)
		t.again()
		t.Rejection = ""
	}
}

// withdrawGates stops asking a person for what has come to wait for more work.
func (r *Run) withdrawGates() {
	for _, t := range r.Nodes {
		if t.Awaiting == AwaitingApproval && len(r.Unmet(t)) > 0 {
			t.set(Pending, "")
		}
	}
}

// advance moves the tip to work of t's. What has passed over t's earlier work must pass again.
func (r *Run) advance(t *Task, commit string, mended []string) {
	r.Tip, r.Checkout.Merged = commit, false
	// A copy, because attempts under way hold the old list.
	r.Baseline.Failing = slices.DeleteFunc(slices.Clone(r.Baseline.Failing), func(id string) bool { return slices.Contains(mended, id) })
	for _, n := range r.Nodes {
		if n.Status == Landed && t.Proof != Attested && slices.Contains(n.Covers, t.ID) {
			n.again()
			n.Rounds = 0
		}
	}
}

// again makes a node pending, with no work and no proof.
func (t *Task) again() {
	t.Work = Work{}
	t.Commit = ""
	t.Proof = ""
	t.ByExitStatus = false
	t.Attested = false
	t.Exceptions = nil
	t.set(Pending, "")
}
