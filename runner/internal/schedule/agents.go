package schedule

import (
	"cmp"
	"fmt"
	"time"

	"github.com/loop/loop/runner/config"
	"github.com/loop/loop/runner/state"
)

// AgentOf returns the name of a node's own agent: in the live run, or else in the next. It is "" if no run has chosen one yet.
func (ts *Tasks) AgentOf(id string) string {
	return cmp.Or(ts.Config.Reviewers[id], ts.Plan.Inherited(id).Agent, ts.runsAgent(id), ts.State.Agent)
}

// runsAgent returns the run's agent as far as a task goes: the one that the settings name, or else that of the task's last worker.
func (ts *Tasks) runsAgent(id string) string {
	return cmp.Or(ts.Config.Agent, ts.State.Task(id).Posting.Agent)
}

// Arbiter returns the agent that decides exceptions, or "" if that is the task's reviewer or a person.
func Arbiter(c config.Config) string {
	if c.Exceptions == config.Person {
		return ""
	}
	return c.Exceptions
}

func personsChoice(t *state.Task) config.Step { return config.Step{Model: t.Model, Effort: t.Effort} }

func (ts *Tasks) tasksChoice(id string) config.Step {
	task := ts.Plan.Inherited(id)
	return config.Step{Agent: task.Agent, Model: task.Model, Effort: task.Effort}
}

// selectAgent returns who is to take a task's next turn, if nobody is paused.
func (ts *Tasks) selectAgent(t *state.Task, aside state.Phase) config.Step {
	if reviewer := ts.reviewerOf(t); aside == state.PhaseReview && reviewer != (config.Step{}) {
		reviewer.Agent = cmp.Or(reviewer.Agent, ts.AgentOf(t.ID))
		return reviewer
	}
	agent := ts.AgentOf(t.ID)
	return ts.Config.SelectStep(config.StepRequest{
		Agent:     agent,
		Person:    personsChoice(t),
		Task:      ts.tasksChoice(t.ID),
		Escalates: agent == ts.runsAgent(t.ID) && aside == "",
		Failures:  t.Work.Failures,
	})
}

// reviewerOf returns who the settings have review a task's work, as far as they say. Whoever decides its exceptions decides its criteria too.
func (ts *Tasks) reviewerOf(t *state.Task) config.Step {
	if arbiter := Arbiter(ts.Config); arbiter != "" && len(t.Work.Raised) > 0 {
		return config.Step{Agent: arbiter}
	}
	return ts.Config.TaskReview.Step
}

// firstAvailable goes down an agent's fallbacks to the first that is not paused, or else returns the one that is back soonest.
func (ts *Tasks) firstAvailable(choice config.Step, now time.Time) config.Step {
	pausedUntil := func(agent string) time.Time { return ts.State.Pauses[agent].Until }
	agent := choice.Agent
	for range len(ts.Config.Agents) { // Fallbacks may go round in a circle.
		agent = ts.Config.Agents[agent].Fallback
		if agent == "" || !pausedUntil(choice.Agent).After(now) {
			break
		}
		if pausedUntil(agent).Before(pausedUntil(choice.Agent)) {
			choice = config.Step{Agent: agent}
		}
	}
	if ts.OnWorkers { // The entry that counts is in the worker's settings.
		return choice
	}
	return ts.Config.WithDefaults(choice)
}

// trustedResets is how often in a row a provider's word on when to come back is taken as it stands.
const trustedResets = 3

// pauseAgent deals with a turn that the provider would not take. That uses no attempt, and does not count as an error of the task.
func (s *step) pauseAgent(in AgentUnavailable) {
	j := s.jobs.find(in.Task)
	if s.hasEnded(j) {
		s.release(j)
		return
	}
	agent := s.State.Task(in.Task).Work.Agent
	if in.NeedsLogin {
		s.release(j)
		remedy := cmp.Or(in.Remedy, "log it in")
		s.perform(StopRun{fmt.Errorf("%s cannot work: %s; %s, and run again. Every turn is saved", agent, in.Detail, remedy)})
		return
	}
	last := s.State.Pauses[agent]
	if pause := nextPause(last, in, s.now); pause.Until.After(last.Until) || pause.Strikes > last.Strikes {
		s.record(state.AgentPaused{Agent: agent, Pause: pause})
	}
	s.attemptAgain(j, 0)
}

func nextPause(last state.Pause, in AgentUnavailable, now time.Time) state.Pause {
	pause := state.Pause{Until: in.Until, Cause: in.Cause, Detail: fmt.Sprintf("%.300s", in.Detail), Strikes: last.Strikes + 1}
	switch {
	case last.Until.After(now): // Another turn has met the same limit.
		pause.Strikes = last.Strikes
	case in.Until.Before(now.Add(-time.Minute)): // The provider has named no time, or one long past.
		pause.Until = now.Add(backoff(last.Strikes))
	case last.Strikes >= trustedResets:
		pause.Until = now.Add(max(in.Until.Sub(now), backoff(last.Strikes-trustedResets)))
	}
	return pause
}
