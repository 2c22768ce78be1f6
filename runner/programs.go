package runner

import (
	"cmp"
	"errors"
	"fmt"
	"os/exec"
	"slices"

	"github.com/loop/loop/runner/internal/sys/shell"
	"github.com/loop/loop/runner/internal/toolchain"
	"github.com/loop/loop/specs"
)

// findPrograms looks for what the suite and the tasks' commands need. Set-up may install it, so this comes after that.
func (b *briefer) findPrograms() error {
	commands := slices.Concat(commandsFrom(sourceNotify, "", b.tasks.Config.Notify), b.testCommands(nil, false))
	finder := newProgramFinder(b.project)
	var faults []error
	for _, c := range distinct(b.mask, commands) {
		// A detected check or formatter is only a guess, and the baseline says so if it cannot run.
		isGuess := c.detected && (c.Source == sourceCheck || c.Source == sourceFormat)
		if !isGuess && c.Source != sourceLater {
			faults = append(faults, finder.find(b.origin(c), c.Text))
		}
	}
	return errors.Join(faults...)
}

// origin says where a command is written.
func (b *briefer) origin(c Command) string {
	spec := b.tasks.Plan.Spec
	switch c.Source {
	case sourceRow:
		row, _ := spec.Testing.Row(c.Task)
		return fmt.Sprintf("%s:%d: row %s", spec.Testing.Path, row.Line, c.Task)
	case sourceTask, sourceCheckpoint:
		return fmt.Sprintf("%s:%d: %s %s", spec.Path, b.tasks.Plan.Node(c.Task).Task.Line, c.Source, c.Task)
	}
	return c.Source
}

// A programFinder looks for the programs that commands need, and reports each missing one once.
type programFinder struct {
	project toolchain.Project
	seen    map[string]bool
}

func newProgramFinder(project toolchain.Project) programFinder {
	return programFinder{project: project, seen: map[string]bool{}}
}

// find reports the programs of a command that are missing, apart from those that the project may install.
func (f programFinder) find(origin, command string) error {
	var faults []error
	filled, errFill := shell.Fill(command, specs.Changed, []string{"."})
	programs, errParse := shell.Programs(filled)
	if err := cmp.Or(errFill, errParse); err != nil {
		faults = append(faults, fmt.Errorf("%s: %w", origin, err))
	}
	for _, program := range programs {
		if f.seen[program] {
			continue
		}
		f.seen[program] = true
		if _, err := exec.LookPath(program); err != nil && !f.project.MayInstall(program) {
			faults = append(faults, fmt.Errorf("%s needs %s, which is not on PATH; install it, or change `%s`", origin, program, command))
		}
	}
	return errors.Join(faults...)
}
