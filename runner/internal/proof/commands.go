package proof

import (
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/sys/shell"
	"github.com/loop/loop/runner/internal/toolchain"
	"github.com/loop/loop/runner/internal/toolchain/runners"
	"github.com/loop/loop/specs"
)

// Commands returns a task's test: the commands that it names; else its paths, through the runner of its
// rows or the project's; else its rows; else the test files that it wrote. Any of these runs only the scenarios that it names.
func (r Rules) Commands(t specs.Task, written []string) []string {
	test := t.Test
	if test.RunsPlan {
		return RowCommands(append([]specs.Row{{Commands: test.Commands}}, r.Rows...))
	}
	commands := test.Commands
	suite := r.Suite
	if len(test.RowCommands) > 0 {
		suite = test.RowCommands
	}
	tests := slices.DeleteFunc(slices.Clone(written), func(file string) bool { return !runners.HoldsTests(file) })
	// Nothing tells which package runs a feature, so for one the runner's command stays whole.
	namesScenarios := len(test.Scenarios) > 0 && runners.MayRunScenarios(suite)
	namesFeature := namesScenarios || slices.ContainsFunc(test.Paths, toolchain.IsFeature)
	switch {
	case len(commands) > 0:
	case test.RunsSuite:
		commands = r.Suite
	case len(test.Paths) > 0 && !namesFeature:
		commands = r.narrow(suite, test.Paths)
	case namesFeature, slices.ContainsFunc(written, toolchain.IsFeature):
		commands = suite
	case len(test.RowCommands) > 0:
		commands = runners.Trim(suite, tests)
	case len(written) > 0:
		commands = runners.Narrow(suite, tests)
	}
	return runners.Select(commands, test.Scenarios, test.Paths)
}

// narrow takes the project's runner where that of the rows cannot be given paths, as behind make.
func (r Rules) narrow(rows, paths []string) []string {
	commands := runners.Narrow(r.Suite, paths)
	if !slices.ContainsFunc(rows, runners.Known) && !slices.Equal(commands, r.Suite) {
		return commands
	}
	return runners.Narrow(rows, paths)
}

// WithChanged fills files into a checkpoint's commands. With no files, a command that asks for them is left out.
func WithChanged(commands, files []string) ([]string, error) {
	var filled []string
	for _, command := range commands {
		if len(files) == 0 && strings.Contains(command, specs.Changed) {
			continue
		}
		command, err := shell.Fill(command, specs.Changed, files)
		if err != nil {
			return nil, err
		}
		filled = append(filled, command)
	}
	return filled, nil
}
