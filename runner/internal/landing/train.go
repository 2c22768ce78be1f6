package landing

import (
	"context"
	"fmt"
	"io"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/loop/loop/runner/internal/proof"
	"github.com/loop/loop/runner/internal/toolchain/results"
	"github.com/loop/loop/runner/state"
)

// A Train is landings on one tip that share a run of the suite. Each is merged onto the one
// before it, and has its own commit and its own tests there. The suite sees the last tree.
//
// A train refuses nothing. It leaves behind whatever is in doubt, for [Landing.Try] to judge on the true tip.
type Train []*Landing

// A TrainResult is what became of a train. A task that it does not name may go with the next train.
type TrainResult struct {
	Landed []state.TaskLanded // Each commit has the one before it as its first parent.
	Alone  []string           // These tasks must try to land by themselves.
}

// Try lands as many from the front as pass together.
func (t Train) Try(ctx context.Context) (TrainResult, error) {
	cars, alone, err := t.prepare(ctx)
	if err != nil {
		return TrainResult{}, err
	}
	n, err := cars.passOwnTests(ctx)
	if err != nil {
		return TrainResult{}, err
	}
	n, err = cars[:n].passSuite(ctx)
	if err != nil {
		return TrainResult{}, err
	}
	if n < len(cars) {
		alone = append(alone, cars[n].in.Task.ID)
	}
	landed, err := cars[:n].commit(ctx)
	return TrainResult{Landed: landed, Alone: alone}, err
}

// A chain is the candidates of a train. The first stands on the true tip, and each other one on the commit of the one before it.
type chain []*candidate

// prepare does all of each landing that runs no test. It returns those that nothing stands in the way of so far, and the ids of the others.
func (t Train) prepare(ctx context.Context) (chain, []string, error) {
	var cars chain
	var alone []string
	tip := t[0].Tip
	for _, l := range t {
		c := newCandidate(l, tip)
		fits, err := c.prepareForTrain(ctx)
		if err != nil {
			return nil, nil, err
		}
		if !fits {
			alone = append(alone, l.Task.ID)
			continue
		}
		cars = append(cars, c)
		tip = c.commit
	}
	return cars, alone, nil
}

func (c *candidate) prepareForTrain(ctx context.Context) (fits bool, err error) {
	result, err := c.run(ctx, prepareSteps)
	if result.kind != passed || err != nil {
		return false, err
	}
	if len(c.commands.brings) > 0 { // All of a train must have the same suite.
		return false, nil
	}
	result, err = c.run(ctx, []step{requireApprovals, requireReview})
	return result.kind == passed, err
}

