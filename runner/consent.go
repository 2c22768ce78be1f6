package runner

import (
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/attempt"
	"github.com/loop/loop/runner/internal/shell"
	"github.com/loop/loop/runner/state"
)

// A Command is something that the spec or the settings would have a run execute.
type Command struct {
	Text   string
	Source string // "agent", "setup", "suite" or "task 3"
	Agreed bool   // before
}

// commands returns each command once, under its first source.
func (r *run) commands(agentCommand []string) []Command {
	var all []Command
	seen := map[string]bool{}
	add := func(source string, texts ...string) {
		for _, text := range texts {
			if !seen[text] {
				seen[text] = true
				all = append(all, Command{text, source, slices.Contains(r.state.Agreed, text)})
			}
		}
	}
	if len(agentCommand) > 0 {
		words := make([]string, len(agentCommand))
		for i, word := range agentCommand {
			words[i] = shell.Quote(word)
		}
		add("agent", strings.Join(words, " "))
	}
	add("setup", r.Config.Test.Setup...)
	add("suite", r.Config.Test.Suite...)
	for _, t := range r.open() {
		if attempt.NeedsPerson(t) == "" {
			add("task "+t.ID, r.rules().Commands(t, nil)...)
		}
	}
	return all
}

// agree gets consent for the commands that have none yet, and looks for their programs.
func (r *run) agree(agentCommand []string) error {
	commands := r.commands(agentCommand)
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
	return r.findPrograms(commands)
}

func (r *run) findPrograms(commands []Command) error {
	var faults []error
	looked := map[string]bool{}
	for _, c := range append(commands, Command{Text: "sh", Source: "loop"}) {
		where := c.Source
		if id, ofTask := strings.CutPrefix(c.Source, "task "); ofTask {
			where = fmt.Sprintf("%s:%d: %s", r.Spec.Path, r.tasks[id].Line, c.Source)
		} else if c.Source == "agent" {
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
