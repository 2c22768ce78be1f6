package attempt

import (
	"context"

	"github.com/loop/loop/runner/internal/proof"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

// judgeRed judges a turn's tests alone, on the base.
func judgeRed(ctx context.Context, a *attempt) error {
	refusal, err := a.trees.checkResolution(a.Work.Head)
	if err != nil {
		return err
	}
	if refusal != nil {
		return a.refuse(refusal)
	}
	s, err := a.trees.separate(ctx, a.Work.Head)
	if err != nil {
		return err
	}
	if len(s.tests) == 0 && mayUseOwed(a) && a.Work.Merged == "" {
		covered, err := tryOwed(ctx, a, &s)
		if covered || err != nil {
			return err
		}
	}
	return judgeSeparated(ctx, a, s)
}

// A redJudge judges tests that have been separated from the code.
type redJudge struct {
	a *attempt
	separation
	files    []proof.File
	commands []string
}

func judgeSeparated(ctx context.Context, a *attempt, s separation) error {
	a.heading("judging the tests")
	files, err := a.trees.testFiles(s.commit, s.tests)
	if err != nil {
		return err
	}
	j := redJudge{a: a, separation: s, files: files, commands: a.Rules.Commands(a.Task, s.tests)}
	return j.judge(ctx)
}

func (j redJudge) judge(ctx context.Context) error {
	a := j.a
	hasRunner := len(j.commands) > 0 || len(a.Rules.Suite) > 0
	if !hasRunner && len(j.tests) > 0 && a.Work.Plea == nil {
		return a.refuse(proof.NoRunner())
	}
	red, refusal, err := j.see(ctx)
	if err != nil {
		return err
	}
	red.Unseparated = j.unseparated
	red.Owed = a.Work.Red.Owed
	mayWaive := a.Work.Phase == state.PhaseRed && a.Task.Kind == specs.Code && a.mayAskException()
	switch {
	case a.Task.Kind == specs.Tests && len(j.tests) > 0 && refusal == nil:
		return j.owe(red)
	case a.Task.Kind == specs.Tests && len(j.tests) > 0:
		return j.cover(ctx, refusal)
	case refusal == nil:
		return a.record(state.RedSeen{Of: a.of, Red: red, SetAside: len(j.aside) > 0})
	case mayWaive && proof.LacksFailingTest(refusal):
		return j.waive(ctx, refusal)
	case a.Task.Kind == specs.Tests && a.Work.Plea != nil:
		return a.record(state.RedWaived{Of: a.of, Kind: string(specs.Chore), Step: state.StepJudge, Exceptions: noRedException(refusal)})
	}
	return a.refuse(refusal)
}

// see runs the tests, if there are any.
func (j redJudge) see(ctx context.Context) (state.Red, *state.Refusal, error) {
	if len(j.commands) == 0 || len(j.tests) == 0 && j.a.Task.Kind == specs.Tests {
		return state.Red{}, proof.NoTests(), nil
	}
	return j.a.tester.seeRed(ctx, j.commit, j.commands, j.files)
}

// owe settles a task that only adds tests, and whose tests fail: they land as a debt. But where nothing says
// that they should fail, and no task is left to make them pass, the agent first gets to check them.
func (j redJudge) owe(red state.Red) error {
	a := j.a
	if !a.Task.Test.MustFail && !a.Others && !a.isInsisting() {
		return a.refuse(&state.Refusal{Reason: red.Summary, Detail: "If the test is right and the code is at fault, leave it as it is."})
	}
	green := state.Green{Commit: j.commit, Proof: state.RedOnly, Commands: red.Commands, ByExitStatus: red.By == state.ByExitStatus}
	return a.record(state.GreenSeen{Of: a.of, Dropped: j.aside, Red: red, Green: green})
}

// cover settles a task that only adds tests, and whose tests are not red: they must pass.
func (j redJudge) cover(ctx context.Context, refusal *state.Refusal) error {
	a := j.a
	if !proof.LacksFailingTest(refusal) {
		return a.refuse(refusal)
	}
	if a.Task.Test.MustFail {
		return a.refuse(&state.Refusal{Reason: "the task says that its tests must fail, and they pass", Detail: refusal.Detail})
	}
	green, notGreen, err := a.tester.seeGreen(ctx, j.commit, j.commands, j.files)
	if err != nil {
		return err
	}
	if notGreen != nil {
		return a.refuse(notGreen)
	}
	green.Proof = state.Covered
	return a.record(state.GreenSeen{Of: a.of, Dropped: j.aside, Green: green})
}

// waive lets work go on that has no red to show, as when it was done already, if its tests pass.
func (j redJudge) waive(ctx context.Context, refusal *state.Refusal) error {
	a := j.a
	r, err := a.tester.expectPass(ctx, a.Work.Head, j.commands)
	if err != nil {
		return err
	}
	if !a.tester.passed(r) || a.Rules.Checked(a.Task, r.Reports) != nil {
		return a.refuse(refusal)
	}
	e := state.RedWaived{Of: a.of, Step: state.StepJudge}
	if len(j.commands) > 0 || len(j.aside) > 0 { // Otherwise the work is empty, which is an exception of its own.
		e.Exceptions = noRedException(refusal)
	}
	return a.record(e)
}

func noRedException(refusal *state.Refusal) []state.Exception {
	return []state.Exception{{Kind: state.ExceptNoRed, Subject: refusal.Reason}}
}
