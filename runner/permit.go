package runner

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/loop/loop/runner/internal/agent"
	"github.com/loop/loop/runner/internal/attempt"
	"github.com/loop/loop/runner/internal/schedule"
	"github.com/loop/loop/runner/state"
)

// permit says with what a task's next turn is taken, or what that must wait for.
func (c *coordinator) permit(t *state.Task, aside state.Phase) attempt.Permit {
	now := time.Now()
	if reason := c.overdrawn(t, now); reason != "" {
		return denied(state.AwaitingBudget, "%s", reason)
	}
	p := c.available(c.cast(t, aside), now)
	if pause := c.state.Pauses[p.Agent]; pause.Until.After(now) {
		paused := fmt.Sprintf("%s is paused until %s (%s: %s)", p.Agent, pause.Until.Local().Format(time.DateTime), pause.Cause, pause.Detail)
		if limit := c.Config.Budget.Run.Time; limit > 0 && c.spent(now).Time+pause.Until.Sub(now) >= limit {
			return denied(state.AwaitingBudget, "%s, which is beyond the run's %s; run again then, pass --max-time, or try now with \"loop retry %s\"", paused, limit, t.ID)
		}
		return denied(state.AwaitingAgent, "%s", paused)
	}
	promised := 0.0
	takers := min(c.Config.Jobs, len(c.state.Nodes)-c.state.Count(state.Landed))
	for id, cost := range c.promised {
		if id != t.ID {
			promised = promised + max(0, cost-c.state.Task(id).Metered.CostUSD)
			takers = takers - 1
		}
	}
	var ok bool
	p.MaxCost, ok = schedule.Share(c.Config.Budget, c.spentOn(t, now), c.spent(now), promised, takers)
	if !ok {
		return denied(state.AwaitingBudget, "the rest of the run's budget is promised to turns that are under way")
	}
	p.MaxTokens, p.MaxTime = schedule.Left(c.Config.Budget, c.spentOn(t, now), c.spent(now))
	return p
}

func denied(what state.Awaiting, format string, args ...any) attempt.Permit {
	return attempt.Permit{Denied: attempt.Denial{Awaiting: what, Reason: fmt.Sprintf(format, args...)}}
}

// grant is permit for a turn that begins now.
func (c *coordinator) grant(id string, aside state.Phase) attempt.Permit {
	p := c.permit(c.state.Task(id), aside)
	c.asides[id] = aside
	if p.Denied == (attempt.Denial{}) {
		c.promised[id] = p.MaxCost
	}
	return p
}

// spent is the run's, up to this moment.
func (c *coordinator) spent(now time.Time) state.Spent {
	s := c.state.Spent()
	if silent := c.budgetTime(now).Sub(c.state.Last); silent.Abs() <= state.LongestTick {
		s.Time += silent
	}
	return s
}

// spentOn is a task's, up to this moment.
func (c *coordinator) spentOn(t *state.Task, now time.Time) state.Spent {
	return c.state.SpentOn(t, c.budgetTime(now))
}

func (c *coordinator) overdrawn(t *state.Task, now time.Time) string {
	run := c.spent(now)
	task := c.spentOn(t, now)
	for id := range c.promised {
		// A turn that tells only tokens is priced as it goes, unless its agent holds the cost itself.
		if other := c.state.Task(id); other.Metered.CostUSD == 0 && !agent.HoldsCost(c.Config, other.Work.Agent) {
			cost := c.state.Price(other.Metered.Tokens())
			run.Cost += cost
			if other == t {
				task.Cost += cost
			}
		}
	}
	return cmp.Or(schedule.Reached("run", c.Config.Budget.Run, run), schedule.Reached("task", c.Config.Budget.Task, task))
}

