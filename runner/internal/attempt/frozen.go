package attempt

import (
	"context"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/proof"
	"github.com/loop/loop/runner/internal/toolchain"
	"github.com/loop/loop/runner/state"
)

// judgeTestEdits settles what becomes of a turn's changes to tests, given how its work did without them. Those that take nothing
// away from a frozen test land, and the landing runs them. The others are undone. But if the work needs its changes, or its
// agent stands by them, they make a new red, which needs approval.
func (j greenJudge) judgeTestEdits(ctx context.Context, green state.Green, refusal *state.Refusal) error {
	a := j.a
	mayHaveBeenAsked := a.Work.Phase == state.PhaseFix || a.Work.Refusal.Code.IsOfGreenWork()
	standsByThem := len(j.weakening) > 0 && (mayHaveBeenAsked || a.Work.Plea != nil)
	if refusal != nil || standsByThem {
		amended, err := j.amend(ctx)
		if amended || err != nil {
			return err
		}
	}
	c, err := a.trees.candidate(ctx, j.unformatted, j.weakening)
	if err != nil {
		return err
	}
	undone := pathsOf(j.weakening)
	if refusal == nil {
		green.Commit = c.commit
		return a.record(state.GreenSeen{Of: a.of, Green: green, Dropped: slices.Concat(c.dropped, undone)})
	}
	if len(undone) > 0 {
		refusal.Reason += "; its edits to frozen tests were undone: " + strings.Join(undone, ", ")
	}
	if kept := proof.Without(pathsOf(j.all), slices.Sorted(slices.Values(undone))); len(kept) > 0 {
		refusal.Detail += "\n\nThat is without your changes to " + strings.Join(kept, ", ") +
			". They are kept, but they count as tests, and the code must pass the frozen tests by itself."
	}
	a.logf("refused: %s", refusal.Reason)
	return a.record(state.WorkRefused{Of: a.of, Refusal: *refusal, Dropped: undone})
}

// amend makes a new red commit with a turn's changes to tests. It reports false unless the work passes with them, and they fail without it.
func (j greenJudge) amend(ctx context.Context) (bool, error) {
	a := j.a
	a.heading("judging the amended tests")
	whole, err := a.trees.candidate(ctx)
	if err != nil {
		return false, err
	}
	s, err := a.trees.separate(ctx, whole.commit)
	commands := a.Rules.Commands(a.Task, s.testPaths())
	if slices.Equal(a.Work.Red.Commands, a.Rules.Suite) { // Nothing narrower may run them.
		commands = a.Rules.Suite
	}
	if err != nil || len(commands) == 0 {
		return false, err
	}
	if changes, err := a.Repo.Changes(a.Work.Red.Commit, s.commit); len(changes) == 0 || err != nil { // The same red would be judged for ever.
		return false, err
	}
	r, err := a.tester.expectPass(ctx, whole.commit, commands)
	if err != nil || r.Refusal != nil {
		return false, err
	}
	if _, refusal := a.Rules.Green(r.Reports, nil, s.tests, !r.Reports.ByExitStatus()); refusal != nil {
		return false, nil
	}
	red, refusal, err := a.tester.seeRed(ctx, s, commands)
	if refusal != nil || err != nil {
		return false, err
	}
	e := state.RedSeen{Of: a.of, Red: red}
	for _, edit := range j.all {
		amended := state.Exception{Kind: state.ExceptAmended, Subject: edit.Path, Version: edit.To.Blob, Detail: "changed after the tests were frozen"}
		if toolchain.IsSnapshot(edit.Path) {
			amended.Kind = state.ExceptSnapshot
			amended.Detail = "written together with the code"
		}
		e.Amends = append(e.Amends, amended)
	}
	return true, a.record(e)
}

// judgeNewSteps judges the tests anew if a green turn has defined the steps that red left undefined, and reports whether it has.
// The turn could not pass otherwise, and with those steps the scenarios must still fail on the base.
func (j greenJudge) judgeNewSteps(ctx context.Context) (bool, error) {
	a := j.a
	if !slices.ContainsFunc(j.all, a.definesSteps) {
		return false, nil
	}
	c, err := a.trees.candidate(ctx, slices.DeleteFunc(slices.Clone(j.weakening), a.definesSteps))
	if err != nil {
		return false, err
	}
	s, err := a.trees.separate(ctx, c.commit)
	if err != nil {
		return false, err
	}
	a.heading("judging the tests")
	red, refusal, err := a.tester.seeRed(ctx, s, a.Rules.Commands(a.Task, s.testPaths()))
	if err != nil {
		return false, err
	}
	if refusal != nil {
		return true, a.refuse(refusal)
	}
	return true, a.record(state.RedSeen{Of: a.of, Red: red, SetAside: true})
}
