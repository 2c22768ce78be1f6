package landing

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/loop/loop/runner/internal/proof"
	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/internal/toolchain"
	"github.com/loop/loop/runner/internal/toolchain/runners"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

// requireApprovals gathers all the exceptions of the work, and holds it back until each is approved.
func requireApprovals(ctx context.Context, c *candidate) (outcome, error) {
	changed := c.tree
	if len(c.record.Owed) > 0 { // Owed tests are judged now, although they stay off the tree.
		changed = c.merged
	}
	reader, err := c.exceptionReader()
	if err != nil {
		return outcome{}, err
	}
	inWork, errWork := reader.inWork(c.tip, changed, c.owedVersions)
	junk, errJunk := c.trees.junkExceptions(changed, c.in.Work)
	inventory, errInventory := c.tester().compareInventory(ctx, c.suite, c.commands.before.Suite.Texts())
	inRed, errRed := reader.inRed(c.changes)
	if err := errors.Join(errWork, errJunk, errInventory, errRed); err != nil {
		return outcome{}, err
	}
	c.event.Added = inventory.added
	c.event.Gone = inventory.gone
	// A test can have moved or been renamed only if an old test file has changed. Otherwise a new test has merely taken its name.
	editsOldTest := func(change git.Change) bool { return !change.IsNew() && runners.HoldsTests(change.Path) }
	if len(inWork) == 0 && slices.ContainsFunc(c.changes, editsOldTest) {
		c.record.Renamed = reader.project.Renamed(inventory.gone, inventory.added)
	}
	lost := slices.DeleteFunc(inventory.lost, func(e state.Exception) bool {
		return e.Kind == state.ExceptRemoved && slices.Contains(c.record.Renamed, e.Subject)
	})
	c.record.Exceptions = distinct(slices.Concat(c.in.Work.Asked, c.raised, inWork, junk, lost, inRed, c.in.examination().Doubts))
	if pending := c.in.Work.Unapproved(c.record.Exceptions); len(pending) > 0 {
		return outcome{kind: needsApproval, exceptions: pending}, nil
	}
	return outcome{}, nil
}

// requireReview holds the work back until this very version of it has had its review.
func requireReview(_ context.Context, c *candidate) (outcome, error) {
	if c.in.Rules.Review && c.in.Work.LacksReview() {
		return outcome{kind: needsReview}, nil
	}
	return outcome{}, nil
}

// examination returns what was found in the work as it is to land, if it was examined.
func (l *Landing) examination() state.Examination {
	if !l.Work.IsExamined() {
		return state.Examination{}
	}
	return l.Work.Examined
}

// approval returns the review that has approved the work as it is to land, if one has.
func (l *Landing) approval() state.Review {
	if review := l.Work.Review; review.IsApproval() && review.Commit == l.Work.Green.Commit {
		return state.Review{By: review.By, Criteria: review.Criteria}
	}
	return state.Review{}
}

// distinct keeps the first exception of each kind and subject.
func distinct(exceptions []state.Exception) []state.Exception {
	var kept []state.Exception
	seen := map[string]bool{}
	for _, e := range exceptions {
		if !seen[e.String()] {
			seen[e.String()] = true
			kept = append(kept, e)
		}
	}
	return kept
}

// An exceptionReader finds the exceptions that the files of one task's work show.
type exceptionReader struct {
	trees   trees
	work    state.Work
	project proof.Project
}

func (c *candidate) exceptionReader() (exceptionReader, error) {
	rules := c.rules()
	// A check that the work brings, or that fails already, is not one that it could weaken.
	rules.Checks = without(c.commands.before.Checks.Texts(), slices.Concat(c.commands.brings, rules.Baseline.FailingChecks))
	project, err := ProjectBetween(c.in.Repo, rules.Project(c.in.Task), c.tip, c.tree)
	project.Change = c.change.Change
	return exceptionReader{trees: c.trees, work: c.in.Work, project: project}, err
}

// inWork reads what would land. An owed file is compared with its version in owed, which has been judged before.
func (r exceptionReader) inWork(tip, tree string, owed map[string]git.File) ([]state.Exception, error) {
	changes, err := r.trees.changes(tip, tree)
	if err != nil {
		return nil, err
	}
	for i, c := range changes {
		changes[i].From = cmp.Or(owed[c.Path], c.From)
	}
	return r.read(changes, r.project.Concerns, r.project.In)
}

