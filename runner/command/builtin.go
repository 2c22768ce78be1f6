package command

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/loop/loop/runner/state"
)

func builtIn() []Command {
	return []Command{
		{"status", "", "say where the task stands", status},
		{"model", "[NAME|default]", "show or set the task's model", model},
		{"effort", "[LEVEL|default]", "show or set the task's reasoning effort", effort},
		{"sub-task", "TEXT", "add a task that this one waits for", subTask},
		{"retry", "[fresh]", "try again from the saved work, or afresh from the tests", actions{
			"": {Action: Retry, Reply: "was %s, and goes on with new attempts"}, "fresh": {Action: Restart, Reply: "was %s, and begins again"},
		}.handle},
		{"skip", "", "leave the task out; what depends on it goes on", actions{
			"": {Action: Skip, Reply: "was %s, and is skipped; what depends on it goes on"},
		}.handle},
		{"cancel", "", "end the task; what depends on it is held", actions{
			"": {Action: Cancel, Reply: "was %s, and is cancelled"},
		}.handle},
		{"complete", "", "tick the task on your word; unlanded work stays out", actions{
			"": {Action: Complete, Reply: "was %s, and is completed on your word (attested); none of its unlanded work lands"},
		}.handle},
		{"approve", "[COMMENT]", "pass a gate, a manual task or exceptions", func(c Call) (Result, error) {
			return Result{Action: Approve, Comment: c.Args, Reply: c.Task.Name() + " is approved"}, nil
		}},
		{"reject", "COMMENT", "send a gate or a manual task to the agent", func(c Call) (Result, error) {
			return Result{Action: Reject, Comment: c.Args, Reply: c.Task.Name() + " is rejected; an agent gets your comment"}, nil
		}},
		{"take", "", "get a worktree with the task's work, to edit yourself", actions{
			"": {Action: Take, Reply: "was %s, and is yours; retry it to have your edits judged"},
		}.handle},
		{"pause", "[all]", "start no further turn of the task, or of any", actions{
			"": {Action: Pause, Reply: "was %s, and starts no further turn"}, "all": {Action: PauseAll, Reply: "no task starts a further turn"},
		}.handle},
		{"resume", "[all]", "go on after a pause", actions{
			"": {Action: Resume, Reply: "was %s, and goes on"}, "all": {Action: ResumeAll, Reply: "the run goes on"},
		}.handle},
	}
}

// actions gives the result for each argument that a command takes. A reply with
// a verb for the task's status is about the task.
type actions map[string]Result

func (a actions) handle(c Call) (Result, error) {
	r, known := a[c.Args]
	if !known {
		return r, fmt.Errorf("it does not take %q", c.Args)
	}
	if strings.Contains(r.Reply, "%s") {
		r.Reply = c.Task.Name() + " " + fmt.Sprintf(r.Reply, c.Task.Status)
	}
	return r, nil
}

func model(c Call) (Result, error) {
	reply, value := showOrSet(c, "model", c.Task.Model, c.Models)
	return Result{Reply: reply, Model: value}, nil
}

func effort(c Call) (Result, error) {
	reply, value := showOrSet(c, "effort", c.Task.Effort, c.Efforts)
	return Result{Reply: reply, Effort: value}, nil
}

// showOrSet returns the reply to a call about a setting, and the new value if the call gives one.
func showOrSet(c Call, setting, current string, choices []string) (reply string, value *string) {
	if c.Args == "" {
		all := strings.Join(append([]string{"default"}, choices...), ", ")
		return fmt.Sprintf("%s has the %s %s (of %s)", c.Task.Name(), setting, cmp.Or(current, "default"), all), nil
	}
	reply = fmt.Sprintf("%s has the %s %s from its next turn", c.Task.Name(), setting, c.Args)
	if c.Args == "default" {
		return reply, new("")
	}
	return reply, &c.Args
}

func subTask(c Call) (Result, error) {
	if c.Args == "" {
		return Result{}, errors.New("say what the sub-task is to do")
	}
	return Result{SubTask: c.Args}, nil
}

func status(c Call) (Result, error) {
	t := c.Task
	parts := []string{fmt.Sprintf("%s is %s", t.Name(), t.Standing())}
	add := func(label, value string) {
		if value != "" {
			parts = append(parts, label+value)
		}
	}
	add("", t.Reason)
	add("proof ", string(t.Proof))
	if !t.Finished() && t.Work.Phase != "" {
		add("", fmt.Sprintf("phase %s, %d of %d attempts used", t.Work.Phase, t.Work.Failures, c.Run.Attempts))
	}
	if t.Status == state.Pending {
		add("waits for ", strings.Join(c.Run.Unmet(t), ", "))
	}
	add("open sub-tasks ", strings.Join(c.Run.OpenSubTasks(t.ID), ", "))
	add("model ", t.Model)
	add("effort ", t.Effort)
	return Result{Reply: strings.Join(parts, "; ")}, nil
}
