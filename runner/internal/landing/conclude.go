package landing

import (
	"context"
	"fmt"
	"slices"

	"github.com/loop/loop/runner/state"
)

// commitLanding makes the commit that is to land on parent, and returns the event for it.
func (c *candidate) commitLanding(ctx context.Context, parent string) (state.TaskLanded, error) {
	tree, err := c.trees.withContents(ctx, c.tree, c.hidden)
	if err != nil {
		return state.TaskLanded{}, err
	}
	// Papers are added after the tests, because no agent could mend what a linter finds in them.
	tree, err = c.withPapers(ctx, tree)
	if err != nil {
		return state.TaskLanded{}, err
	}
	c.record.Strength = c.in.examination().Strength
	c.record.Review = c.in.approval()
	workCommit, err := c.workWithMutated(ctx)
	if err != nil {
		return state.TaskLanded{}, err
	}
	work := c.record.Work
	test := c.ownTest()
	e := c.event
	e.Of = c.in.of()
	e.Proof = work.Green.Proof
	e.ByExitStatus = work.Green.ByExitStatus
	e.Unseparated = work.Red.Unseparated
	e.Undone = work.Dropped
	e.Renamed = c.record.Renamed
	e.Paid = c.record.Paid
	e.Flaky = c.record.Flaky
	e.With = c.in.With
	e.Test = &test
	e.Strength = c.record.Strength
	e.Review = c.record.Review
	for _, approved := range c.record.Exceptions {
		e.Exceptions = append(e.Exceptions, approved.String())
	}
	e.Commit, err = c.in.Repo.Commit(ctx, tree, c.in.Spec.LandingMessage(c.record), parent, workCommit)
	return e, err
}

// workWithMutated returns the commit of the work, with the one that was mutated in its history, so that an audit finds that.
// The two differ where owed tests were laid over the work.
func (c *candidate) workWithMutated(ctx context.Context) (string, error) {
	work, strength := c.record.Work.Green.Commit, c.record.Strength
	if len(strength.Mutants) == 0 || strength.Commit == c.in.Work.Green.Commit {
		return work, nil
	}
	tree, err := c.in.Repo.Tree(work)
	if err != nil {
		return "", err
	}
	return c.trees.commitWork(ctx, tree, work, strength.Commit)
}

// withPapers returns a tree with the node's papers in it. They are formatted, so that the project's format check still passes.
func (c *candidate) withPapers(ctx context.Context, tree string) (string, error) {
	if c.in.Papers.IsEmpty() {
		return tree, nil
	}
	withPapers, err := c.in.Papers.Onto(ctx, c.in.Repo, tree)
	if err != nil {
		return "", err
	}
	files, err := c.formatChanges(ctx, tree, withPapers)
	if err != nil {
		return "", err
	}
	return c.in.Repo.Overlay(ctx, withPapers, files)
}

// ownTest returns the tests of this landing that later ones must keep passing.
func (c *candidate) ownTest() state.TaskTest {
	green := c.record.Work.Green
	return state.TaskTest{
		Task:         c.in.Task.ID,
		Commands:     slices.Concat(green.Commands, c.record.HiddenTests),
		Tests:        union(green.Tests, c.beyondSuite),
		ByExitStatus: green.ByExitStatus,
	}
}

// sendBack returns the event that starts phase fix, on the task's work with the tip merged in.
func (c *candidate) sendBack(ctx context.Context, why state.Refusal) (state.TaskEvent, error) {
	fmt.Fprintf(c.in.Log, "refused: %s\n", why.Reason)
	work := c.in.Work
	parent, err := c.trees.withoutJunk(ctx, work.Ground(), work.Green.Commit)
	if err != nil {
		return nil, err
	}
	e := state.LandingRefused{
		Of:        c.in.of(),
		Refusal:   why,
		Merge:     work.Green.Commit,
		Parents:   []string{parent},
		Conflicts: c.conflicts,
		Failing:   c.rules().Baseline.Failing,
	}
	if hasTip, err := c.in.Repo.History.Contains(ctx, work.Green.Commit, c.tip); hasTip || err != nil {
		return e, err
	}
	// The agent could not know what landed meanwhile. Only its first failure is
	// excused, though, or broken work would be paid for again at every landing.
	e.Blameless = len(c.conflicts) > 0 || !work.Clashed
	e.Parents = []string{parent, c.tip}
	e.Merge, err = c.trees.commitForFix(ctx, c.merged, e.Parents)
	return e, err
}

// union returns the strings of several lists, sorted and each once.
func union(lists ...[]string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(lists...))))
}

// without returns the strings of all that are not among others, in their order.
func without(all, others []string) []string {
	return slices.DeleteFunc(slices.Clone(all), func(s string) bool { return slices.Contains(others, s) })
}
