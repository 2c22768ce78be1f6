package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/loop/loop/runner/command"
	"github.com/loop/loop/runner/config"
	"github.com/loop/loop/runner/internal/attempt"
	"github.com/loop/loop/runner/internal/store/journal"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

// readInbox answers the rows that are waiting, for as long as more reports true after each. A nil more always does.
func (r *run) readInbox(more func(task string) bool) error {
	inputs, err := r.journal.Inbox(r.state.Handled)
	if err != nil {
		return err
	}
	for _, in := range inputs {
		handled := state.InputHandled{Of: state.Of{Task: in.Task}, Row: in.Row, Sender: in.Sender, Text: in.Text}
		effects, err := r.answer(in, &handled)
		if errors.Is(err, context.Canceled) { // the row waits for whoever comes next
			return nil
		} else if err != nil {
			handled.Reply = err.Error()
			handled.Failed = true
			effects = nil
		}
		if err := r.record(append([]state.Event{handled}, effects...)...); err != nil {
			return err
		}
		if more != nil && !more(in.Task) {
			break
		}
	}
	return nil
}

// answer sets the reply to an input, and returns what it causes.
func (r *run) answer(in journal.Input, handled *state.InputHandled) ([]state.Event, error) {
	if r.plan.Node(in.Task) == nil {
		return nil, fmt.Errorf("task %s is not in this run's plan; if it is new, the next run takes it in", in.Task)
	}
	t := r.state.Task(in.Task)
	name, args, isCommand := r.Commands.Parse(in.Text)
	if !isCommand {
		if t.Finished() {
			return nil, command.Finished(t)
		}
		if t.Awaiting == state.AwaitingApproval {
			return nil, fmt.Errorf("%s has no agent at work; to have one act on this, reject it with this as the comment", t.Name())
		}
		handled.Message = true
		handled.Reply = "the agent of " + t.Name() + " gets this at its next turn"
		if t.Status == state.Blocked {
			handled.Reply += "; the task is blocked, so retry it"
		}
		return nil, nil
	}
	agentName := r.agentName(t.ID)
	choices := r.Config.Agents[agentName]
	result, err := r.Commands.Do(command.Call{
		Name: name, Args: args, Sender: in.Sender, Task: t, Run: r.state, Agent: agentName, Models: choices.Models, Efforts: choices.Efforts,
		RedGreen: r.Config.Require == config.RedGreen,
	})
	if (result.Action == command.Retry || result.Action == command.Restart) && r.workshop.Crew != nil {
		err = r.readPrompts() // a live run takes in what a person has mended
	}
	effects := effectsOf(result, t, in.Sender)
	switch decides := result.Action == command.Approve || result.Action == command.Reject; {
	case decides && t.Work.Step == state.StepReview:
		effects = r.decideExceptions(t, result, in.Sender)
	case result.Action == command.Retry && t.Awaiting != "" && !t.Awaiting.Lasts():
		effects = append(effects, r.liftPauses()...)
	}
	handled.Reply = result.Reply
	if err == nil && result.SubTask != "" {
		var added []state.Event
		added, err = r.addSubTask(t, result.SubTask, handled)
		effects = append(effects, added...)
	}
	if err != nil {
		return nil, fmt.Errorf("/%s failed: %w", name, err)
	}
	return effects, nil
}

// decideExceptions takes a person's word on work that waits for approval.
func (r *run) decideExceptions(t *state.Task, result command.Result, sender string) []state.Event {
	of, approved := state.Of{Task: t.ID}, result.Action == command.Approve
	decided := state.ExceptionsDecided{Of: of, By: sender}
	if !approved {
		decided.Refusal = state.Refusal{Reason: sender + " did not approve its exceptions", Detail: result.Comment}
		decided.InRed = r.input(t.ID).RefusedInRed(r.repo)
	}
	comment := state.Comment{On: "the exceptions of " + t.Name(), By: sender, Approved: approved, Text: result.Comment, Time: time.Now()}
	return []state.Event{state.CommentAdded{Of: of, Comment: comment}, decided}
}

