package specs

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/loop/loop/specs/internal/checkout"
	"github.com/loop/loop/specs/internal/purpose"
)

// A commandFilter returns the form in which a command is to run, or why it is not to.
type commandFilter func(command string) (string, error)

func refuseHarm(command string) (string, error) {
	if harm := purpose.Harm(command); harm != "" {
		return "", errors.New("it " + harm)
	}
	return command, nil
}

// filterCommands puts every command of the spec through a filter. A row that loses one needs a person.
func (s *Spec) filterCommands(filter commandFilter) {
	vetted := func(commands []string, file string, line int) (kept []string, refused bool) {
		for _, command := range commands {
			form, err := filter(command)
			if err == nil {
				kept = append(kept, form)
				continue
			}
			refused = true
			s.reportIn(file, Warning, "not-a-test", line,
				"`%.200s` will not be run, because %v; name a command that only tests the checkout", command, err)
		}
		return kept, refused
	}
	for i := range s.Tasks {
		t := &s.Tasks[i]
		t.Test.Commands, _ = vetted(t.Test.Commands, s.Path, cmp.Or(t.lines[testLabel], t.Line))
		t.Test.Checks, _ = vetted(t.Test.Checks, s.Path, t.Line)
	}
	for i := range s.Checkpoints {
		c := &s.Checkpoints[i]
		c.Commands, _ = vetted(c.Commands, s.Path, c.Line)
	}
	if s.Testing == nil {
		return
	}
	for i := range s.Testing.Rows {
		r := &s.Testing.Rows[i]
		kept, refused := vetted(r.Commands, s.Testing.Path, r.Line)
		r.Commands = kept
		r.Manual = r.Manual || refused
	}
}

// confineCommands has every command of the spec stay in the worktree that it starts in.
func (s *Spec) confineCommands() {
	var all []string
	s.filterCommands(func(command string) (string, error) {
		all = append(all, command)
		return refuseHarm(command)
	})
	s.checkout = checkout.Around(s.Path)
	if s.checkout == nil {
		return
	}
	s.checkout.Learn(all)
	s.filterCommands(s.checkout.Command)
	for i := range s.Tasks {
		t := &s.Tasks[i]
		t.Title = s.Relative(t.Title)
		for j, file := range t.Files {
			t.Files[j] = s.Relative(file)
		}
	}
	for i := range s.Checkpoints {
		s.Checkpoints[i].Text = s.Relative(s.Checkpoints[i].Text)
	}
}

// Relative returns some text of the spec with its paths into the checkout, or into its author's, made relative.
// The commands and titles of a loaded spec are so already. A task's Text is not, because its hash must be the same in every clone.
func (s *Spec) Relative(text string) string {
	if s.checkout == nil {
		return text
	}
	return s.checkout.Text(text)
}

// RelativeCommands does for the commands of any file what [Load] does for a spec's: it makes their paths into the checkout
// around that file relative. A path stays as it is if keep, which may be nil, says so of its relative form.
// The error names the commands that would still work outside the checkout. They are returned all the same.
func RelativeCommands(file string, commands []string, keep func(path string) bool) ([]string, error) {
	c := checkout.Around(file)
	if c == nil || len(commands) == 0 {
		return commands, nil
	}
	c.Keep = keep
	c.Learn(commands)
	relative := make([]string, len(commands))
	var errs []error
	for i, command := range commands {
		form, err := c.Command(command)
		if err != nil {
			errs = append(errs, fmt.Errorf("`%s` cannot test a task's worktree, because %w", command, err))
		}
		relative[i] = form
	}
	return relative, errors.Join(errs...)
}
