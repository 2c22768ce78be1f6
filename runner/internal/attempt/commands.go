package attempt

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/agent"
	"github.com/loop/loop/runner/internal/proof"
	"github.com/loop/loop/runner/internal/toolchain/runners"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

// terminalOf returns where the agent of a turn types its commands. Reports go to its temporary folder, which any sandbox lets it write.
func terminalOf(t agent.Turn) runners.Terminal {
	folder := t.Private
	for _, variable := range t.Env {
		if temp, found := strings.CutPrefix(variable, "TMPDIR="); found {
			folder = temp
		}
	}
	return runners.Terminal{Dir: t.Dir, JUnit: filepath.Join(folder, "junit.xml")}
}

// withTestCommands returns a turn whose agent can run the commands that its prompt shows.
func withTestCommands(in Input, t agent.Turn) agent.Turn {
	terminal := terminalOf(t)
	t.Env = append(slices.Clip(t.Env), terminal.Env()...)
	own, _ := typeAll(terminal, in.testCommands())
	suite, _ := typeAll(terminal, in.Rules.Suite)
	checks, _ := typeAll(terminal, in.checkCommands())
	t.Tests = map[string][]string{"task": own, "suite": suite}
	for _, command := range slices.Concat(own, suite, checks) {
		command, _, _ = strings.Cut(command, specs.Changed)
		t.Commands = append(t.Commands, runners.Prefixes(command)...)
	}
	slices.Sort(t.Commands)
	t.Commands = slices.Compact(t.Commands)
	return t
}

// typeAll returns commands as they are to be typed, and the tests that count where those run others too.
func typeAll(terminal runners.Terminal, commands []string) (typed, only []string) {
	for _, command := range commands {
		t := terminal.Type(command)
		typed = append(typed, t.Command)
		only = append(only, t.Only...)
	}
	slices.Sort(only)
	return typed, slices.Compact(only)
}

// aboutTests shows the task's test and the suite.
func (p prompter) aboutTests(terminal runners.Terminal) string {
	own, only := typeAll(terminal, p.in.testCommands())
	suite, _ := typeAll(terminal, p.in.Rules.Suite)
	var parts []string
	if len(own) > 0 && !slices.Equal(own, suite) {
		label := "The task's test"
		if p.in.Work.Phase == state.PhaseRed {
			label += ", which shows nothing until the tests that it runs are written"
		}
		parts = append(parts, label+":\n\n"+indent(own...))
	}
	if len(suite) > 0 {
		parts = append(parts, "The whole suite:\n\n"+indent(suite...))
	}
	if len(only) > 0 {
		parts = append(parts, "No command here runs the task's own tests alone. Among the results, look for these:\n\n"+indent(only...))
	}
	if strings.Contains(strings.Join(parts, ""), terminal.JUnit) {
		parts = append(parts, fmt.Sprintf("The results are written to %s.\n", terminal.JUnit))
	}
	return strings.Join(parts, "\n")
}

// aboutChecks shows the commands that a landing must pass beside its tests. One that takes the changed files has those that there are so far.
func (p prompter) aboutChecks(terminal runners.Terminal) (string, error) {
	commands, _ := typeAll(terminal, p.in.checkCommands())
	if len(commands) == 0 {
		return "", nil
	}
	if !slices.ContainsFunc(commands, func(c string) bool { return strings.Contains(c, specs.Changed) }) {
		return aboutLanding + indent(commands...), nil
	}
	files, err := p.trees.filesInScope()
	if err != nil {
		return "", err
	}
	files = slices.DeleteFunc(files, func(file string) bool {
		_, err := os.Lstat(filepath.Join(terminal.Dir, file))
		return err != nil
	})
	if len(files) == 0 || len(files) > maxShownFiles {
		return aboutUnfilled(commands), nil
	}
	slices.Sort(files)
	commands, err = proof.WithChanged(commands, slices.Compact(files))
	if err != nil {
		return "", err
	}
	return aboutLanding + indent(commands...) + "\nAdd any other file that you change to those that are named there.\n", nil
}

const (
	maxShownFiles = 40
	aboutLanding  = "\nOnce the task is built, these must pass too, on tests as on code:\n\n"
)

// aboutUnfilled describes a command in words where it cannot be shown with its files.
func aboutUnfilled(commands []string) string {
	var whole []string
	var described strings.Builder
	for _, command := range commands {
		if strings.Contains(command, specs.Changed) {
			shown := strings.ReplaceAll(command, specs.Changed, "FILES")
			fmt.Fprintf(&described, "\nBefore it lands, `%s` must pass, with the files that you changed in place of FILES.\n", shown)
		} else {
			whole = append(whole, command)
		}
	}
	if len(whole) == 0 {
		return described.String()
	}
	return aboutLanding + indent(whole...) + described.String()
}
