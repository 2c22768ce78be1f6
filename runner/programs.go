package runner

import (
	"cmp"
	"errors"
	"fmt"
	"os/exec"

	"github.com/loop/loop/runner/app/plugin"
	"github.com/loop/loop/runner/internal/sys/shell"
	"github.com/loop/loop/runner/internal/toolchain"
	"github.com/loop/loop/runner/kit"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

// consent keeps what a person agrees to in the journal.
func (r *run) consent() consentKeeper {
	return consentKeeper{
		ask:    r.Consent,
		mask:   r.mask,
		agreed: func() []string { return r.state.Agreed },
		record: func(texts []string) error { return r.record(state.CommandsAgreed{Commands: texts}) },
	}
}

// commands returns what the run may execute, with repeats. With all, it includes the commands
// of tasks that wait for a person, since that person may take them up.
func (r *run) commands(agents, setup []string, all bool) []Command {
	var list []Command
	addAll := func(commands []Command) { list = append(list, commands...) }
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
		add("plugin", "", plugin.Host{Root: r.repo.Root}.Line(c))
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

// findPrograms looks for what the suite and the tasks' commands need. Set-up may install it, so this comes after that.
func (r *run) findPrograms() error {
	var faults []error
	looked := map[string]bool{}
	for _, c := range distinct(r.mask, r.commands(nil, nil, false)) {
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
