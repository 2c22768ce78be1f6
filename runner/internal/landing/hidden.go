package landing

import (
	"cmp"
	"context"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/proof"
	"github.com/loop/loop/runner/internal/store"
	"github.com/loop/loop/runner/internal/sys/pool"
	"github.com/loop/loop/runner/state"
)

// passHiddenTests runs the hidden tests, and has them land too if they pass. Of a failure it gives away only the
// requirement. On the last attempt a review decides, because the tests may be what is wrong.
func passHiddenTests(ctx context.Context, c *candidate) (outcome, error) {
	work := c.in.Work
	if !c.in.Rules.Hidden || !work.IsFrozen() {
		return outcome{}, nil
	}
	if c.in.lacksHiddenTests() {
		c.raised = append(c.raised, state.Exception{Kind: state.ExceptHidden, Subject: "none could be written", Detail: work.Hidden.Fault})
		return outcome{}, nil
	}
	t := c.tester()
	tests := c.trees.withFreeNames(c.tree, c.in.Hidden)
	r, err := t.runWithHidden(ctx, c.commit, tests, t.rules.HiddenCommands(tests), nil)
	if r.Refusal != nil || err != nil {
		return refuseIf(r.Refusal), err
	}
	files := proof.HiddenFiles(tests)
	passing, refusal := t.rules.Green(r.Reports, nil, files, !r.Reports.ByExitStatus())
	if refusal == nil {
		return outcome{}, c.addHiddenTests(ctx, tests, passing)
	}
	requirements := strings.Join(proof.FailedRequirements(c.in.Task, r.Reports, files), ", ")
	reason := r.Reports.Hinted("a hidden test of " + cmp.Or(requirements, "what the task asks for") + " fails")
	if work.Failures+1 < c.in.Attempts {
		return refuseIf(&state.Refusal{Reason: reason, Detail: "You will not be shown it. Meet the requirement itself, for any input."}), nil
	}
	c.raised = append(c.raised, state.Exception{
		Kind:    state.ExceptHidden,
		Subject: reason,
		Version: work.Green.Commit,
		Detail:  "approve only if the hidden tests are wrong",
	})
	return outcome{}, nil
}

// addHiddenTests takes in hidden tests that have passed. The tree that lands will have them, so the suite must first pass with them.
func (c *candidate) addHiddenTests(ctx context.Context, tests store.HiddenTests, passing []string) error {
	t := c.tester()
	ownTests := slices.Concat(c.record.Work.Green.Tests, passing)
	r, err := t.runWithHidden(ctx, c.commit, tests, slices.Concat(c.record.Suite, c.record.Checks), t.rules.Retries(ownTests))
	if err != nil {
		return err
	}
	if t.rules.Passing(r.Reports, nil) != nil {
		subject := "they pass, and the suite or a checkpoint fails with them"
		c.raised = append(c.raised, state.Exception{Kind: state.ExceptHidden, Subject: subject})
		return nil
	}
	c.hidden = tests
	c.record.Hidden = slices.Sorted(maps.Keys(tests))
	c.record.HiddenTests = t.rules.HiddenCommands(tests)
	c.record.Work.Green.Tests = ownTests
	return t.reportFlaky(proof.Among(r.Flaky, t.rules.Baseline.Tests)) // Any other name may be that of a hidden test.
}

// runWithHidden runs commands with hidden tests in the worktree. Nothing of that run is logged or reported.
func (t tester) runWithHidden(
	ctx context.Context, commit string, tests store.HiddenTests, commands []string, retries proof.Retries,
) (pool.Result, error) {
	trial := t.trial(commit, commands)
	trial.Hidden = tests
	trial.Log = io.Discard
	trial.Retries = retries
	trial.Excused = t.rules.Excused(nil)
	return t.judges.Try(ctx, trial)
}

// withFreeNames renames the hidden tests whose names a tree has gained since they were written.
func (t trees) withFreeNames(tree string, tests store.HiddenTests) store.HiddenTests {
	renamed := store.HiddenTests{}
	for name, content := range tests {
		for t.has(tree, name) {
			name = proof.AnotherName(name)
		}
		renamed[name] = content
	}
	return renamed
}

// lacksHiddenTests reports whether the work is to have hidden tests, and none could be written.
func (l *Landing) lacksHiddenTests() bool {
	hasSome := l.Work.Hidden.Kept && len(l.Hidden) > 0
	return l.Rules.Hidden && l.Work.IsFrozen() && !hasSome
}
