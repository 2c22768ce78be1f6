package landing

import (
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/loop/loop/runner/internal/proof"
	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/internal/sys/pool"
	"github.com/loop/loop/runner/internal/toolchain"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

// A Rebuild judges all that has landed as if it were one landing, in worktrees that no other commit has been in.
type Rebuild struct {
	Repo      *git.Repo
	Judges    *pool.Pool // It is new, so that no cache, daemon or path of an earlier judgement can help.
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
	l := &Landing{Repo: b.Repo, Judges: b.Judges, Log: b.Log, Rules: b.rules(), Task: specs.Task{ID: "rebuild"}, Tip: b.Fork}
	l.Record = func(e state.TaskEvent) error {
		if seen, isFlaky := e.(state.FlakySeen); isFlaky {
			result.Flaky = append(result.Flaky, seen.Tests...)
		}
		return nil
	}
	refusal, failing, err := l.rebuild(ctx, b.Tip, b.Earlier)
	if refusal != nil {
		fmt.Fprintf(b.Log, "failed: %s\n", refusal.Reason)
		result.Failure = *refusal
		result.Failing = slices.Compact(slices.Sorted(slices.Values(slices.Concat(b.Last.Failing, failing))))
	}
	return result, err
}

func (b Rebuild) rules() proof.Rules {
	rules := b.Rules
	rules.Baseline.Tests = nil // So every task's test must be seen to pass.
	rules.Baseline.Failing = proof.Without(rules.Baseline.Failing, b.Last.Failing)
	rules.Baseline.FailingChecks = proof.Without(rules.Baseline.FailingChecks, b.Last.Failing)
	rules.Baseline.Broken = proof.Without(rules.Baseline.Broken, b.Last.Failing)
	return rules
}

// rebuild returns the first failure, with the ids and the commands that are to blame for it.
func (l *Landing) rebuild(ctx context.Context, commit string, earlier []state.TaskTest) (*state.Refusal, []string, error) {
	o := &offer{tree: commit, commit: commit}
	var err error
	o.before, err = toolchain.Detect(l.Repo.At(l.Tip), l.Rules.Given)
	if err != nil {
		return nil, nil, err
	}
	if err := l.detect(o); err != nil {
		return nil, nil, err
	}
	if err := l.planCommands(o); err != nil {
		return nil, nil, err
	}
	suite, refusal, err := l.test(ctx, o, o.Suite)
	if refusal != nil || err != nil {
		isExcused := func(id string) bool { return slices.Contains(l.Rules.Baseline.Failing, id) }
		return refusal, slices.DeleteFunc(suite.Failing(), isExcused), err
	}
	regressions, err := l.tryEarlier(ctx, o, earlier, suite)
	if err != nil {
		return nil, nil, err
	}
	if len(regressions) > 0 {
		var commands []string
		for _, r := range regressions {
			commands = append(commands, r.Test.Commands...)
		}
		return regressions[0].Refusal, commands, nil
	}
	refusal, err = l.passChecks(ctx, o)
	isAccounted := func(check string) bool {
		return slices.Contains(o.landed.ChecksPassed, check) || slices.Contains(o.landed.ChecksFailing, check)
	}
	return refusal, slices.DeleteFunc(o.checks.Texts(), isAccounted), err
}
