package attempt

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/proof"
	"github.com/loop/loop/runner/state"
)

// judgeChange judges work whose tests are not frozen. What it has changed decides its proof, whatever the task was taken for.
func judgeChange(ctx context.Context, a *attempt) error {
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
	j := changeJudge{a: a, separation: s, commands: a.Rules.Commands(a.Task, s.testPaths())}
	red, refusal, err := j.see(ctx)
	// Another step of the suite may run what its test runner does not, such as tests of types.
	if refusal != nil && refusal.Code == state.RefusedNoneRan && !a.namesTest() && !slices.Equal(j.commands, a.Rules.Suite) {
		j.commands = a.Rules.Suite
		red, refusal, err = j.see(ctx)
	}
	switch {
	case err != nil:
		return err
	case refusal == nil:
		return j.afterRed(ctx, red)
	case a.Work.IsFrozen():
		return judgeGreen(ctx, a)
	}
	j.source, err = a.trees.source()
	if err != nil {
		return err
	}
	return j.withoutRed(ctx, refusal)
}

// A changeJudge judges a change whose tests have been separated from the rest.
type changeJudge struct {
	a *attempt
	separation
	commands []string
	source   []proof.File
}

// see runs the tests without the rest of the change. In phase red, a test that the task names may fail although none was written.
func (j changeJudge) see(ctx context.Context) (state.Red, *state.Refusal, error) {
	a := j.a
	mayFailAlready := a.Work.Phase == state.PhaseRed && !a.isOnlyTests() && len(a.Work.Owed) == 0
	switch {
	case len(j.commands) == 0 && j.declaresTests():
		return state.Red{}, proof.NoRunner(), nil
	case len(j.commands) == 0, len(j.tests) == 0 && !mayFailAlready:
		return state.Red{}, proof.NoTests(), nil
	}
	a.heading("judging the tests")
	return a.tester.seeRed(ctx, j.separation, j.commands)
}

// afterRed freezes tests that fail, unless they are the whole task.
func (j changeJudge) afterRed(ctx context.Context, red state.Red) error {
	a := j.a
	if a.isOnlyTests() {
		passes, err := j.passesWithTheRest(ctx)
		switch {
		case err != nil:
			return err
		case !passes:
			return j.owe(ctx, red)
		case a.Task.Test.MustFail:
			return a.refuse(&state.Refusal{Reason: mustFail + " with its changes to " + strings.Join(j.aside, ", ")})
		}
	}
	if a.Work.IsFrozen() {
		return judgeGreen(ctx, a)
	}
	return a.record(state.RedSeen{Of: a.of, Red: red, SetAside: len(j.aside) > 0})
}

const mustFail = "the task says that its tests must fail, and they pass"

func (j changeJudge) passesWithTheRest(ctx context.Context) (bool, error) {
	if len(j.aside) == 0 {
		return false, nil
	}
	r, err := j.a.tester.expectPass(ctx, j.a.Work.Head, j.commands)
	return j.a.tester.passed(r), err
}

// owe has failing tests land as a debt, and the rest of the change as it is. But where nothing says
// that they should fail, and no task is left to make them pass, the agent first gets to check them.
func (j changeJudge) owe(ctx context.Context, red state.Red) error {
	a := j.a
	if !a.Task.Test.MustFail && !a.Others && !a.isInsisting() {
		return a.refuse(&state.Refusal{Reason: red.Summary, Detail: "If the test is right and the code is at fault, leave it as it is."})
	}
	if shared := proof.Among(j.aside, j.testPaths()); len(shared) > 0 {
		return a.refuse(&state.Refusal{
			Reason: "the code in " + strings.Join(shared, ", ") + " cannot land, since the failing tests beside it must wait",
			Detail: "Take that change to the code back, or put the tests in a file of their own.",
		})
	}
	c, err := a.trees.candidate(ctx)
	if err != nil {
		return err
	}
	tree, err := a.Repo.Tree(c.commit)
	if err != nil {
		return err
	}
	green := state.Green{Proof: state.RedOnly, Commands: red.Commands, ByExitStatus: red.By == state.ByExitStatus}
	green.Commit, err = a.trees.commitWork(ctx, "work", tree, red.Commit)
	if err != nil {
		return err
	}
	return a.record(state.GreenSeen{Of: a.of, Red: red, Green: green, Dropped: c.dropped})
}

