package runner

import (
	"slices"

	"github.com/loop/loop/runner/internal/proof"
	"github.com/loop/loop/runner/internal/sys/secrets"
	"github.com/loop/loop/runner/internal/toolchain"
	"github.com/loop/loop/specs"
)

// given has placeholders for the secrets in the suite and the checks, as the journal, the trailers and prompts do.
func (r *run) given() toolchain.Given {
	test := r.Config.Test
	test.Suite = secrets.Masked(r.mask, test.Suite)
	test.Checks = secrets.Masked(r.mask, test.Checks)
	return toolchain.GivenIn(test)
}

// projectAt returns the project's commands on a commit: those that the settings give, and the rest as detected.
func (r *run) projectAt(commit string) (toolchain.Project, error) {
	return toolchain.Detect(r.repo.At(commit), r.given())
}

// projectCommands returns what there is to agree to for a project, with the set-up that will run.
func projectCommands(given toolchain.Given, p toolchain.Project, setup []string) []Command {
	commands := slices.Concat(
		detectedIf(given.Setup == nil, sourced("setup", "", setup...)),
		detectedIf(len(given.Suite) == 0, sourced("suite", "", p.Suite.Texts()...)),
		detectedIf(given.Checks == nil, sourced("check", "", p.Checks.Texts()...)),
		detectedIf(given.Format == nil, sourced("format", "", p.FormatCommands()...)),
	)
	if given.LeavesAny() {
		commands = append(commands, Command{Text: toolchain.Usual, Source: "later"})
	}
	return commands
}

// taskCommands returns a task's test. Unless the spec spells it out, it is a part of the suite, and as usual as that is.
func taskCommands(rules proof.Rules, t specs.Task) []Command {
	detected := len(rules.Given.Suite)+len(t.Test.Commands)+len(t.Test.RowCommands) == 0 && !t.Test.RunsPlan
	return detectedIf(detected, sourced("task", t.ID, rules.Commands(t, nil)...))
}

// detectedIf marks commands as among the usual ones, or not, and returns them.
func detectedIf(detected bool, commands []Command) []Command {
	for i := range commands {
		commands[i].detected = detected
	}
	return commands
}

// checkSuite stops a run that would take a project with tests for one that has none yet.
func (r *run) checkSuite() error {
	if len(r.project.Suite) > 0 {
		return nil
	}
	return toolchain.CheckUntested(r.repo.Root)
}
