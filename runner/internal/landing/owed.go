package landing

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/branch"
	"github.com/loop/loop/runner/internal/proof"
	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/internal/toolchain/runners"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

// open returns the debts that the task has had, and that nothing has paid since.
func (l *Landing) open() []state.Debt {
	return slices.DeleteFunc(slices.Clone(l.Debts), func(d state.Debt) bool { return !slices.Contains(branch.OwedPaths(l.Work.Owed), d.File) })
}

// without returns a tree with files as the tip has them.
func (l *Landing) without(ctx context.Context, tree string, paths []string) (_ string, err error) {
	files := map[string]git.File{}
	for _, path := range paths {
		files[path], err = l.Repo.File(l.Tip, path)
		if err != nil {
			return "", err
		}
	}
	return l.Repo.Overlay(ctx, tree, files)
}

// incur keeps the tests of a red task off the tree, as debts. If another task has come to owe one of
// its files meanwhile, the two cannot be merged as text, and the tests are written again on that.
func (l *Landing) incur(ctx context.Context, o *offer, conflicts []string) (_ state.TaskEvent, err error) {
	red := l.Work.Red
	unseen := slices.DeleteFunc(slices.Clone(l.Debts), func(d state.Debt) bool {
		return !slices.Contains(red.Files, d.File) || slices.ContainsFunc(l.Work.Owed, func(had state.Debt) bool { return had.File == d.File && had.Red == d.Red })
	})
	if clashes := slices.Concat(branch.OwedPaths(unseen), conflicts); len(clashes) > 0 {
		return state.TestsReopened{Of: l.of(), Base: l.Tip, Owed: state.Settle(l.open(), unseen, nil), Lesson: state.Refusal{Reason: fmt.Sprintf(
			"Another task has changed %s too. The worktree now has its version and none of your work, which is in commit %.12s", strings.Join(clashes, ", "), red.Commit)}}, nil
	}
	for _, file := range red.Files {
		o.landed.Owes = append(o.landed.Owes, state.Debt{File: file, Tasks: []string{l.Task.ID}, Red: red.Commit, Commands: red.Commands, Tests: red.Tests})
	}
	o.earlier, err = branch.OwedFiles(ctx, l.Repo, l.open(), l.Tip)
	if err != nil {
		return nil, err
	}
	o.own, o.Owed = nil, red.Files
	o.tree, err = l.without(ctx, o.tree, red.Files)
	return nil, err
}

// A payment is owed files that pass on a tree.
type payment struct {
	files            map[string]git.File
	commands, passed []string
	byExitStatus     bool
}

// pay leaves on the tree those owed files that pass on it, and no others.
func (l *Landing) pay(ctx context.Context, o *offer) (refusal *state.Refusal, err error) {
	debts := l.open()
	if l.Work.Red.Owed { // it has proved only what it pays
		o.Work.Red = state.Red{}
		o.Work.Green = state.Green{Commit: l.Work.Green.Commit, Proof: state.Checked}
	}
	if len(debts) == 0 {
		return nil, nil
	}
	if l.Work.Red.Owed || l.Task.Kind == specs.Check { // its commands passed with files that may not land
		o.own = nil
		o.Work.Green.Commands = nil
		o.Work.Green.Tests = nil
	}
	versions, err := l.versions(ctx, o, debts)
	if err != nil {
		return nil, err
	}
	o.tree, err = l.without(ctx, o.tree, branch.OwedPaths(debts))
	if err != nil {
		return nil, err
	}
	p, refusal, err := l.payable(ctx, o.tree, debts, versions)
	if err != nil || l.Node.Role.Traits().CollectsDebts && refusal != nil {
		return refusal, err
	}
	if len(p.files) == 0 {
		return nil, nil
	}
	o.Paid = slices.Sorted(maps.Keys(p.files))
	o.tree, err = l.Repo.Overlay(ctx, o.tree, p.files)
	if err != nil || o.Work.Red.Commit != "" {
		return nil, err
	}
	return nil, l.credit(ctx, o, p)
}

// versions returns each owed file as it would land: the task's own, if it has edited it.
func (l *Landing) versions(ctx context.Context, o *offer, debts []state.Debt) (versions map[string]git.File, err error) {
	o.earlier, err = branch.OwedFiles(ctx, l.Repo, debts, l.Tip)
	if err != nil {
		return nil, err
	}
	versions = maps.Clone(o.earlier)
	changes, err := l.Repo.Changes(l.Tip, o.tree)
	for _, c := range changes {
		if i := slices.IndexFunc(debts, func(d state.Debt) bool { return d.File == c.Path }); i >= 0 {
			// A later task may have added to the debt, and then that version stands.
			if slices.ContainsFunc(l.Work.Owed, func(had state.Debt) bool { return had.File == c.Path && had.Red == debts[i].Red }) {
				versions[c.Path] = c.To
			}
		}
	}
	return versions, err
}

