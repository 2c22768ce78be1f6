package attempt

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/loop/loop/runner/internal/schedule"

	"github.com/loop/loop/runner/internal/proof"
	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/internal/sys/secrets"
	"github.com/loop/loop/runner/internal/toolchain/results"
	"github.com/loop/loop/runner/state"
)

// fillChangedFiles puts the files that a checkpoint's tasks changed into its commands. Without a command left, the checkpoint is idle.
func fillChangedFiles(a *attempt) error {
	files, err := a.trees.filesOf(a.Dependencies...)
	if err != nil {
		return err
	}
	paths, err := a.Repo.Paths(a.Work.Base)
	if err != nil {
		return err
	}
	slices.Sort(files)
	files = slices.DeleteFunc(slices.Compact(files), func(file string) bool { return !hasPath(paths, file) })
	a.Task.Test.Commands, err = proof.WithChanged(a.Task.Test.Commands, files)
	if err != nil {
		return err
	}
	if len(a.Task.Test.Commands) == 0 {
		a.out = Output{Outcome: schedule.Idle}
	}
	return nil
}

func hasPath(sorted []string, file string) bool {
	_, found := slices.BinarySearch(sorted, file)
	return found
}

// isVerifiedAlready reports whether the testing plan has just passed on the same files, apart from the task document. It logs that.
func isVerifiedAlready(a *attempt, commit string) bool {
	v := a.Verified
	if v.Plan != proof.RowsHash(a.Rules.Rows) || len(v.With(state.ResultFailed)) > 0 {
		return false
	}
	changes, err := a.Repo.Changes(v.Commit, commit)
	if err != nil || slices.ContainsFunc(changes, func(c git.Change) bool { return c.Path != a.Rules.Document }) {
		return false
	}
	a.logf("the testing plan has just passed on these files, in %s", v.By)
	return true
}

// judgeTestingPlan records what the rows showed, and refuses any that failed. If nothing fails that did not
// at the baseline, no task is to blame, so it blocks the task and no agent is paid to fix it.
func judgeTestingPlan(a *attempt, commit string, reports results.Reports) (*state.Refusal, error) {
	v := proof.JudgeRows(a.Rules.Rows, reports, time.Now(), secrets.Redact)
	v.By = a.Task.ID
	v.Commit = commit
	if err := a.record(state.PlanVerified{Of: a.of, Verification: v, Repaired: a.Work.Head != a.Work.Base}); err != nil {
		return nil, err
	}
	var reasons, outputs []string
	for _, r := range v.Rows {
		if r.Result == state.ResultFailed {
			reasons = append(reasons, "row "+r.ID+": "+r.Summary)
			outputs = append(outputs, r.Output)
		}
	}
	if len(reasons) == 0 {
		return nil, nil
	}
	refusal := &state.Refusal{Reason: reports.Hinted(strings.Join(reasons, "; ")), Detail: strings.Join(slices.Compact(outputs), "\n\n")}
	if len(reports.Failing()) > 0 && a.Rules.Passing(reports, nil) == nil {
		a.block(refusal.Reason + ", as before any task was built")
	}
	return refusal, nil
}

// examineFailingCheck judges a check that expects tests to fail. If they pass it blocks the task, since no agent could fix that.
func examineFailingCheck(ctx context.Context, a *attempt, work string) (state.Green, error) {
	failsOn, err := a.trees.withOwed(ctx, a.Work.Base)
	if err != nil {
		return state.Green{}, err
	}
	commands := a.testCommands()
	r, err := a.tester.expectFailure(ctx, failsOn, commands)
	if err != nil {
		return state.Green{}, err
	}
	if reason := proof.NotFailing(r.Reports); reason != "" {
		a.block("it expects the tests to fail, and " + reason)
		return state.Green{}, nil
	}
	tree, err := a.Repo.Tree(work)
	if err != nil {
		return state.Green{}, err
	}
	// With that parent, history has the commit on which the tests failed.
	commit, err := a.trees.commitWork(ctx, "work", tree, failsOn)
	return state.Green{Commit: commit, Proof: state.Checked, Fails: commands, FailsOn: failsOn, ByExitStatus: r.Reports.ByExitStatus()}, err
}
