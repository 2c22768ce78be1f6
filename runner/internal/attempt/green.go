package attempt

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/schedule"

	"github.com/loop/loop/runner/internal/toolchain"
	"github.com/loop/loop/runner/internal/toolchain/results"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

// judgeGreen judges a green or a fix turn, with the frozen files put back.
func judgeGreen(ctx context.Context, a *attempt) error {
	judged, err := judgeNewSteps(ctx, a)
	if judged || err != nil {
		return err
	}
	a.heading("judging the work")
	c, err := a.trees.candidate(ctx, nil)
	if err != nil {
		return err
	}
	return greenJudge{a: a, candidate: c}.judge(ctx)
}

// judgeNewSteps judges the tests anew if a green turn has defined the steps that red left undefined, and reports whether it has.
// The turn could not pass otherwise, and with those steps the scenarios must still fail on the base.
func judgeNewSteps(ctx context.Context, a *attempt) (bool, error) {
	if !a.hasUndefinedSteps() {
		return false, nil
	}
	c, err := a.trees.candidate(ctx, toolchain.MayHoldSteps)
	if err != nil {
		return false, err
	}
	s, err := a.trees.separate(ctx, c.commit)
	if err != nil {
		return false, err
	}
	changes, err := a.Repo.Changes(a.Work.Red.Commit, s.commit)
	if err != nil || !slices.ContainsFunc(pathsOf(changes), toolchain.MayHoldSteps) {
		return false, err
	}
	return true, judgeSeparated(ctx, a, s)
}

// A greenJudge judges whether a candidate passes the task's test.
type greenJudge struct {
	a *attempt
	candidate
}

func (j greenJudge) judge(ctx context.Context) error {
	a := j.a
	green, refusal, err := j.examine(ctx)
	if err != nil || a.out.Outcome == schedule.Blocked {
		return err
	}
	if refusal != nil && j.testsAreInTheWay() {
		return j.reopen(refusal)
	}
	if len(j.dropped) > 0 {
		amended, err := j.amendIfNeeded(ctx, refusal)
		if amended || err != nil {
			return err
		}
	}
	dropped := pathsOf(j.dropped)
	if refusal == nil {
		return a.record(state.GreenSeen{Of: a.of, Green: green, Dropped: dropped})
	}
	if len(dropped) > 0 {
		refusal.Reason += "; its edits to frozen tests were dropped: " + strings.Join(dropped, ", ")
	}
	return a.refuse(refusal)
}

// examine returns the evidence for the candidate, or a refusal. It blocks the task over a failure that no agent should fix.
func (j greenJudge) examine(ctx context.Context) (state.Green, *state.Refusal, error) {
	a := j.a
	green := state.Green{Commit: j.commit, Proof: state.Checked, Commands: a.testCommands()}
	if a.hasRed() {
		green.Proof = state.RedGreen
	}
	refusal, err := a.trees.checkResolution(j.commit)
	if refusal != nil || err != nil {
		return green, refusal, err
	}
	if isProven := a.role().isProven; isProven != nil && isProven(a, j.commit) {
		return green, nil, nil
	}
	if a.Task.Kind == specs.Check && a.Task.Test.MustFail {
		green, err = examineFailingCheck(ctx, a, j.commit)
		return green, nil, err
	}
	return j.test(ctx, green)
}

// test runs the task's test, and completes the evidence with what that showed.
func (j greenJudge) test(ctx context.Context, green state.Green) (state.Green, *state.Refusal, error) {
	a := j.a
	wanted := slices.Concat(a.Work.Red.Tests, a.Work.Green.Tests)
	reports, refusal, err := j.runCommands(ctx, green.Commands, wanted)
	if refusal != nil || err != nil {
		return green, refusal, err
	}
	files, err := a.trees.testFiles(j.commit, a.Work.Red.Files)
	if err != nil {
		return green, nil, err
	}
	green.ByExitStatus = reports.ByExitStatus()
	green.Excused = reports.Failing()
	green.Tests, refusal = a.Rules.Green(reports, wanted, files, a.Work.Red.By.IsUnnamed())
	if refusal != nil && j.mayFallShort(reports) {
		return state.Green{Commit: j.commit, Proof: state.Checked}, nil, nil
	}
	if refusal == nil && !a.hasRed() {
		refusal = a.Rules.Checked(a.Task, reports)
	}
	if refusal == nil && j.empty && j.needsChange() {
		refusal = &state.Refusal{Reason: "nothing was changed"}
	}
	return green, refusal, nil
}

func (j greenJudge) runCommands(ctx context.Context, commands, wanted []string) (results.Reports, *state.Refusal, error) {
	a := j.a
	commit := j.commit
	if a.Task.Kind == specs.Check { // Owed tests fall due at a check, as far as it runs them.
		var err error
		commit, err = a.trees.withOwed(ctx, commit)
		if err != nil {
			return nil, nil, err
		}
	}
	r, err := a.tester.expectPass(ctx, commit, commands, wanted...)
	if err != nil || r.Refusal != nil || !a.Task.Test.RunsPlan {
		return r.Reports, r.Refusal, err
	}
	refusal, err := judgeTestingPlan(a, j.commit, r.Reports)
	return r.Reports, refusal, err
}

// mayFallShort reports whether owed tests may go on failing after this task: others are to
// work on them, and what fails is nothing that this one names.
func (j greenJudge) mayFallShort(reports results.Reports) bool {
	a := j.a
	isSharedDebt := a.Work.Red.Owed && a.Others && !a.isStrict()
	return isSharedDebt && !j.empty && a.Rules.MayStayOwed(a.Task, reports)
}

// needsChange reports whether a candidate that changes nothing is refused, and not left to a review of its exceptions.
func (j greenJudge) needsChange() bool {
	a := j.a
	if a.isCheckedByAgent() {
		return true
	}
	return a.Work.Phase == state.PhaseGreen && !a.mayAskException() && len(a.Work.Asked) == 0
}

// testsAreInTheWay reports whether a fix that failed had to change frozen tests,
// as when two tasks gave their test helpers one name. No further fix could succeed.
func (j greenJudge) testsAreInTheWay() bool {
	w := j.a.Work
	mayReopen := j.a.hasOwnRed() && len(w.Parents) > 1 && !w.Reopened
	return mayReopen && (len(j.dropped) > 0 || slices.ContainsFunc(w.Conflicts, j.a.isTestFile))
}

// reopen starts the task again on the tip that was merged in, where its tests must be red anew.
func (j greenJudge) reopen(why *state.Refusal) error {
	a := j.a
	a.logf("back to red: %s", why.Reason)
	reason := fmt.Sprintf("Your tests did not fit those of other tasks (%s). "+
		"The worktree now has those tasks and none of your work, which is in commit %.12s", why.Reason, j.commit)
	lesson := state.Refusal{Reason: reason, Detail: why.Detail}
	return a.record(state.TestsReopened{Of: a.of, Base: a.Work.Parents[1], Lesson: lesson, Former: j.commit})
}
