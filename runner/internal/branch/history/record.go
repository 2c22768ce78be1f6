package history

import (
	"strings"

	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

// A Record is what a landing's commit is to say of it.
type Record struct {
	Node    state.Node
	Task    specs.Task
	Work    state.Work
	Rework  bool     // The landing answers a rejection, and settles no task.
	With    []string // These are the other tasks of its batch.
	Carrier string   // This task's landing has the work.

	Suite     []string // These commands ran on SuiteTree, or on the landing's own tree if that is "".
	SuiteTree string   // In a train, this is the tree of the last landing.
	Checks    []string // These checks and checkpoints passed on the landing's own tree.

	Exceptions  []state.Exception
	Owed, Paid  []string // The landing comes to owe, or pays, these test files.
	Hidden      []string // These files of hidden tests land with it.
	HiddenTests []string // These commands run the hidden tests.
	Flaky       []string
	Renamed     []string // These tests run under other ids from here on.

	Strength state.Strength
	Review   state.Review
	Private  bool // Git ignores some of the spec's documents, so no criterion is quoted.
}

// LandingMessage returns the message of a landing. It holds all that a replay of the proof needs.
func (s Spec) LandingMessage(r Record) string {
	name, w := r.Node.Name(), r.Work
	traits := r.Node.Role.Traits()
	kind, key := traits.CommitKind, traits.Trailer
	lead := strings.ToUpper(name[:1]) + name[1:]
	title := r.Task.Title
	hash := r.Node.Hash
	switch {
	case r.Rework:
		kind, key = "checkpoint", "Rework"
		lead = "Answer the rejection of " + name
		title = ""
	case r.Node.IsTask():
		hash = Hash(r.Task)
	}
	m := s.newMessage(kind, lead, title)
	m.add(key, r.Task.ID)
	m.add("Task-Hash", hash)
	m.add("Required-Hash", strings.Fields(RequiredHash(r.Task))...)
	if r.Task.Finding != "" {
		m.add("Finding", r.Task.Finding)
	}
	if r.Task.Finding == Feedback {
		m.add("Source", Sources(r.Task.Text)...)
	}
	m.add("With", r.With...)
	m.add("Done-With", strings.Fields(r.Carrier)...)
	m.add("Proof", string(w.Green.Proof))
	m.add("Test", w.Green.Commands...)
	if w.Green.ByExitStatus {
		m.add("Results", string(state.ByExitStatus))
	}
	if w.Red.Commit != "" {
		m.add("Red", w.Red.Commit)
		m.add("Red-By", string(w.Red.By))
		m.add("Failed", w.Red.Tests...)
	}
	if w.Red.Unseparated {
		m.add("Separated", "no")
	}
	if len(w.Green.Fails) > 0 {
		m.add("Fails", w.Green.Fails...)
		m.add("Fails-On", w.Green.FailsOn)
	}
	m.add("Passed", w.Green.Tests...)
	m.add("Excused", w.Green.Excused...)
	m.add("Suite", r.Suite...)
	m.add("Suite-Tree", strings.Fields(r.SuiteTree)...)
	m.add("Check", r.Checks...)
	m.add("Owed", r.Owed...)
	m.add("Paid", r.Paid...)
	m.add("Hidden", r.Hidden...)
	m.add("Hidden-Test", r.HiddenTests...)
	m.add("Undone", w.Dropped...)
	m.add("Renamed", r.Renamed...)
	m.add("Flaky", r.Flaky...)
	m.addStrength(r.Strength)
	if r.Node.IsTask() && !r.Rework {
		m.addReview(r.Review, !r.Private && r.Task.Finding != Feedback)
	}
	for _, e := range r.Exceptions {
		m.add("Exception", e.String())
	}
	if len(r.Exceptions) > 0 {
		m.add("Approved-By", w.Approvers...)
	}
	return m.String()
}
