package attempt

import (
	"context"
	"io"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/internal/sys/pool"
	"github.com/loop/loop/runner/internal/toolchain"
	"github.com/loop/loop/runner/state"
)

// detect has the rules go by the project as the work so far has it, since a task may be the one that creates it.
func (a *attempt) detect() (err error) {
	a.project, err = toolchain.Detect(a.Repo.At(a.Work.Head), a.Rules.Given)
	a.Rules = a.Rules.For(a.project)
	return err
}

// formatting returns how files are formatted within the work so far.
func (a *attempt) formatting(log io.Writer) pool.Formatting {
	return pool.Formatting{Owner: a.Task.ID, Base: a.Work.Base, Tree: a.Work.Head, Formatters: a.project.Formatters, Log: log}
}

// formatted returns what each of some changes leaves, as the project's formatters write it.
func (a *attempt) formatted(ctx context.Context, changes []git.Change) (map[string]git.File, error) {
	files, err := a.Judges.FormatChanges(ctx, a.formatting(a.log), changes)
	if err != nil {
		return nil, err
	}
	for _, c := range changes {
		if _, rewritten := files[c.Path]; !rewritten {
			files[c.Path] = c.To
		}
	}
	return files, nil
}

// checks returns what the work must pass beside its tests: the project's checks that hold, and the checkpoints after each task.
func (a *attempt) checks() []string {
	holding := slices.DeleteFunc(slices.Clone(a.Rules.Checks), func(c string) bool { return slices.Contains(a.Rules.Baseline.FailingChecks, c) })
	return append(holding, a.Rules.Each...)
}

// aboutProject tells an agent what loop makes of the commands that it adds to the project.
func (a *attempt) aboutProject() string {
	var b strings.Builder
	if len(a.Rules.Suite) == 0 {
		b.WriteString("\nThe project has no test runner yet. " + toolchain.HowFound + "\n")
	}
	if len(a.Rules.Suite) == 0 && a.Work.Phase == state.PhaseRed {
		b.WriteString("So add a runner in this turn, with its settings and the libraries that the tests need. That needs no approval.\n")
	}
	if a.Rules.Given.Checks == nil && len(a.Rules.Checks) == 0 {
		b.WriteString("\nAny lint, type, format or build script that you add must pass before the task lands.\n")
	}
	if len(a.project.FormatCommands()) > 0 {
		b.WriteString("\nThe project's formatter is run on your files for you.\n")
	}
	return b.String()
}
