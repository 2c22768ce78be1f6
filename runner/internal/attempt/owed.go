package attempt

import (
	"context"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/branch"
	"github.com/loop/loop/runner/internal/proof"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

var owedStep = step{
	isDue: func(a *attempt) bool {
		isUntouched := a.Work.Phase == state.PhaseRed && a.Work.Head == a.Work.Base
		return mayUseOwed(a) && isUntouched && !a.triedOwed
	},
	run: func(ctx context.Context, a *attempt) error {
		_, err := tryOwed(ctx, a, nil)
		return err
	},
}

// mayUseOwed reports whether there are owed tests that could be the task's red.
func mayUseOwed(a *attempt) bool { return len(a.Work.Owed) > 0 && a.Task.Kind == specs.Code }

// tryOwed lets a task skip its red phase if owed tests cover it, which they do if its test fails with them.
// The separation is that of a red turn which wrote no tests, or nil before any turn.
func tryOwed(ctx context.Context, a *attempt, turn *separation) (covered bool, err error) {
	a.triedOwed = true
	commit, err := a.trees.withOwed(ctx, a.Work.Base)
	if err != nil {
		return false, err
	}
	files, err := a.trees.testFiles(commit, branch.OwedPaths(a.Work.Owed))
	if err != nil {
		return false, err
	}
	commands := a.Rules.Commands(a.Task, nil)
	if len(commands) == 0 && (turn != nil || isMeantToPay(a.Input, files)) {
		commands = branch.OwedCommands(a.Work.Owed)
	}
	if len(commands) == 0 {
		return false, nil
	}
	a.heading("trying the owed tests")
	red, refusal, err := a.tester.seeRed(ctx, commit, commands, files)
	if refusal != nil || err != nil {
		return false, err
	}
	if red.By == state.ByExitStatus && !runsOwed(commands, a.Work.Owed) {
		return false, nil
	}
	red.Owed = true
	return true, a.record(state.RedSeen{Of: a.of, Red: red, SetAside: turn != nil && len(turn.aside) > 0})
}

// runsOwed reports whether commands that show only their exit status can be taken to have failed over owed tests.
func runsOwed(commands []string, debts []state.Debt) bool {
	return slices.ContainsFunc(commands, func(command string) bool {
		namesFile := func(d state.Debt) bool { return strings.Contains(command, path.Base(d.File)) }
		return slices.Contains(branch.OwedCommands(debts), command) || slices.ContainsFunc(debts, namesFile)
	})
}

// isMeantToPay reports whether a task without a test of its own is the one task to follow owed tests, or names something that they test.
func isMeantToPay(in Input, owed []proof.File) bool {
	followsDebt := slices.ContainsFunc(in.Work.Owed, func(debt state.Debt) bool {
		return slices.ContainsFunc(in.Dependencies, func(d Dependency) bool { return slices.Contains(debt.Tasks, d.ID) })
	})
	return followsDebt && !in.Others || isAbout(in.Task, owed)
}

// identifier matches a word of a title that looks like a name in code: in backticks, capitalised in mid-sentence, or with an underscore.
var identifier = regexp.MustCompile("`[^`]*?(\\w{3,})(?:\\(\\)|\\.\\w{1,3})?`|\\B \\b([A-Z]\\w{2,})|\\w ([A-Z]\\w{2,}|\\w+_\\w+)")

// isAbout reports whether tests are named after one of a task's files, or use an identifier of its title.
func isAbout(task specs.Task, tests []proof.File) bool {
	for _, test := range tests {
		for _, file := range task.Files {
			stem := strings.TrimSuffix(path.Base(file), path.Ext(file))
			if strings.Contains(path.Base(test.Path), stem) {
				return true
			}
		}
		text := strings.ToLower(string(test.After))
		for _, match := range identifier.FindAllStringSubmatch(task.Title, -1) {
			if strings.Contains(text, strings.ToLower(strings.Join(match[1:], ""))) {
				return true
			}
		}
	}
	return false
}
