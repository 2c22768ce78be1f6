// Package baseline finds out how a project's suite and checks stand before any work, so that no old failure is blamed on that.
//
// It records nothing, and must not know of runs or agents.
package baseline

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/loop/loop/runner/internal/proof"
	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/internal/sys/pool"
	"github.com/loop/loop/runner/internal/toolchain"
	"github.com/loop/loop/runner/internal/toolchain/results"
	"github.com/loop/loop/runner/internal/toolchain/runners"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

// owner is the name in which the baseline holds its worktree.
const owner = specs.BaselineID

// A Survey tests a project as one commit has it.
type Survey struct {
	Repo    *git.Repo
	Judges  *pool.Pool
	Log     io.Writer
	Project toolchain.Project
	// Tasks may be yet to write what a command needs.
	Tasks []specs.Task
	// Earlier has the tests of the tasks that have landed.
	Earlier []state.TaskTest
	// AfterSetUp is called before any test runs, with the detected steps of set-up that failed and are left out.
	AfterSetUp func(dropped []*pool.SetupError) error

	// Where names the commit to a person, and Consequence says what does not happen if that cannot be tested.
	Where, Consequence string
}

// Take runs set-up, the suite and the checks. The hint is the sandbox's, if that has denied a write.
func (s Survey) Take(ctx context.Context, commit string) (baseline state.Baseline, hint string, err error) {
	baseline, hint, err = s.runSuite(ctx, commit)
	if err != nil {
		return baseline, "", err
	}
	err = s.runChecks(ctx, commit, &baseline)
	return baseline, hint, err
}

// runSuite sets a worktree up and runs the suite there.
func (s Survey) runSuite(ctx context.Context, commit string) (baseline state.Baseline, hint string, err error) {
	repo, judges := s.Repo, s.Judges
	slot := judges.Hold(owner, "")
	defer judges.Release(owner)
	if err := s.setUp(ctx, slot, commit); err != nil {
		return baseline, "", err
	}
	reports, err := slot.Run(ctx, s.Project.Suite.Texts(), s.Log)
	if err != nil {
		return baseline, "", err
	}
	reports, absent, errAbsent := s.splitAbsent(reports, commit)
	rewrites, errRewrites := s.rewrites(ctx, commit, slot)
	paths, errPaths := repo.Paths(commit)
	if err := errors.Join(errAbsent, errRewrites, errPaths); err != nil {
		return baseline, "", err
	}
	// A flaky test that was excused here could be broken for good by any task.
	seen, err := judges.Recheck(ctx, s.Trial(commit, nil), reports)
	if err != nil {
		return baseline, "", err
	}
	baseline, refusal := proof.Baseline(seen.Reports, s.Tasks, paths)
	if refusal != nil {
		return baseline, "", s.Untestable(refusal, seen.Reports)
	}
	if err := runners.CheckSuite(seen.Reports, repo.At(commit)); err != nil {
		return baseline, "", fmt.Errorf("%s: %w", s.Consequence, err)
	}
	baseline.Broken, err = s.brokenTests(ctx, commit, baseline, seen.Reports)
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
func (s Survey) setUp(ctx context.Context, slot *pool.Slot, commit string) error {
	dropped, err := slot.PrepareFirst(ctx, commit, s.Project.Suite.Texts(), s.Log)
	if setup, failed := errors.AsType[*pool.SetupError](err); failed {
		return s.Untestable(setup.Refusal(), nil)
	}
	if err != nil {
		return err
	}
	return s.AfterSetUp(dropped)
}

// Trial returns one that confirms each failure once, and goes on past it.
func (s Survey) Trial(commit string, commands []string) pool.Trial {
	return pool.Trial{
		Owner:    owner,
		Base:     commit,
		Commit:   commit,
		Commands: commands,
		Log:      s.Log,
		Retries:  proof.RetryOnce,
		Excused:  pool.ExcuseAll,
	}
}

// brokenTests returns the commands of landed tasks' tests that the suite does not cover, and that fail already.
func (s Survey) brokenTests(ctx context.Context, commit string, baseline state.Baseline, suite results.Reports) ([]string, error) {
	rules := proof.Rules{Baseline: baseline}
	tests, commands := rules.Uncovered(s.Earlier, suite)
	seen, err := s.Judges.Try(ctx, s.Trial(commit, commands))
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
func (s Survey) runChecks(ctx context.Context, commit string, baseline *state.Baseline) error {
	commands, err := proof.WithChanged(s.Project.Checks.Texts(), nil)
	if err != nil {
		return err
	}
	seen, err := s.Judges.Try(ctx, pool.Trial{Owner: owner, Base: commit, Commit: commit, Commands: commands, Log: s.Log})
	if err != nil {
		return err
	}
	reports, absent, err := s.splitAbsent(seen.Reports, commit)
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

func (s Survey) splitAbsent(reports results.Reports, commit string) (ran results.Reports, absent []string, err error) {
	repo := s.Repo
	trees := proof.Trees{Commit: repo.At(commit), Checkout: toolchain.OnDisk(repo.Root)}
	return proof.SplitAbsent(reports, s.Tasks, trees)
}

// remedyFor says what to do about a suite that gives no baseline.
func (s Survey) remedyFor(suite results.Reports) string {
	for _, r := range suite {
		if r.Has(results.OutOfMemory) {
			return `If the tests need that much, raise "memory" under "test" in loop.yaml`
		}
		if r.OtherFailure != "" {
			return `Old failures of tests are excused, but this is not. Fix it, or leave it out of "suite" under "test" in loop.yaml`
		}
	}
	return "This ran in a fresh worktree of " + s.Where + `. Commit what is missing, or set "setup" or "suite" under "test" in loop.yaml`
}

// Untestable returns the error for a project that gives no baseline, with what its suite showed, if that has run.
func (s Survey) Untestable(why *state.Refusal, suite results.Reports) error {
	const maxLines = 15
	lines := strings.Split(why.Detail, "\n")
	tail := strings.Join(lines[max(0, len(lines)-maxLines):], "\n    ")
	return fmt.Errorf("the project cannot be tested as it stands, so %s: %s\n\n    %s\n\n%s", s.Consequence, why.Reason, tail, s.remedyFor(suite))
}