// available goes down an agent's fallbacks to the first that is not paused, or else returns the one that is back soonest.
func (c *coordinator) available(p attempt.Permit, now time.Time) attempt.Permit {
	until := func(p attempt.Permit) time.Time { return c.state.Pauses[p.Agent].Until }
	best := p
	for range len(c.Config.Agents) { // they may go round in a circle
		next := c.Config.Agents[p.Agent].Fallback
		if !until(best).After(now) || next == "" {
			break
		}
		p = c.asConfigured(attempt.Permit{Agent: next})
		if until(p).Before(until(best)) {
			best = p
		}
	}
	return best
}

// deny sets a task aside until wake finds that it may go on.
func (c *coordinator) deny(id string, d attempt.Denial) error {
	c.denied[id] = d
	return c.record(state.TaskWaiting{Of: state.Of{Task: id}, Awaiting: d.Awaiting, Reason: d.Reason})
}

// wake lets the tasks go on whose wait is over.
func (c *coordinator) wake() error {
	for _, id := range slices.Sorted(maps.Keys(c.denied)) {
		t, was := c.state.Task(id), c.denied[id]
		if t.Awaiting != was.Awaiting || c.plan.Node(id) == nil { // a person has had a say
			delete(c.denied, id)
			continue
		}
		var err error
		switch now := c.permit(t, c.asides[id]).Denied; now {
		case was:
		case attempt.Denial{}:
			delete(c.denied, id)
			c.schedule, err = nil, c.record(state.TaskWoken{Of: state.Of{Task: id}})
		default:
			err = c.deny(id, now)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// awaitsAgent reports whether some task will go on by itself, once a pause is over.
func (c *coordinator) awaitsAgent() bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(c.denied)), func(d attempt.Denial) bool { return d.Awaiting == state.AwaitingAgent })
}

// trustedResets is how often in a row a provider's word on when to come back is taken as it stands.
const trustedResets = 3

// refused deals with a turn that the agent's provider would not take. It uses no attempt, and is no error of the task's.
func (c *coordinator) refused(id string, u *agent.Unavailable) error {
	name := c.state.Task(id).Work.Agent
	now := time.Now()
	if u.Cause == agent.Login {
		c.release(id)
		return fmt.Errorf("%s cannot work: %s; %s, and run again. Every turn is saved", name, u.Detail, cmp.Or(u.Remedy, "log it in"))
	}
	was := c.state.Pauses[name]
	pause := state.Pause{Until: u.Until, Cause: string(u.Cause), Detail: fmt.Sprintf("%.300s", u.Detail), Strikes: was.Strikes + 1}
	switch {
	case was.Until.After(now): // another turn has met the same
		pause.Strikes = was.Strikes
	case u.Until.IsZero() || u.Until.Before(now.Add(-time.Minute)):
		pause.Until = now.Add(schedule.Backoff(was.Strikes))
	case was.Strikes >= trustedResets:
		pause.Until = now.Add(max(u.Until.Sub(now), schedule.Backoff(was.Strikes-trustedResets)))
	}
	if pause.Until.After(was.Until) || pause.Strikes > was.Strikes {
		if err := c.record(state.AgentPaused{Agent: name, Pause: pause}); err != nil {
			c.release(id)
			return err
		}
	}
	c.attempt(id, 0)
	return nil
}

// tick keeps the journal's clock going while the run is at work, so that a kill does not make that time free.
func (c *coordinator) tick() error {
	if err := c.recordSuspensions(); err != nil {
		return err
	}
	pace := state.LongestTick / 3
	for _, limit := range []time.Duration{c.Config.Budget.Run.Time, c.Config.Budget.Task.Time} {
		if limit > 0 {
			pace = min(pace, limit/20)
		}
	}
	if time.Since(c.state.Last) < pace || c.workers == 0 && !c.awaitsAgent() {
		return nil
	}
	return c.record(state.ClockTicked{})
}

// liftPauses is for a person who knows better, as after buying more.
func (r *run) liftPauses() (events []state.Event) {
	for _, name := range slices.Sorted(maps.Keys(r.state.Pauses)) {
		events = append(events, state.AgentPaused{Agent: name})
	}
	return events
}
