package state

import (
	"slices"
	"time"
)

// A Comment is a person's decision at a gate.
type Comment struct {
	// On is the name of the node.
	On       string    `json:"on"`
	By       string    `json:"by"`
	Approved bool      `json:"approved"`
	Text     string    `json:"text,omitempty"`
	Time     time.Time `json:"time"`
}

// A Verdict is what a review turn left. Without a Fault and without Findings, it approves.
type Verdict struct {
	// Fault says why what the turn left is not a verdict.
	Fault    string    `json:"fault,omitempty"`
	Findings []Finding `json:"findings,omitempty"`
	// Refuses says that what the turn left is against the work, even if it has a Fault.
	Refuses bool `json:"refuses,omitempty"`
	// Criteria has those that it says are met. Any other is among the Findings.
	Criteria []Criterion `json:"criteria,omitempty"`
}

// A Finding is a fault that a review saw. It has an ID once it is a task.
type Finding struct {
	ID string `json:"id,omitempty"`
	// Review is the id of the review that saw it.
	Review string `json:"review,omitempty"`
	Title  string `json:"title"`
	Detail string `json:"detail,omitempty"`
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
		// A fix that fails says nothing of what the branch has, or will have.
		if !e.Repaired || len(e.Verification.With(ResultFailed)) == 0 {
			r.Verification = e.Verification
		}
	case CommentAdded:
		r.Comments = append(r.Comments, e.Comment)
		if !e.Comment.Approved && t.Work.Step != StepReview {
			t.reopen()
			t.Rejection = e.Comment.By + " rejected it:\n\n" + e.Comment.Text
		}
	case FindingsAdded:
		r.Findings = append(r.Findings, e.Findings...)
		t.reopen()
		t.Rounds++
	case ReworkLanded:
		r.advance(t, e.Commit, e.Mended)
		t.reopen()
		t.Rejection = ""
	}
}

// withdrawGates stops asking for the approval of a node that now waits for more work.
func (r *Run) withdrawGates() {
	for _, t := range r.Nodes {
		if t.Awaiting == AwaitingApproval && len(r.Unmet(t)) > 0 {
			t.set(Pending, "")
		}
	}
}

// advance moves the tip to a commit with work of a node. Whatever has passed on that node's earlier work must pass again.
func (r *Run) advance(t *Task, commit string, mended []string) {
	r.Tip = commit
	r.Checkout.Merged = false
	r.Baseline.Failing = without(r.Baseline.Failing, func(id string) bool { return slices.Contains(mended, id) })
	for _, n := range r.Nodes {
		if n.Status == Landed && t.Proof != Attested && slices.Contains(n.Covers, t.ID) {
			n.reopen()
			n.Rounds = 0
		}
	}
}

// reopen makes a node pending, with no work and no proof.
func (t *Task) reopen() {
	t.Work = Work{Notes: t.Work.Notes} // What they speak of stays on the branch.
	t.Commit = ""
	t.Proof = ""
	t.ByExitStatus = false
	t.Attested = false
	t.Exceptions = nil
	t.Strength = Strength{}
	t.Review = Review{}
	t.set(Pending, "")
}
