package landing

import (
	"context"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/proof"
	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/internal/toolchain/results"
	"github.com/loop/loop/runner/internal/toolchain/runners"
	"github.com/loop/loop/runner/state"
)

// passEarlierTests refuses work that breaks an earlier task's test. A test that it takes away is an exception, as it would be in the suite.
func passEarlierTests(ctx context.Context, c *candidate) (outcome, error) {
	regressions, flaky, err := c.tester().runEarlier(ctx, c.commit, c.in.Earlier, c.suite)
	if err != nil {
		return outcome{}, err
	}
	c.record.Flaky = proof.MergeFlaky(c.record.Flaky, flaky)
	// A command that is a test in itself stands in the spec, where no agent can change it. An agent can only give a reason against it.
	hasReason := c.in.Work.Plea != nil && c.in.Work.Phase == state.PhaseFix
	for _, r := range regressions {
		if r.TestFails {
			return c.refuseMerged(r.Refusal), nil
		}
		for _, command := range r.Failing {
			if !hasReason && !deletesTestOf(command, c.changes) {
				r.Refusal.Detail += "\n\nIf this task makes that test wrong, change the test. " +
					"If it is only a command, which you cannot change, give your reason as for an exception."
				return c.refuseMerged(r.Refusal), nil
			}
			detail := "it is the test of task " + r.Test.Task + ", and no longer passes"
			c.raised = append(c.raised, state.Exception{Kind: state.ExceptRemoved, Subject: command, Detail: detail})
		}
		c.raised = append(c.raised, r.Lost...)
	}
	return outcome{}, nil
}

// deletesTestOf reports whether a change deletes a test file that a command runs, or that it names by the file's name or its folder.
func deletesTestOf(command string, changes []git.Change) bool {
	scripts, _ := runners.Scripts(command)
	return slices.ContainsFunc(changes, func(c git.Change) bool {
		if !deletes(c) {
			return false
		}
		folder := path.Dir(c.Path)
		isNamed := strings.Contains(command, path.Base(c.Path)) || folder != "." && strings.Contains(command, folder)
		return slices.Contains(scripts, c.Path) || isNamed && runners.HoldsTests(c.Path)
	})
}

// runEarlier runs the tests of earlier tasks that a run of the suite has not covered.
// It returns those that no longer pass, and the ids of those that prove flaky.
func (t tester) runEarlier(
	ctx context.Context, commit string, earlier []state.TaskTest, suite results.Reports,
) ([]proof.Regression, []string, error) {
	tests, commands := t.rules.Uncovered(earlier, suite)
	if len(commands) == 0 {
		return nil, nil, nil
	}
	fmt.Fprintln(t.log, "the tests of earlier tasks that the suite may not run:")
	named := slices.DeleteFunc(slices.Clone(tests), func(test state.TaskTest) bool { return len(test.Tests) == 0 })
	_, namedCommands := t.rules.Uncovered(named, suite)
	othersPass, err := t.passTogether(ctx, commit, proof.Without(commands, slices.Sorted(slices.Values(namedCommands))))
	if err != nil {
		return nil, nil, err
	}
	if othersPass {
		tests = named
		commands = namedCommands
	}
	r, err := t.run(ctx, commit, commands, t.rules.Retries(nil))
	if err != nil {
		return nil, nil, err
	}
	if r.Refusal != nil { // Set-up passed on this commit a moment ago, so the environment is to blame.
		return nil, nil, fmt.Errorf("%s: %s", r.Refusal.Reason, r.Refusal.Detail)
	}
	return t.rules.Regressions(tests, r.Reports), r.Flaky, nil
}

// passTogether reports whether several commands that give only an exit status all pass. Their number grows with each
// landing, so they are first run as one. A failure of that run does not show which of them fails.
func (t tester) passTogether(ctx context.Context, commit string, commands []string) (bool, error) {
	if len(commands) < 2 {
		return false, nil
	}
	trial := t.trial(commit, runners.Combine(commands))
	trial.Log = io.Discard
	r, err := t.judges.Try(ctx, trial)
	if err != nil || r.Refusal != nil || len(r.Reports.Failing()) > 0 {
		return false, err
	}
	fmt.Fprintf(t.log, "%d commands pass, by exit status\n", len(commands))
	return true, nil
}
