package attempt

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/loop/loop/runner/internal/proof"
	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/internal/sys/secrets"
	"github.com/loop/loop/runner/internal/toolchain"
	"github.com/loop/loop/runner/internal/toolchain/results"
	"github.com/loop/loop/runner/state"
)

// fillChanged puts the files that a checkpoint's tasks changed into its commands.
func (a *attempt) fillChanged() error {
	var files []string
	for _, d := range a.Dependencies {
		changed, err := a.changedBy(d)
		if err != nil {
			return err
		}
		files = append(files, changed...)
	}
	paths, err := a.Repo.Paths(a.Work.Base)
	if err != nil {
		return err
	}
	slices.Sort(files)
	a.Task.Test.Commands, err = proof.WithChanged(a.Task.Test.Commands, slices.DeleteFunc(slices.Compact(files), func(file string) bool {
		_, there := slices.BinarySearch(paths, file)
		return !there
	}))
	return err
}

// alreadyVerified reports whether the testing plan has just passed on the same files, the task document apart.
func (a *attempt) alreadyVerified(commit string) bool {
	v := a.Verified
	if a.Role != state.RoleVerification || v.Plan != proof.Hash(a.Rules.Rows) || len(v.With(state.ResultFailed)) > 0 {
		return false
	}
	changes, err := a.Repo.Changes(v.Commit, commit)
	return err == nil && !slices.ContainsFunc(changes, func(c git.Change) bool { return c.Path != a.Rules.Document })
}

// judgePlan records what the rows showed, and refuses any that failed. If nothing fails
// that did not at the baseline, no task is to blame, and no agent is paid to mend it.
func (a *attempt) judgePlan(c candidate, reports results.Reports) (*state.Refusal, error) {
	v := proof.Judge(a.Rules.Rows, reports, time.Now(), secrets.Redact)
	v.By, v.Commit = a.Task.ID, c.commit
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
		a.stop = Output{Outcome: Blocked, Reason: refusal.Reason + ", as before any task was built"}
	}
	return refusal, nil
}

// stepsWereWritten judges the tests anew if a green turn has defined the steps that red left
// undefined. It could not pass otherwise, and with those steps the scenarios must still fail on the base.
func (a *attempt) stepsWereWritten(ctx context.Context) (bool, error) {
	if !a.stepsAreOpen() {
		return false, nil
	}
	c, err := a.candidate(ctx, toolchain.MayHoldSteps)
	if err != nil {
		return false, err
	}
	s, err := a.separate(ctx, c.commit)
	if err != nil {
		return false, err
	}
	changes, err := a.Repo.Changes(a.Work.Red.Commit, s.commit)
	if err != nil || !slices.ContainsFunc(changes, func(c git.Change) bool { return toolchain.MayHoldSteps(c.Path) }) {
		return false, err
	}
	return true, a.judgeSeparated(ctx, s)
}

func (a *attempt) stepsAreOpen() bool {
	return a.Work.Red.By == state.ByUndefinedStep && a.Work.Phase == state.PhaseGreen
}
