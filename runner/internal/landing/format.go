package landing

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/proof"
	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/internal/sys/pool"
	"github.com/loop/loop/runner/internal/toolchain/results"
	"github.com/loop/loop/runner/state"
)

// formatFiles has the project's formatters rewrite the task's files.
func formatFiles(ctx context.Context, c *candidate) (outcome, error) {
	files, err := c.formatChanges(ctx, c.tip, c.tree)
	if err != nil {
		return outcome{}, err
	}
	// A formatter may be the task's own work, so it may change only the layout of a frozen test.
	for _, name := range c.record.Work.Red.Files {
		frozen, errFrozen := c.in.Repo.Read(c.tree, name)
		formatted, errFormatted := c.in.Repo.Content(files[name])
		if err := errors.Join(errFrozen, errFormatted); err != nil {
			return outcome{}, err
		}
		if c.rules().IsTestFile(c.in.Task, name) && proof.MayWeaken(proof.File{Path: name, Before: frozen, After: formatted}) {
			delete(files, name)
		}
	}
	if len(files) == 0 {
		return outcome{}, nil
	}
	fmt.Fprintf(c.in.Log, "formatted %s\n", listPaths(files))
	tree, err := c.in.Repo.Overlay(ctx, c.tree, files)
	if err != nil {
		return outcome{}, err
	}
	return c.acceptRewrite(ctx, tree, "the formatter")
}

// formatChanges returns the files that differ between two trees and that the formatters would write otherwise, as they write them.
func (c *candidate) formatChanges(ctx context.Context, from, to string) (map[string]git.File, error) {
	changes, err := c.trees.changes(from, to)
	if err != nil {
		return nil, err
	}
	formatting := pool.Formatting{Owner: c.owner, Base: c.tip, Tree: to, Formatters: c.commands.after.Formatters, Log: c.in.Log}
	return c.in.Judges.FormatChanges(ctx, formatting, changes)
}

// acceptRewrite replaces the candidate's tree with one that the hook or a formatter has rewritten.
// To keep the proof true, frozen tests that were rewritten make a new red commit, and must fail on that too.
func (c *candidate) acceptRewrite(ctx context.Context, tree, rewriter string) (outcome, error) {
	before := c.tree
	c.tree = tree
	red, green := &c.record.Work.Red, &c.record.Work.Green
	if tree == before || green.Proof != state.RedGreen {
		return outcome{}, nil
	}
	tests, err := c.trees.rewrittenTests(*red, before, tree)
	if len(tests) == 0 || err != nil {
		return outcome{}, err
	}
	red.Commit, err = c.trees.amendRed(ctx, red.Commit, tests)
	if err != nil {
		return outcome{}, err
	}
	r, err := c.tester().run(ctx, red.Commit, red.Commands, nil)
	if r.Refusal != nil || err != nil {
		return refuseIf(r.Refusal), err
	}
	if why := whyNotRed(r.Reports, red.Tests); why != "" {
		return refuseIf(&state.Refusal{
			Reason: "its tests, as " + rewriter + " rewrites them, must fail without the change, and " + why,
			Detail: "Write them so that it leaves them as they are: " + listPaths(tests),
		}), nil
	}
	green.Commit, err = c.trees.commitWork(ctx, tree, red.Commit, green.Commit)
	return outcome{}, err
}

// whyNotRed says why reports do not show each of some tests failing, or returns "".
func whyNotRed(reports results.Reports, tests []string) string {
	if why := proof.NotFailing(reports); why != "" {
		return why
	}
	if others := without(tests, reports.Failing()); len(others) > 0 {
		return results.ShortName(others[0]) + " does not"
	}
	return ""
}

// rewrittenTests returns the new versions of the frozen tests that differ between two trees.
// It leaves out a file that other work has added to, since that has tests which were never this task's.
func (t trees) rewrittenTests(red state.Red, before, after string) (map[string]git.File, error) {
	changes, err := t.repo.Changes(before, after)
	if err != nil {
		return nil, err
	}
	tests := map[string]git.File{}
	for _, c := range changes {
		frozen, err := t.repo.File(red.Commit, c.Path)
		if err != nil {
			return nil, err
		}
		if frozen == c.From && slices.Contains(red.Files, c.Path) {
			tests[c.Path] = c.To
		}
	}
	return tests, nil
}

// amendRed returns a commit to take the place of a red one, with new versions of some tests.
func (t trees) amendRed(ctx context.Context, red string, tests map[string]git.File) (string, error) {
	parent, err := t.repo.Resolve(ctx, red+"^")
	if err != nil {
		return "", err
	}
	tree, err := t.repo.Overlay(ctx, red, tests)
	if err != nil {
		return "", err
	}
	return t.commitRed(ctx, tree, parent)
}

func listPaths(files map[string]git.File) string {
	return strings.Join(slices.Sorted(maps.Keys(files)), ", ")
}
