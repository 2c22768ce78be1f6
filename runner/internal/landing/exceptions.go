package landing

import (
	"cmp"
	"context"
	"errors"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/proof"
	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/internal/sys/pool"
	"github.com/loop/loop/runner/internal/toolchain"
	"github.com/loop/loop/runner/internal/toolchain/results"
	"github.com/loop/loop/runner/internal/toolchain/runners"
	"github.com/loop/loop/runner/state"
)

// exceptions returns all that needs approval in an offer that has passed its tests.
func (l *Landing) exceptions(ctx context.Context, o *offer, suite results.Reports) ([]state.Exception, error) {
	red := l.Work.Red
	project, err := l.projectBefore(o)
	if err != nil {
		return nil, err
	}
	changed := o.tree
	if len(o.Owed) > 0 {
		changed = o.merged
	}
	inFiles, errFiles := l.inChanges(l.Tip, changed, o.earlier, project.Concerns, project.In)
	junk, errJunk := l.junkExceptions(changed)
	lost, err := l.lost(ctx, o, suite)
	all := slices.Concat(l.Work.Asked, o.raised, inFiles, junk, lost)
	err = errors.Join(err, errFiles, errJunk)
	if red.Commit != "" && err == nil {
		// Settings that made the tests fail may have been put back since, and inline tests cannot be restored.
		inRed, errRed := l.inChanges(l.Work.Base, red.Commit, nil, project.Concerns, project.InSettings)
		inline, errInline := l.inChanges(red.Commit, l.Work.Green.Commit, nil, func(file string) bool { return red.Unseparated && !project.IsTest(file) }, project.In)
		all = slices.Concat(all, inRed, inline)
		err = errors.Join(errRed, errInline)
	}
	seen := map[string]bool{}
	return slices.DeleteFunc(all, func(e state.Exception) bool {
		again := seen[e.String()]
		seen[e.String()] = true
		return again
	}), err
}

// projectBefore returns how the offer's changes are read. A check that it brings is not yet one that it could weaken.
func (l *Landing) projectBefore(o *offer) (proof.Project, error) {
	rules := l.Rules
	rules.Checks = slices.DeleteFunc(o.before.Checks.Texts(), func(check string) bool {
		return slices.Contains(o.landed.Brings, check) || slices.Contains(rules.Baseline.FailingChecks, check)
	})
	project := rules.Project(l.Task)
	if project.Untested { // An audit has only the files to go by.
		paths, err := l.Repo.Paths(l.Tip)
		if err != nil {
			return project, err
		}
		project.Untested = !slices.ContainsFunc(paths, runners.HoldsTests)
	}
	var err error
	project.NewlyTested, err = toolchain.NewlyTested(l.Repo.At(l.Tip), l.Repo.At(o.tree))
	if err != nil {
		return project, err
	}
	return project.Between(l.Repo.At(l.Tip), l.Repo.At(o.tree))
}

// inChanges reads the changes between two trees. An owed file is compared with its earlier version, which has been judged.
func (l *Landing) inChanges(from, to string, earlier map[string]git.File, concerns func(string) bool, in func(proof.File) []state.Exception) ([]state.Exception, error) {
	changes, err := l.changes(from, to)
	var found []state.Exception
	for _, c := range changes {
		if !concerns(c.Path) {
			continue
		}
		before, errBefore := l.Repo.Content(cmp.Or(earlier[c.Path], c.From))
		after, errAfter := l.Repo.Content(c.To)
		own, errOwn := l.Repo.File(l.Work.Green.Commit, c.Path)
		err = errors.Join(err, errBefore, errAfter, errOwn)
		for _, e := range in(proof.File{Path: c.Path, Before: before, After: after}) {
			e.Version = own.Blob
			found = append(found, e)
		}
	}
	return found, err
}

