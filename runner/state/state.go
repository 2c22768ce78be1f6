// Package state defines what can happen in a run, and folds it into the run's state.
//
// The fold is pure, and it is the only state that there is: status, views and
// resuming all read it. The package knows nothing of storage, git or agents.
package state

import (
	"fmt"
	"time"
)

// A Run is the state of one spec's work, over every start of it.
type Run struct {
	Spec, Branch string
	// Document is the task document's path in the repository.
	Document string
	// Tasks is in document order. Nodes has them too, with the checkpoints, gates and reviews where they fall.
	Tasks, Nodes []*Task
	// Gates and Reviews are as the settings had them.
	Gates, Reviews []string
	Reading        Reading
	Order          Order

	// These fields describe the latest start.
	Agent          string
	Attempts       int // how many failed judgements block a task
	Jobs           int
	Only           []string // the nodes that the start was limited to, if any
	Outcome        Outcome  // "" while the start goes on
	Started, Ended time.Time

	Tip      string
	Baseline Baseline
	Checkout Checkout
	Debts    []Debt
	// Companions has the user's version of each document beside the tasks, as it was last taken in.
	Companions map[string]string
	// Strays has the commits that something else put on the branch during a run.
	Strays []string
	// Retired has the tests, files and commands that approved exceptions have taken away.
	Retired []string
	// Verification is the latest run of the testing plan that says something of the branch.
	Verification Verification
	// Rebuild is the latest that has ended. Rebuilding says that another has started since.
	Rebuild    Rebuild
	Rebuilding bool

	// SubTasks, Findings and Comments are in the order in which they were added.
	SubTasks []SubTask
	Findings []Finding
	Comments []Comment
	// Agreed has the commands that a person has agreed to.
	Agreed []string
	Paused bool
	// Handled is the last row of the inbox that has been answered.
	Handled int64

	Usage Usage
	// Pauses has the latest pause of each agent, which may be over.
	Pauses map[string]Pause
	// Lost says why the journal cannot be read. All of the state is then from git.
	Lost string
	// Last is the time of the latest record.
	Last time.Time

	// byID also has the tasks that have left the plan.
	byID        map[string]*Task
	suspensions []Suspension // oldest first
	elapsed     time.Duration
	// priced is the usage of the turns that reported a cost, and unpriced counts the tokens of the others.
	priced   Usage
	unpriced int64
}

// Reading is how the last run was told to read its document.
type Reading struct {
	Dialect string `json:"dialect,omitempty"` // It is set only if a person named it.
	Eager   bool   `json:"eager,omitempty"`
	// InDocumentOrder says that no order file and no planning turn counted.
	InDocumentOrder bool `json:"in_document_order,omitempty"`
	// KeepsKinds says that no planning turn's kinds counted.
	KeepsKinds bool `json:"keeps_kinds,omitempty"`
}

// An Outcome is how a start of a run ended.
type Outcome string

// The outcomes of a run.
const (
	Finished    Outcome = "finished"     // All that was asked for is done.
	Stuck       Outcome = "stuck"        // A task is blocked, or the branch fails when it is built from nothing.
	NeedsPerson Outcome = "needs-person" // A task waits, and none is blocked.
	Interrupted Outcome = "interrupted"
	Stopped     Outcome = "stopped" // An error has ended the run.
)

// AnyContent stands in [Baseline.Rewrites] for a new file that the suite writes anew at every run.
const AnyContent = "*"

// A Baseline is how the suite stood before any agent worked.
type Baseline struct {
	Commands []string `json:"commands,omitempty"` // the set-up, the suite and the checks
	Passed   int      `json:"passed"`
	Readers  int      `json:"readers,omitempty"` // the version of the readers that made the tests' ids
	// Tests has the ids of all that ran, in order, as of the last landing.
	Tests []string `json:"tests,omitempty"`
	Flaky []string `json:"flaky,omitempty"`
	// Failing has the ids of what failed, until a landing mends it. None of it is blamed on a task.
	Failing []string `json:"failing,omitempty"`
	// FailingChecks has the project's checks that failed, until a landing mends them. They hold no landing.
	FailingChecks []string `json:"failing_checks,omitempty"`
	// Broken has the commands of landed tasks' tests that failed, as after someone else's commit. They hold no landing.
	Broken []string `json:"broken,omitempty"`
	// Checks has the project's checks that passed.
	Checks []string `json:"checks,omitempty"`
	// Absent has the commands of the settings that could not run, since what they need is yet to be written.
	Absent []string `json:"absent,omitempty"`
	// Rewrites has the files that the commands themselves write, each with its
	// blob, or with [AnyContent].
	Rewrites     map[string]string `json:"rewrites,omitempty"`
	ByExitStatus bool              `json:"by_exit_status,omitempty"`
}

// A Checkout is how the user's checkout stands to the run's branch.
type Checkout struct {
	Merged bool `json:"merged,omitempty"` // The checkout has all that the branch has.
	// Uncommitted names the spec's documents that differ from its commit. Git will not merge over them.
	Uncommitted []string `json:"uncommitted,omitempty"`

	// These are the commits, newest first, that a merge would bring beside the run's own.
	Dropped []Commit `json:"dropped,omitempty"` // The user's branch has dropped them.
	Rebased []Commit `json:"rebased,omitempty"` // It has copies of them.
	Foreign []Commit `json:"foreign,omitempty"` // They are another branch's, and it never had them.
	// WorkSince is the commit that the run's own follow, if they can be picked without any that was dropped.
	WorkSince string `json:"work_since,omitempty"`
}

// A Commit is one that loop did not make for the run.
type Commit struct {
	ID      string `json:"id"`
	Subject string `json:"subject"`
}

func (c Commit) String() string { return fmt.Sprintf("%.10s %q", c.ID, c.Subject) }

// Task returns the task, or other node, with that id, or nil.
func (r *Run) Task(id string) *Task { return r.byID[id] }

// Count returns how many tasks have a status.
func (r *Run) Count(status Status) int {
	n := 0
	for _, t := range r.Tasks {
		if t.Status == status {
			n++
		}
	}
	return n
}

// Holders maps each pending node that cannot start to a blocked, waiting or cancelled one upstream of it.
func (r *Run) Holders() map[string]*Task {
	dependants := map[string][]*Task{}
	var queue []*Task
	for _, t := range r.Nodes {
		for _, id := range t.DependsOn {
			dependants[id] = append(dependants[id], t)
		}
		if t.holdsDependants() {
			queue = append(queue, t)
		}
	}
	cause := map[string]*Task{}
	held := map[string]*Task{}
	for _, t := range queue {
		cause[t.ID] = t
	}
	for ; len(queue) > 0; queue = queue[1:] {
		for _, next := range dependants[queue[0].ID] {
			if cause[next.ID] != nil {
				continue
			}
			cause[next.ID] = cause[queue[0].ID]
			queue = append(queue, next)
			if next.Status == Pending {
				held[next.ID] = cause[next.ID]
			}
		}
	}
	return held
}
