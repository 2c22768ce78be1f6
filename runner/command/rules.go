package command

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

// check holds for every result, whichever handler or hook made it.
func (r Result) check(c Call) error {
	t := c.Task
	if t.Finished() && r.changesTask() && !r.Action.revives(t) {
		return Finished(t)
	}
	if r.Action == Reject && strings.TrimSpace(r.Comment) == "" {
		return errors.New("say what is wrong: the agent has only that to go by")
	}
	if r.SubTask != "" && slices.Contains([]Action{Complete, Approve, Skip, Cancel}, r.Action) {
		return fmt.Errorf("%s cannot both end and wait for a new sub-task", t.Name())
	}
	cannotBeTaken := r.Action == Take && !t.Role.Traits().Takeable
	if cannotBeTaken || r.SubTask != "" && !t.IsTask() {
		return fmt.Errorf("%s is not a task", t.Name())
	}
	return errors.Join(
		checkChoice("model", r.Model, c.Models, c.Agent),
		checkChoice("effort", r.Effort, c.Efforts, c.Agent),
		r.Action.check(c),
	)
}

func (r Result) changesTask() bool {
	actsOnTask := !slices.Contains([]Action{"", PauseAll, ResumeAll}, r.Action)
	tunes := r.Model != nil || r.Effort != nil
	return actsOnTask || tunes || r.SubTask != ""
}

// revives reports whether the action brings back a task that has ended.
func (a Action) revives(t *state.Task) bool {
	canReturn := t.Status == state.Skipped || t.Status == state.Cancelled || t.Stale != ""
	return canReturn && (a == Retry || a == Restart)
}

// Finished is the error for input to a task that has ended.
func Finished(t *state.Task) error {
	if !t.Runs() {
		return fmt.Errorf("%s is not run by itself, so there is nothing to steer", t.Name())
	}
	if !t.IsTask() && !t.Role.Traits().CollectsDebts && t.Status == state.Ticked {
		return fmt.Errorf(`%s is not run, since its tasks were ticked; "loop run --only %s" runs it`, t.Name(), t.ID)
	}
	if t.Attested && t.Status != state.Landed {
		return fmt.Errorf("%s is completed already", t.Name())
	}
	return fmt.Errorf("%s is %s already", t.Name(), t.Standing())
}

func checkChoice(what string, value *string, list []string, agent string) error {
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
		return a.checkRetry(t)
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
		return fmt.Errorf("unknown action %q", a)
	}
	return nil
}

func (a Action) checkRetry(t *state.Task) error {
	keepsWork := a == Retry || t.Work.Phase == ""
	switch {
	case t.Awaiting == state.AwaitingNextMessage, t.Awaiting == state.AwaitingResume && a == Retry:
		return fmt.Errorf("%s has nothing to retry (%s)", t.Name(), t.Reason)
	case t.Awaiting == state.AwaitingApproval:
		return fmt.Errorf("%s has nothing to retry; approve it or reject it", t.Name())
	case t.Status == state.Running, t.Status == state.Pending && keepsWork:
		return fmt.Errorf("%s is %s, so there is nothing to retry", t.Name(), t.Status)
	}
	return nil
}

// checkDecision has a person decide only on what is there to be seen.
func (a Action) checkDecision(c Call) error {
	t := c.Task
	open := c.Run.OpenSubTasks(t.ID)
	unmet := c.Run.Unmet(t)
	hasOpenExceptions := t.Awaiting == state.AwaitingApproval && t.Work.Step == state.StepReview
	needsRedGreen := c.RedGreen && t.Kind == string(specs.Code) && !t.Open
	isWithAgent := t.Status == state.Running || t.Rejection != "" && t.Status != state.Blocked
	switch {
	case t.Role.Traits().OrdersTasks:
		return fmt.Errorf("%s is not a task; skip it to keep the document's order", t.Name())
	case a != Complete && hasOpenExceptions:
		return nil
	case a != Complete && !t.NeedsApproval():
		return fmt.Errorf("%s is neither a gate nor a manual task; send its agent a message, or complete it on your word", t.Name())
	case len(open) > 0:
		return fmt.Errorf("%s has open sub-tasks: %s; complete, skip or cancel them first", t.Name(), strings.Join(open, ", "))
	case len(unmet) > 0 && (a != Complete || !t.IsTask()):
		return fmt.Errorf("%s comes after %s, and cannot be decided yet", t.Name(), strings.Join(unmet, ", "))
	case a == Complete && needsRedGreen:
		return errors.New("the settings require red-green of a code task; skip it, or give it another kind")
	case a == Reject && isWithAgent:
		return fmt.Errorf("%s is with its agent already; send it a message to say more", t.Name())
	}
	return nil
}