// payable tries all the debts, and then each file of tests with the files that only support some. The refusal is that of them all.
func (l *Landing) payable(ctx context.Context, bare string, debts []state.Debt, versions map[string]git.File) (payment, *state.Refusal, error) {
	all, refusal, err := l.tryDebts(ctx, bare, debts, versions, branch.OwedCommands(debts))
	holdsTests := func(d state.Debt) bool {
		return runners.HoldsTests(d.File) || strings.Contains(strings.Join(d.Commands, " "), d.File)
	}
	tests := slices.DeleteFunc(slices.Clone(debts), func(d state.Debt) bool { return !holdsTests(d) })
	if refusal == nil || err != nil || len(tests) < 2 {
		return all, refusal, err
	}
	some := payment{files: map[string]git.File{}}
	for _, d := range tests {
		commands := runners.Narrow(l.Rules.Suite, []string{d.File})
		if slices.Equal(commands, l.Rules.Suite) {
			commands = d.Commands
		}
		p, _, err := l.tryDebts(ctx, bare, append(slices.DeleteFunc(slices.Clone(debts), holdsTests), d), versions, commands)
		if err != nil {
			return some, nil, err
		}
		maps.Copy(some.files, p.files)
		some.commands, some.passed, some.byExitStatus = append(some.commands, p.commands...), append(some.passed, p.passed...), some.byExitStatus || p.byExitStatus
	}
	some.commands = slices.Compact(some.commands)
	return some, refusal, nil
}

func (l *Landing) tryDebts(ctx context.Context, bare string, debts []state.Debt, versions map[string]git.File, commands []string) (payment, *state.Refusal, error) {
	fmt.Fprintf(l.Log, "owed: %s\n", strings.Join(branch.OwedPaths(debts), ", "))
	p := payment{files: map[string]git.File{}, commands: commands}
	for _, d := range debts {
		p.files[d.File] = versions[d.File]
	}
	commit, files, err := l.commitWith(ctx, bare, p.files, l.Spec.WorkMessage(l.Task.ID, l.Task.Title, state.PhaseGreen))
	if err != nil {
		return payment{}, nil, err
	}
	// A command may select among a file's tests, and one that it leaves out could break the branch.
	if whole := runners.Narrow(l.Rules.Suite, slices.DeleteFunc(branch.OwedPaths(debts), func(f string) bool { return !runners.HoldsTests(f) })); !slices.Equal(whole, commands) {
		commands = slices.Concat(commands, whole)
	}
	r, err := l.try(ctx, commit, commands, nil)
	if r.Refusal == nil && err == nil {
		p.byExitStatus = r.Reports[:len(p.commands)].ByExitStatus()
		p.passed, r.Refusal = l.Rules.Green(r.Reports[:len(p.commands)], nil, files, !p.byExitStatus)
	}
	if r.Refusal == nil && err == nil {
		r.Refusal = l.Rules.Passing(r.Reports, nil)
	}
	if r.Refusal != nil || err != nil {
		return payment{}, r.Refusal, err
	}
	return p, nil, nil
}

// commitWith returns a commit on the tip that has a tree with files put in, and those files.
func (l *Landing) commitWith(ctx context.Context, tree string, files map[string]git.File, message string) (string, []proof.File, error) {
	tree, err := l.Repo.Overlay(ctx, tree, files)
	if err != nil {
		return "", nil, err
	}
	var written []proof.File
	for _, path := range slices.Sorted(maps.Keys(files)) {
		before, errBefore := l.Repo.Read(l.Tip, path)
		after, errAfter := l.Repo.Read(tree, path)
		written = append(written, proof.File{Path: path, Before: before, After: after})
		err = errors.Join(err, errBefore, errAfter)
	}
	commit, errCommit := l.Repo.Commit(ctx, tree, message, l.Tip)
	return commit, written, errors.Join(err, errCommit)
}

// credit makes a task that pays red-green, if the files that it pays fail on the tip without it.
func (l *Landing) credit(ctx context.Context, o *offer, p payment) error {
	commit, files, err := l.commitWith(ctx, l.Tip, p.files, l.Spec.RedMessage(l.Task))
	if err != nil {
		return err
	}
	r, errRun := l.try(ctx, commit, p.commands, func(string) int { return 1 })
	paths, errPaths := l.Repo.Paths(o.tree)
	if err := errors.Join(errRun, errPaths); err != nil || r.Refusal != nil {
		return err
	}
	green := &o.Work.Green
	red, refusal := l.Rules.Red(proof.RedClaim{Task: l.Task, Files: files, Paths: paths, Reports: r.Reports})
	if refusal != nil {
		return nil
	}
	red.Commit = commit
	red.Commands = p.commands
	red.Files = slices.Sorted(maps.Keys(p.files))
	o.own = slices.Concat(o.own, p.commands)
	o.Work.Red = red
	green.Proof = state.RedGreen
	green.Commands = p.commands
	green.Tests = slices.Compact(slices.Sorted(slices.Values(slices.Concat(p.passed, red.Tests))))
	green.ByExitStatus = p.byExitStatus
	green.Commit, err = l.Repo.Commit(ctx, o.tree, l.Spec.WorkMessage(l.Task.ID, l.Task.Title, state.PhaseGreen), commit, green.Commit)
	return err
}
