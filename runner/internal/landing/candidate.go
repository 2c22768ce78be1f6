package landing

import (
	"github.com/loop/loop/runner/internal/branch/history"
	"github.com/loop/loop/runner/internal/proof"
	"github.com/loop/loop/runner/internal/store"
	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/internal/toolchain/results"
	"github.com/loop/loop/runner/state"
)

// A candidate is what the steps of a landing have made of it so far.
type candidate struct {
	in    *Landing
	tip   string // In a train, this is the commit of the candidate ahead.
	trees trees
	owner string // Its worktrees are held in this name.

	merged    string   // This tree is the work merged with the tip.
	conflicts []string // These files of the merged tree are unresolved.
	tree      string   // This tree is what is to land.
	change    Change   // This is the merged tree, as the rules read it.
	changes   []git.Change
	commit    string // The tests run on this commit, which has the tree.

	commands      projectCommands
	ownCommands   []string            // These run beside the suite.
	owedVersions  map[string]git.File // These are the owed files that it pays or owes anew, as they were before it.
	advancesDebts bool                // Owed tests do better with the work, although their files cannot land yet.
	hookRewrote   bool

	suite       results.Reports
	beyondSuite []string          // These tests passed in the task's own commands, and the suite does not run them.
	hidden      store.HiddenTests // These have passed, and land too.
	raised      []state.Exception // The steps have come across these on their way.

	// The commit's message is made from record. Its Work starts as that of the landing, and follows what the steps do to the proof.
	record history.Record
	event  state.TaskLanded
}

func newCandidate(l *Landing, tip string) *candidate {
	return &candidate{
		in:          l,
		tip:         tip,
		trees:       newTrees(l, tip),
		owner:       l.Task.ID,
		ownCommands: l.Work.Green.Commands,
		record:      history.Record{Node: l.Node, Task: l.Task, Rework: l.Rework, Work: l.Work, With: l.With, Private: l.Private},
	}
}

// rules returns those that hold on the candidate's tree.
func (c *candidate) rules() proof.Rules { return c.commands.rules(c.change.Rules) }

func (c *candidate) tester() tester {
	return tester{
		judges:   c.in.Judges,
		owner:    c.owner,
		base:     c.tip,
		log:      c.in.Log,
		rules:    c.rules(),
		redTests: c.in.Work.Red.Tests,
		onFlaky:  func(tests []string) error { return c.in.Record(state.FlakySeen{Of: c.in.of(), Tests: tests}) },
	}
}

const onMergedTree = "on the merged tree, "

// refuseMerged returns the outcome of a judgement on the merged tree. A refusal says so, since the agent may not see the failure on its own.
func (c *candidate) refuseMerged(refusal *state.Refusal) outcome {
	if refusal == nil {
		return outcome{}
	}
	where := onMergedTree
	if c.hookRewrote {
		where += "as the pre-commit hook rewrites it, "
	}
	result := refuseIf(refusal)
	result.refusal.Reason = where + refusal.Reason
	return result
}
