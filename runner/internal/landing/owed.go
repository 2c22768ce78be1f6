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
	"github.com/loop/loop/runner/internal/toolchain"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

// settleDebts keeps tests that do not pass yet off the tree, and lets in those that now do.
func settleDebts(ctx context.Context, c *candidate) (outcome, error) {
	if c.in.Work.Green.Proof == state.RedOnly {
		return incurDebts(ctx, c)
	}
	return payDebts(ctx, c)
}

// openDebts returns the debts whose files the task has had in its worktree, and that nothing has paid since.
func (l *Landing) openDebts() []state.Debt {
	had := branch.OwedPaths(l.Work.Owed)
	return slices.DeleteFunc(slices.Clone(l.Debts), func(d state.Debt) bool { return !slices.Contains(had, d.File) })
}

// hasSeen reports whether the task has had this very version of an owed file in its worktree.
func (l *Landing) hasSeen(d state.Debt) bool {
	return slices.ContainsFunc(l.Work.Owed, func(had state.Debt) bool { return had.File == d.File && had.Red == d.Red })
}

// incurDebts turns the tests of a task that only writes tests into debts. If another task has changed one of
// its files meanwhile, the two cannot be merged as text, and the tests are written again on the other's version.
func incurDebts(ctx context.Context, c *candidate) (outcome, error) {
	red, open := c.in.Work.Red, c.in.openDebts()
	unseen := slices.DeleteFunc(slices.Clone(c.in.Debts), func(d state.Debt) bool {
		return !slices.Contains(red.Files, d.File) || c.in.hasSeen(d)
	})
	if clashes := slices.Concat(branch.OwedPaths(unseen), c.conflicts); len(clashes) > 0 {
		const format = "Another task has changed %s too. The worktree now has its version and none of your work, which is in commit %.12s"
		reason := fmt.Sprintf(format, strings.Join(clashes, ", "), c.in.Work.Green.Commit)
		return outcome{kind: reopened, refusal: state.Refusal{Reason: reason}, owed: state.Settle(open, unseen, nil)}, nil
	}
	for _, file := range red.Files {
		debt := state.Debt{File: file, Tasks: []string{c.in.Task.ID}, Red: red.Commit, Commands: red.Commands, Tests: red.Tests}
		c.event.Owes = append(c.event.Owes, debt)
	}
	c.record.Owed = red.Files
	c.ownCommands = nil
	var err error
	c.owedVersions, err = branch.OwedFiles(ctx, c.in.Repo, open, c.tip)
	if err != nil {
		return outcome{}, err
	}
	c.tree, err = c.trees.restore(ctx, c.tree, c.tip, red.Files)
	return outcome{}, err
}

// payDebts leaves on the tree those owed files that pass on it, and no others.
func payDebts(ctx context.Context, c *candidate) (outcome, error) {
	work := &c.record.Work
	debts := c.in.openDebts()
	if len(debts) == 0 {
		return outcome{}, nil
	}
	if work.Green.Proof == state.Checked && c.in.Task.Kind != specs.Chore { // Its commands passed with files that may not land.
		c.ownCommands = nil
		work.Green.Commands = nil
		work.Green.Tests = nil
	}
	trial, err := c.newDebtTrial(ctx, debts)
	if err != nil {
		return outcome{}, err
	}
	paid, refusal, err := trial.payable(ctx, debts)
	if err != nil {
		return outcome{}, err
	}
	if refusal != nil && c.in.Node.Role.Traits().CollectsDebts {
		return refuseIf(refusal), nil
	}
	if refusal, err := c.judgeOwedEdits(ctx, trial, debts, paid); refusal != nil || err != nil {
		return refuseIf(refusal), err
	}
	c.tree = trial.tree
	given := maps.Clone(c.owedVersions)
	maps.DeleteFunc(c.owedVersions, func(file string, _ git.File) bool { return paid.files[file] == git.File{} })
	if len(paid.files) == 0 {
		if work.Red.Commit == "" && len(c.change.Source) > 0 && c.in.Task.Kind == specs.Code {
			c.advancesDebts, err = trial.advances(ctx, given, debts, c.change.Source)
		}
		return outcome{}, err
	}
	c.record.Paid = slices.Sorted(maps.Keys(paid.files))
	c.tree, err = c.in.Repo.Overlay(ctx, c.tree, paid.files)
	if err != nil || work.Red.Commit != "" {
		return outcome{}, err
	}
	return outcome{}, c.creditPayment(ctx, paid)
}

