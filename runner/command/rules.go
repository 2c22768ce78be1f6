package command

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/loop/loop/runner/state"
)

// check holds for every result, whichever handler or hook made it.
func (r Result) check(c Call) error {
	t := c.Task
	revives := (r.Action == Retry || r.Action == Restart) && (t.Status == state.Skipped || t.Status == state.Cancelled)
	changesTask := r.Action != "" && r.Action != PauseAll && r.Action != ResumeAll || r.Model != nil || r.Effort != nil || r.SubTask != ""
	if changesTask && t.Finished() && !revives {
		return Finished(t)
	}
	return errors.Join(allowed("model", r.Model, c.Models, c.Agent), allowed("effort", r.Effort, c.Efforts, c.Agent), r.Action.check(c))
}

// Finished is the error for input to a task that has ended.
func Finished(t *state.Task) error {
	if t.Attested && t.Status != state.Landed {
		return fmt.Errorf("task %s is completed already", t.ID)
	}
	return fmt.Errorf("task %s is %s already", t.ID, t.Status)
}

func allowed(what string, value *string, list []string, agent string) error {
	switch {
	case value == nil || *value == "" || slices.Contains(list, *value):
		return nil
	case len(list) == 0:
		return fmt.Errorf("agent %s has no %ss to choose from; list them as agents.%[1]s.%[2]ss in loop.yaml", agent, what)
	}
	return fmt.Errorf("agent %s has no %s %q; use %s or default", agent, what, *value, strings.Join(list, ", "))
}

func (a Action) check(c Call) error {
	t := c.Task
	switch a {
	case "", Skip, Cancel, Pause, PauseAll:
	case Retry, Restart:
		if t.Awaiting == state.AwaitingNextMessage || t.Awaiting == state.AwaitingResume && a == Retry {
			return fmt.Errorf("task %s has nothing to retry (%s)", t.ID, t.Reason)
		}
		if t.Status == state.Running || t.Status == state.Pending && (a == Retry || t.Work.Phase == "") {
			return fmt.Errorf("task %s is %s, so there is nothing to retry", t.ID, t.Status)
		}
	case Complete:
		if open := c.Run.OpenSubTasks(t.ID); len(open) > 0 {
			return fmt.Errorf("task %s has open sub-tasks: %s; complete, skip or cancel them first", t.ID, strings.Join(open, ", "))
		}
	case Take:
		if unmet := c.Run.Unmet(t); len(unmet) > 0 && t.Work.Phase == "" {
			return fmt.Errorf("task %s cannot begin before %s", t.ID, strings.Join(unmet, ", "))
		}
	case Resume:
		if !t.Paused {
			return fmt.Errorf("task %s is not paused", t.ID)
		}
	case ResumeAll:
		if !c.Run.Paused {
			return errors.New("the run is not paused")
		}
	default:
		return fmt.Errorf("%q is no action", a)
	}
	return nil
}
