package attempt

import (
	"context"
	"fmt"
	"slices"

	"github.com/loop/loop/runner/internal/schedule"
	"github.com/loop/loop/runner/internal/toolchain/results"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

// A greenJudge judges whether a candidate passes the task's test. The candidate has the tests as they were frozen, if any were.
type greenJudge struct {
	a *attempt
	candidate
	testEdits
}

func judgeGreen(ctx context.Context, a *attempt) error {
	j := greenJudge{a: a}
	var err error
	j.testEdits, err = a.trees.testEdits(ctx)
	if err != nil {
		return err
	}
	if judged, err := j.judgeNewSteps(ctx); judged || err != nil {
		return err
	}
	a.heading("judging the work")
	j.candidate, err = a.trees.candidate(ctx, j.unformatted, j.all)
	if err != nil {
		return err
	}
	green, refusal, err := j.examine(ctx)
	switch {
	case err != nil || a.out.Outcome == schedule.Blocked:
		return err
	case refusal != nil && j.testsAreInTheWay():
		return j.reopen(refusal)
	case len(j.all) > 0:
		return j.judgeTestEdits(ctx, green, refusal)
	case refusal != nil:
		return a.refuse(refusal)
	}
	return a.record(state.GreenSeen{Of: a.of, Green: green, Dropped: j.dropped})
}

// examine returns the evidence for the candidate, or a refusal. It blocks the task over a failure that no agent should fix.
func (j greenJudge) examine(ctx context.Context) (state.Green, *state.Refusal, error) {
	a := j.a
	green := state.Green{Commit: j.commit, Proof: state.Checked, Commands: a.testCommands()}
	if a.Work.IsFrozen() {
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
	var red state.Red
	var wanted []string
	if a.Work.IsFrozen() {
		red = a.Work.Red
		wanted = slices.Concat(red.Tests, a.Work.Green.Tests)
	}
	reports, refusal, err := j.runCommands(ctx, green.Commands, wanted)
	if refusal != nil || err != nil {
		return green, refusal, err
	}
	files, err := a.trees.testFiles(j.commit, red.Files)
	if err != nil {
		return green, nil, err
	}
	green.ByExitStatus = reports.ByExitStatus()
	green.Excused = reports.Failing()
	green.Tests, refusal = a.Rules.Green(reports, wanted, files, red.By.IsUnnamed())
	if refusal != nil && j.mayFallShort(reports) {
		return state.Green{Commit: j.commit, Proof: state.Checked}, nil, nil
	}
	if refusal == nil && !a.Work.IsFrozen() {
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
	if a.countsOnOwed() {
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
	isSharedDebt := a.countsOnOwed() && a.Task.Kind == specs.Code && a.Others && !a.isStrict()
	source, _ := a.trees.source() // Without it, the task is held to its test.
	return isSharedDebt && len(source) > 0 && a.Rules.MayStayOwed(a.Task, reports)
}

// needsChange reports whether a candidate that changes nothing is refused, and not left to a review of its exceptions.
func (j greenJudge) needsChange() bool {
	a := j.a
	if a.isCheckedByAgent() {
		return true
	}
	mayAsk := a.Work.Paid && !a.isStrict() && a.isInsisting()
	return a.Work.Phase == state.PhaseGreen && !mayAsk && len(a.Work.Asked) == 0
}

// testsAreInTheWay reports whether a fix that failed had to change frozen tests,
// as when two tasks gave their test helpers one name. No further fix could succeed.
func (j greenJudge) testsAreInTheWay() bool {
	w := j.a.Work
	mayReopen := w.IsFrozen() && len(w.Parents) > 1 && !w.Reopened
	return mayReopen && (len(j.weakening) > 0 || slices.ContainsFunc(w.Conflicts, j.a.isTestFile))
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
