package schedule

import (
	"time"

	"github.com/loop/loop/runner/state"
)

// An Input is something that has happened, and that the scheduler answers with an [Output].
type Input interface{ isInput() }

// The inputs.
type (
	// Advance asks for the next decision. The caller repeats it until the output is empty.
	Advance struct{}
	// CatchUp is Advance for a caller that runs no agent and no test.
	CatchUp struct{}
	// Heartbeat asks whether the journal's clock is due. The caller gives it once before each round of Advance.
	// Advance does not ask that itself, or it would never end where one write takes longer than the clock's interval.
	Heartbeat struct{}
	// Rejoin takes up the attempts on workers that have outlived the last start. It comes before any other input.
	Rejoin struct{}
	// Interrupted says that the run is ending, and that every job has been cancelled.
	Interrupted struct{}
	// InputAnswered says that what a person said to a task is in the journal.
	InputAnswered struct{ Task string }
	// Reported has events of an attempt or a landing that is under way.
	Reported struct{ Events []state.Event }

	// AttemptEnded answers [RunAttempt].
	AttemptEnded struct {
		Task     string
		Outcome  Outcome
		Reason   string
		Findings []state.Finding
		Denial   Denial
	}
	// JobFailed answers [RunAttempt], or [TryLanding] of one task, with an error of the environment.
	JobFailed struct {
		Task string
		Err  error
	}
	// AgentUnavailable answers [RunAttempt] if the agent's provider would not take a turn.
	AgentUnavailable struct {
		Task   string
		Cause  string
		Detail string    // in the provider's words
		Until  time.Time // zero if the provider has not said
		// NeedsLogin says that waiting will not help. Remedy is what a person must do.
		NeedsLogin bool
		Remedy     string
	}
	// Previewed answers [Preview].
	Previewed struct {
		Task    string
		IsClear bool
	}
	// LandingTried answers [TryLanding] of one task. The verdict is a landing, or an event that sends the task back.
	LandingTried struct {
		Task    string
		Verdict state.TaskEvent
	}
	// TrainTried answers [TryLanding] of several tasks. Those that it does not mention may join the next train.
	TrainTried struct {
		Tasks  []string
		Landed []state.TaskLanded
		Alone  []string // the tasks that must land by themselves
	}
	// TickCommitted answers [CommitTick].
	TickCommitted struct{ Landed state.TaskLanded }
	// BranchMoved answers [MoveBranch].
	BranchMoved struct{ Landings []state.TaskEvent }
	// RebuildOver answers [Rebuild].
	RebuildOver struct{}
)

// An Action is something that the caller must do.
type Action interface{ isAction() }

// The actions. RunAttempt, Preview, Rehearse, TryLanding and Rebuild go on in the background. Any other is finished before the next one.
type (
	// RunAttempt has a task worked on from where its journalled work stands.
	RunAttempt struct {
		Task  string
		Delay time.Duration
	}
	// CancelJob interrupts the attempt or the landing of a task, which still answers.
	CancelJob struct{ Task string }
	// ReleaseJob frees what a task has held.
	ReleaseJob struct{ Task string }
	// Preview finds out whether a task's work merges with the tip, and has no exception that its files show.
	Preview struct{ Task string }
	// Rehearse begins a task's landing, up to where it needs its review. It has no answer.
	Rehearse struct{ Task string }
	// StopRehearsal gives that up.
	StopRehearsal struct{}
	// TryLanding merges tasks onto the tip and tests the result. Several tasks form a train.
	// It goes on from a rehearsal of the same work on the same tip, and gives up any other.
	TryLanding struct{ Tasks []string }
	// MoveBranch moves the branch from the tip to a commit.
	MoveBranch struct {
		To       string
		Reason   string
		Landings []state.TaskEvent
	}
	// WriteDocuments commits the sub-tasks, findings and comments that the task document lacks, and the results of a blocked verification.
	WriteDocuments struct{}
	// CommitTick makes a commit that only ticks a task.
	CommitTick struct{ Task string }
	// HandOver gives a person a worktree with a task's work.
	HandOver struct{ Task string }
	// Rebuild builds a tip from nothing, unless all its work has passed that already.
	Rebuild struct{ Tip string }
	// StopRun ends the run with an error.
	StopRun struct{ Err error }
)

// An Output is the answer to an input. The caller journals the events, all or none, and then performs the actions in order.
type Output struct {
	Events  []state.Event
	Actions []Action
}

// IsEmpty reports whether there is nothing to do.
func (o Output) IsEmpty() bool { return len(o.Events) == 0 && len(o.Actions) == 0 }

func (Advance) isInput()          {}
func (CatchUp) isInput()          {}
func (Heartbeat) isInput()        {}
func (Rejoin) isInput()           {}
func (Interrupted) isInput()      {}
func (InputAnswered) isInput()    {}
func (Reported) isInput()         {}
func (AttemptEnded) isInput()     {}
func (JobFailed) isInput()        {}
func (AgentUnavailable) isInput() {}
func (Previewed) isInput()        {}
func (LandingTried) isInput()     {}
func (TrainTried) isInput()       {}
func (TickCommitted) isInput()    {}
func (BranchMoved) isInput()      {}
func (RebuildOver) isInput()      {}

func (RunAttempt) isAction()     {}
func (CancelJob) isAction()      {}
func (ReleaseJob) isAction()     {}
func (Preview) isAction()        {}
func (Rehearse) isAction()       {}
func (StopRehearsal) isAction()  {}
func (TryLanding) isAction()     {}
func (MoveBranch) isAction()     {}
func (WriteDocuments) isAction() {}
func (CommitTick) isAction()     {}
func (HandOver) isAction()       {}
func (Rebuild) isAction()        {}
func (StopRun) isAction()        {}
