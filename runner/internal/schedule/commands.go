package schedule

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/loop/loop/runner/command"
	"github.com/loop/loop/runner/state"
)

// A Command is a person's slash command, as its handler has answered it.
type Command struct {
	command.Result
	Task   string
	Sender string
	// HasWorktree says that the worktree which a person has taken for the task is still there.
	HasWorktree bool
	// RefusedInRed says that refusing the task's exceptions sends it back to its tests.
	RefusedInRed bool
}

// AcceptMessage returns the reply to a message for a task's agent, or why no agent would get it.
func AcceptMessage(t *state.Task) (string, error) {
	if t.Finished() {
		return "", command.Finished(t)
	}
	if t.Awaiting == state.AwaitingApproval {
		return "", fmt.Errorf("%s has no agent at work; to have one act on this, reject it with this as the comment", t.Name())
	}
	reply := "the agent of " + t.Name() + " gets this at its next turn"
	if t.Status == state.Blocked {
		reply += "; the task is blocked, so retry it"
	}
	return reply, nil
}

// Obey returns the reply to a command, and the events that it causes. The caller must journal them.
func (ts *Tasks) Obey(c Command, now time.Time) (reply string, events []state.Event, err error) {
	t := ts.State.Task(c.Task)
	if c.Model != nil || c.Effort != nil {
		model := cmp.Or(c.Model, &t.Model)
		effort := cmp.Or(c.Effort, &t.Effort)
		events = append(events, state.TaskTuned{Of: state.Of{Task: t.ID}, Model: *model, Effort: *effort})
	}
	events = append(events, c.effectsOn(t, now)...)
	if c.Action == command.Retry && t.Awaiting != "" && !t.Awaiting.Lasts() {
		events = append(events, liftPauses(ts.State)...)
	}
	if c.SubTask == "" {
		return c.Reply, events, nil
	}

	id, added, err := ts.addSubTask(t, c.SubTask)
	if err != nil {
		return "", nil, err
	}
	reply = fmt.Sprintf("task %s now waits for its sub-task %s", t.ID, id)
	if c.Reply != "" {
		reply = c.Reply + "; " + reply
	}
	return reply, append(events, added...), nil
}

func (c Command) effectsOn(t *state.Task, now time.Time) []state.Event {
	of := state.Of{Task: t.ID}
	switch c.Action {
	case command.Retry, command.Restart:
		return []state.Event{retry(t, c.Action == command.Restart)}
	case command.Skip:
		return []state.Event{state.TaskDropped{Of: of, Status: state.Skipped, By: c.Sender}}
	case command.Cancel:
		return []state.Event{state.TaskDropped{Of: of, Status: state.Cancelled, By: c.Sender}}
	case command.Complete:
		if t.Role.Traits().DecidedByPerson {
			return c.decideNode(t, now)
		}
		return []state.Event{state.TaskAttested{Of: of}}
	case command.Approve, command.Reject:
		if t.Work.Step == state.StepReview {
			return c.decideExceptions(t, now)
		}
		return c.decideNode(t, now)
	case command.Take:
		if t.Awaiting == state.AwaitingRetry && c.HasWorktree {
			return nil
		}
		return []state.Event{state.TaskWaiting{Of: of, Awaiting: state.AwaitingRetry, Reason: "its worktree is being made"}}
	case command.Pause, command.Resume:
		return []state.Event{state.TaskPaused{Of: of, Paused: c.Action == command.Pause}}
	case command.PauseAll, command.ResumeAll:
		return []state.Event{state.RunPaused{Paused: c.Action == command.PauseAll}}
	}
	return nil
}

// decideNode takes a person's word on a gate or a manual task.
func (c Command) decideNode(t *state.Task, now time.Time) []state.Event {
	comment := c.comment(t.Name(), now)
	if c.Action == command.Reject {
		return []state.Event{comment}
	}
	return []state.Event{comment, state.TaskAttested{Of: comment.Of}}
}

// decideExceptions takes a person's word on work that waits for approval.
func (c Command) decideExceptions(t *state.Task, now time.Time) []state.Event {
	comment := c.comment("the exceptions of "+t.Name(), now)
	decided := state.ExceptionsDecided{Of: comment.Of, By: c.Sender}
	if c.Action == command.Reject {
		decided.Refusal = state.Refusal{Reason: c.Sender + " did not approve its exceptions", Detail: c.Comment}
		decided.InRed = c.RefusedInRed
	}
	return []state.Event{comment, decided}
}

func (c Command) comment(on string, now time.Time) state.CommentAdded {
	comment := state.Comment{On: on, By: c.Sender, Approved: c.Action != command.Reject, Text: c.Comment, Time: now}
	return state.CommentAdded{Of: state.Of{Task: c.Task}, Comment: comment}
}

// retry has a task go on from its saved work where that can help, and else start over.
func retry(t *state.Task, fresh bool) state.Event {
	// A checkpoint is run again on the branch as it is now, before any agent is paid.
	if (fresh || !t.IsTask()) && t.Work.Taken == "" {
		return restart(t)
	}
	if !fresh && (waitsOnJudgement(t) || t.Stale != "") {
		return restart(t)
	}
	return state.TaskRetried{Of: state.Of{Task: t.ID}, FromRed: fresh && t.Work.Red.Commit != ""}
}

// restart has a task start over, and tells its agent why.
func restart(t *state.Task) state.TaskReset {
	e := state.TaskReset{Of: state.Of{Task: t.ID}, Reason: "it was " + string(t.Status)}
	switch {
	case t.Stale != "":
		e.Reason = "it is stale: " + t.Stale
		e.Replaces = t.Commit
		e.Lesson.Reason = "This task has been built before, and since then " + t.Stale + ". Bring its tests and its code in line with it"
	case isGivenUp(t):
		e.Lesson.Reason = "An earlier try at this task was given up, and you start afresh. In the end: " + t.Reason
		e.Lesson.Detail = t.Work.Refusal.Detail
	}
	return e
}

func isGivenUp(t *state.Task) bool { return t.Status == state.Blocked || waitsOnJudgement(t) }

// waitsOnJudgement reports whether a task waits over a judgement that would only come out the same again.
func waitsOnJudgement(t *state.Task) bool {
	justWaits := t.Status == state.Waiting && t.Awaiting == ""
	return justWaits && t.Work.Errors == 0 && t.Work.Step == state.StepJudge
}

// liftPauses is for a person who knows better than the provider said, as after buying more.
func liftPauses(run *state.Run) []state.Event {
	var events []state.Event
	for _, agent := range slices.Sorted(maps.Keys(run.Pauses)) {
		events = append(events, state.AgentPaused{Agent: agent})
	}
	return events
}
