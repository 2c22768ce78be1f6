package landing

import (
	"slices"

	"github.com/loop/loop/runner/internal/proof"
	"github.com/loop/loop/runner/internal/toolchain"
	"github.com/loop/loop/runner/internal/toolchain/results"
	"github.com/loop/loop/runner/state"
)

// projectCommands are the project's suite and checks on both sides of a change.
type projectCommands struct {
	before, after toolchain.Project

	// These are empty until plan is called.
	suite  []string           // These commands are to run as the suite.
	checks toolchain.Commands // These checks are to run.
	brings []string           // These commands and checks could not run before the change.
}

func detectCommands(before, after toolchain.Tree, given toolchain.Given) (projectCommands, error) {
	project, err := toolchain.Detect(before, given)
	if err != nil {
		return projectCommands{}, err
	}
	p := projectCommands{before: project}
	err = p.detectAfter(after, given)
	return p, err
}

func (p *projectCommands) detectAfter(tree toolchain.Tree, given toolchain.Given) (err error) {
	p.after, err = toolchain.Detect(tree, given)
	return err
}

// rules returns the run's rules as they hold after the change. A suite that has only just begun need not have a test yet.
func (p *projectCommands) rules(rules proof.Rules) proof.Rules {
	rules = rules.For(p.after)
	for _, command := range p.brings {
		rules.Baseline.Failing = append(slices.Clip(rules.Baseline.Failing), results.NoTestsID(command))
	}
	return rules
}

// plan settles which commands are to run after the change, and which of those it brings.
// Absent has the commands that could not run at the baseline.
func (p *projectCommands) plan(before, after toolchain.Tree, absent []string) error {
	runnable := func(commands, former toolchain.Commands) (toolchain.Commands, error) {
		var kept toolchain.Commands
		for _, c := range commands {
			ranBefore, runsAfter := slices.Contains(former.Texts(), c.Text), true
			// Only an absent command is looked for in the trees, since set-up may make what another one needs.
			if slices.Contains(absent, c.Text) {
				var err error
				ranBefore, runsAfter, err = findAbsent(c.Text, before, after)
				if err != nil {
					return nil, err
				}
			}
			if runsAfter {
				kept = append(kept, c)
			}
			if runsAfter && !ranBefore {
				p.brings = append(p.brings, c.Text)
			}
		}
		return kept, nil
	}
	suite, err := runnable(p.after.Suite, p.before.Suite)
	if err != nil {
		return err
	}
	p.suite = suite.Texts()
	p.checks, err = runnable(p.after.Checks, p.before.Checks)
	return err
}

// findAbsent reports which of two trees have what a command needs. Once a command can run, it must go on running.
func findAbsent(command string, before, after toolchain.Tree) (ranBefore, runsAfter bool, err error) {
	missing, err := toolchain.Missing(before, command)
	if missing == "" || err != nil {
		return true, true, err
	}
	missing, err = toolchain.Missing(after, command)
	return false, missing == "", err
}

// dropped returns an exception for each command that held every landing, and that the change does away with.
func (p *projectCommands) dropped(baseline state.Baseline) []state.Exception {
	var exceptions []state.Exception
	for _, command := range without(p.before.Dropped(p.after), baseline.FailingChecks) {
		exceptions = append(exceptions, state.Exception{
			Kind:    state.ExceptSettings,
			Subject: "`" + command + "` is gone",
			Detail:  "it held every landing, and no command of the project runs it any more",
		})
	}
	return exceptions
}
