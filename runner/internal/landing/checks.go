package landing

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/loop/loop/runner/internal/proof"
	"github.com/loop/loop/runner/internal/toolchain"
	"github.com/loop/loop/runner/internal/toolchain/results"
	"github.com/loop/loop/runner/state"
)

// passChecks refuses work that breaks one of the project's checks.
func passChecks(ctx context.Context, c *candidate) (outcome, error) {
	r, err := c.tester().runChecks(ctx, c.commit, c.commands, writtenFiles(c.changes))
	c.record.Checks = append(c.record.Checks, r.passedAsRun...)
	c.event.ChecksPassed = r.passed
	c.event.ChecksFailing = r.excused
	return c.refuseMerged(r.refusal), err
}

// passOwnChecks runs the commands that the task says must pass, unless they have just passed on this commit.
func passOwnChecks(ctx context.Context, c *candidate) (outcome, error) {
	if c.in.Work.Green.Proof == state.Attested {
		return outcome{}, nil
	}
	t := c.tester()
	commands := without(c.in.Task.Test.Checks, c.event.ChecksPassed)
	r, err := t.run(ctx, c.commit, commands, t.rules.Retries(nil))
	if err != nil {
		return outcome{}, err
	}
	c.record.Checks = append(c.record.Checks, commands...)
	return c.refuseMerged(cmp.Or(r.Refusal, t.rules.Passing(r.Reports, nil), t.rules.Checked(c.in.Task, r.Reports))), nil
}

type checkResult struct {
	passed      []string
	passedAsRun []string // These are the same checks, with the changed files filled in.
	excused     []string // These checks fail, and the change is not to blame.
	refusal     *state.Refusal
}

// runChecks runs the project's checks on a commit that changes some files, in a worktree that no test has left files in.
func (t tester) runChecks(ctx context.Context, commit string, project projectCommands, files []string) (checkResult, error) {
	var checks toolchain.Commands
	var commands []string
	for _, check := range project.checks {
		filled, err := proof.WithChanged([]string{check.Text}, files)
		if err != nil {
			return checkResult{}, err
		}
		if len(filled) > 0 {
			checks = append(checks, check)
			commands = append(commands, filled[0])
		}
	}
	r, err := t.run(ctx, commit, commands, nil)
	if r.Refusal != nil || err != nil {
		return checkResult{refusal: r.Refusal}, err
	}
	var result checkResult
	var broken results.Reports
	for i, report := range r.Reports {
		if report.Passed() {
			result.passed = append(result.passed, checks[i].Text)
			result.passedAsRun = append(result.passedAsRun, report.Command)
			continue
		}
		blamed, err := t.isToBlame(ctx, project, checks[i], report)
		if err != nil {
			return result, err
		}
		if blamed {
			broken = append(broken, report)
			continue
		}
		fmt.Fprintf(t.log, "`%s` does not pass without this task either\n", report.Command)
		result.excused = append(result.excused, checks[i].Text)
	}
	result.refusal = proof.FailedChecks(broken)
	return result, nil
}

// isToBlame reports whether a check fails because of the change. It does not if what the base has in the check's place fails too.
func (t tester) isToBlame(ctx context.Context, project projectCommands, check toolchain.Command, report results.Report) (bool, error) {
	onBase := []string{check.Text}
	if slices.Contains(project.brings, check.Text) {
		if report.Has(results.MissingProgram) && !check.Installed { // No agent can install a program on this machine.
			return false, nil
		}
		onBase = project.before.Predecessors(check)
	}
	failedBefore := func(command string) bool { return slices.Contains(t.rules.Baseline.FailingChecks, command) }
	if slices.ContainsFunc(onBase, failedBefore) {
		return false, nil
	}
	if len(onBase) == 0 || report.Command != check.Text { // The check is new, or it ran on the changed files alone.
		return true, nil
	}
	// The baseline is not enough, since the machine may have changed.
	trial := t.trial(t.base, onBase)
	trial.NoCache = true
	r, err := t.judges.Try(ctx, trial)
	if err != nil {
		return false, err
	}
	return len(r.Reports.Failing()) == 0, nil
}
