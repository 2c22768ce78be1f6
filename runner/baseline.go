package runner

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/attempt"
	"github.com/loop/loop/runner/internal/proof"
	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/internal/sys/pool"
	"github.com/loop/loop/runner/internal/sys/sandbox"
	"github.com/loop/loop/runner/internal/toolchain"
	"github.com/loop/loop/runner/internal/toolchain/results"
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
	baseline, hint, err := b.runSuite(ctx, commit)
	if err != nil {
		return err
	}
	if err := b.runChecks(ctx, commit, &baseline); err != nil {
		return err
	}
	if err := b.checkHook(ctx, commit); err != nil {
		return err
	}
	baseline.Commands, err = b.commands(commit) // Set-up may have lost a command.
	if err != nil {
		return err
	}
	if err := b.events.record(state.BaselineTaken{Baseline: baseline}); err != nil || hint == "" {
		return err
	}
	return b.events.note("what fails at the baseline is blamed on no task; %s", hint)
}

// commands returns all that a baseline depends on, apart from its commit.
func (b baseliner) commands(commit string) ([]string, error) {
	setup, err := b.env.Judges.SetupCommands(commit)
	project := b.briefs.project
	exemptions := sandbox.Exemptions(b.briefs.tasks.Config.Sandbox, b.env.Repo.Root)
	return slices.Concat(setup, project.Suite.Texts(), project.Checks.Texts(), exemptions), err
}

// runSuite sets a worktree up and runs the suite there. The hint is the sandbox's, if that has denied a write.
func (b baseliner) runSuite(ctx context.Context, commit string) (baseline state.Baseline, hint string, err error) {
	repo, judges := b.env.Repo, b.env.Judges
	slot := judges.Hold(BaselineLog, "")
	defer judges.Release(BaselineLog)
	if err := b.setUp(ctx, slot, commit); err != nil {
		return baseline, "", err
	}
	if err := b.briefs.findPrograms(); err != nil {
		return baseline, "", err
	}
	reports, err := slot.Run(ctx, b.briefs.project.Suite.Texts(), b.log)
	if err != nil {
		return baseline, "", err
	}
	reports, absent, errAbsent := b.splitAbsent(reports, commit)
	rewrites, errRewrites := b.rewrites(ctx, commit, slot)
	paths, errPaths := repo.Paths(commit)
	if err := errors.Join(errAbsent, errRewrites, errPaths); err != nil {
		return baseline, "", err
	}
	// A flaky test that was excused here could be broken for good by any task.
	seen, err := judges.Recheck(ctx, b.trial(commit, nil), reports)
	if err != nil {
		return baseline, "", err
	}
	baseline, refusal := proof.Baseline(seen.Reports, b.briefs.tasks.Plan.Spec.Tasks, paths)
	if refusal != nil {
		return baseline, "", untestable(refusal, remedyFor(seen.Reports))
	}
	if err := runners.CheckSuite(seen.Reports, repo.At(commit)); err != nil {
		return baseline, "", fmt.Errorf("no agent was started: %w", err)
	}
	baseline.Broken, err = b.brokenTests(ctx, commit, baseline, seen.Reports)
	if err != nil {
		return baseline, "", err
	}
	baseline.Readers = runners.ReadersVersion
	baseline.Absent = absent
	baseline.Rewrites = rewrites
	baseline.Flaky = seen.Flaky
	return baseline, seen.Reports.Hint(), nil
}

// setUp prepares the first worktree, and with that settles the set-up of all.
func (b baseliner) setUp(ctx context.Context, slot *pool.Slot, commit string) error {
	dropped, err := slot.PrepareFirst(ctx, commit, b.briefs.project.Suite.Texts(), b.log)
	if setup, failed := errors.AsType[*pool.SetupError](err); failed {
		return untestable(setup.Refusal(), usualRemedy)
	}
	b.env.Agents.Skipped = b.env.Judges.Skipped
	for _, failure := range dropped {
		err = errors.Join(err, b.events.note("%v; it was only detected, and the suite runs without it, so it is left out", failure))
	}
	return err
}

// trial confirms each failure once, and goes on past it.
func (b baseliner) trial(commit string, commands []string) pool.Trial {
	return pool.Trial{
		Owner:    BaselineLog,
		Base:     commit,
		Commit:   commit,
		Commands: commands,
		Log:      b.log,
		Retries:  proof.RetryOnce,
		Excused:  pool.ExcuseAll,
	}
}

// brokenTests returns the commands of landed tasks' tests that the suite does not cover, and that fail already.
func (b baseliner) brokenTests(ctx context.Context, commit string, baseline state.Baseline, suite results.Reports) ([]string, error) {
	rules := proof.Rules{Baseline: baseline}
	tests, commands := rules.Uncovered(b.events.state.EarlierTests(), suite)
	seen, err := b.env.Judges.Try(ctx, b.trial(commit, commands))
	if err != nil {
		return nil, err
	}
	var broken []string
	for _, regression := range rules.Regressions(tests, seen.Reports) {
		broken = append(broken, regression.Test.Commands...)
	}
	return broken, nil
}

// runChecks adds to a baseline how the project's checks come out. One that fails stops nothing.
func (b baseliner) runChecks(ctx context.Context, commit string, baseline *state.Baseline) error {
	commands, err := proof.WithChanged(b.briefs.project.Checks.Texts(), nil)
	if err != nil {
		return err
	}
	seen, err := b.env.Judges.Try(ctx, pool.Trial{Owner: BaselineLog, Base: commit, Commit: commit, Commands: commands, Log: b.log})
	if err != nil {
		return err
	}
	reports, absent, err := b.splitAbsent(seen.Reports, commit)
	baseline.Absent = append(baseline.Absent, absent...)
	for _, check := range reports {
		if check.Passed() {
			baseline.Checks = append(baseline.Checks, check.Command)
		} else {
			baseline.FailingChecks = append(baseline.FailingChecks, check.Command)
		}
	}
	return err
}

func (b baseliner) splitAbsent(reports results.Reports, commit string) (ran results.Reports, absent []string, err error) {
	repo := b.env.Repo
	trees := proof.Trees{Commit: repo.At(commit), Checkout: toolchain.OnDisk(repo.Root)}
	return proof.SplitAbsent(reports, b.briefs.tasks.Plan.Spec.Tasks, trees)
}

// checkHook is for every start: no commit shows when the user's hook, or a program that it needs, has changed.
func (b baseliner) checkHook(ctx context.Context, commit string) error {
	if b.briefs.hook == (git.Hook{}) {
		return nil
	}
	return b.env.Judges.CheckHook(ctx, b.briefs.hook, BaselineLog, commit, b.log)
}

const usualRemedy = `This ran in a fresh worktree of your last commit. Commit what is missing, or set "setup" or "suite" under "test" in loop.yaml`

// remedyFor says what to do about a suite that gives no baseline.
func remedyFor(suite results.Reports) string {
	for _, r := range suite {
		if r.Has(results.OutOfMemory) {
			return `If the tests need that much, raise "memory" under "test" in loop.yaml`
		}
		if r.OtherFailure != "" {
			return `Old failures of tests are excused, but this is not. Fix it, or leave it out of "suite" under "test" in loop.yaml`
		}
	}
	return usualRemedy
}

func untestable(why *state.Refusal, remedy string) error {
	const maxLines = 15
	lines := strings.Split(why.Detail, "\n")
	tail := strings.Join(lines[max(0, len(lines)-maxLines):], "\n    ")
	return fmt.Errorf("the project cannot be tested as it stands, so no agent was started: %s\n\n    %s\n\n%s", why.Reason, tail, remedy)
}
