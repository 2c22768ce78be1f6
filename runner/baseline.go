package runner

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/loop/loop/runner/internal/attempt"
	"github.com/loop/loop/runner/internal/baseline"
	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/internal/sys/pool"
	"github.com/loop/loop/runner/internal/sys/sandbox"
	"github.com/loop/loop/runner/internal/toolchain/runners"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

// BaselineLog is the name under which [Log] has the baseline's output.
const BaselineLog = specs.BaselineID

// A baseliner tests the project before any agent is paid.
type baseliner struct {
	briefs *briefer
	env    *attempt.Env
	events *recorder
	log    io.Writer
}

// take runs set-up, the suite, the checks and the hook. The baseline is taken again only
// when the commands or the sandbox have changed, or the branch other than by a landing.
func (b baseliner) take(ctx context.Context, commit string) error {
	repo, fold := b.env.Repo, b.events.state
	_, errSigning := repo.CheckSigning(ctx)
	_, errLFS := repo.CheckLFS(ctx)
	errProject := b.briefs.detectProject(commit)
	commands, errCommands := b.commands(commit)
	if err := errors.Join(errSigning, errLFS, errProject, errCommands); err != nil {
		return err
	}
	known := fold.Baseline
	if commit == fold.Tip && slices.Equal(commands, known.Commands) && known.Readers == runners.ReadersVersion {
		return errors.Join(b.briefs.findPrograms(), b.checkHook(ctx, commit))
	}

	fmt.Fprintf(b.log, "\n── baseline on %.10s\n", commit)
	taken, hint, err := b.survey().Take(ctx, commit)
	if err != nil {
		return err
	}
	if err := b.checkHook(ctx, commit); err != nil {
		return err
	}
	taken.Commands, err = b.commands(commit) // Set-up may have lost a command.
	if err != nil {
		return err
	}
	if err := b.events.record(state.BaselineTaken{Baseline: taken}); err != nil || hint == "" {
		return err
	}
	return b.events.note("what fails at the baseline is blamed on no task; %s", hint)
}

func (b baseliner) survey() baseline.Survey {
	return baseline.Survey{
		Repo:        b.env.Repo,
		Judges:      b.env.Judges,
		Log:         b.log,
		Project:     b.briefs.project,
		Tasks:       b.briefs.tasks.Plan.Spec.Tasks,
		Earlier:     b.events.state.EarlierTests(),
		AfterSetUp:  b.afterSetUp,
		Where:       "your last commit",
		Consequence: "no agent was started",
	}
}

// afterSetUp gives agents' worktrees the set-up that is settled, and looks for the programs, which that may have installed.
func (b baseliner) afterSetUp(dropped []*pool.SetupError) error {
	b.env.Agents.Skipped = b.env.Judges.Skipped
	for _, failure := range dropped {
		if err := b.events.note("%v; it was only detected, and the suite runs without it, so it is left out", failure); err != nil {
			return err
		}
	}
	return b.briefs.findPrograms()
}

// commands returns all that a baseline depends on, apart from its commit.
func (b baseliner) commands(commit string) ([]string, error) {
	setup, err := b.env.Judges.SetupCommands(commit)
	project := b.briefs.project
	exemptions := sandbox.Exemptions(b.briefs.tasks.Config.Sandbox, b.env.Repo.Root)
	return slices.Concat(setup, project.Suite.Texts(), project.Checks.Texts(), exemptions), err
}

// checkHook is for every start: no commit shows when the user's hook, or a program that it needs, has changed.
func (b baseliner) checkHook(ctx context.Context, commit string) error {
	if b.briefs.hook == (git.Hook{}) {
		return nil
	}
	return b.env.Judges.CheckHook(ctx, b.briefs.hook, BaselineLog, commit, b.log)
}
