package schedule

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/loop/loop/runner/state"
)

// GrantTurn returns the permit for a turn that begins now, and promises the turn its share of the budget.
// The phase is that of a turn aside, or "".
func (s *Scheduler) GrantTurn(task string, aside state.Phase, now time.Time) Permit {
	permit := s.PreviewTurn(task, aside, now)
	if j := s.jobs.find(task); j != nil && permit.Denied.Awaiting == "" {
		j.inTurn = true
		j.promised = permit.MaxCost
	}
	return permit
}

// PreviewTurn returns what [Scheduler.GrantTurn] would, and promises nothing.
func (s *Scheduler) PreviewTurn(task string, aside state.Phase, now time.Time) Permit {
	if j := s.jobs.find(task); j != nil {
		j.aside = aside
	}
	return accountant{s, now}.permit(s.State.Task(task), aside)
}

// IsOverdrawn reports whether a task's turn must end, because the task or the run has reached a cap.
func (s *Scheduler) IsOverdrawn(task string, now time.Time) bool {
	return accountant{s, now}.reachedCap(s.State.Task(task)) != ""
}

// An accountant holds what has been spent up to one moment against the budgets.
type accountant struct {
	*Scheduler
	now time.Time
}

func (s *step) budget() accountant { return accountant{s.Scheduler, s.now} }

// permit says with what a task's next turn is taken, or what that must wait for.
func (a accountant) permit(t *state.Task, aside state.Phase) Permit {
	if reason := a.reachedCap(t); reason != "" {
		return deny(state.AwaitingBudget, reason)
	}
	choice := a.firstAvailable(a.selectAgent(t, aside), a.now)
	if pause := a.State.Pauses[choice.Agent]; pause.Until.After(a.now) {
		return a.denyForPause(t, choice.Agent, pause)
	}

	promised := 0.0
	takers := min(a.Config.Jobs, len(a.State.Nodes)-a.State.Count(state.Landed))
	for _, j := range a.jobs {
		if j.inTurn && j.task != t.ID {
			promised += max(0, j.promised-a.State.Task(j.task).Metered.CostUSD)
			takers--
		}
	}
	task, run := a.State.SpentOn(t, a.now), a.spentByRun()
	cost, ok := shareOfBudget(a.Config.Budget, task, run, promised, takers)
	if !ok {
		return deny(state.AwaitingBudget, "the rest of the run's budget is promised to turns that are under way")
	}
	permit := Permit{Agent: choice.Agent, Model: choice.Model, Effort: choice.Effort, MaxCost: cost}
	permit.MaxTokens, permit.MaxTime = remaining(a.Config.Budget, task, run)
	return permit
}

// denyForPause has a task wait for its agent, unless the run would be out of time by then.
func (a accountant) denyForPause(t *state.Task, agent string, pause state.Pause) Permit {
	reason := fmt.Sprintf("%s is paused until %s (%s: %s)", agent, pause.Until.Local().Format(time.DateTime), pause.Cause, pause.Detail)
	limit := a.Config.Budget.Run.Time
	if limit > 0 && a.spentByRun().Time+pause.Until.Sub(a.now) >= limit {
		const format = `%s, which is beyond the run's %s; run again then, pass --max-time, or try now with "loop retry %s"`
		return deny(state.AwaitingBudget, fmt.Sprintf(format, reason, limit, t.ID))
	}
	return deny(state.AwaitingAgent, reason)
}

func deny(what state.Awaiting, reason string) Permit {
	return Permit{Denied: Denial{Awaiting: what, Reason: reason}}
}

// spentByRun counts the time since the last record too.
func (a accountant) spentByRun() state.Spent {
	spent := a.State.Spent()
	if silence := a.now.Sub(a.State.Last); silence.Abs() <= state.LongestTick {
		spent.Time += silence
	}
	return spent
}

// reachedCap says which cap of the run or the task is reached, or returns "".
func (a accountant) reachedCap(t *state.Task) string {
	task, run := a.State.SpentOn(t, a.now), a.spentByRun()
	for _, j := range a.jobs {
		// A turn that reports only tokens is priced as it goes, unless its agent limits the cost itself.
		other := a.State.Task(j.task)
		if !j.inTurn || other.Metered.CostUSD > 0 || a.EnforcesMaxCost(other.Work.Agent) {
			continue
		}
		cost := a.State.Price(other.Metered.Tokens())
		run.Cost += cost
		if other == t {
			task.Cost += cost
		}
	}
	return cmp.Or(CapReached("run", a.Config.Budget.Run, run), CapReached("task", a.Config.Budget.Task, task))
}

// waitFor sets a task aside until wakeTasks finds that its turn is permitted.
func waitFor(task string, denial Denial, aside state.Phase) state.TaskWaiting {
	return state.TaskWaiting{Of: state.Of{Task: task}, Awaiting: denial.Awaiting, Reason: denial.Reason, Aside: aside}
}

// wakeTasks lets the tasks go on whose wait for an agent or a budget is over, and updates the reasons of the others.
func (s *step) wakeTasks() {
	for _, t := range s.State.Nodes {
		if t.Awaiting == "" || t.Awaiting.Lasts() {
			continue
		}
		denial := s.budget().permit(t, t.AwaitedAside).Denied
		// The words decide nothing. They are compared only so that the same wait is not journalled again.
		isKnown := denial.Awaiting == t.Awaiting && strings.HasSuffix(t.Reason, s.Mask(denial.Reason))
		switch {
		case denial.Awaiting == "":
			s.record(state.TaskWoken{Of: state.Of{Task: t.ID}})
		case !isKnown:
			s.record(waitFor(t.ID, denial, t.AwaitedAside))
		}
	}
}
