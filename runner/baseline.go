package runner

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/proof"
	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/internal/sys/pool"
	"github.com/loop/loop/runner/internal/sys/sandbox"
	"github.com/loop/loop/runner/internal/toolchain"
	"github.com/loop/loop/runner/internal/toolchain/results"
	"github.com/loop/loop/runner/internal/toolchain/runners"
	"github.com/loop/loop/runner/state"
)

// BaselineLog is the name under which [Log] has the baseline's output.
const BaselineLog = "baseline"

// takeBaseline runs set-up, the suite, the checks and the hook before any agent is paid. It is taken
// again only when the commands or the sandbox change, or the branch other than by a landing.
func (r *run) takeBaseline(ctx context.Context, commit string) error {
	_, errSigning := r.repo.CheckSigning(ctx)
	_, errLFS := r.repo.CheckLFS(ctx)
	project, errProject := r.projectAt(commit)
	r.project = project
	commands, errCommands := r.baselineCommands(commit)
	if err := errors.Join(errSigning, errLFS, errProject, errCommands); err != nil {
		return err
	}
	log := r.workshop.Log(BaselineLog)
	known := r.state.Baseline
	if commit == r.state.Tip && slices.Equal(commands, known.Commands) && known.Readers == runners.ReadersVersion {
		return errors.Join(r.findPrograms(), r.checkHook(ctx, commit, log))
	}
	fmt.Fprintf(log, "\n── baseline on %.10s\n", commit)
	baseline, hint, err := r.trySuite(ctx, commit, log)
	if err != nil {
		return err
	}
	if err := r.tryChecks(ctx, commit, &baseline, log); err != nil {
		return err
	}
	if err := r.checkHook(ctx, commit, log); err != nil {
		return err
	}
	baseline.Commands, err = r.baselineCommands(commit) // Set-up may have lost a command.
	if err != nil {
		return err
	}
	if err := r.record(state.BaselineTaken{Baseline: baseline}); err != nil || hint == "" {
		return err
	}
	return r.note("what fails at the baseline is blamed on no task; %s", hint)
}

// trySuite sets a worktree up and runs the suite there. The hint is the sandbox's, if that has denied a write.
func (r *run) trySuite(ctx context.Context, commit string, log io.Writer) (baseline state.Baseline, hint string, err error) {
	slot := r.workshop.Judges.Hold(BaselineLog, "")
	defer r.workshop.Judges.Release(BaselineLog)
	if err := r.setUpFirst(ctx, slot, commit, log); err != nil {
		return baseline, "", err
	}
	if err := r.findPrograms(); err != nil {
		return baseline, "", err
	}
	reports, err := slot.Run(ctx, r.project.Suite.Texts(), log)
	if err != nil {
		return baseline, "", err
	}
	reports, absent, errAbsent := r.splitAbsent(reports, commit)
	rewrites, errRewrites := r.rewrites(ctx, commit, slot.Dir)
	paths, errPaths := r.repo.Paths(commit)
	if err := errors.Join(errAbsent, errRewrites, errPaths); err != nil {
		return baseline, "", err
	}
	// A flaky test that was excused here could be broken for good by any task.
	seen, err := r.workshop.Judges.Recheck(ctx, baselineTrial(commit, nil, log), reports)
	if err != nil {
		return baseline, "", err
	}
	baseline, refusal := proof.Baseline(seen.Reports, r.spec.Tasks, paths)
	if refusal != nil {
		return baseline, "", refusedBaseline(refusal, seen.Reports)
	}
	if err := runners.CheckSuite(seen.Reports, r.repo.At(commit)); err != nil {
		return baseline, "", fmt.Errorf("no agent was started: %w", err)
	}
	baseline.Broken, err = r.brokenTests(ctx, commit, baseline, seen.Reports, log)
	if err != nil {
		return baseline, "", err
	}
	baseline.Readers = runners.ReadersVersion
	baseline.Absent = absent
	baseline.Rewrites = rewrites
	baseline.Flaky = seen.Flaky
	return baseline, seen.Reports.Hint(), nil
}

// baselineTrial confirms each failure once, and goes on past it.
func baselineTrial(commit string, commands []string, log io.Writer) pool.Trial {
	return pool.Trial{
		Owner: BaselineLog, Base: commit, Commit: commit, Commands: commands, Log: log, Doubt: proof.RetryOnce, Excused: pool.ExcuseAll,
	}
}

// brokenTests returns the commands of landed tasks' tests that the suite does not cover, and that fail already.
func (r *run) brokenTests(ctx context.Context, commit string, baseline state.Baseline, suite results.Reports, log io.Writer) ([]string, error) {
	rules := proof.Rules{Baseline: baseline}
	tests, commands := rules.Uncovered(r.state.EarlierTests(), suite)
	seen, err := r.workshop.Judges.Try(ctx, baselineTrial(commit, commands, log))
	if err != nil {
		return nil, err
	}
	var broken []string
	for _, regression := range rules.Regressions(tests, seen.Reports) {
		broken = append(broken, regression.Test.Commands...)
	}
	return broken, nil
}

