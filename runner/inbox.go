package runner

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/loop/loop/runner/command"
	"github.com/loop/loop/runner/config"
	"github.com/loop/loop/runner/internal/schedule"
	"github.com/loop/loop/runner/internal/store/journal"
	"github.com/loop/loop/runner/state"
)

// readInbox answers the rows that are waiting, and reports whether there were any.
// After each it calls next with the row's task, and goes on if that reports true.
func (r *run) readInbox(next func(task string) (bool, error)) (answered bool, err error) {
	inputs, err := r.events.journal.Inbox(r.tasks.State.Handled)
	if err != nil {
		return false, err
	}
	for _, in := range inputs {
		handled := state.InputHandled{Of: state.Of{Task: in.Task}, Row: in.Row, Sender: in.Sender, Text: in.Text}
		answer, err := r.answer(in)
		switch {
		case errors.Is(err, context.Canceled): // The row waits for whoever comes next.
			return answered, nil
		case err != nil:
			handled.Reply = err.Error()
			handled.Failed = true
		default:
			handled.Reply = answer.reply
			handled.Message = answer.isMessage
		}
		if err := r.events.record(append([]state.Event{handled}, answer.effects...)...); err != nil {
			return answered, err
		}
		answered = true
		if goesOn, err := next(in.Task); !goesOn || err != nil {
			return answered, err
		}
	}
	return answered, nil
}

// An answer is what an input leads to.
type answer struct {
	reply     string
	isMessage bool // The input is for the task's agent.
	effects   []state.Event
}

func (r *run) answer(in journal.Input) (answer, error) {
	if r.tasks.Plan.Node(in.Task) == nil {
		return answer{}, fmt.Errorf("task %s is not in this run's plan; if it is new, the next run takes it in", in.Task)
	}
	t := r.tasks.State.Task(in.Task)
	name, args, isCommand := r.commands.Parse(in.Text)
	if !isCommand {
		reply, err := schedule.AcceptMessage(t)
		return answer{reply: reply, isMessage: true}, err
	}
	settings := r.tasks.Config
	agentName := r.briefs.agentOf(t.ID)
	answered, err := r.answerCommand(command.Call{
		Name:     name,
		Args:     args,
		Sender:   in.Sender,
		Task:     t,
		Run:      r.tasks.State,
		Agent:    agentName,
		Models:   settings.Agents[agentName].Models,
		Efforts:  settings.Agents[agentName].Efforts,
		RedGreen: settings.Require == config.RedGreen,
	})
	if err != nil {
		return answer{}, fmt.Errorf("/%s failed: %w", name, err)
	}
	return answered, nil
}

func (r *run) answerCommand(call command.Call) (answer, error) {
	result, err := r.commands.Do(call)
	if err != nil {
		return answer{}, err
	}
	isRetry := result.Action == command.Retry || result.Action == command.Restart
	if isRetry && r.env.AgentsByName != nil { // A live run takes in the prompts that a person has mended.
		if err := r.briefs.readPrompts(r.toolbox); err != nil {
			return answer{}, err
		}
	}
	t := call.Task
	c := schedule.Command{Result: result, Task: t.ID, Sender: call.Sender, HasWorktree: exists(t.Work.Taken)}
	if result.Action == command.Reject && t.Work.Step == state.StepReview {
		c.RefusedInRed = r.briefs.input(t.ID).RefusedInRed(r.site.repo)
	}
	reply, effects, err := r.tasks.Obey(c, time.Now())
	return answer{reply: reply, effects: effects}, err
}
