package attempt

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/loop/loop/runner/internal/schedule"

	"github.com/loop/loop/runner/internal/store"
	"github.com/loop/loop/runner/state"
)

var verdictStep = step{
	isDue: func(a *attempt) bool { return a.Work.Step == state.StepJudge && a.Work.Phase == state.PhaseReview },
	run:   judgeVerdict,
}

// A review is a way to settle a node by an agent's verdict.
type review struct {
	ask func(prompter) ask
	// hasOwnSection says that the prompts may have a section under the node's id.
	hasOwnSection bool
	// onFindings acts on a verdict that does not approve.
	onFindings func(*attempt, []state.Finding) error
}

// checkReview settles a check of the task document that no command can. The task fixes what it finds, as a check with a command does.
var checkReview = review{
	ask: func(p prompter) ask {
		return ask{"make the check", "Do what the task says, and approve only if you saw that it holds. " + p.verdictRequest()}
	},
	onFindings: func(a *attempt, findings []state.Finding) error {
		return a.record(state.LandingRefused{
			Of: a.of, Refusal: state.Refusal{Reason: "the check does not hold: " + findings[0].Title, Detail: listFindings(findings)},
			Merge: a.Work.Base, Parents: []string{a.Work.Base}, Failing: a.Work.Failing, Blameless: true,
		})
	},
}

// specReview looks at all that the tasks changed. Its findings become tasks.
var specReview = review{
	ask: func(p prompter) ask {
		const rules = "The spec is in %s/, and the changes are in %s. %s\n\n" +
			"Each finding becomes a task that is built test first, so give at most %d. " +
			`Begin the title of one that only needs documentation with "Document the".`
		return ask{"review", fmt.Sprintf(rules, path.Dir(p.in.Rules.Document), p.changesPlace(), p.verdictRequest(), maxFindings)}
	},
	hasOwnSection: true,
	onFindings: func(a *attempt, findings []state.Finding) error {
		a.out = Output{Outcome: schedule.Reviewed, Findings: findings}
		return nil
	},
}

// judgeVerdict lets a review pass only on an approval without findings.
func judgeVerdict(ctx context.Context, a *attempt) error {
	if settled, err := handOver(ctx, a); settled || err != nil {
		return err
	}
	v := cmp.Or(a.Work.Verdict, &state.Verdict{Fault: noVerdict})
	if v.Fault != "" {
		return a.refuse(&state.Refusal{Reason: v.Fault})
	}
	if len(v.Findings) > 0 {
		fmt.Fprint(a.log, listFindings(v.Findings))
		return a.role().review.onFindings(a, v.Findings)
	}
	c, err := a.trees.candidate(ctx)
	if err != nil {
		return err
	}
	return a.record(state.GreenSeen{Of: a.of, Green: state.Green{Commit: c.commit, Proof: state.Reported}})
}

func listFindings(findings []state.Finding) string {
	var b strings.Builder
	for _, f := range findings {
		fmt.Fprintf(&b, "finding: %s\n%s\n", f.Title, f.Detail)
	}
	return b.String()
}

func (p prompter) changesPlace() string {
	return cmp.Or(p.place(store.Changes), "the worktree's last commits")
}

func (p prompter) verdictRequest() string {
	return `Change nothing: any edit is dropped. Write your verdict as JSON to ` + p.place(store.Verdict) + `, either

    {"approve": true, "findings": []}

or

    {"approve": false, "findings": [{"title": "What is wrong", "detail": "Where the fault is, and how to show it."}]}`
}

// maxPatchBytes bounds what a reviewer is given of one task's change.
const maxPatchBytes = 256 << 10

// dependencyPatches returns the change of each task that a review is about.
func dependencyPatches(ctx context.Context, a *attempt) (string, error) {
	var b strings.Builder
	for _, d := range a.Dependencies {
		if d.Commit == "" {
			continue
		}
		patch, err := a.Repo.Diff(ctx, d.Commit+"^", d.Commit, a.Rules.Document, maxPatchBytes)
		if err != nil {
			return "", err
		}
		fmt.Fprintf(&b, "Task %s: %s\n\n%s\n", d.ID, d.Title, patch)
	}
	return b.String(), nil
}

// writeChanges puts a patch into a reviewer's private folder, so that it needs no permission to run git.
func writeChanges(private, patch string) error {
	return os.WriteFile(filepath.Join(private, store.Changes), []byte(patch), 0o600)
}
