package landing

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/proof"
	"github.com/loop/loop/runner/internal/sys/leak"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

// mergeWithTip refuses work that conflicts with the tip. Conflicts in tests that are to be owed are left to settleDebts.
func mergeWithTip(ctx context.Context, c *candidate) (outcome, error) {
	repo, green := c.in.Repo, c.in.Work.Green
	fmt.Fprintf(c.in.Log, "\n── landing on %.10s\n", c.tip)
	merged, conflicts, err := repo.Merge(ctx, green.Commit, c.tip)
	if err != nil {
		return outcome{}, err
	}
	c.merged = merged
	c.tree = merged
	c.conflicts = slices.DeleteFunc(conflicts, func(path string) bool { return path == c.in.Rules.Document })
	c.commands, err = detectCommands(repo.At(c.tip), repo.At(c.tree), c.in.Rules.Given)
	if err != nil {
		return outcome{}, err
	}
	c.change, err = ReadChange(repo, c.in.Rules.For(c.commands.after), c.in.Task, c.tip, c.tree)
	if err != nil {
		return outcome{}, err
	}
	if len(c.conflicts) == 0 || c.in.Work.Owing && len(without(c.conflicts, c.in.Work.Red.Files)) == 0 {
		return outcome{}, nil
	}
	return outcome{kind: refused, refusal: state.Refusal{
		Reason: "it conflicts with the branch in " + strings.Join(c.conflicts, ", "),
		Detail: "Resolve each conflict so that both sides keep their meaning, and remove the markers.",
	}}, nil
}

// planCommands settles what is to run on the tree, now that no step will rewrite that.
func planCommands(_ context.Context, c *candidate) (outcome, error) {
	repo, rules := c.in.Repo, c.in.Rules
	var err error
	c.changes, err = c.trees.changes(c.tip, c.tree)
	if err != nil {
		return outcome{}, err
	}
	sinceGreen, err := c.trees.changes(c.in.Work.Green.Commit, c.tree)
	if err != nil {
		return outcome{}, err
	}
	if c.in.Task.Kind == specs.Check && len(sinceGreen) == 0 { // Its commands have just passed on these files.
		c.ownCommands = nil
	}
	if err := c.commands.detectAfter(repo.At(c.tree), rules.Given); err != nil { // Owed tests may have joined the tree.
		return outcome{}, err
	}
	if !c.in.Node.IsTask() && len(c.changes) == 0 {
		return outcome{}, nil
	}
	if err := c.commands.plan(repo.At(c.tip), repo.At(c.tree), rules.Baseline.Absent); err != nil {
		return outcome{}, err
	}
	c.raised = append(c.raised, c.commands.dropped(rules.Baseline)...)
	c.event.Brings = c.commands.brings
	c.record.Suite = c.commands.suite
	c.record.Checks, err = proof.WithChanged(rules.Each, writtenFiles(c.changes))
	return outcome{}, err
}

// requireProof raises an exception for work that changes nothing, and for source that no test has shown to be needed.
// Under strict rules it refuses a code task that is not red-green.
func requireProof(_ context.Context, c *candidate) (outcome, error) {
	kind, work := c.in.Task.Kind, c.record.Work
	isRedGreen := work.Green.Proof == state.RedGreen && len(c.changes) > 0
	if c.in.Rules.Strict && c.in.Node.Kind == string(specs.Code) && !isRedGreen {
		return refuseIf(&state.Refusal{Reason: "the settings require red-green, and no test that it makes pass would land with it"}), nil
	}
	if work.ManualStep != "" && c.in.Node.IsTask() {
		c.raised = append(c.raised, proof.Manual(work.ManualStep))
	}
	if len(c.changes) == 0 && len(c.record.Owed) == 0 && kind != specs.Check && work.Green.Proof != state.Attested {
		c.raised = append(c.raised, state.Exception{Kind: state.ExceptEmpty, Subject: "it changes nothing"})
	}
	// A test that a task names is there to show its code, unless the plan or the agent says that tests are the task.
	isSaidToBeTests := kind != specs.Code || work.Plea != nil && work.Plea.Kind == string(specs.Tests)
	hasOnlyNewTests := work.Green.Proof == state.Covered && slices.ContainsFunc(c.change.Tests, func(f proof.File) bool { return f.Before == nil })
	if hasOnlyNewTests && !isSaidToBeTests && len(c.rules().Commands(c.in.Task, nil)) > 0 {
		c.raised = append(c.raised, state.Exception{Kind: state.ExceptEmpty, Subject: "it changes no code, and its test passes already"})
	}
	// The plan may have a task as a chore, such as a refactoring. Its agent's word does not count.
	needsRed := kind == specs.Code || kind == specs.Tests || work.Owing
	if needsRed && len(c.change.Source) > 0 && !isRedGreen && !c.advancesDebts {
		c.raised = append(c.raised, proof.NoRed(c.change.Source))
	}
	return outcome{}, nil
}

// commitForTests ticks the task, and commits the tree.
func commitForTests(ctx context.Context, c *candidate) (outcome, error) {
	var err error
	c.tree, err = c.trees.withDocument(ctx, c.tree, !c.in.Rework)
	if err != nil {
		return outcome{}, err
	}
	c.commit, err = c.trees.commitWork(ctx, c.tree, c.tip, c.in.Work.Green.Commit)
	return outcome{}, err
}

// refuseLeaks looks for secrets once more, since the hook or a formatter may have added one.
func refuseLeaks(ctx context.Context, c *candidate) (outcome, error) {
	leaks, err := leak.Since(ctx, c.in.Repo, c.tip, c.commit)
	return refuseIf(leaks.Refusal()), err
}
