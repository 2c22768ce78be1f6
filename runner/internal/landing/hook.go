package landing

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"path"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/proof"
	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/internal/sys/pool"
	"github.com/loop/loop/runner/internal/sys/printed"
	"github.com/loop/loop/runner/internal/toolchain"
	"github.com/loop/loop/runner/internal/toolchain/runners"
	"github.com/loop/loop/runner/state"
)

// maxHookRuns leaves room for two formatters, each of which fails when it changes a file.
const maxHookRuns = 3

// passHook runs the pre-commit hook on the tree, and takes in what the hook rewrites.
// A file that is part of the hook runs as the tip has it, until the change to it is approved.
func passHook(ctx context.Context, c *candidate) (outcome, error) {
	if c.in.Hook == (git.Hook{}) {
		return outcome{}, nil
	}
	changes, err := c.trees.changes(c.tip, c.tree)
	if len(changes) == 0 || err != nil {
		return outcome{}, err
	}
	hook := hookRunner{hook: c.in.Hook, trees: c.trees, judges: c.in.Judges, owner: c.owner, log: c.in.Log}
	exceptions, parts, err := hook.readChanges(changes, c.in.Work.Green.Commit)
	if err != nil {
		return outcome{}, err
	}
	c.raised = append(c.raised, exceptions...)
	pending := c.in.Work.Unapproved(exceptions)
	hook.pinned = slices.DeleteFunc(slices.Clone(parts), func(file string) bool {
		return !slices.ContainsFunc(pending, func(e state.Exception) bool { return e.Subject == file })
	})

	tree, r, err := hook.runUntilSettled(ctx, c.tree)
	switch {
	case errors.Is(err, git.ErrHookMissing) && len(hook.pinned) < len(parts): // Its removal is approved.
		return outcome{}, nil
	case err != nil:
		return outcome{}, err
	case r.Refusal != nil && len(hook.pinned) > 0: // The task's version may be just what it takes to pass.
		for i := range pending {
			pending[i].Detail += "; without the change, " + r.Refusal.Reason + ": " + printed.LastLine(r.Refusal.Detail)
		}
		return outcome{kind: needsApproval, exceptions: pending}, nil
	case r.Refusal != nil:
		return refuseIf(r.Refusal), hook.checkEnvironment(ctx, r, c.in.Work)
	}
	c.hookRewrote = tree != c.tree
	return c.acceptRewrite(ctx, tree, "the pre-commit hook")
}

// A hookRunner runs the pre-commit hook on the trees of one task.
type hookRunner struct {
	hook   git.Hook
	trees  trees
	judges *pool.Pool
	owner  string
	log    io.Writer
	pinned []string // The hook sees these files as the tip has them.
}

// run runs the hook once, with what a tree changes staged on the tip.
// The hook is not shown a change to the task document, in which no agent could mend anything.
func (h hookRunner) run(ctx context.Context, tree string) (pool.HookResult, error) {
	t := h.trees
	unseen := slices.Clone(h.pinned)
	if t.document != "" {
		unseen = append(unseen, t.document)
	}
	tree, err := t.restore(ctx, tree, t.tip, unseen)
	if err != nil {
		return pool.HookResult{}, err
	}
	commit, err := t.commitWork(ctx, tree, t.tip)
	if err != nil {
		return pool.HookResult{}, err
	}
	trial := pool.HookTrial{Hook: h.hook, Owner: h.owner, Branch: t.spec.Branch(), Base: t.tip, Commit: commit, Log: h.log}
	r, err := h.judges.TryHook(ctx, trial)
	maps.DeleteFunc(r.Rewrites, func(file string, _ git.File) bool { return slices.Contains(unseen, file) })
	return r, err
}

