package runner

import (
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/shell"
	"github.com/loop/loop/runner/state"
)

// A Command is something that the spec or the settings would have a run execute.
type Command struct {
	Text   string
	Source string // "agent", "setup", "suite" or "task"
	Task   string // the task's id
	Agreed bool   // before
}

// commands returns each command once, under its first source. With all, it has those of
// tasks that wait for a person too, since that person may take them up.
func (r *run) commands(agentCommand []string, all bool) []Command {
	var list []Command
	seen := map[string]bool{}
	add := func(source, task string, texts ...string) {
		for _, text := range texts {
			if !seen[text] {
				seen[text] = true
				list = append(list, Command{text, source, task, slices.Contains(r.state.Agreed, text)})
			}
		}
	}
	if len(agentCommand) > 0 {
		words := make([]string, len(agentCommand))
		for i, word := range agentCommand {
			words[i] = shell.Quote(word)
		}
		add("agent", "", strings.Join(words, " "))
	}
	add("setup", "", r.Config.Test.Setup...)
	add("suite", "", r.Config.Test.Suite...)
	for _, t := range r.unfinished() {
		if all || r.needsPerson(t.ID) == "" {
			add("task", t.ID, r.rules().Commands(t, nil)...)
		}
	}
	return list
}

// agree gets consent for the commands that have none yet.
func (r *run) agree(agentCommand []string) error {
	commands := r.commands(agentCommand, true)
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
	for _, c := range r.commands(nil, false) {
		where := c.Source
		if c.Task != "" {
			where = fmt.Sprintf("%s:%d: task %s", r.Spec.Path, r.tasks[c.Task].Line, c.Task)
		} else if c.Source == "setup" {
			continue
		}
		programs, err := shell.Programs(c.Text)
		if err != nil {
			faults = append(faults, fmt.Errorf("%s: %w", where, err))
		}
		for _, program := range programs {
			if _, err := exec.LookPath(program); err != nil && !looked[program] {
				faults = append(faults, fmt.Errorf("%s needs %s, which is not on PATH; install it, or change `%s`", where, program, c.Text))
			}
			looked[program] = true
		}
	}
	return errors.Join(faults...)
}
