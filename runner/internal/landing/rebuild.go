package landing

import (
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/loop/loop/runner/internal/branch/history"
	"github.com/loop/loop/runner/internal/proof"
	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/internal/sys/pool"
	"github.com/loop/loop/runner/state"
)

// A Rebuild judges all that has landed as if it were one landing, in worktrees that no other commit has been in.
type Rebuild struct {
	Repo      *git.Repo
	Judges    *pool.Pool // The pool must be new, so that no cache, daemon or path of an earlier judgement can help.
	Log       io.Writer
	Rules     proof.Rules
	Earlier   []state.TaskTest
	Fork, Tip string        // The branch left the user's own at the fork.
	Last      state.Rebuild // What failed then is not excused, even if a baseline has seen it fail since.
}

// Try sets the tip up, and runs the suite, every task's test that the suite does not show passing, and the checks.
func (b Rebuild) Try(ctx context.Context) (state.Rebuild, error) {
	fmt.Fprintf(b.Log, "\n── building %.10s from nothing\n", b.Tip)
	result := state.Rebuild{Commit: b.Tip}
	fork, tip := b.Repo.At(b.Fork), b.Repo.At(b.Tip)
	commands, err := detectCommands(fork, tip, b.Rules.Given)
	if err != nil {
		return result, err
	}
	if err := commands.plan(fork, tip, b.Rules.Baseline.Absent); err != nil {
		return result, err
	}
	t := tester{judges: b.Judges, owner: history.RebuildName, base: b.Fork, log: b.Log, rules: commands.rules(b.rules())}
	t.onFlaky = func(tests []string) error {
		result.Flaky = append(result.Flaky, tests...)
		return nil
	}
	refusal, failing, err := b.firstFailure(ctx, t, commands)
	if refusal != nil {
		fmt.Fprintf(b.Log, "failed: %s\n", refusal.Reason)
		result.Failure = *refusal
		result.Failing = union(b.Last.Failing, failing)
	}
	return result, err
}

func (b Rebuild) rules() proof.Rules {
	rules := b.Rules
	rules.Baseline.Tests = nil // With no inventory, every task's test must be seen to pass.
	rules.Baseline.Failing = proof.Without(rules.Baseline.Failing, b.Last.Failing)
	rules.Baseline.FailingChecks = proof.Without(rules.Baseline.FailingChecks, b.Last.Failing)
	rules.Baseline.Broken = proof.Without(rules.Baseline.Broken, b.Last.Failing)
	return rules
}

// firstFailure returns why the tip fails, if it does, with the ids and the commands that are to blame.
func (b Rebuild) firstFailure(ctx context.Context, t tester, commands projectCommands) (*state.Refusal, []string, error) {
	tests, err := t.runTests(ctx, b.Tip, testPlan{suite: commands.suite})
	if tests.refusal != nil || err != nil {
		return tests.refusal, without(tests.suite.Failing(), t.rules.Baseline.Failing), err
	}
	regressions, _, err := t.runEarlier(ctx, b.Tip, b.Earlier, tests.suite)
	if err != nil {
		return nil, nil, err
	}
	if len(regressions) > 0 {
		var failing []string
		for _, r := range regressions {
			failing = append(failing, r.Test.Commands...)
		}
		return regressions[0].Refusal, failing, nil
	}
	checks, err := t.runChecks(ctx, b.Tip, commands, nil)
	return checks.refusal, without(commands.checks.Texts(), slices.Concat(checks.passed, checks.excused)), err
}