// runUntilSettled runs the hook again while it fails and rewrites files. It returns the rewritten tree and the last result.
func (h hookRunner) runUntilSettled(ctx context.Context, tree string) (string, pool.HookResult, error) {
	for runs := 1; ; runs++ {
		r, err := h.run(ctx, tree)
		isHopeless := r.Refusal != nil && runs == maxHookRuns
		if err != nil || len(r.Rewrites) == 0 || isHopeless {
			return tree, r, err
		}
		fmt.Fprintf(h.log, "the hook has rewritten %s\n", listPaths(r.Rewrites))
		tree, err = h.trees.repo.Overlay(ctx, tree, r.Rewrites)
		if r.Refusal == nil || err != nil {
			return tree, r, err
		}
	}
}

// checkEnvironment returns an error if the hook lacks a program just as it did for the work that was
// sent back. The agent has then had its chance to mend a typo, and the environment is to blame.
func (h hookRunner) checkEnvironment(ctx context.Context, r pool.HookResult, work state.Work) error {
	if r.MissingProgram == "" || work.Phase != state.PhaseFix || len(work.Conflicts) > 0 {
		return nil
	}
	sentBack, _, err := h.trees.repo.Merge(ctx, work.Start, h.trees.tip)
	if err != nil {
		return err
	}
	earlier, err := h.run(ctx, sentBack)
	if earlier.MissingProgram == r.MissingProgram {
		return r.Unusable(h.hook)
	}
	return err
}

// readChanges returns an exception for each change to what the hook does, for the file's version in the commit work.
// It also returns the changed files that are part of the hook.
func (h hookRunner) readChanges(changes []git.Change, work string) ([]state.Exception, []string, error) {
	repo := h.trees.repo
	script := repo.Checkout.HookText(h.hook)
	var exceptions []state.Exception
	var parts []string
	for _, c := range changes {
		var detail string
		if isPartOfHook(h.hook, script, c.Path) {
			parts = append(parts, c.Path)
			detail = "it is part of the pre-commit hook"
		} else if toolchain.HasScripts(c.Path) {
			file, err := ReadFile(repo, c)
			if err != nil {
				return nil, nil, err
			}
			if affectsHook(file, script) {
				detail = "the pre-commit hook goes by what differs"
			}
		}
		if detail == "" {
			continue
		}
		version, err := repo.File(work, c.Path)
		if err != nil {
			return nil, nil, err
		}
		exceptions = append(exceptions, state.Exception{Kind: state.ExceptSettings, Subject: c.Path, Version: version.Blob, Detail: detail})
	}
	return exceptions, parts, nil
}

var hookSettings = []string{
	".pre-commit-config.y*ml", "*lefthook*.y*ml", "*lefthook*.toml", "*lefthook*.json",
	".lintstagedrc*", "lint-staged.config.*", ".overcommit.yml",
}

var hookFolder = regexp.MustCompile(`(?i)hook|husky`)

// isPartOfHook reports whether a file serves only a hook with some script: it is the hook, a script that
// the hook calls, a file in a folder for hooks, or the settings of a hook manager.
func isPartOfHook(hook git.Hook, script, file string) bool {
	own := []string{hook.Path, hook.Script}
	if slices.Contains(slices.Concat(own, slices.Concat(runners.Scripts(script))), file) {
		return true
	}
	for _, name := range own {
		if folder := path.Dir(name); hookFolder.MatchString(folder) && strings.HasPrefix(file, folder+"/") {
			return true
		}
	}
	return slices.ContainsFunc(hookSettings, func(glob string) bool {
		matches, _ := path.Match(glob, path.Base(file))
		return matches
	})
}

// affectsHook reports whether a manifest or a Makefile differs in what a hook's script runs,
// in the script that installs hooks, or in the settings of lint-staged.
func affectsHook(f proof.File, script string) bool {
	if !reflect.DeepEqual(lintStagedSettings(f.Before), lintStagedSettings(f.After)) {
		return true
	}
	project := proof.Project{IsTest: func(string) bool { return false }, Commands: []string{script, "prepare"}}
	return f.Before != nil && len(project.InSettings(f)) > 0
}

// lintStagedSettings returns nil for a file that has none, such as one that is not JSON.
func lintStagedSettings(manifest []byte) any {
	var settings struct {
		LintStaged any `json:"lint-staged"`
	}
	_ = json.Unmarshal(manifest, &settings)
	return settings.LintStaged
}
