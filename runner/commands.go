package runner

import (
	"slices"

	"github.com/loop/loop/runner/app/plugin"
	"github.com/loop/loop/runner/config"
	"github.com/loop/loop/runner/internal/agent"
	"github.com/loop/loop/runner/internal/proof"
	"github.com/loop/loop/runner/internal/schedule"
	"github.com/loop/loop/runner/internal/sys/sandbox"
	"github.com/loop/loop/runner/internal/toolchain"
	"github.com/loop/loop/runner/kit"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

// The values of [Command.Source].
const (
	sourceAgent      = "agent"
	sourceNotify     = "notify"
	sourceKeys       = "keys"
	sourceSandbox    = "sandbox"
	sourceTools      = "tools"
	sourcePlugin     = "plugin"
	sourceHook       = "hook"
	sourceSetup      = "setup"
	sourceSuite      = "suite"
	sourceCheck      = "check"
	sourceFormat     = "format"
	sourceLater      = "later"
	sourceTask       = "task"
	sourceCheckpoint = "checkpoint"
	sourceRow        = "row"
)

func commandsFrom(source, task string, texts ...string) []Command {
	var commands []Command
	for _, text := range texts {
		commands = append(commands, Command{Text: text, Source: source, Task: task})
	}
	return commands
}

// detectedIf marks commands as among the usual ones, or not, and returns them.
func detectedIf(detected bool, commands []Command) []Command {
	for i := range commands {
		commands[i].detected = detected
	}
	return commands
}

// settingsCommands returns what there is to agree to in the settings, apart from agents and tests.
func (b *briefer) settingsCommands(toolbox *agent.Toolbox) []Command {
	settings, root := b.tasks.Config, b.site.repo.Root
	commands := slices.Concat(
		commandsFrom(sourceNotify, "", settings.Notify),
		testAccess(settings, root),
		toolAccess(settings, root, toolbox),
	)
	for _, c := range settings.Plugins.Commands {
		commands = append(commands, commandsFrom(sourcePlugin, "", plugin.Host{Root: root}.Line(c))...)
	}
	return append(commands, commandsFrom(sourceHook, "", b.hook.Path)...)
}

// testAccess returns the keys that set-up and tests are given, and where they may write outside the sandbox.
func testAccess(settings config.Config, root string) []Command {
	var commands []Command
	if keys := settings.Test.Keys; len(keys) > 0 {
		commands = commandsFrom(sourceKeys, "", withKeys(keys, "for set-up and tests"))
	}
	return append(commands, commandsFrom(sourceSandbox, "", sandbox.Exemptions(settings.Sandbox, root)...)...)
}

// toolAccess returns what the agents' tools can reach, if any agent has tools.
func toolAccess(settings config.Config, root string, toolbox *agent.Toolbox) []Command {
	if !toolbox.InUse() {
		return nil
	}
	return commandsFrom(sourceTools, "", kit.Reach(settings, root)...)
}

// testCommands returns the commands of the project and of the plan, with repeats.
// With manual, it has those of the tasks that wait for a person too, since that person may take them up.
func (b *briefer) testCommands(setup []string, manual bool) []Command {
	commands := projectCommands(b.given(), b.project, setup)
	rules := b.rules()
	runsPlan := false
	for _, n := range b.tasks.Plan.Nodes {
		if !b.mayRun(n) {
			continue
		}
		runsPlan = runsPlan || n.Task.Test.RunsPlan
		switch {
		case !n.IsTask():
			commands = append(commands, commandsFrom(sourceCheckpoint, n.ID, n.Task.Test.Commands...)...)
		case n.Task.Test.RunsPlan:
			commands = append(commands, commandsFrom(sourceTask, n.ID, n.Task.Test.Commands...)...)
		case manual || !b.tasks.NeedsPerson(n.ID):
			commands = append(commands, taskCommands(rules, n.Task)...)
		}
	}
	for _, test := range b.tasks.State.EarlierTests() {
		if test.FromHistory {
			commands = append(commands, commandsFrom(sourceTask, test.Task, test.Commands...)...)
		}
	}
	if runsPlan {
		for _, row := range rules.Rows {
			commands = append(commands, commandsFrom(sourceRow, row.ID, row.Commands...)...)
		}
	}
	return commands
}

// mayRun reports whether a node's commands may be run. A checkpoint that has passed is run again if what it covers lands after it.
func (b *briefer) mayRun(n *schedule.Node) bool {
	t := b.tasks.State.Task(n.ID)
	switch {
	case n.Role.Traits().InEveryLanding:
		return true
	case !b.tasks.IsWanted(n.ID):
		return false
	case n.IsTask():
		return !t.Done()
	}
	return t.Status != state.Ticked
}

// projectCommands returns what there is to agree to for a project, with the set-up that will run.
func projectCommands(given toolchain.Given, p toolchain.Project, setup []string) []Command {
	commands := slices.Concat(
		detectedIf(given.Setup == nil, commandsFrom(sourceSetup, "", setup...)),
		detectedIf(len(given.Suite) == 0, commandsFrom(sourceSuite, "", p.Suite.Texts()...)),
		detectedIf(given.Checks == nil, commandsFrom(sourceCheck, "", p.Checks.Texts()...)),
		detectedIf(given.Format == nil, commandsFrom(sourceFormat, "", p.FormatCommands()...)),
	)
	if given.LeavesAny() {
		commands = append(commands, Command{Text: toolchain.DetectedCommands, Source: sourceLater})
	}
	return commands
}

// taskCommands returns a task's test and its checks. Unless the spec spells the test out, it is a part of the suite, and as usual as that is.
func taskCommands(rules proof.Rules, t specs.Task) []Command {
	isSpelledOut := len(t.Test.Commands) > 0 || len(t.Test.RowCommands) > 0 || t.Test.RunsPlan
	detected := len(rules.Given.Suite) == 0 && !isSpelledOut
	test := detectedIf(detected, commandsFrom(sourceTask, t.ID, rules.Commands(t, nil)...))
	return append(test, commandsFrom(sourceTask, t.ID, t.Test.Checks...)...)
}
