package state

import "time"

// A Status is where a task stands.
type Status string

// The statuses of a task.
const (
	Pending   Status = "pending"
	Running   Status = "running"
	Waiting   Status = "waiting"
	Landed    Status = "landed"
	Blocked   Status = "blocked"
	Ticked    Status = "ticked"    // Someone else has ticked it, so it is done without proof.
	Skipped   Status = "skipped"   // What depends on it goes on.
	Cancelled Status = "cancelled" // What depends on it is held.
)

// A Proof is what loop saw of a task that landed.
type Proof string

// The proofs.
const (
	RedGreen Proof = "red-green" // Its tests failed without the change, and pass with it.
	RedOnly  Proof = "red"       // It only adds tests, which fail and are owed.
	Covered  Proof = "covered"   // It only adds tests, and they pass.
	Checked  Proof = "checked"   // Nothing failed first. Its commands and the suite pass.
	Reported Proof = "reported"  // It rests on an agent's word.
	Attested Proof = "attested"  // It rests on a person's word.
)

// The values of [Node.Kind] that the fold depends on. They are those of specs.Kind, which this package may not import.
const (
	kindCode   = "code"
	kindTests  = "tests"
	kindCheck  = "check"
	kindManual = "manual"
)

// A Node is a task, a checkpoint, a gate or a review, as the plan gives it.
type Node struct {
	ID        string   `json:"id"`
	Title     string   `json:"title"`
	Group     string   `json:"group,omitempty"`
	Kind      string   `json:"kind"`
	DependsOn []string `json:"depends_on,omitempty"`
	Ticked    bool     `json:"ticked,omitempty"`
	// Hash changes with the node's text.
	Hash string `json:"hash"`
	// Parent is set if the node is a sub-task.
	Parent string `json:"parent,omitempty"`
	// Open says that the task does not end when it lands, but waits for more to do.
	Open bool `json:"open,omitempty"`
	// Displaces is the title of another task that landed under this id, if the branch has one.
	Displaces string `json:"displaces,omitempty"`
	// Stale says what has changed since the task landed, if anything.
	Stale string `json:"stale,omitempty"`

	// The remaining fields are for a node that is not a task.
	Role Role   `json:"role,omitempty"`
	Text string `json:"text,omitempty"`
	// Covers has the nodes whose work this one checks. It must pass again if any of that lands after it.
	Covers []string `json:"covers,omitempty"`
}

// A Task is a node of the plan and what has become of it.
type Task struct {
	Node
	Status Status
	// Reason says why the task is blocked or waiting.
	Reason    string
	SkippedBy string
	SkipCause DropCause
	Work      Work
	// Posting is the task's latest attempt on a worker.
	Posting Posting

	// These fields describe the task's landing.
	Commit       string
	Proof        Proof
	ByExitStatus bool     // Its own tests showed only their exit status.
	Unseparated  bool     // Its red commit has code too.
	Exceptions   []string // These were approved.
	Undone       []string // Its edits to these files were undone on purpose.
	Strength     Strength
	Review       Review     // It is set only if a review has approved the work that landed.
	Tests        []TaskTest // An Open task has those of each of its landings.
	// Replaced is a landing that the task is being built again in place of.
	Replaced string
	// Carrier is the task of its batch whose landing has its work.
	Carrier string

	// Touched has the files that any of its turns changed, sorted, even if the task has started over since.
	Touched []string
	// Deferrals has the times that it was started too soon, even if it has started over since.
	Deferrals []Deferral
	// Denials has the latest calls that were denied in any of its turns.
	Denials []Denial
	// Usage is that of all its turns. Metered is the part that the turn at hand has reported.
	Usage, Metered Usage
	Started, Ended time.Time
	// Spans says when the task held a job, and when within that its agent worked.
	Spans []Span

	Awaiting Awaiting
	// AwaitedAside is the phase of the turn aside that the task waits to be permitted, if any.
	AwaitedAside Phase
	Paused       bool
	// Attested says that a person has completed the task. It is Landed once its tick is.
	Attested bool
	// Model and Effort are what a person has chosen.
	Model, Effort string
	// Round is the message that an Open task is working on, if it has landed before.
	Round string
	// Rejection is a person's, of a gate or a manual task. It is cleared when the agent's answer lands.
	Rejection string
	// Rounds counts how often a review's findings have become tasks.
	Rounds int
	Thread []Line
	// Unread has the messages that no finished turn has had.
	Unread []string

	// unpriced counts the tokens of the turns that reported no cost.
	unpriced int64
}

// A Span is a stretch of time. Its Phase is "" where it covers turns, judging and landing alike. To is zero while it lasts.
type Span struct {
	Phase    Phase
	From, To time.Time
}

// Done reports whether the task's dependants may start. A parent goes on without a sub-task that was cancelled.
func (t *Task) Done() bool {
	switch t.Status {
	case Landed, Ticked, Skipped:
		return true
	case Cancelled:
		return t.Parent != ""
	}
	return false
}

// Finished reports whether the task has ended, well or not.
func (t *Task) Finished() bool { return t.Done() || t.Status == Cancelled || t.Attested }

func (t *Task) holdsDependants() bool {
	isCancelled := t.Status == Cancelled && !t.Done()
	return isCancelled || t.Status == Blocked || t.Status == Waiting
}

// set is the only place that changes a task's status. A box that someone ticked
// counts for more than anything but a landing, and a paused task is never pending.
func (t *Task) set(status Status, reason string) {
	t.Status = status
	t.Reason = reason
	t.Awaiting = ""
	if t.Ticked && status != Landed {
		t.Status = Ticked
		t.Reason = ""
	} else if t.Paused && status == Pending {
		t.await(AwaitingResume, "resume it to have it go on")
	}
}

// closeSpans ends the spans that are open, from an index on.
func (t *Task) closeSpans(now time.Time, from int) {
	for i := max(from, 0); i < len(t.Spans); i++ {
		if t.Spans[i].To.IsZero() {
			t.Spans[i].To = now
		}
	}
}