// lost compares the tests that ran with those of the tip. Any that seem gone are looked for in a
// new run there, since a name may have a time or a random number in it.
func (l *Landing) lost(ctx context.Context, o *offer, suite results.Reports) ([]state.Exception, error) {
	if len(suite) == 0 {
		return nil, nil
	}
	now := proof.Inventory(suite)
	o.landed.Added = proof.Without(now, l.Rules.Baseline.Tests)
	o.landed.Gone = proof.Without(l.Rules.Baseline.Tests, now)
	if len(o.landed.Gone) == 0 {
		return nil, nil
	}
	r, err := l.Judges.Try(ctx, pool.Trial{
		Owner: l.Task.ID, Base: l.Tip, Commit: l.Tip, Commands: o.before.Suite.Texts(), Afresh: true, Log: l.Log, Excused: l.Rules.Excused(nil),
	})
	return proof.Lost(proof.Among(o.landed.Gone, proof.Inventory(r.Reports)), suite), err
}

// tryHidden runs the hidden tests, and adds them to the offer if they pass. Of a failure it gives away only the
// requirement. On the last attempt a review decides, because the tests may be what is wrong.
func (l *Landing) tryHidden(ctx context.Context, o *offer) (*state.Refusal, error) {
	w := l.Work
	if !l.Rules.Hidden || w.Red.Commit == "" || w.Red.Owed || len(o.Owed) > 0 {
		return nil, nil
	}
	if !w.Hidden.Kept || len(l.Hidden) == 0 {
		o.raised = append(o.raised, state.Exception{Kind: state.ExceptHidden, Subject: "none could be written", Detail: w.Hidden.Fault})
		return nil, nil
	}
	tests := maps.Clone(l.Hidden)
	for name := range l.Hidden { // a file of that name may have come since
		for there, _ := l.Repo.File(o.tree, name); there != (git.File{}); there, _ = l.Repo.File(o.tree, name) {
			content := tests[name]
			delete(tests, name)
			name = proof.AnotherName(name)
			tests[name] = content
		}
	}
	commands := l.Rules.HiddenCommands(tests)
	files := proof.HiddenFiles(tests)
	trial := pool.Trial{Owner: l.Task.ID, Base: l.Tip, Commit: o.commit, Commands: commands, Hidden: tests, Log: io.Discard, Excused: l.Rules.Excused(nil)}
	r, err := l.Judges.Try(ctx, trial)
	if err != nil || r.Refusal != nil {
		return r.Refusal, err
	}
	passed, refusal := l.Rules.Green(r.Reports, nil, files, !r.Reports.ByExitStatus())
	if refusal == nil { // the tree that lands has them, so that is the one for the suite
		trial.Commands = slices.Concat(o.Suite, o.Checks)
		trial.Doubt = l.Rules.Doubt(slices.Concat(o.Work.Green.Tests, passed))
		r, err = l.Judges.Try(ctx, trial)
		if err != nil || l.Rules.Passing(r.Reports, nil) != nil {
			o.raised = append(o.raised, state.Exception{Kind: state.ExceptHidden, Subject: "they pass, and the suite or a checkpoint fails with them"})
			return nil, err
		}
		o.hidden, o.Hidden, o.HiddenTests, o.Work.Green.Tests = tests, slices.Sorted(maps.Keys(tests)), commands, slices.Concat(o.Work.Green.Tests, passed)
		return nil, l.reportFlaky(proof.Among(r.Flaky, l.Rules.Baseline.Tests)) // any other name may be a hidden test's
	}
	reason := r.Reports.Hinted("a hidden test of " + cmp.Or(strings.Join(proof.FailedRequirements(l.Task, r.Reports, files), ", "), "what the task asks for") + " fails")
	if w.Failures+1 < l.Attempts {
		return &state.Refusal{Reason: reason, Detail: "You will not be shown it. Meet the requirement itself, for any input."}, nil
	}
	o.raised = append(o.raised, state.Exception{Kind: state.ExceptHidden, Subject: reason, Version: w.Green.Commit, Detail: "approve only if the hidden tests are wrong"})
	return nil, nil
}
