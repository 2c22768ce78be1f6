package runner

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/proof"
	"github.com/loop/loop/runner/internal/report"
	"github.com/loop/loop/runner/internal/schedule"
	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

// withContext returns a node's task with what has happened to it: a rejection to answer, or findings that a person set aside.
func (r *run) withContext(task specs.Task, t *state.Task) specs.Task {
	if t.Rejection != "" && !t.Attested {
		task.Kind = specs.Chore
		task.Test = specs.Test{}
		task.Text = "This was for a person to decide:\n\n" + task.Text + "\n\n" + t.Rejection
	}
	for _, f := range r.state.Findings {
		if finding := r.state.Task(f.ID); t.Role == state.RoleReview && finding != nil && (finding.Status == state.Skipped || finding.Proof == state.Attested) {
			task.Text += "\n\nA person has settled this finding, so do not report it again: " + f.Title
		}
	}
	return task
}

// takeFindings makes tasks of a review's findings, or blocks it once its rounds are used up.
func (r *run) takeFindings(t *state.Task, findings []state.Finding) ([]state.Event, error) {
	of := state.Of{Task: t.ID}
	if t.Rounds >= r.Config.ReviewRounds {
		var titles []string
		for _, f := range findings {
			titles = append(titles, f.Title)
		}
		reason := fmt.Sprintf("it has findings, and no round is left to mend them (review_rounds is %d): %.600s", r.Config.ReviewRounds, strings.Join(titles, "; "))
		return []state.Event{state.TaskBlocked{Of: of, Reason: reason}}, nil
	}
	findings = slices.Clone(findings)
	for i := range findings {
		findings[i].Review = t.ID
	}
	grown, err := r.number(findings)
	if err != nil {
		return []state.Event{state.TaskBlocked{Of: of, Reason: err.Error()}}, nil //nolint:nilerr // it stops the review, and not the run
	}
	planned, err := r.replan(grown)
	return []state.Event{state.FindingsAdded{Of: of, Findings: findings}, planned}, err
}

// papers returns what a node leaves in the spec's folder when it passes.
func (r *run) papers(t *state.Task) report.Papers {
	switch t.Role {
	case state.RoleVerification:
		return r.results("")
	case state.RoleGate:
		if last := len(r.state.Comments) - 1; t.ID == schedule.LastGate && t.Attested && last >= 0 && len(r.state.Verification.With(state.ResultWaiting)) > 0 {
			return r.results(r.state.Comments[last].By)
		}
	case state.RoleReview:
		if !r.noPapers {
			return report.OfReview(r.specFolder(), t.ID, r.agentName(t.ID), t.Work.Base, r.state)
		}
	}
	return report.Papers{}
}

func (r *run) specFolder() report.Folder {
	return report.Folder{Repo: r.repo, Commit: r.state.Tip, Path: path.Dir(r.document), NoFiles: r.noPapers}
}

// results returns the papers of the latest verification, unless the testing plan has changed since. A person may have attested its manual rows.
func (r *run) results(attester string) report.Papers {
	rows := proof.Rows(r.spec)
	if r.state.Verification.Plan != proof.Hash(rows) || r.isIgnored(r.testingPlan) {
		return report.Papers{}
	}
	return report.OfVerification(r.specFolder(), r.testingPlan, rows, r.state.Verification, attester)
}

// writeFailedResults commits the evidence of a verification that is blocked, if that ran on what the branch has.
func (r *run) writeFailedResults(ctx context.Context) error {
	v, tip := r.state.Verification, r.state.Tip
	if by := r.state.Task(v.By); by == nil || by.Status != state.Blocked {
		return nil
	}
	changes, err := r.repo.Changes(v.Commit, tip)
	if err != nil || slices.ContainsFunc(changes, func(c git.Change) bool { return c.Path != r.document }) {
		return err // they are written already, or of other code
	}
	tree, err := r.results("").Onto(ctx, r.repo, tip)
	if err != nil {
		return err
	}
	return r.commitPapers(ctx, tree, r.name.EvidenceMessage())
}
