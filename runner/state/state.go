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
	Spec, Branch   string
	Document       string // the task document's path in the repository
	Agent          string
	Attempts       int // failed judgements after which a task is blocked
	Jobs           int
	Only           []string // that the latest start was confined to
	Tip            string
	Outcome        Outcome // of the latest start; "" while that goes on
	Started        time.Time
	Ended          time.Time
	Tasks          []*Task  // in document order
	Nodes          []*Task  // the tasks, with the checkpoints, gates and reviews where they fall
	Gates, Reviews []string // as the settings had them
	Reading        Reading
	Usage          Usage
	Agreed         []string          // the commands that a person has agreed to
	Companions     map[string]string // the user's version of each document beside the tasks, as last taken in
	Baseline       Baseline
	Checkout       Checkout
	Paused         bool
	SubTasks       []SubTask // in the order that they were added
	Debts          []Debt
	Strays         []string     // commits that something else put on the branch during a run
	Findings       []Finding    // likewise
	Comments       []Comment    // likewise
	Verification   Verification // the latest that says something of the branch
	Rebuild        Rebuild      // the latest
	Rebuilding     bool         // One has been started, and has not ended.
	Retired        []string     // the tests, files and commands that approved exceptions have taken away
	Handled        int64        // the last row of the inbox that has been answered

	Pauses map[string]Pause // by agent; one may be over
	Lost   string           // why all of this is from git, if the journal cannot be read

	Last time.Time // of the latest record

	byID map[string]*Task // also those that have left the plan

	suspensions []Suspension // oldest first

	elapsed  time.Duration
	priced   Usage // of the turns that reported a cost
	unpriced int64 // tokens of the others
}

// Reading is how the last run was told to read its document.
type Reading struct {
	Dialect string `json:"dialect,omitempty"` // only if a person named it
	Eager   bool   `json:"eager,omitempty"`
}

// An Outcome is how a start of a run ended.
type Outcome string

// The outcomes of a run.
const (
	Finished    Outcome = "finished"     // all that was asked for is done
	Stuck       Outcome = "stuck"        // a task is blocked, or the branch fails when it is built from nothing
	NeedsPerson Outcome = "needs-person" // a task waits, and none is blocked
	Interrupted Outcome = "interrupted"
	Stopped     Outcome = "stopped" // by an error
)

// A Status is where a task stands.
type Status string

// The statuses of a task.
const (
	Pending   Status = "pending"
	Running   Status = "running"
	Waiting   Status = "waiting"
	Landed    Status = "landed"
	Blocked   Status = "blocked"
	Ticked    Status = "ticked"    // by someone else: done, without proof
	Skipped   Status = "skipped"   // what depends on it goes on
	Cancelled Status = "cancelled" // what depends on it is held
)

// A Proof is what loop saw of a task that landed.
type Proof string

// The proofs.
const (
	RedGreen Proof = "red-green" // its tests failed without the change and pass with it
	RedOnly  Proof = "red"       // it only adds tests, which fail and are owed
	Covered  Proof = "covered"   // it only adds tests, and they pass
	Checked  Proof = "checked"   // nothing failed first; its commands and the suite pass
	Reported Proof = "reported"  // an agent's word
	Attested Proof = "attested"  // a person's word
)

// A Node is a task as the plan gives it.
type Node struct {
	ID        string   `json:"id"`
	Title     string   `json:"title"`
	Group     string   `json:"group,omitempty"`
	Kind      string   `json:"kind"`
	DependsOn []string `json:"depends_on,omitempty"`
	Ticked    bool     `json:"ticked,omitempty"`
	Hash      string   `json:"hash"`             // of its text
	Parent    string   `json:"parent,omitempty"` // of a sub-task
	// Open says that the task does not end when it lands, but waits for more to do.
	Open bool `json:"open,omitempty"`
	// Displaces is the title of another task that landed under this id, if the branch has one.
	Displaces string `json:"displaces,omitempty"`

	// Stale says what has changed since the task landed, if anything.
	Stale string `json:"stale,omitempty"`

	// The rest is for a node that is no task.
	Role   Role     `json:"role,omitempty"`
	Text   string   `json:"text,omitempty"`
	Covers []string `json:"covers,omitempty"` // it must pass again if work of one of these lands after it
}

