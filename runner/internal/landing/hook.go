package landing

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/proof"
	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/internal/sys/pool"
	"github.com/loop/loop/runner/internal/sys/proc"
	"github.com/loop/loop/runner/internal/toolchain"
	"github.com/loop/loop/runner/internal/toolchain/results"
	"github.com/loop/loop/runner/internal/toolchain/runners"
	"github.com/loop/loop/runner/state"
)

// hookRuns leaves room for two formatters, each of which fails when it changes a file.
const hookRuns = 3

// passHook runs the pre-commit hook on the offer's tree, and takes in what that
// rewrites. It comes before the tests, so that those see the files which land.
// If it cannot pass before some exceptions are decided, it leaves those in the offer.
func (l *Landing) passHook(ctx context.Context, o *offer) (*state.Refusal, error) {
	if l.Hook == (git.Hook{}) {
		return nil, nil
	}
	changes, err := l.changes(l.Tip, o.tree)
	if len(changes) == 0 || err != nil {
		return nil, err
	}
	own, err := l.hookChanges(o, changes)
	if err != nil {
		return nil, err
	}
	// A part of the hook runs as the tip has it until its change is approved.
	pending := l.Work.Unapproved(o.raised)
	pinned := slices.DeleteFunc(slices.Clone(own), func(file string) bool {
		return !slices.ContainsFunc(pending, func(e state.Exception) bool { return e.Subject == file })
	})
	// It is not shown the task document, in which no agent could mend anything.
	unseen := slices.Clone(pinned)
	if l.Rules.Document != "" {
		unseen = append(unseen, l.Rules.Document)
	}
	before := o.tree
	for run := 1; ; run++ {
		r, err := l.runHook(ctx, o.tree, unseen)
		if errors.Is(err, git.ErrHookMissing) && len(pinned) < len(own) { // its removal is approved
			return nil, nil
		} else if err != nil {
			return nil, err
		}
		maps.DeleteFunc(r.Rewrites, func(file string, _ git.File) bool { return slices.Contains(unseen, file) })
		failed := r.Refusal != nil && (len(r.Rewrites) == 0 || run == hookRuns)
		switch {
		case failed && len(pinned) > 0: // the task's version may be just what it takes to pass
			for _, e := range pending {
				e.Detail += "; without the change, " + r.Refusal.Reason + ": " + proc.LastLine(r.Refusal.Detail)
				o.Exceptions = append(o.Exceptions, e)
			}
			return nil, nil
		case failed:
			return r.Refusal, l.recurringLack(ctx, r, unseen)
		}
		if len(r.Rewrites) > 0 {
			fmt.Fprintf(l.Log, "the hook has rewritten %s\n", strings.Join(slices.Sorted(maps.Keys(r.Rewrites)), ", "))
			o.tree, err = l.Repo.Overlay(ctx, o.tree, r.Rewrites)
			if err != nil {
				return nil, err
			}
		}
		if r.Refusal == nil {
			o.rewritten = o.tree != before
			return l.renewRed(ctx, o, before, "the pre-commit hook")
		}
	}
}

// recurringLack returns an error if the hook lacks a program just as it did for the work that was
// sent back. The agent has then had its chance to mend a typo, and the environment is to blame.
func (l *Landing) recurringLack(ctx context.Context, r pool.HookResult, unseen []string) error {
	if r.Lacks == "" || l.Work.Phase != state.PhaseFix || len(l.Work.Conflicts) > 0 {
		return nil
	}
	sentBack, _, err := l.Repo.Merge(ctx, l.Work.Start, l.Tip)
	if err != nil {
		return err
	}
	earlier, err := l.runHook(ctx, sentBack, unseen)
	if earlier.Lacks == r.Lacks {
		return r.Unusable(l.Hook)
	}
	return err
}

func (l *Landing) runHook(ctx context.Context, tree string, pinned []string) (pool.HookResult, error) {
	tree, err := l.without(ctx, tree, pinned)
	if err != nil {
		return pool.HookResult{}, err
	}
	commit, err := l.Repo.Commit(ctx, tree, l.Spec.WorkMessage(l.Task.ID, l.Task.Title, state.PhaseGreen), l.Tip)
	if err != nil {
		return pool.HookResult{}, err
	}
	return l.Judges.TryHook(ctx, pool.HookTrial{Hook: l.Hook, Owner: l.Task.ID, Branch: l.Spec.Branch(), Base: l.Tip, Commit: commit, Log: l.Log})
}

var hookSettings = []string{".pre-commit-config.y*ml", "*lefthook*.y*ml", "*lefthook*.toml", "*lefthook*.json", ".lintstagedrc*", "lint-staged.config.*", ".overcommit.yml"}

var forHooks = regexp.MustCompile(`(?i)hook|husky`)

