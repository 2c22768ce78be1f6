package attempt

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/branch"
	"github.com/loop/loop/runner/state"
)

var owedStep = step{
	isDue: func(a *attempt) bool {
		isUntouched := a.Work.Phase == state.PhaseRed && a.Work.Head == a.Work.Base
		return a.countsOnOwed() && isUntouched && !a.triedOwed
	},
	run: tryOwed,
}

// tryOwed skips the red phase where an earlier task has written this one's tests: if its test fails with them, or if no other task could pay them.
func tryOwed(ctx context.Context, a *attempt) error {
	a.triedOwed = true
	commands := a.testCommands()
	if len(commands) == 0 {
		return nil
	}
	commit, err := a.trees.withOwed(ctx, a.Work.Base)
	if err != nil {
		return err
	}
	files, err := a.trees.testFiles(commit, branch.OwedPaths(a.Work.Owed))
	if err != nil {
		return err
	}
	a.heading("trying the owed tests")
	red, refusal, err := a.tester.seeRed(ctx, separation{commit: commit, tests: files}, commands)
	if refusal != nil || err != nil || red.By == state.ByExitStatus && !runsOwed(commands, a.Work.Owed) {
		return err
	}
	return a.record(state.RedWaived{Of: a.of, Step: state.StepTurn})
}

// runsOwed reports whether commands that show only their exit status can be taken to have failed over owed tests.
func runsOwed(commands []string, debts []state.Debt) bool {
	return slices.ContainsFunc(commands, func(command string) bool {
		namesFile := func(d state.Debt) bool { return strings.Contains(command, path.Base(d.File)) }
		return slices.Contains(branch.OwedCommands(debts), command) || slices.ContainsFunc(debts, namesFile)
	})
}