// A Task is a node of the plan and what has become of it.
type Task struct {
	Node
	Status         Status
	Reason         string // why it is blocked or waiting
	Proof          Proof
	ByExitStatus   bool       // its own tests showed only their exit status
	Unseparated    bool       // its red commit has code too
	Exceptions     []string   // that were approved
	Commit         string     // its landing
	Tests          []TaskTest // of that landing, or of each if the task is Open
	Replaced       string     // a landing that it is being built again in place of
	Carrier        string     // the task whose landing has its work, in a batch
	SkippedBy      string
	SkipCause      DropCause
	Work           Work
	Touched        []string // by any of its turns, in order; also if it has started over since
	Denials        []Denial // the latest, of any of its turns
	Usage          Usage
	Metered        Usage // the part of that which the turn at hand has reported
	Started, Ended time.Time
	Spans          []Span // when it held a job, and when within that its agent worked

	Awaiting      Awaiting
	AwaitedAside  Phase // of the turn that it waits to be permitted, if that is a turn aside
	Paused        bool
	Attested      bool // a person has completed it; it is Landed once its tick is
	Model, Effort string
	Round         string // of an Open task that has landed before: the message that it is working on
	Rejection     string // of a gate or a manual task, until its agent's answer has landed
	Rounds        int    // of a review: how often its findings have become tasks
	Thread        []Line
	Unread        []string // messages that no finished turn has had

	Posting Posting // its latest attempt on a worker

	unpriced int64
}

// A Span is a stretch of time. Its Phase is "" where it covers turns, judging and landing alike. To is zero while it lasts.
type Span struct {
	Phase    Phase
	From, To time.Time
}

// Done reports whether the task's dependants may start. A parent goes on without a sub-task that was cancelled.
func (t *Task) Done() bool {
	return t.Status == Landed || t.Status == Ticked || t.Status == Skipped || t.Status == Cancelled && t.Parent != ""
}

// Finished reports whether the task has ended, well or not.
func (t *Task) Finished() bool { return t.Done() || t.Status == Cancelled || t.Attested }

// Usage is what turns have consumed, as far as the agent tells.
type Usage struct {
	InputTokens  int64   `json:"input_tokens,omitempty"` // cached ones included
	OutputTokens int64   `json:"output_tokens,omitempty"`
	CostUSD      float64 `json:"cost_usd,omitempty"` // 0 is unknown, not free
}

// Plus returns the sum of two usages.
func (u Usage) Plus(v Usage) Usage {
	return Usage{u.InputTokens + v.InputTokens, u.OutputTokens + v.OutputTokens, u.CostUSD + v.CostUSD}
}

// A Baseline is how the suite stood before any agent worked.
type Baseline struct {
	Commands []string `json:"commands,omitempty"` // set-up and suite
	Passed   int      `json:"passed"`
	Readers  int      `json:"readers,omitempty"` // the version of the ids that it has
	// Tests has the ids of all that ran, in order, as of the last landing.
	Tests []string `json:"tests,omitempty"`
	Flaky []string `json:"flaky,omitempty"`
	// Failing has the ids of what failed, until a landing mends it. None of it is blamed on a task.
	Failing []string `json:"failing,omitempty"`
	// FailingChecks has the project's checks that failed, until a landing mends them. They hold no landing.
	FailingChecks []string `json:"failing_checks,omitempty"`
	// Broken has the commands of landed tasks' tests that failed, as after someone else's commit. They hold no landing.
	Broken []string `json:"broken,omitempty"`
	// Checks has those that passed.
	Checks []string `json:"checks,omitempty"`
	// Absent has the commands of the settings that could not run, since what they need is yet to be written.
	Absent []string `json:"absent,omitempty"`
	// Rewrites has the files that the commands themselves write, each with its
	// blob, or with "*" where the content does not matter.
	Rewrites     map[string]string `json:"rewrites,omitempty"`
	ByExitStatus bool              `json:"by_exit_status,omitempty"`
}

// A Checkout is how the user's checkout stands to the run's branch.
type Checkout struct {
	Merged bool `json:"merged,omitempty"` // it has all that the branch has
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
		if t.Status == Blocked || t.Status == Waiting || t.Status == Cancelled && !t.Done() {
			queue = append(queue, t)
		}
	}
	cause, held := map[string]*Task{}, map[string]*Task{}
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