// judgeOwedEdits sends work back that has changed an owed file which cannot land with it.
// A change without which such a file would not pass needs approval, as one to a frozen test does.
func (c *candidate) judgeOwedEdits(ctx context.Context, trial debtTrial, debts []state.Debt, paid payment) (*state.Refusal, error) {
	var amended []state.Exception
	asGiven := trial
	asGiven.versions = maps.Clone(trial.versions)
	for _, debt := range debts {
		own := trial.versions[debt.File]
		f, err := ReadFile(c.in.Repo, git.Change{Path: debt.File, From: c.owedVersions[debt.File], To: own})
		if err != nil {
			return nil, err
		}
		if !proof.ChangesTests(f) {
			continue
		}
		if _, isPaid := paid.files[debt.File]; !isPaid {
			const detail = "Put tests of your own in another file, and take those in this one back to what \"git show %.12s:%s\" prints."
			reason := "its change to " + debt.File + " cannot land, since an earlier task's tests in that file still fail"
			return &state.Refusal{Reason: reason, Detail: fmt.Sprintf(detail, debt.Red, debt.File)}, nil
		}
		if toolchain.IsTestFile(debt.File) {
			asGiven.versions[debt.File] = c.owedVersions[debt.File]
			amended = append(amended, state.Exception{Kind: state.ExceptAmended, Subject: debt.File, Version: own.Blob, Detail: "it fails as it was owed"})
		}
	}
	if len(amended) == 0 {
		return nil, nil
	}
	unamended, _, err := asGiven.payable(ctx, debts)
	if len(unamended.files) < len(paid.files) {
		c.raised = append(c.raised, amended...)
	}
	return nil, err
}

// newDebtTrial takes each owed file as it would land. That is the task's own version if it
// has edited the file, unless a later task has added to the debt.
func (c *candidate) newDebtTrial(ctx context.Context, debts []state.Debt) (debtTrial, error) {
	var err error
	c.owedVersions, err = branch.OwedFiles(ctx, c.in.Repo, debts, c.tip)
	if err != nil {
		return debtTrial{}, err
	}
	changes, err := c.in.Repo.Changes(c.tip, c.tree)
	if err != nil {
		return debtTrial{}, err
	}
	versions := maps.Clone(c.owedVersions)
	for _, debt := range debts {
		i := slices.IndexFunc(changes, func(change git.Change) bool { return change.Path == debt.File })
		if i >= 0 && c.in.hasSeen(debt) {
			versions[debt.File] = changes[i].To
		}
	}
	tree, err := c.trees.withoutTests(ctx, c.tree, branch.OwedPaths(debts))
	return debtTrial{trees: c.trees, tester: c.tester(), tree: tree, versions: versions}, err
}

// withoutTests returns a tree with the tests of some files as the tip has them. Code that shares such a file stays.
func (t trees) withoutTests(ctx context.Context, tree string, paths []string) (string, error) {
	mixed := map[string][]byte{}
	for _, path := range paths {
		onTip, errTip := t.repo.Read(t.tip, path)
		own, errOwn := t.repo.Read(tree, path)
		if err := errors.Join(errTip, errOwn); err != nil {
			return "", err
		}
		code, tests := toolchain.SplitInlineTests(path, own)
		if tests != "" && !toolchain.IsTestFile(path) && proof.ChangesCode(proof.File{Path: path, Before: onTip, After: own}) {
			_, tests = toolchain.SplitInlineTests(path, onTip)
			mixed[path] = []byte(strings.TrimSpace(strings.TrimSpace(code)+"\n\n"+tests) + "\n")
		}
	}
	tree, err := t.restore(ctx, tree, t.tip, paths)
	if err != nil {
		return "", err
	}
	return t.withContents(ctx, tree, mixed)
}

// creditPayment makes the proof red-green if the files that the task pays fail on the tip without its work.
func (c *candidate) creditPayment(ctx context.Context, paid payment) error {
	tests := maps.Clone(paid.files)
	for path := range tests {
		if !toolchain.IsTestFile(path) && toolchain.MayHaveInlineTests(path) { // The task's version has its code too.
			tests[path] = c.owedVersions[path]
		}
	}
	tree, files, err := c.trees.withTests(ctx, c.tip, tests)
	if err != nil {
		return err
	}
	commit, err := c.trees.commitRed(ctx, tree, c.tip)
	if err != nil {
		return err
	}
	r, err := c.tester().run(ctx, commit, paid.commands, proof.RetryOnce)
	if r.Refusal != nil || err != nil {
		return err
	}
	paths, err := c.in.Repo.Paths(c.tree)
	if err != nil {
		return err
	}
	red, refusal := c.rules().Red(proof.RedClaim{Task: c.in.Task, Files: files, Paths: paths, Reports: r.Reports})
	if refusal != nil {
		return nil
	}
	red.Commit = commit
	red.Commands = paid.commands
	red.Files = slices.Sorted(maps.Keys(paid.files))
	c.record.Work.Red = red
	c.ownCommands = slices.Concat(c.ownCommands, paid.commands)

	green := &c.record.Work.Green
	green.Proof = state.RedGreen
	green.Commands = paid.commands
	green.Tests = union(paid.tests, red.Tests)
	green.ByExitStatus = paid.byExitStatus
	green.Commit, err = c.trees.commitWork(ctx, c.tree, commit, green.Commit)
	return err
}
