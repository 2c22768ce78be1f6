package state

import (
	"fmt"
	"slices"
)

// A Mutant is a task's work with one line changed, so that its tests should fail.
type Mutant struct {
	File string `json:"file"`
	Line int    `json:"line"`
	// Text takes the place of the line, behind its indentation.
	Text string `json:"text"`
	// Was is the line as the task wrote it. A mutant that is read from a commit's message lacks it.
	Was    string `json:"was,omitempty"`
	Killed bool   `json:"killed,omitempty"`
}

func (m Mutant) String() string { return fmt.Sprintf("%s:%d: %s", m.File, m.Line, m.Text) }

// SharesLine reports whether two mutants are of the same line.
func (m Mutant) SharesLine(other Mutant) bool { return m.File == other.File && m.Line == other.Line }

// Strength is how a task's tests did against mutants of its code.
type Strength struct {
	// Commit is the one that was mutated, and Commands ran on each mutant of it.
	Commit   string   `json:"commit,omitempty"`
	Commands []string `json:"commands,omitempty"`
	// Mutants has those that built and ran to an end.
	Mutants []Mutant `json:"mutants,omitempty"`
}

// Survivors returns the mutants on which the tests still passed.
func (s Strength) Survivors() []Mutant {
	return without(s.Mutants, func(m Mutant) bool { return m.Killed })
}

// Killed returns how many mutants made the tests fail.
func (s Strength) Killed() int { return len(s.Mutants) - len(s.Survivors()) }

// Score returns the killed mutants out of all, as in "5/6", or "" if there was none.
func (s Strength) Score() string {
	if len(s.Mutants) == 0 {
		return ""
	}
	return fmt.Sprintf("%d/%d", s.Killed(), len(s.Mutants))
}

// An Examination is what loop found in green work, with no model.
type Examination struct {
	// Commit is the green commit that was examined.
	Commit   string   `json:"commit"`
	Strength Strength `json:"strength,omitzero"`
	// Doubts are signs that the task is not done. Each needs approval.
	Doubts []Exception `json:"doubts,omitempty"`
	// Passed has all that a review may cite: the tests that were seen to pass, and the commands that passed and name none.
	Passed []string `json:"passed,omitempty"`
	// Reviewable says that the work is worth a review even if it has no exception.
	Reviewable bool `json:"reviewable,omitempty"`
}

// A Criterion is one thing that a task asks for, with what a reviewer has said of it.
type Criterion struct {
	// Requirement is the id of the requirement, if the criterion is one and not a part of the task's own text.
	Requirement string   `json:"requirement,omitempty"`
	Text        string   `json:"text,omitempty"`
	Tests       []string `json:"tests,omitempty"`
}

// A Review is how the review of one version of a task's work ended.
type Review struct {
	// Commit is the green commit that was reviewed, and Ground the commit of the branch that it stood on.
	Commit string `json:"commit,omitempty"`
	Ground string `json:"ground,omitempty"`
	// By is the agent that approved. It is "" after a refusal, and where no verdict came.
	By       string      `json:"by,omitempty"`
	Criteria []Criterion `json:"criteria,omitempty"`
	Findings []Finding   `json:"findings,omitempty"`
}

// IsApproval reports whether a reviewer has said that the task is done.
func (r Review) IsApproval() bool { return r.By != "" }

// The events between green and the landing.
type (
	// WorkExamined records what loop found in green work. With a Lesson, the agent gets a turn to mend that, which uses no attempt.
	WorkExamined struct {
		Of
		Examination Examination `json:"examination"`
		Lesson      Refusal     `json:"lesson,omitzero"`
	}
	// ReviewDue holds back work that has no exception, until it is reviewed.
	ReviewDue struct{ Of }
	// WorkReviewed ends the review of a task's criteria. With a Refusal, the work goes back to its agent.
	WorkReviewed struct {
		Of
		Review  Review  `json:"review"`
		Refusal Refusal `json:"refusal,omitzero"`
		// InRed says that only a red turn could take back the exceptions that fall with the refusal.
		InRed bool `json:"in_red,omitempty"`
		// Approver is set if the review has approved the raised exceptions too.
		Approver string `json:"approver,omitempty"`
	}
)

// IsExamined reports whether the examination is that of the work as it is to land.
func (w *Work) IsExamined() bool {
	return w.Green.Commit != "" && w.Examined.Commit == w.Green.Commit
}

// LacksReview reports whether the work as it is to land has yet to be reviewed, if tasks are reviewed at all.
func (w *Work) LacksReview() bool {
	if len(w.Review.Findings) > 0 { // Only a review can say that they are mended, whatever has become of the work.
		return w.IsExamined()
	}
	isWorthIt := w.Examined.Reviewable || len(w.Raised) > 0
	return isWorthIt && w.IsExamined() && w.Review.Commit != w.Green.Commit
}

func (w *Work) examine(e WorkExamined) {
	w.Examined = e.Examination
	w.Errors = 0
	if !e.Lesson.Exists() {
		return
	}
	for _, doubt := range e.Examination.Doubts {
		if !slices.Contains(w.Heard, doubt.Kind) {
			w.Heard = append(slices.Clip(w.Heard), doubt.Kind)
		}
	}
	w.Green = Green{}
	w.Paid = false
	w.refuse(e.Lesson)
}

// awaitDecision holds the work back for a review, or for a person.
func (w *Work) awaitDecision(exceptions []Exception) {
	w.Raised = exceptions
	w.Step = StepReview
	w.Verdict = nil
	w.Askings = 0
}

func (w *Work) endReview(e WorkReviewed) {
	w.Review = e.Review
	w.Verdict = nil
	w.Askings = 0
	w.Errors = 0
	switch {
	case e.Refusal.Exists():
		w.decideExceptions(ExceptionsDecided{Refusal: e.Refusal, InRed: e.InRed})
	case e.Approver != "":
		w.decideExceptions(ExceptionsDecided{By: e.Approver})
	case len(w.Raised) == 0:
		w.Step = StepLand
	}
}