// passOwnTests returns how many from the front pass their own tests, the checkpoints and the checks. They run side by side.
func (cars chain) passOwnTests(ctx context.Context) (int, error) {
	group, ctx := errgroup.WithContext(ctx)
	passes := make([]bool, len(cars))
	for i, c := range cars {
		group.Go(func() error {
			result, err := c.passTestsWith(ctx, nil)
			if result.kind == passed && err == nil {
				result, err = c.run(ctx, []step{passChecks, passOwnChecks})
			}
			passes[i] = result.kind == passed
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return 0, err
	}
	if first := slices.Index(passes, false); first >= 0 {
		return first, nil
	}
	return len(cars), nil
}

// passSuite returns how many from the front the suite passes with. It tries all, and bisects if that fails.
func (cars chain) passSuite(ctx context.Context) (int, error) {
	var broken []string // These tests have failed every retry once, and so get no more.
	good, bad := 0, len(cars)+1
	for n := len(cars); good+1 < bad; n = (good + bad) / 2 {
		passes, failing, err := cars[:n].trySuite(ctx, broken)
		if err != nil {
			return 0, err
		}
		broken = append(broken, failing...)
		if passes {
			good = n
		} else {
			bad = n
		}
	}
	return good, nil
}

// trySuite runs the suite on the last tree. If all is well, it leaves what the run showed in the candidates.
func (cars chain) trySuite(ctx context.Context, broken []string) (passes bool, failing []string, err error) {
	var logs []io.Writer
	var ownTests []string
	for _, c := range cars {
		logs = append(logs, c.in.Log)
		ownTests = append(ownTests, c.in.Work.Green.Tests...)
	}
	last := cars[len(cars)-1]
	t := cars[0].tester()
	t.log = io.MultiWriter(logs...)
	fmt.Fprintf(t.log, "\n── the suite, for %d landings up to task %s\n", len(cars), last.in.Task.ID)
	r, err := t.run(ctx, last.commit, last.commands.suite, t.rules.Retries(broken))
	if r.Refusal != nil || err != nil || t.rules.Passing(r.Reports, nil) != nil {
		return false, r.Reports.Failing(), err
	}
	// A task's own test is excused neither as an old failure nor as flaky.
	if len(proof.Among(ownTests, r.Reports.Failing())) > 0 || proof.OwnFlaky(r.Flaky, ownTests, nil) != nil {
		return false, nil, nil
	}
	if kept, err := cars.keepsAllTests(ctx, t, r.Reports); !kept || err != nil {
		return false, nil, err
	}
	last.event.Mended = t.rules.FixedFailures(r.Reports)
	for _, c := range cars {
		c.record.Flaky = proof.MergeFlaky(c.record.Flaky, r.Flaky)
	}
	return true, nil, nil
}

// keepsAllTests reports whether the last tree, on which the suite has passed, has lost or broken no test:
// none of the baseline, of an earlier task, or of a candidate ahead.
func (cars chain) keepsAllTests(ctx context.Context, t tester, suite results.Reports) (bool, error) {
	ahead, last := cars[:len(cars)-1], cars[len(cars)-1]
	inventory, err := t.compareInventory(ctx, suite, last.commands.before.Suite.Texts())
	if len(inventory.lost) > 0 || err != nil {
		return false, err
	}
	earlier := slices.Clone(cars[0].in.Earlier)
	for _, c := range ahead {
		if passes, err := c.stillPassesIn(ctx, suite); !passes || err != nil {
			return false, err
		}
		earlier = append(earlier, c.ownTest())
	}
	regressions, flaky, err := t.runEarlier(ctx, last.commit, earlier, suite)
	if len(regressions) > 0 || err != nil {
		return false, err
	}
	last.event.Added = inventory.added
	last.event.Gone = inventory.gone
	last.record.Flaky = proof.MergeFlaky(last.record.Flaky, flaky)
	return true, nil
}

// stillPassesIn reports whether the tests that prove a candidate pass in a run of the suite on a later tree. They are in no
// inventory yet. So unless that run shows them passing by name, it is compared with a run on the candidate's own tree.
func (c *candidate) stillPassesIn(ctx context.Context, later results.Reports) (bool, error) {
	t, tests := c.tester(), c.in.Work.Green.Tests
	hasNoTests := len(tests) == 0 && c.in.Work.Red.Commit == ""
	if hasNoTests || len(proof.Inventory(later)) == 0 {
		return true, nil
	}
	if len(tests) > 0 && t.rules.Passing(later, tests) == nil {
		return true, nil
	}
	r, err := t.run(ctx, c.commit, c.commands.suite, nil)
	if r.Refusal != nil || err != nil {
		return false, err
	}
	var passing []string
	for _, test := range r.Reports.Tests() {
		if test.Outcome == results.Passed && !test.IsSubtest() {
			passing = append(passing, test.ID)
		}
	}
	return t.rules.Passing(later, passing) == nil, nil
}

// commit makes the commits that land, now that it is known which tree the suite saw.
func (cars chain) commit(ctx context.Context) ([]state.TaskLanded, error) {
	if len(cars) == 0 {
		return nil, nil
	}
	var landed []state.TaskLanded
	parent, last := cars[0].tip, cars[len(cars)-1]
	for _, c := range cars {
		c.record.SuiteTree = last.tree
		if c != last { // Only the last says how the suite and the checks have changed, whichever others bisecting has tried.
			c.event = state.TaskLanded{}
		}
		e, err := c.commitLanding(ctx, parent)
		if err != nil {
			return nil, err
		}
		landed = append(landed, e)
		parent = e.Commit
	}
	return landed, nil
}