// isPartOf reports whether a file is nothing but the hook: a script that it is or calls, its settings, or in a folder for hooks.
func isPartOf(hook git.Hook, text, file string) bool {
	isSettings := func(glob string) bool {
		matches, _ := path.Match(glob, path.Base(file))
		return matches
	}
	isBeside := func(script string) bool {
		folder := path.Dir(script)
		return forHooks.MatchString(folder) && strings.HasPrefix(file, folder+"/")
	}
	own := []string{hook.Path, hook.Script}
	return slices.Contains(slices.Concat(own, slices.Concat(runners.Scripts(text))), file) || slices.ContainsFunc(own, isBeside) || slices.ContainsFunc(hookSettings, isSettings)
}

// hookChanges raises an exception for each change to what the hook does, and returns the files that are part of it.
func (l *Landing) hookChanges(o *offer, changes []git.Change) (own []string, err error) {
	text := l.Repo.Checkout.HookText(l.Hook)
	for _, c := range changes {
		detail := ""
		switch {
		case isPartOf(l.Hook, text, c.Path):
			own = append(own, c.Path)
			detail = "it is part of the pre-commit hook"
		case toolchain.HasScripts(c.Path):
			before, errBefore := l.Repo.Content(c.From)
			after, errAfter := l.Repo.Content(c.To)
			err = errors.Join(err, errBefore, errAfter)
			if changesHook(proof.File{Path: c.Path, Before: before, After: after}, text) {
				detail = "the pre-commit hook goes by what differs"
			}
		}
		if detail != "" {
			version, errVersion := l.Repo.File(l.Work.Green.Commit, c.Path)
			o.raised = append(o.raised, state.Exception{Kind: state.ExceptSettings, Subject: c.Path, Version: version.Blob, Detail: detail})
			err = errors.Join(err, errVersion)
		}
	}
	return own, err
}

// changesHook reports whether a manifest or a Makefile differs in what a hook runs, in the script that installs hooks, or in their settings.
func changesHook(f proof.File, hook string) bool {
	type settings struct {
		LintStaged any `json:"lint-staged"`
	}
	var before, after settings
	_, _ = json.Unmarshal(f.Before, &before), json.Unmarshal(f.After, &after) // a Makefile has none
	project := proof.Project{IsTest: func(string) bool { return false }, Commands: []string{hook, "prepare"}}
	return !reflect.DeepEqual(before, after) || f.Before != nil && len(project.InSettings(f)) > 0
}

// renewRed keeps the proof true if frozen tests have been rewritten since the tree before, by the hook or the formatter.
// They make a new red commit, and must fail on that too.
func (l *Landing) renewRed(ctx context.Context, o *offer, before, by string) (*state.Refusal, error) {
	red, green := &o.Work.Red, &o.Work.Green
	if o.tree == before || green.Proof != state.RedGreen {
		return nil, nil
	}
	changes, errChanges := l.Repo.Changes(before, o.tree)
	base, errBase := l.Repo.Resolve(ctx, red.Commit+"^")
	err := errors.Join(errChanges, errBase)
	tests := map[string]git.File{}
	for _, c := range changes {
		// A file that other work has added to has tests that were never this task's.
		frozen, errFrozen := l.Repo.File(red.Commit, c.Path)
		err = errors.Join(err, errFrozen)
		if frozen == c.From && slices.Contains(red.Files, c.Path) {
			tests[c.Path] = c.To
		}
	}
	if len(tests) == 0 || err != nil {
		return nil, err
	}
	tree, err := l.Repo.Overlay(ctx, red.Commit, tests)
	if err == nil {
		red.Commit, err = l.Repo.Commit(ctx, tree, l.Spec.RedMessage(l.Task), base)
	}
	if err != nil {
		return nil, err
	}
	r, err := l.try(ctx, red.Commit, red.Commands, nil)
	if r.Refusal != nil || err != nil {
		return r.Refusal, err
	}
	why := proof.NotFailing(r.Reports)
	failing := r.Reports.Failing()
	if i := slices.IndexFunc(red.Tests, func(id string) bool { return !slices.Contains(failing, id) }); i >= 0 {
		why = cmp.Or(why, results.ShortName(red.Tests[i])+" does not")
	}
	if why != "" {
		return &state.Refusal{
			Reason: "its tests, as " + by + " rewrites them, must fail without the change, and " + why,
			Detail: "Write them so that it leaves them as they are: " + strings.Join(slices.Sorted(maps.Keys(tests)), ", "),
		}, nil
	}
	green.Commit, err = l.Repo.Commit(ctx, o.tree, l.Spec.WorkMessage(l.Task.ID, l.Task.Title, state.PhaseGreen), red.Commit, green.Commit)
	return nil, err
}
