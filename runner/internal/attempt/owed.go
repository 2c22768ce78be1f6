package attempt

import (
	"context"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/branch"
	"github.com/loop/loop/runner/internal/proof"
	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/internal/toolchain/results"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

// besideTheWork returns the owed files that are in the task's worktree, and no part of its work. Those that cover it are.
func (a *attempt) besideTheWork() map[string]git.File {
	if a.Work.Red.Owed {
		return nil
	}
	return a.owed
}

// mayEditOwed reports whether the task's changes to an owed file count. They may be exceptions.
// In a fix they must, since an owed file that would land with the task may be what fails a check.
func (a *attempt) mayEditOwed() bool {
	return a.Task.Kind == specs.Tests || a.Task.Kind == specs.Check || a.Work.Phase == state.PhaseFix
}

// withOwed returns a commit with the owed tests in it, unless it has its own version of one.
func (a *attempt) withOwed(ctx context.Context, commit string) (string, error) {
	files := maps.Clone(a.besideTheWork())
	if len(files) == 0 {
		return commit, nil
	}
	changes, err := a.Repo.Changes(a.Work.Ground(), commit)
	if err != nil {
		return "", err
	}
	for _, c := range changes {
		if a.mayEditOwed() {
			delete(files, c.Path)
		}
	}
	tree, err := a.Repo.Overlay(ctx, commit, files)
	if err != nil {
		return "", err
	}
	return a.keep(ctx, "red", tree, a.Spec.RedMessage(a.Task), commit)
}

// tryOwed lets a task skip its red phase if owed tests cover it: its own test fails with them. If it has
// none, it must name something that they test, or be the one task to follow them, unless its agent has had a turn and written none.
func (a *attempt) tryOwed(ctx context.Context, turn *separation) (covered bool, err error) {
	a.triedOwed = true
	commit, err := a.withOwed(ctx, a.Work.Base)
	if err != nil {
		return false, err
	}
	files, err := a.testFiles(commit, branch.OwedPaths(a.Work.Owed))
	if err != nil {
		return false, err
	}
	commands := a.Rules.Commands(a.Task, nil)
	if len(commands) == 0 && (turn != nil || a.followsDebt() && !a.Others || isAbout(a.Task, files)) {
		commands = branch.OwedCommands(a.Work.Owed)
	}
	if len(commands) == 0 {
		return false, nil
	}
	a.heading("trying the owed tests")
	red, refusal, err := a.seeRed(ctx, commit, commands, files)
	if refusal != nil || err != nil || red.By == state.ByExitStatus && !slices.ContainsFunc(commands, a.runsOwed) {
		return false, err
	}
	red.Owed = true
	return true, a.record(state.RedSeen{Of: a.of, Red: red, SetAside: turn != nil && len(turn.aside) > 0})
}

// runsOwed reports whether a command that shows only its exit status can be taken to have failed over owed tests.
func (a *attempt) runsOwed(command string) bool {
	return slices.Contains(branch.OwedCommands(a.Work.Owed), command) || slices.ContainsFunc(a.Work.Owed, func(d state.Debt) bool { return strings.Contains(command, path.Base(d.File)) })
}

func (a *attempt) followsDebt() bool {
	return slices.ContainsFunc(a.Work.Owed, func(debt state.Debt) bool {
		return slices.ContainsFunc(a.Dependencies, func(d Dependency) bool { return slices.Contains(debt.Tasks, d.ID) })
	})
}

var identifier = regexp.MustCompile("`[^`]*?(\\w{3,})(?:\\(\\)|\\.\\w{1,3})?`|\\B \\b([A-Z]\\w{2,})|\\w ([A-Z]\\w{2,}|\\w+_\\w+)")

func isAbout(t specs.Task, files []proof.File) bool {
	testsIt := func(file string) bool {
		stem := strings.TrimSuffix(path.Base(file), path.Ext(file))
		return slices.ContainsFunc(files, func(f proof.File) bool { return strings.Contains(path.Base(f.Path), stem) })
	}
	return slices.ContainsFunc(t.Files, testsIt) || slices.ContainsFunc(identifier.FindAllStringSubmatch(t.Title, -1), func(m []string) bool {
		return slices.ContainsFunc(files, func(f proof.File) bool {
			return strings.Contains(strings.ToLower(string(f.After)), strings.ToLower(strings.Join(m[1:], "")))
		})
	})
}

// owe makes a task that only writes tests ready to land as their debt.
func (a *attempt) owe(s separation, red state.Red) error {
	return a.record(state.GreenSeen{Of: a.of, Dropped: s.aside, Red: red, Green: state.Green{
		Commit: s.commit, Proof: state.RedOnly, Commands: red.Commands, ByExitStatus: red.By == state.ByExitStatus,
	}})
}

// getsPartOfTheWay reports whether owed tests may go on failing after this task: others are to
// work on them, and what fails is nothing that this one names.
func (a *attempt) getsPartOfTheWay(c candidate, reports results.Reports) bool {
	return a.Work.Red.Owed && a.Others && !a.strict() && !c.empty && a.Rules.MayFallShort(a.Task, reports)
}

// examineFailure judges a check that expects tests to fail. No agent could mend it if they pass.
func (a *attempt) examineFailure(ctx context.Context, c candidate) (state.Green, error) {
	commit, err := a.withOwed(ctx, a.Work.Base)
	if err != nil {
		return state.Green{}, err
	}
	commands := a.commands()
	r, err := a.confirm(ctx, commit, commands)
	if err != nil {
		return state.Green{}, err
	}
	if reason := proof.NotFailing(r.Reports); reason != "" {
		a.stop = Output{Outcome: Blocked, Reason: "it expects the tests to fail, and " + reason}
		return state.Green{}, nil
	}
	green := state.Green{Proof: state.Checked, Fails: commands, FailsOn: commit, ByExitStatus: r.Reports.ByExitStatus()}
	tree, err := a.Repo.Tree(c.commit)
	if err == nil { // so that history has the commit on which they failed
		green.Commit, err = a.keep(ctx, "work", tree, a.workMessage(), commit)
	}
	return green, err
}
