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
	"github.com/loop/loop/specs"
)

// A Train is landings on one tip that share a run of the suite. Each is merged onto the one
// before it, and has its own commit and its own tests there. The suite sees the last tree.
//
// A train refuses nothing. It leaves behind whatever is in doubt, for [Landing.Try] to judge on the true tip.
type Train []*Landing

// Couples reports whether the landing may be part of a train: it is a task's, and nothing of its proof rests on the suite's seeing its own tree.
func (l *Landing) Couples() bool {
	w := l.Work
	return l.Node.IsTask() && !l.Rework && l.Task.Kind != specs.Check && !l.Rules.Hidden &&
		w.Green.Proof != state.RedOnly && len(w.Owed)+len(w.Asked)+len(w.Approved) == 0
}

// An Arrival is what became of a train. A task that it does not name may go with the next.
type Arrival struct {
	Landed []state.TaskLanded // each commit has the one before it as its first parent
	Alone  []string           // tasks that must try by themselves
}

// A car is a landing whose tip is the offer of the car before it.
type car struct {
	Landing
	offer *offer
}

// Try lands as many from the front as pass together.
func (t Train) Try(ctx context.Context) (a Arrival, err error) {
	var cars []*car
	for tip, i := t[0].Tip, 0; i < len(t); i++ {
		c := &car{Landing: *t[i]}
		c.Tip = tip
		if fits, err := c.couple(ctx); err != nil {
			return Arrival{}, err
		} else if fits {
			cars = append(cars, c)
			tip = c.offer.commit
		} else {
			a.Alone = append(a.Alone, c.Task.ID)
		}
	}
	n, err := ownTestsPass(ctx, cars)
	if err == nil {
		n, err = suitePasses(ctx, cars[:n])
	}
	if err != nil {
		return Arrival{}, err
	}
	if n < len(cars) {
		a.Alone = append(a.Alone, cars[n].Task.ID)
	}
	a.Landed, err = arrive(ctx, cars[:n])
	return a, err
}

// couple does all of a landing that runs no test, and reports whether nothing stands in its way so far.
func (c *car) couple(ctx context.Context) (fits bool, err error) {
	var conflicts []string
	c.offer, conflicts, err = c.merge(ctx)
	if len(conflicts) > 0 || err != nil {
		return false, err
	}
	if refusal, err := c.format(ctx, c.offer); refusal != nil || err != nil {
		return false, err
	}
	if refusal, err := c.passHook(ctx, c.offer); refusal != nil || len(c.offer.Exceptions) > 0 || err != nil {
		return false, err
	}
	if refusal, err := c.shape(ctx, c.offer); refusal != nil || err != nil {
		return false, err
	}
	if len(c.offer.landed.Brings) > 0 { // The cars of a train share one suite.
		return false, nil
	}
	exceptions, err := c.exceptions(ctx, c.offer, nil)
	return len(exceptions) == 0, err
}

// ownTestsPass returns how many cars from the front pass their own tests, the checkpoints and the checks, which run side by side.
func ownTestsPass(ctx context.Context, cars []*car) (int, error) {
	group, ctx := errgroup.WithContext(ctx)
	refusals := make([]*state.Refusal, len(cars)+1)
	for i, c := range cars {
		group.Go(func() (err error) {
			_, refusals[i], err = c.test(ctx, c.offer, nil)
			if refusals[i] == nil && err == nil {
				refusals[i], err = c.passChecks(ctx, c.offer)
			}
			return err
		})
	}
	refusals[len(cars)] = &state.Refusal{}
	err := group.Wait()
	return slices.IndexFunc(refusals, func(r *state.Refusal) bool { return r != nil }), err
}