// withoutRed judges a change none of whose tests fails for the right reason. The landing asks for approval if it has source.
func (j changeJudge) withoutRed(ctx context.Context, why *state.Refusal) error {
	a := j.a
	isFirst := a.Work.Phase == state.PhaseRed
	isFault := !proof.LacksFailingTest(why)
	// An agent that is asked for tests may have stopped after them, as it was told to.
	hasOnlyTests := len(j.tests) > 0 && len(j.aside) == 0
	lacksCode := j.declaresTests() && len(j.source) == 0 && a.Work.Plea == nil
	hasStopped := isFirst && (j.isEmpty || hasOnlyTests || lacksCode)
	mustBeRed := a.isOnlyTests() && a.Task.Test.MustFail && len(j.tests) > 0
	switch {
	case a.isStrict() && len(a.Work.Owed) == 0, a.Task.Test.MustFail && !j.isEmpty && len(j.tests) == 0:
		return a.refuse(why)
	case isFault && isFirst && a.Work.Plea == nil && (hasStopped || j.declaresTests()):
		return a.refuse(why)
	case mustBeRed && isFault:
		return a.refuse(why)
	case mustBeRed:
		return a.refuse(&state.Refusal{Reason: mustFail, Detail: why.Detail})
	case !hasStopped, a.isOnlyTests() && !j.isEmpty:
		return j.judgeWhole(ctx)
	case !j.isEmpty || a.Work.Plea != nil || len(a.Work.Owed) > 0:
		return a.record(state.RedWaived{Of: a.of, Step: state.StepTurn})
	case !a.isInsisting():
		return a.refuse(why)
	}
	return j.judgeWhole(ctx)
}

// judgeWhole judges the change as it is. Tests that come without source cover what is there.
func (j changeJudge) judgeWhole(ctx context.Context) error {
	a := j.a
	hasTests := slices.ContainsFunc(j.tests, func(f proof.File) bool { return len(f.After) > 0 }) // An empty file only keeps a folder.
	if len(j.source) > 0 || !hasTests || a.countsOnOwed() {
		return judgeGreen(ctx, a)
	}
	c, err := a.trees.candidate(ctx)
	if err != nil {
		return err
	}
	green, refusal, err := j.cover(ctx, c.commit)
	switch {
	case err != nil:
		return err
	case refusal == nil:
		return a.record(state.GreenSeen{Of: a.of, Green: green, Dropped: c.dropped})
	case a.isOnlyTests() && !a.isInsisting():
		return a.refuse(refusal)
	}
	return judgeGreen(ctx, a) // They may be tests that the runner leaves out, such as benchmarks. The suite decides.
}

// cover sees the tests pass. Of helpers and data, the suite is the only judge.
func (j changeJudge) cover(ctx context.Context, commit string) (state.Green, *state.Refusal, error) {
	a := j.a
	commands := j.commands
	if !j.declaresTests() {
		commands = a.Rules.Commands(a.Task, nil)
	}
	green := state.Green{Commit: commit, Proof: state.Covered, Commands: commands}
	r, err := a.tester.expectPass(ctx, commit, commands)
	if err != nil || r.Refusal != nil {
		return green, r.Refusal, err
	}
	var refusal *state.Refusal
	green.ByExitStatus = r.Reports.ByExitStatus()
	green.Tests, refusal = a.Rules.Green(r.Reports, nil, j.tests, false)
	if j.declaresTests() && len(green.Tests) == 0 && !green.ByExitStatus {
		refusal = cmp.Or(refusal, proof.NoneRan(r.Reports))
	}
	return green, cmp.Or(refusal, a.Rules.Checked(a.Task, r.Reports)), nil
}