// inRed reads what the landed tree may not show. Settings that made the tests fail may have been put back since,
// a snapshot may have been written after them, and tests that share a file with code could not be frozen.
func (r exceptionReader) inRed(landing []git.Change) ([]state.Exception, error) {
	red := r.work.Red
	if red.Commit == "" {
		return nil, nil
	}
	untilRed, errUntil := r.trees.changes(r.work.Base, red.Commit)
	sinceRed, errSince := r.trees.changes(red.Commit, r.work.Green.Commit)
	if err := errors.Join(errUntil, errSince); err != nil {
		return nil, err
	}
	isOwn := func(file string) bool {
		return slices.ContainsFunc(landing, func(c git.Change) bool { return c.Path == file })
	}
	isInline := func(file string) bool {
		isRed := slices.ContainsFunc(untilRed, func(c git.Change) bool { return c.Path == file })
		return isRed && toolchain.MayHaveInlineTests(file) && !r.project.IsTest(file)
	}
	settings, errSettings := r.read(untilRed, r.project.Concerns, r.project.InSettings)
	snapshots, errSnapshots := r.read(sinceRed, func(file string) bool { return isOwn(file) && r.project.IsTest(file) }, r.project.WrittenWithCode)
	inline, errInline := r.read(sinceRed, isInline, r.project.In)
	return slices.Concat(settings, snapshots, inline), errors.Join(errSettings, errSnapshots, errInline)
}

// read applies a rule to the changes that concern it. Each exception holds for the version of its file that the work has.
func (r exceptionReader) read(
	changes []git.Change, concerns func(path string) bool, rule func(proof.File) []state.Exception,
) ([]state.Exception, error) {
	var found []state.Exception
	for _, c := range changes {
		if !concerns(c.Path) {
			continue
		}
		file, err := ReadFile(r.trees.repo, c)
		if err != nil {
			return nil, err
		}
		version, err := r.trees.repo.File(r.work.Green.Commit, c.Path)
		if err != nil {
			return nil, err
		}
		for _, e := range rule(file) {
			e.Version = version.Blob
			found = append(found, e)
		}
	}
	return found, nil
}

// A Change is what the rules make of the difference between two trees.
type Change struct {
	// Rules know which of its files are only named like tests.
	Rules proof.Rules
	proof.Change
}

// ReadChange sorts the files of a task's change. An audit does so in the same way.
func ReadChange(repo *git.Repo, rules proof.Rules, task specs.Task, from, to string) (Change, error) {
	changes, err := repo.Changes(from, to)
	if err != nil {
		return Change{}, err
	}
	diff := proof.Diff{Before: repo.At(from), After: repo.At(to)}
	for _, c := range changes {
		diff.Paths = append(diff.Paths, c.Path)
	}
	rules, err = rules.ForChange(diff)
	if err != nil {
		return Change{}, err
	}
	sorted, err := rules.Sort(task, diff)
	return Change{Rules: rules, Change: sorted}, err
}

// ProjectBetween completes a project with what the trees on both sides of a landing show of it.
// An audit reads a landing by the same project, so that it finds no exception which the landing could not.
func ProjectBetween(repo *git.Repo, project proof.Project, from, to string) (proof.Project, error) {
	if project.Untested {
		paths, err := repo.Paths(from)
		if err != nil {
			return project, err
		}
		project.Untested = !slices.ContainsFunc(paths, runners.HoldsTests)
	}
	var err error
	project.NewlyTested, err = toolchain.NewlyTested(repo.At(from), repo.At(to))
	if err != nil {
		return project, err
	}
	return project.Between(repo.At(from), repo.At(to))
}

// ReadFile returns the contents of a file on both sides of a change.
func ReadFile(repo *git.Repo, c git.Change) (proof.File, error) {
	before, errBefore := repo.Content(c.From)
	after, errAfter := repo.Content(c.To)
	return proof.File{Path: c.Path, Before: before, After: after}, errors.Join(errBefore, errAfter)
}
