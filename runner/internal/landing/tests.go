package landing

import (
	"context"
	"slices"

	"github.com/loop/loop/runner/internal/proof"
	"github.com/loop/loop/runner/internal/toolchain/results"
	"github.com/loop/loop/runner/state"
)

// passTests runs the task's own tests, the suite, and the checkpoints after each task.
func passTests(ctx context.Context, c *candidate) (outcome, error) {
	return c.passTestsWith(ctx, c.commands.suite)
}

func (c *candidate) passTestsWith(ctx context.Context, suite []string) (outcome, error) {
	plan := testPlan{own: c.ownCommands, wanted: c.record.Work.Green.Tests, suite: suite, checkpoints: c.record.Checks}
	r, err := c.tester().runTests(ctx, c.commit, plan)
	c.suite = r.suite
	c.beyondSuite = r.beyondSuite
	c.record.Flaky = r.flaky
	return c.refuseMerged(r.refusal), err
}

// recordSuite notes how the suite's run changes the failures that the baseline excuses.
func recordSuite(_ context.Context, c *candidate) (outcome, error) {
	if len(c.suite) == 0 {
		return outcome{}, nil
	}
	c.event.Mended = c.rules().FixedFailures(c.suite)
	for _, report := range c.suite {
		if report.Has(results.NoTests) && slices.Contains(c.commands.brings, report.Command) {
			c.event.Excused = append(c.event.Excused, results.NoTestsID(report.Command))
		}
	}
	green := &c.record.Work.Green
	green.Excused = slices.Concat(green.Excused, c.event.Excused)
	return outcome{}, nil
}

// A testPlan is the commands that must pass on a commit.
type testPlan struct {
	own         []string
	wanted      []string // The task's own tests must be seen to pass by these names.
	suite       []string
	checkpoints []string
}

type testResult struct {
	suite       results.Reports
	flaky       []string
	beyondSuite []string // These tests passed in the task's own commands, and the suite does not run them.
	refusal     *state.Refusal
}

// runTests runs each command of a plan once, unless its failure may be flaky.
func (t tester) runTests(ctx context.Context, commit string, plan testPlan) (testResult, error) {
	own := slices.Compact(without(plan.own, plan.suite))
	tests := slices.Concat(own, plan.suite)
	r, err := t.run(ctx, commit, slices.Concat(tests, without(plan.checkpoints, tests)), t.rules.Retries(nil))
	result := testResult{flaky: r.Flaky, refusal: r.Refusal}
	if r.Refusal != nil || err != nil || len(r.Reports) == 0 {
		return result, err
	}
	result.suite = r.Reports[len(own):len(tests)]
	result.beyondSuite = t.rules.PassedOutsideSuite(r.Reports[:len(own)], result.suite)
	if refusal := proof.OwnFlaky(r.Flaky, plan.wanted, own); refusal != nil {
		result.refusal = refusal
	} else if refusal := t.rules.Passing(r.Reports[:len(tests)], plan.wanted); refusal != nil {
		result.refusal = refusal
	} else if refusal := t.rules.Passing(r.Reports[len(tests):], nil); refusal != nil {
		refusal.Reason = "the checkpoint after each task fails: " + refusal.Reason
		result.refusal = refusal
	}
	return result, nil
}

// An inventoryChange is how the tests that the suite runs differ from those of the baseline.
type inventoryChange struct {
	added, gone []string
	lost        []state.Exception // There is one for each test that is gone, and that does run on the base.
}

// compareInventory compares a run of the suite with the baseline. Tests that seem gone are looked for in a
// new run of baseSuite on the base, since a name may have a time or a random number in it.
func (t tester) compareInventory(ctx context.Context, suite results.Reports, baseSuite []string) (inventoryChange, error) {
	if len(suite) == 0 {
		return inventoryChange{}, nil
	}
	before, now := t.rules.Baseline.Tests, proof.Inventory(suite)
	change := inventoryChange{added: proof.Without(now, before), gone: proof.Without(before, now)}
	if len(change.gone) == 0 {
		return change, nil
	}
	trial := t.trial(t.base, baseSuite)
	trial.NoCache = true
	trial.Excused = t.rules.Excused(nil)
	r, err := t.judges.Try(ctx, trial)
	change.lost = proof.Lost(proof.Among(change.gone, proof.Inventory(r.Reports)), suite)
	return change, err
}
