package runner

import (
	"cmp"
	"errors"
	"fmt"
	"os/exec"
	"slices"

	"github.com/loop/loop/runner/app/plugin"
	"github.com/loop/loop/runner/internal/sys/shell"
	"github.com/loop/loop/runner/internal/toolchain"
	"github.com/loop/loop/runner/kit"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

// A Command is something that the spec or the settings would have a run execute.
type Command struct {
	Text   string
	Source string // "agent", "notify", "keys", "sandbox", "tools", "plugin", "setup", "hook", "suite", "check", "format", "later", "task", "checkpoint" or "row"
	Task   string // the id of one of the last three
	Agreed bool   // before

	detected bool // It is one of the usual commands, to which a person agrees all at once.
}

// commands returns each command once, under its first source. With all, it has those of
// tasks that wait for a person too, since that person may take them up.
func (r *run) commands(agents, setup []string, all bool) []Command {
	var list []Command
	seen := map[string]bool{"": true}
	addAll := func(commands []Command) {
		for _, c := range commands {
			c.Text = r.mask.Named(c.Text) // The journal has it so.
			if !seen[c.Text] {
				seen[c.Text] = true
				c.Agreed = c.isAmong(r.state.Agreed)
				list = append(list, c)
			}
		}
	}
	add := func(source, task string, texts ...string) { addAll(sourced(source, task, texts...)) }
	add("agent", "", agents...)
	add("notify", "", r.Config.Notify)
	if keys := r.Config.Test.Keys; len(keys) > 0 {
		add("keys", "", commandLine("", nil, keys)+" for set-up and tests")
	}
	add("sandbox", "", r.exemptions()...)
	if r.toolbox.InUse() {
		add("tools", "", kit.Reach(r.Config, r.repo.Root)...)
	}
	for _, c := range r.Config.Plugins.Commands {
		add("plugin", "", r.pluginHost().Line(c))
	}
	add("hook", "", r.hook.Path)
	addAll(projectCommands(r.given(), r.project, setup))
	rules, verifies := r.rules(), false
	for _, n := range r.plan.Nodes {
		// A node that has passed is run again if what it covers lands after it.
		t := r.state.Task(n.ID)
		switch mayRun := r.wanted(n.ID) && (!t.Done() || n.Role != "" && t.Status != state.Ticked); {
		case n.Role == state.RoleEach, mayRun && n.Role != "":
			add("checkpoint", n.ID, n.Task.Test.Commands...)
			verifies = verifies || n.Task.Test.RunsPlan
		case mayRun && n.Task.Test.RunsPlan:
			add("task", n.ID, n.Task.Test.Commands...)
			verifies = true
		case mayRun && (all || r.needsPerson(n.ID) == ""):
			addAll(taskCommands(rules, n.Task))
		}
	}
	for _, test := range r.state.EarlierTests() {
		if test.FromHistory {
			add("task", test.Task, test.Commands...)
		}
	}
	for _, row := range rules.Rows {
		if verifies {
			add("row", row.ID, row.Commands...)
		}
	}
	return list
}

// pluginHost asks for consent as a program is about to run, since input is answered before a run has asked, and where there is no run.
func (r *run) pluginHost() plugin.Host {
	return plugin.Host{Root: r.repo.Root, Spec: string(r.name), Consent: func(line string) error {
		line = r.mask.Named(line)
		return r.agree([]Command{{Text: line, Source: "plugin", Agreed: slices.Contains(r.state.Agreed, line)}})
	}}
}

// agree gets consent for the commands that have none yet.
func (r *run) agree(commands []Command) error {
	var fresh []string
	for _, c := range commands {
		if !c.Agreed {
			fresh = append(fresh, c.Text)
		}
	}
	if len(fresh) > 0 {
		if r.Consent == nil {
			return errors.New("nobody has agreed to the commands that would run")
		}
		if err := r.Consent(commands); err != nil {
			return err
		}
		if err := r.record(state.CommandsAgreed{Commands: fresh}); err != nil {
			return err
		}
	}
	return nil
}

// findPrograms looks for what the suite and the tasks' commands need. Set-up may install it, so this comes after that.
func (r *run) findPrograms() error {
	var faults []error
	looked := map[string]bool{}
	for _, c := range r.commands(nil, nil, false) {
		where := c.Source
		switch c.Source {
		case "tools", "plugin", "keys", "sandbox", "hook", "later":
			continue
		case "check", "format":
			if c.detected { // It is only a guess, and the baseline says so if it cannot run.
				continue
			}
		case "row":
			row, _ := r.spec.Testing.Row(c.Task)
			where = fmt.Sprintf("%s:%d: row %s", r.spec.Testing.Path, row.Line, c.Task)
		case "task", "checkpoint":
			where = fmt.Sprintf("%s:%d: %s %s", r.Spec.Path, r.plan.Node(c.Task).Task.Line, c.Source, c.Task)
		}
		faults = append(faults, lookFor(where, c.Text, r.project, looked))
	}
	return errors.Join(faults...)
}

// lookFor reports the programs of a command that are missing, apart from those
// that have been looked for before, and those that the project may install.
func lookFor(where, command string, project toolchain.Project, looked map[string]bool) error {
	var faults []error
	text, errFill := shell.Fill(command, specs.Changed, []string{"."})
	programs, err := shell.Programs(text)
	err = cmp.Or(errFill, err)
	if err != nil {
		faults = append(faults, fmt.Errorf("%s: %w", where, err))
	}
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil && !looked[program] && !project.MayInstall(program) {
			faults = append(faults, fmt.Errorf("%s needs %s, which is not on PATH; install it, or change `%s`", where, program, command))
		}
		looked[program] = true
	}
	return errors.Join(faults...)
}