func effectsOf(result command.Result, t *state.Task, sender string) []state.Event {
	var events []state.Event
	of := state.Of{Task: t.ID}
	if result.Model != nil || result.Effort != nil {
		events = append(events, state.TaskTuned{Of: of, Model: *cmp.Or(result.Model, &t.Model), Effort: *cmp.Or(result.Effort, &t.Effort)})
	}
	switch action := result.Action; {
	// A checkpoint is run again on the branch as it is now, before any agent is paid.
	case (action == command.Restart || action == command.Retry && t.Role != "") && t.Work.Taken == "", action == command.Retry && (judgedOut(t) || t.Stale != ""):
		return append(events, restart(t))
	case action == command.Retry, action == command.Restart:
		return append(events, state.TaskRetried{Of: of, FromRed: action == command.Restart && t.Work.Red.Commit != ""})
	case action == command.Skip:
		return append(events, state.TaskDropped{Of: of, Status: state.Skipped, By: sender})
	case action == command.Cancel:
		return append(events, state.TaskDropped{Of: of, Status: state.Cancelled, By: sender})
	case action == command.Complete && t.Role != state.RoleGate:
		return append(events, state.TaskAttested{Of: of})
	case action == command.Complete, action == command.Approve, action == command.Reject:
		comment := state.Comment{On: t.Name(), By: sender, Approved: action != command.Reject, Text: result.Comment, Time: time.Now()}
		events = append(events, state.CommentAdded{Of: of, Comment: comment})
		if comment.Approved {
			events = append(events, state.TaskAttested{Of: of})
		}
	case action == command.Take && (t.Awaiting != state.AwaitingRetry || !exists(t.Work.Taken)):
		return append(events, state.TaskWaiting{Of: of, Awaiting: state.AwaitingRetry, Reason: "its worktree is being made"})
	case action == command.Pause, action == command.Resume:
		return append(events, state.TaskPaused{Of: of, Paused: action == command.Pause})
	case action == command.PauseAll, action == command.ResumeAll:
		return append(events, state.RunPaused{Paused: action == command.PauseAll})
	}
	return events
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// judgedOut reports whether a task waits over a judgement that would only come out the same again.
func judgedOut(t *state.Task) bool {
	return t.Status == state.Waiting && t.Awaiting == "" && t.Work.Errors == 0 && t.Work.Step == state.StepJudge
}

func restart(t *state.Task) state.TaskReset {
	e := state.TaskReset{Of: state.Of{Task: t.ID}, Reason: "it was " + string(t.Status)}
	if t.Stale != "" {
		e.Reason = "it is stale: " + t.Stale
		e.Replaces = t.Commit
		e.Lesson.Reason = "This task has been built before, and since then " + t.Stale + ". Bring its tests and its code in line with it"
	} else if t.Status == state.Blocked || judgedOut(t) {
		e.Lesson = state.Refusal{Reason: "An earlier try at this task was given up, and you start afresh. In the end: " + t.Reason, Detail: t.Work.Refusal.Detail}
	}
	return e
}

// addSubTask grows the plan by one task.
func (r *run) addSubTask(parent *state.Task, title string, handled *state.InputHandled) ([]state.Event, error) {
	root := strings.TrimRight(parent.ID, "abcdefghijklmnopqrstuvwxyz")
	sub := state.SubTask{Parent: parent.ID, Title: strings.Join(strings.Fields(title), " ")}
	for letter := 'z'; letter >= 'a'; letter-- {
		if id := root + string(letter); r.state.Task(id) == nil {
			sub.ID = id
		}
	}
	if sub.ID == "" {
		return nil, errors.New("the ids up to " + root + "z are taken; add the task to the document")
	}
	grown, err := r.spec.WithSubTask(sub.Parent, sub.ID, sub.Title)
	if err != nil {
		return nil, err
	}
	planned, err := r.replan(grown)
	handled.Reply = strings.TrimPrefix(fmt.Sprintf("%s; task %s now waits for its sub-task %s", handled.Reply, parent.ID, sub.ID), "; ")
	return []state.Event{state.SubTaskAdded{Of: state.Of{Task: parent.ID}, SubTask: sub}, planned}, err
}

// replan goes on with a spec that has gained tasks.
func (r *run) replan(grown *specs.Spec) (state.Planned, error) {
	r.spec = grown
	planned, err := r.layOut(r.state.Gates, r.state.Reviews, r.state)
	for i, n := range planned.Tasks {
		if known := r.state.Task(n.ID); known != nil {
			planned.Tasks[i].Displaces = known.Displaces
			planned.Tasks[i].Stale = known.Stale
			planned.Tasks[i].Ticked = n.Ticked && known.Ticked
		}
	}
	return planned, err
}

// steering returns what a task's next turn must go by.
func (r *run) steering(id string) attempt.Steering {
	t := r.state.Task(id)
	said := slices.DeleteFunc(slices.Clone(t.Thread), func(l state.Line) bool { return !l.Message })
	for i, unread := len(said)-1, len(t.Unread); unread > 0; i-- {
		if said[i].From != state.FromAgent {
			said = slices.Delete(said, i, i+1)
			unread = unread - 1
		}
	}
	return attempt.Steering{Hold: r.mustHold(t), Earlier: said, Unread: slices.Clone(t.Unread)}
}

func (r *run) mustHold(t *state.Task) bool {
	return t.Status != state.Running || t.Paused || r.state.Paused || len(r.state.OpenSubTasks(t.ID)) > 0
}