// tryChecks adds to a baseline how the project's checks come out. One that fails stops nothing.
func (r *run) tryChecks(ctx context.Context, commit string, baseline *state.Baseline, log io.Writer) error {
	commands, err := proof.WithChanged(r.project.Checks.Texts(), nil)
	if err != nil {
		return err
	}
	seen, err := r.workshop.Judges.Try(ctx, pool.Trial{Owner: BaselineLog, Base: commit, Commit: commit, Commands: commands, Log: log})
	if err != nil {
		return err
	}
	reports, absent, err := r.splitAbsent(seen.Reports, commit)
	baseline.Absent = append(baseline.Absent, absent...)
	for _, report := range reports {
		if report.Passed() {
			baseline.Checks = append(baseline.Checks, report.Command)
		} else {
			baseline.FailingChecks = append(baseline.FailingChecks, report.Command)
		}
	}
	return err
}

func (r *run) splitAbsent(reports results.Reports, commit string) (ran results.Reports, absent []string, err error) {
	return proof.SplitAbsent(reports, r.spec.Tasks, proof.Trees{Commit: r.repo.At(commit), Checkout: toolchain.OnDisk(r.repo.Root)})
}

func (r *run) baselineCommands(commit string) ([]string, error) {
	setup, err := r.workshop.Judges.SetupCommands(commit)
	return slices.Concat(setup, r.project.Suite.Texts(), r.project.Checks.Texts(), r.exemptions()), err
}

func (r *run) exemptions() []string { return sandbox.Exemptions(r.Config.Sandbox, r.repo.Root) }

// noteNoSandbox is for every start, unless the settings want none anyway.
func (r *run) noteNoSandbox() error {
	if why := sandbox.Check(); why != nil && !r.Config.Sandbox.Off {
		return r.note("there is no sandbox, so tests can write wherever you can: %v", why)
	}
	return nil
}

// setUpFirst prepares the baseline's slot, and with that settles the set-up of all.
func (r *run) setUpFirst(ctx context.Context, slot *pool.Slot, commit string, log io.Writer) error {
	dropped, err := slot.PrepareFirst(ctx, commit, r.project.Suite.Texts(), log)
	if setup, failed := errors.AsType[*pool.SetupError](err); failed {
		return brokenEnvironment(setup.Refusal())
	}
	r.workshop.Agents.Skipped = r.workshop.Judges.Skipped
	for _, failure := range dropped {
		err = errors.Join(err, r.note("%v; it was only detected, and the suite runs without it, so it is left out", failure))
	}
	return err
}

// checkHook is for every start: no commit shows when the user's hook, or a program that it needs, has changed.
func (r *run) checkHook(ctx context.Context, commit string, log io.Writer) error {
	if r.hook == (git.Hook{}) {
		return nil
	}
	return r.workshop.Judges.CheckHook(ctx, r.hook, BaselineLog, commit, log)
}

// rewrites returns what the baseline's own commands changed in their worktree.
func (r *run) rewrites(ctx context.Context, commit, dir string) (map[string]string, error) {
	tree, err := pool.Snapshot(ctx, r.repo, dir)
	if err != nil || tree == "" {
		return nil, err
	}
	changes, err := r.repo.Changes(commit, tree)
	rewrites := make(map[string]string, len(changes))
	for _, c := range changes {
		// A new file, such as a coverage report, may differ at every run.
		rewrites[c.Path] = c.To.Blob
		if c.From == (git.File{}) && !toolchain.IsManifest(c.Path) && c.Path != git.SubmoduleEdits {
			rewrites[c.Path] = "*"
		}
	}
	return rewrites, err
}

func brokenEnvironment(why *state.Refusal) error {
	return untestable(why, `This ran in a fresh worktree of your last commit. Commit what is missing, or set "setup" or "suite" under "test" in loop.yaml`)
}

// refusedBaseline is [brokenEnvironment] for a suite, with the remedy that its reports call for.
func refusedBaseline(why *state.Refusal, suite results.Reports) error {
	for _, report := range suite {
		if report.Has(results.OutOfMemory) {
			return untestable(why, `If the tests need that much, raise "memory" under "test" in loop.yaml`)
		}
		if report.Besides != "" {
			return untestable(why, `Old failures of tests are excused, but this is not. Fix it, or leave it out of "suite" under "test" in loop.yaml`)
		}
	}
	return brokenEnvironment(why)
}

func untestable(why *state.Refusal, remedy string) error {
	lines := strings.Split(why.Detail, "\n")
	return fmt.Errorf("the project cannot be tested as it stands, so no agent was started: %s\n\n    %s\n\n%s",
		why.Reason, strings.Join(lines[max(0, len(lines)-15):], "\n    "), remedy)
}
