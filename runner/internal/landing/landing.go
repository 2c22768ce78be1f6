// Package landing merges a task's work onto the branch's tip, and tests the result.
//
// It moves no branch: it offers a commit that has passed, or says why there is none.
package landing

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/git"
	"github.com/loop/loop/runner/internal/history"
	"github.com/loop/loop/runner/internal/judge"
	"github.com/loop/loop/runner/internal/pool"
	"github.com/loop/loop/runner/internal/testrun"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

// A Landing is one task's try for the branch.
type Landing struct {
	Repo   *git.Repo
	Judges *pool.Pool
	Log    io.Writer
	Spec   history.Spec
	Rules  judge.Rules
	Task   specs.Task
	Work   state.Work
	Tip    string
}

// Try returns a [state.TaskLanded] to record once the branch is at its commit, or a [state.LandingRefused].
func (l Landing) Try(ctx context.Context) (state.TaskEvent, error) {
	fmt.Fprintf(l.Log, "\n── landing on %.10s\n", l.Tip)
	merged, conflicts, err := l.Repo.Merge(ctx, l.Work.Green.Commit, l.Tip)
	if err != nil {
		return nil, err
	}
	if conflicts = slices.DeleteFunc(conflicts, func(path string) bool { return path == l.Rules.Document }); len(conflicts) > 0 {
		return l.sendBack(ctx, merged, conflicts, &state.Refusal{
			Reason: "it conflicts with the branch in " + strings.Join(conflicts, ", "),
			Detail: "Resolve each conflict so that both sides keep their meaning, and remove the markers.",
		})
	}
	changes, err := l.Repo.Changes(l.Tip, merged)
	if err != nil {
		return nil, err
	}
	if l.Task.Kind != specs.Check && !slices.ContainsFunc(changes, func(c git.Change) bool { return c.Path != l.Rules.Document }) {
		return l.sendBack(ctx, merged, nil, &state.Refusal{Reason: "it would change nothing on the branch"})
	}
	tree, err := l.withDocument(ctx, merged, l.Task.ID)
	if err != nil {
		return nil, err
	}
	commit, err := l.Repo.Commit(ctx, tree, l.Spec.TaskMessage(l.Task, l.Work, l.Rules.Suite), l.Tip, l.Work.Green.Commit)
	if err != nil {
		return nil, err
	}
	suite, refusal, err := l.test(ctx, commit)
	if err != nil {
		return nil, err
	} else if refusal != nil {
		refusal.Reason = "on the merged tree, " + refusal.Reason
		return l.sendBack(ctx, merged, nil, refusal)
	}
	return state.TaskLanded{
		Of: state.Of{Task: l.Task.ID}, Commit: commit, Proof: l.Work.Green.Proof,
		ByExitStatus: l.Work.Green.ByExitStatus, Mended: l.Rules.Mended(suite),
	}, nil
}

// Attest returns the landing of a person's word: the tip with the task's box ticked, and nothing else.
func (l Landing) Attest(ctx context.Context) (state.TaskLanded, error) {
	landed := state.TaskLanded{Of: state.Of{Task: l.Task.ID}, Proof: state.Attested}
	tree, err := l.withDocument(ctx, l.Tip, l.Task.ID)
	if err != nil {
		return landed, err
	}
	tick, err := l.Repo.Commit(ctx, tree, l.Spec.WorkMessage(l.Task.ID, l.Task.Title, state.PhaseGreen), l.Tip)
	if err != nil {
		return landed, err
	}
	landed.Commit, err = l.Repo.Commit(ctx, tree, l.Spec.TaskMessage(l.Task, state.Work{Green: state.Green{Proof: state.Attested}}, nil), l.Tip, tick)
	return landed, err
}

// test runs the task's tests and the suite, and returns the suite's reports.
func (l Landing) test(ctx context.Context, commit string) (testrun.Reports, *state.Refusal, error) {
	own := slices.DeleteFunc(slices.Clone(l.Work.Green.Commands), func(c string) bool { return slices.Contains(l.Rules.Suite, c) })
	reports, refusal, err := l.Judges.Test(ctx, l.Task.ID, l.Tip, commit, slices.Concat(own, l.Rules.Suite), l.Log)
	if refusal != nil || err != nil {
		return nil, refusal, err
	}
	return reports[len(own):], l.Rules.Passing(reports, l.Work.Green.Tests), nil
}

// withDocument puts in the tip's task document, which is never merged as text, and ticks tasks in it.
func (l Landing) withDocument(ctx context.Context, tree string, tick ...string) (string, error) {
	if l.Rules.Document == "" {
		return l.Repo.Overlay(ctx, tree, nil)
	}
	file, errFile := l.Repo.File(l.Tip, l.Rules.Document)
	content, errContent := l.Repo.Read(l.Tip, l.Rules.Document)
	if err := errors.Join(errFile, errContent); err != nil {
		return "", err
	}
	file, err := l.Repo.Store(ctx, specs.Tick(content, tick...), file)
	if err != nil {
		return "", err
	}
	return l.Repo.Overlay(ctx, tree, map[string]git.File{l.Rules.Document: file})
}

// sendBack prepares phase fix: the task's work with the tip merged in.
func (l Landing) sendBack(ctx context.Context, merged string, conflicts []string, why *state.Refusal) (state.TaskEvent, error) {
	fmt.Fprintf(l.Log, "refused: %s\n", why.Reason)
	work := l.Work.Green.Commit
	e := state.LandingRefused{Of: state.Of{Task: l.Task.ID}, Refusal: *why, Merge: work, Parents: []string{work}, Conflicts: conflicts, Failing: l.Rules.Baseline.Failing}
	if current, err := l.Repo.Contains(ctx, work, l.Tip); current || err != nil {
		return e, err
	}
	// The agent could not know what landed meanwhile. Only its first failure is
	// excused, though, or broken work would be paid for again at every landing.
	e.Blameless, e.Parents = len(conflicts) > 0 || !l.Work.Clashed, []string{work, l.Tip}
	tree, err := l.withDocument(ctx, merged)
	if err != nil {
		return nil, err
	}
	if e.Merge, err = l.Repo.Commit(ctx, tree, l.Spec.WorkMessage(l.Task.ID, l.Task.Title, state.PhaseFix), e.Parents...); err != nil {
		return nil, err
	}
	return e, l.Repo.SetRef(ctx, l.Spec.Keep(l.Task.ID, "merge", e.Merge), e.Merge)
}
