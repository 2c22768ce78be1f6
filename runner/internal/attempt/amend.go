package attempt

import (
	"context"
	"slices"

	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/internal/toolchain"
	"github.com/loop/loop/runner/state"
)

// amendIfNeeded tries the turn's edits to frozen tests if the work cannot do without them. It reports whether they are the new red.
func (j greenJudge) amendIfNeeded(ctx context.Context, refusal *state.Refusal) (bool, error) {
	if refusal == nil {
		needed, err := j.needsDroppedEdits(ctx)
		if !needed || err != nil {
			return false, err
		}
	}
	return j.amend(ctx)
}

// needsDroppedEdits reports whether the work cannot land without its edits to tests, although its own tests pass without them.
func (j greenJudge) needsDroppedEdits(ctx context.Context) (bool, error) {
	a := j.a
	if a.Work.Phase == state.PhaseFix || a.Work.Plea != nil {
		return true, nil
	}
	editsOlderTest := func(e git.Change) bool { return e.From != git.File{} && !slices.Contains(a.Work.Red.Files, e.Path) }
	if !slices.ContainsFunc(j.dropped, editsOlderTest) {
		return false, nil
	}
	r, err := a.tester.expectPass(ctx, j.commit, a.Rules.Suite)
	return !a.tester.passed(r), err
}

// amend makes a new red commit with a turn's edits to frozen tests. It reports false unless the
// work passes with them, and they fail without it.
func (j greenJudge) amend(ctx context.Context) (bool, error) {
	a := j.a
	a.heading("judging the amended tests")
	whole, err := a.trees.candidate(ctx, func(string) bool { return true })
	if err != nil {
		return false, err
	}
	s, err := a.trees.separate(ctx, whole.commit)
	if err != nil {
		return false, err
	}
	commands := a.Rules.Commands(a.Task, s.tests)
	if a.Work.Red.Owed {
		commands = a.Work.Red.Commands
	}
	files, err := a.trees.testFiles(s.commit, s.tests)
	if err != nil || len(commands) == 0 {
		return false, err
	}
	_, refusal, err := a.tester.seeGreen(ctx, whole.commit, commands, files)
	if refusal != nil || err != nil {
		return false, err
	}
	red, refusal, err := a.tester.seeRed(ctx, s.commit, commands, files)
	if refusal != nil || err != nil {
		return false, err
	}
	red.Owed = a.Work.Red.Owed
	red.Unseparated = s.unseparated
	return true, a.record(state.RedSeen{Of: a.of, Red: red, Amends: amendments(j.dropped)})
}

// amendments returns the exceptions that edits to frozen tests need.
func amendments(edits []git.Change) []state.Exception {
	var all []state.Exception
	for _, edit := range edits {
		e := state.Exception{Kind: state.ExceptAmended, Subject: edit.Path, Version: edit.To.Blob, Detail: "changed after the tests were frozen"}
		if toolchain.IsSnapshot(edit.Path) {
			e.Kind = state.ExceptSnapshot
			e.Detail = "written together with the code"
		}
		all = append(all, e)
	}
	return all
}
