package runner

import (
	"io"
	"path"

	"github.com/loop/loop/runner/internal/landing"
	"github.com/loop/loop/runner/internal/proof"
	"github.com/loop/loop/runner/internal/report"
	"github.com/loop/loop/runner/internal/store"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

// landing returns all that the landing of a node's work is told.
func (b *briefer) landing(id string) *landing.Landing {
	fold := b.tasks.State
	t := fold.Task(id)
	in := b.input(id)
	in.Task.Text = b.tasks.Current(id).Text
	if !b.site.commitsDocument() {
		in.Rules.Document = ""
	}
	return &landing.Landing{
		Repo:     b.site.repo,
		Judges:   b.env.Judges,
		Hook:     b.hook,
		Log:      io.MultiWriter(b.env.Log(store.TaskLog(id)), b.env.Log(store.PhaseLog(id, state.PhaseGreen))),
		Record:   b.env.Record,
		Spec:     b.site.name,
		Format:   b.tasks.Plan.Spec.Options,
		Rules:    in.Rules,
		Attempts: in.Attempts,
		Tip:      fold.Tip,
		Debts:    fold.Debts,
		Earlier:  fold.EarlierTests(),
		Node:     t.Node,
		Task:     in.Task,
		Work:     in.Work,
		Rework:   in.Rework,
		Private:  len(b.site.ignored) > 0,
		With:     b.tasks.BatchOf(t),
		Carrier:  t.Carrier,
		Reviewer: b.reviewerOfCarrier(t),
		Hidden:   store.UnsealHidden(b.env.Sealed(id)),
		Papers:   b.papers(t),
	}
}

func (b *briefer) reviewerOfCarrier(t *state.Task) string {
	if t.Carrier == "" {
		return ""
	}
	return b.tasks.State.Task(t.Carrier).Review.By
}

// papers returns what a node leaves in the spec's folder when it passes.
func (b *briefer) papers(t *state.Task) report.Papers {
	fold := b.tasks.State
	switch t.Role.Traits().Papers {
	case state.PlanResults:
		return b.planResults("")
	case state.AttestedResults:
		hasManualRows := t.ID == specs.LastGateID && len(fold.Verification.With(state.ResultWaiting)) > 0
		if hasManualRows && t.Attested && len(fold.Comments) > 0 {
			return b.planResults(fold.Comments[len(fold.Comments)-1].By)
		}
	case state.ReviewReport:
		if !b.site.noPapers {
			return report.ReviewPapers(b.specFolder(), t.ID, b.agentOf(t.ID), t.Work.Base, fold)
		}
	}
	return report.Papers{}
}

// planResults returns the papers of the latest verification, unless the testing plan has changed since.
// The attester, if there is one, has done its manual rows.
func (b *briefer) planResults(attester string) report.Papers {
	verification := b.tasks.State.Verification
	rows := proof.Rows(b.tasks.Plan.Spec)
	if verification.Plan != proof.RowsHash(rows) || b.site.isIgnored(b.site.testingPlan) {
		return report.Papers{}
	}
	return report.VerificationPapers(b.specFolder(), b.site.testingPlan, rows, verification, attester)
}

func (b *briefer) specFolder() report.Folder {
	return report.Folder{Repo: b.site.repo, Commit: b.tasks.State.Tip, Path: path.Dir(b.site.document), NoFiles: b.site.noPapers}
}
