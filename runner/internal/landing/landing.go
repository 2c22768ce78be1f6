// Package landing merges a task's work onto the tip of the branch, and tests the result.
// The steps of a landing are listed in steps.go.
//
// It moves no branch, and does not know the queue: it returns a commit that has passed, or says why there is none.
package landing

import (
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/loop/loop/runner/internal/branch/history"
	"github.com/loop/loop/runner/internal/proof"
	"github.com/loop/loop/runner/internal/report"
	"github.com/loop/loop/runner/internal/store"
	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/internal/sys/pool"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

// A Landing is one task's work, with all that is needed to judge it on the branch. Its methods do not change it.
type Landing struct {
	Repo   *git.Repo
	Judges *pool.Pool // Every command runs in one of these worktrees.
	Hook   git.Hook   // This pre-commit hook must pass, unless it is zero.
	Log    io.Writer
	// Record is told what holds whether or not the work lands, such as a flaky test. A train calls it concurrently.
	Record func(state.TaskEvent) error

	Spec     history.Spec
	Format   specs.Options // The task document is read with these options.
	Rules    proof.Rules
	Attempts int // The task may use this many attempts in all.

	Tip     string
	Debts   []state.Debt     // These are all the debts that are open at the tip.
	Earlier []state.TaskTest // These are the tests of the tasks that have landed.

	Node     state.Node
	Task     specs.Task
	Work     state.Work
	Rework   bool // The work answers a rejection, and ticks no task.
	Private  bool // Git ignores some of the spec's documents, so no commit may quote them.
	Hidden   store.HiddenTests
	Papers   report.Papers // These documents land with the work.
	With     []string      // These are the other tasks of the task's batch.
	Carrier  string        // This task's landing already has the work. Only [Landing.Attest] reads it.
	Reviewer string        // This agent has approved the carrier's work, and with that this task's.
}

// Try returns a [state.TaskLanded] or a [state.ReworkLanded] to record once the branch is
// at its commit. Any other event sends the task back to its attempt.
func (l *Landing) Try(ctx context.Context) (state.TaskEvent, error) {
	c := newCandidate(l, l.Tip)
	result, err := c.run(ctx, slices.Concat(prepareSteps, testSteps))
	if err != nil {
		return nil, err
	}
	return c.conclude(ctx, result)
}

// conclude returns the event for a candidate, given how its tests came out.
func (c *candidate) conclude(ctx context.Context, result outcome) (state.TaskEvent, error) {
	l := c.in
	if result.kind == passed {
		var err error
		result, err = c.run(ctx, []step{requireApprovals, requireReview})
		if err != nil {
			return nil, err
		}
	}
	switch result.kind {
	case refused:
		return c.sendBack(ctx, result.refusal)
	case needsApproval:
		fmt.Fprintf(l.Log, "exceptions: %v\n", result.exceptions)
		return state.ExceptionsRaised{Of: l.of(), Exceptions: result.exceptions}, nil
	case needsReview:
		return state.ReviewDue{Of: l.of()}, nil
	case reopened:
		return state.TestsReopened{Of: l.of(), Base: l.Tip, Owed: result.owed, Lesson: result.refusal}, nil
	case passed:
	}
	landed, err := c.commitLanding(ctx, l.Tip)
	if err != nil {
		return nil, err
	}
	if l.Rework {
		return state.ReworkLanded{Of: landed.Of, Commit: landed.Commit, Mended: landed.Mended}, nil
	}
	return landed, nil
}

// Attest returns the landing of a person's word, or of a task whose work has landed with its carrier.
// Its tree is the tip with the task's box ticked. Nothing is tested.
func (l *Landing) Attest(ctx context.Context) (state.TaskLanded, error) {
	landed := state.TaskLanded{Of: l.of(), Proof: state.Attested}
	if l.Carrier != "" {
		landed.Proof = state.Checked
		landed.Review.By = l.Reviewer
	}
	trees := newTrees(l, l.Tip)
	tree, err := trees.withDocument(ctx, l.Tip, true)
	if err != nil {
		return landed, err
	}
	if l.Node.Role.Traits().Papers == state.AttestedResults {
		tree, err = l.Papers.Onto(ctx, l.Repo, tree)
		if err != nil {
			return landed, err
		}
	}
	tick, err := trees.commitWork(ctx, tree, l.Tip)
	if err != nil {
		return landed, err
	}
	record := history.Record{Node: l.Node, Task: l.Task, Carrier: l.Carrier, Review: landed.Review}
	record.Work.Green.Proof = landed.Proof
	landed.Commit, err = l.Repo.Commit(ctx, tree, l.Spec.LandingMessage(record), l.Tip, tick)
	return landed, err
}

func (l *Landing) of() state.Of { return state.Of{Task: l.Task.ID} }
