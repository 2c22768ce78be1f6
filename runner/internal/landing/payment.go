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
	"github.com/loop/loop/runner/internal/toolchain/results"
	"github.com/loop/loop/runner/internal/toolchain/runners"
	"github.com/loop/loop/runner/state"
)

// A debtTrial finds out which owed files pass on a tree.
type debtTrial struct {
	trees    trees
	tester   tester
	tree     string              // This tree has none of the owed files.
	versions map[string]git.File // Each owed file would land in this version.
}

// A payment is owed files that pass, with the commands that ran them and the tests that passed.
type payment struct {
	files           map[string]git.File
	commands, tests []string
	byExitStatus    bool
}

func (p *payment) add(other payment) {
	maps.Copy(p.files, other.files)
	p.commands = slices.Compact(append(p.commands, other.commands...))
	p.tests = append(p.tests, other.tests...)
	p.byExitStatus = p.byExitStatus || other.byExitStatus
}

// payable tries all the debts together. If that fails, it tries each file of tests by itself, with the files that only support tests.
// The refusal says why they do not all pass.
func (d debtTrial) payable(ctx context.Context, debts []state.Debt) (payment, *state.Refusal, error) {
	all, refusal, err := d.try(ctx, debts, branch.OwedCommands(debts))
	if refusal == nil || err != nil {
		return all, nil, err
	}
	var tests, support []state.Debt
	for _, debt := range debts {
		if runners.HoldsTests(debt.File) || strings.Contains(strings.Join(debt.Commands, " "), debt.File) {
			tests = append(tests, debt)
		} else {
			support = append(support, debt)
		}
	}
	if len(tests) < 2 {
		return payment{}, refusal, nil
	}
	suite := d.tester.rules.Suite
	some := payment{files: map[string]git.File{}}
	for _, debt := range tests {
		commands := runners.Narrow(suite, []string{debt.File})
		if slices.Equal(commands, suite) {
			commands = debt.Commands
		}
		one, _, err := d.try(ctx, append(slices.Clip(support), debt), commands)
		if err != nil {
			return payment{}, nil, err
		}
		some.add(one)
	}
	return some, refusal, nil
}

// try runs commands on the tree with the files of some debts put in. It pays all of those or none.
func (d debtTrial) try(ctx context.Context, debts []state.Debt, commands []string) (payment, *state.Refusal, error) {
	rules, paths := d.tester.rules, branch.OwedPaths(debts)
	fmt.Fprintf(d.tester.log, "owed: %s\n", strings.Join(paths, ", "))
	p := payment{files: map[string]git.File{}, commands: commands}
	for _, path := range paths {
		p.files[path] = d.versions[path]
	}
	tree, files, err := d.trees.withTests(ctx, d.tree, p.files)
	if err != nil {
		return payment{}, nil, err
	}
	commit, err := d.trees.commitWork(ctx, tree, d.trees.tip)
	if err != nil {
		return payment{}, nil, err
	}
	// A command may select among a file's tests, and one that it leaves out could break the branch.
	testFiles := slices.DeleteFunc(paths, func(path string) bool { return !runners.HoldsTests(path) })
	if whole := runners.Narrow(rules.Suite, testFiles); !slices.Equal(whole, commands) {
		commands = slices.Concat(commands, whole)
	}
	r, err := d.tester.run(ctx, commit, commands, nil)
	if r.Refusal != nil || err != nil {
		return payment{}, r.Refusal, err
	}
	own := r.Reports[:len(p.commands)]
	p.byExitStatus = own.ByExitStatus()
	var refusal *state.Refusal
	p.tests, refusal = rules.Green(own, nil, files, !p.byExitStatus)
	if refusal == nil {
		refusal = rules.Passing(r.Reports, nil)
	}
	if refusal != nil {
		return payment{}, refusal, nil
	}
	return p, nil, nil
}

// advances reports whether the owed tests do better on the tree than on the tip.
func (d debtTrial) advances(ctx context.Context, given map[string]git.File, debts []state.Debt, source []proof.File) (bool, error) {
	versions := []map[string]git.File{given, d.versions}
	var reports [2]results.Reports
	for i, tree := range []string{d.trees.tip, d.tree} {
		tree, err := d.trees.repo.Overlay(ctx, tree, versions[i])
		if err != nil {
			return false, err
		}
		commit, err := d.trees.commitWork(ctx, tree, d.trees.tip)
		if err != nil {
			return false, err
		}
		r, err := d.tester.run(ctx, commit, branch.OwedCommands(debts), nil)
		if r.Refusal != nil || err != nil {
			return false, err
		}
		reports[i] = r.Reports
	}
	return proof.Advances(reports[0], reports[1], source), nil
}

// withTests returns a tree with test files put in, and how those differ from what the tip has.
func (t trees) withTests(ctx context.Context, tree string, tests map[string]git.File) (string, []proof.File, error) {
	tree, err := t.repo.Overlay(ctx, tree, tests)
	if err != nil {
		return "", nil, err
	}
	var files []proof.File
	for _, path := range slices.Sorted(maps.Keys(tests)) {
		before, errBefore := t.repo.Read(t.tip, path)
		after, errAfter := t.repo.Read(tree, path)
		if err := errors.Join(errBefore, errAfter); err != nil {
			return "", nil, err
		}
		files = append(files, proof.File{Path: path, Before: before, After: after})
	}
	return tree, files, nil
}