// suitePasses returns how many cars from the front the suite passes with: all, or else as many as bisecting finds.
func suitePasses(ctx context.Context, cars []*car) (int, error) {
	var broken []string // what has failed every time that it was tried, and so need not be doubted again
	good, bad := 0, len(cars)+1
	for n := len(cars); good+1 < bad; n = (good + bad) / 2 {
		passes, failing, err := trySuite(ctx, cars[:n], broken)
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

// trySuite runs the suite on the last car's tree, and leaves what that showed in its offer.
func trySuite(ctx context.Context, cars []*car, broken []string) (passes bool, failing []string, err error) {
	var logs []io.Writer
	var wanted []string
	for _, c := range cars {
		logs = append(logs, c.Log)
		wanted = append(wanted, c.Work.Green.Tests...)
	}
	whole := cars[0].Landing
	last := cars[len(cars)-1] // the first has the true tip
	whole.Log = io.MultiWriter(logs...)
	fmt.Fprintf(whole.Log, "\n── the suite, for %d landings up to task %s\n", len(cars), last.Task.ID)
	r, err := whole.try(ctx, last.offer.commit, last.offer.Suite, whole.Rules.Doubt(broken))
	if r.Refusal != nil || err != nil || whole.Rules.Passing(r.Reports, nil) != nil {
		return false, r.Reports.Failing(), err
	}
	failsOwn := slices.ContainsFunc(r.Reports.Failing(), func(id string) bool { return slices.Contains(wanted, id) })
	if failsOwn || proof.OwnFlaky(r.Flaky, wanted, nil) != nil {
		return false, nil, nil // a task's own test is excused neither as an old failure nor as flaky
	}
	if lost, err := whole.lost(ctx, last.offer, r.Reports); len(lost) > 0 || err != nil {
		return false, nil, err
	}
	for _, c := range cars[:len(cars)-1] {
		if passes, err := c.stillPasses(ctx, r.Reports); !passes || err != nil {
			return false, nil, err
		}
	}
	earlier := slices.Clone(whole.Earlier)
	for _, c := range cars[:len(cars)-1] {
		earlier = append(earlier, c.offer.ownTest())
	}
	if regressions, err := whole.tryEarlier(ctx, last.offer, earlier, r.Reports); len(regressions) > 0 || err != nil {
		return false, nil, err
	}
	last.offer.landed.Mended = whole.Rules.Mended(r.Reports)
	for _, c := range cars {
		c.offer.Flaky = proof.MergeFlaky(c.offer.Flaky, r.Flaky)
	}
	return true, nil, nil
}

// stillPasses reports whether the tests that prove a car have outlived the cars behind it. They are in no inventory yet.
// So unless the last suite shows them passing by name, it is compared with the suite on the car's own tree.
func (c *car) stillPasses(ctx context.Context, last results.Reports) (bool, error) {
	tests := c.Work.Green.Tests
	if len(proof.Inventory(last)) == 0 || len(tests) == 0 && c.Work.Red.Commit == "" || len(tests) > 0 && c.Rules.Passing(last, tests) == nil {
		return true, nil
	}
	r, err := c.try(ctx, c.offer.commit, c.offer.Suite, nil)
	var passed []string
	for _, t := range r.Reports.Tests() {
		if t.Outcome == results.Passed && !t.IsSubtest() {
			passed = append(passed, t.ID)
		}
	}
	return err == nil && r.Refusal == nil && c.Rules.Passing(last, passed) == nil, err
}

// arrive makes the commits, now that it is known which tree the suite saw.
func arrive(ctx context.Context, cars []*car) (landed []state.TaskLanded, err error) {
	for i, c := range cars {
		c.offer.SuiteTree = cars[len(cars)-1].offer.tree
		if i > 0 {
			c.Tip = landed[i-1].Commit
		}
		if i+1 < len(cars) { // the last says what has changed in the suite, whichever others bisecting has tried
			c.offer.landed = state.TaskLanded{}
		}
		e, err := c.conclude(ctx, c.offer)
		if err != nil {
			return nil, err
		}
		landed = append(landed, e)
	}
	return landed, nil
}
