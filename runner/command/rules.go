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
	revives := (r.Action == Retry || r.Action == Restart) && (t.Status == state.Skipped || t.Status == state.Cancelled || t.Stale != "")
	changesTask := r.Action != "" && r.Action != PauseAll && r.Action != ResumeAll || r.Model != nil || r.Effort != nil || r.SubTask != ""
	if changesTask && t.Finished() && !revives {
		return Finished(t)
	}
	if r.Action == Reject && strings.TrimSpace(r.Comment) == "" {
		return errors.New("say what is wrong: the agent has only that to go by")
	}
	if r.SubTask != "" && slices.Contains([]Action{Complete, Approve, Skip, Cancel}, r.Action) {
		return fmt.Errorf("%s cannot both end and wait for a new sub-task", t.Name())
	}
	if t.Role != "" && (r.SubTask != "" || r.Action == Take && t.Role != state.RoleCheckpoint && t.Role != state.RoleVerification) {
		return fmt.Errorf("%s is no task", t.Name())
	}
	return errors.Join(allowed("model", r.Model, c.Models, c.Agent), allowed("effort", r.Effort, c.Efforts, c.Agent), r.Action.check(c))
}

// Finished is the error for input to a task that has ended.
func Finished(t *state.Task) error {
	if !t.Runs() {
		return fmt.Errorf("%s is not run by itself, so there is nothing to steer", t.Name())
	}
	if t.Role != "" && t.Role != state.RoleDebt && t.Status == state.Ticked {
		return fmt.Errorf(`%s is not run, since its tasks were ticked; "loop run --only %s" runs it`, t.Name(), t.ID)
	}
	if t.Attested && t.Status != state.Landed {
		return fmt.Errorf("%s is completed already", t.Name())
	}
	return fmt.Errorf("%s is %s already", t.Name(), t.Standing())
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
			return fmt.Errorf("%s has nothing to retry (%s)", t.Name(), t.Reason)
		}
		if t.Awaiting == state.AwaitingApproval {
			return fmt.Errorf("%s has nothing to retry; approve it or reject it", t.Name())
		}
		if t.Status == state.Running || t.Status == state.Pending && (a == Retry || t.Work.Phase == "") {
			return fmt.Errorf("%s is %s, so there is nothing to retry", t.Name(), t.Status)
		}
	case Complete, Approve, Reject:
		return a.checkDecision(c)
	case Take:
		if unmet := c.Run.Unmet(t); len(unmet) > 0 && t.Work.Phase == "" {
			return fmt.Errorf("%s cannot begin before %s", t.Name(), strings.Join(unmet, ", "))
		}
	case Resume:
		if !t.Paused {
			return fmt.Errorf("%s is not paused", t.Name())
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

// checkDecision has a person decide only on what is there to be seen.
func (a Action) checkDecision(c Call) error {
	t := c.Task
	open := c.Run.OpenSubTasks(t.ID)
	unmet := c.Run.Unmet(t)
	switch {
	case a != Complete && t.Awaiting == state.AwaitingApproval && t.Work.Step == state.StepReview:
	case a != Complete && !t.NeedsApproval():
		return fmt.Errorf("%s is no gate and no manual task; send its agent a message, or complete it on your word", t.Name())
	case len(open) > 0:
		return fmt.Errorf("%s has open sub-tasks: %s; complete, skip or cancel them first", t.Name(), strings.Join(open, ", "))
	case len(unmet) > 0 && (a != Complete || t.Role != ""):
		return fmt.Errorf("%s comes after %s, and cannot be decided yet", t.Name(), strings.Join(unmet, ", "))
	case a == Complete && c.RedGreen && t.Kind == "code" && !t.Open:
		return errors.New("the settings require red-green of a code task; skip it, or give it another kind")
	case a == Reject && (t.Status == state.Running || t.Rejection != "" && t.Status != state.Blocked):
		return fmt.Errorf("%s is with its agent already; send it a message to say more", t.Name())
	}
	return nil
}
