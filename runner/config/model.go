package config

import "cmp"

// A StepRequest is all that decides a turn's agent, model and effort, apart from the settings.
type StepRequest struct {
	Agent  string // the agent that takes the turn unless a step of "attempts" names another
	Person Step   // the model and effort that a person chose for the task; its Agent is ignored
	Task   Step   // what the task names in the spec
	// Escalates says that the steps of "attempts" apply: the turn is part of an attempt, and Agent is the run's own.
	Escalates bool
	Failures  int // how many attempts have failed
}

// SelectStep returns the agent, model and effort of a turn. A person's choice comes first, then the task's own, and
// then the attempt's step. What is still empty is left to [Config.WithDefaults], on the machine that runs the agent.
func (c Config) SelectStep(r StepRequest) Step {
	chosen := Step{
		Agent:  r.Agent,
		Model:  cmp.Or(r.Person.Model, r.Task.Model),
		Effort: cmp.Or(r.Person.Effort, r.Task.Effort),
	}
	if !r.Escalates || len(c.Steps) == 0 || chosen.Model != "" {
		return chosen
	}
	step := c.Steps[min(r.Failures, len(c.Steps)-1)]
	chosen.Agent = cmp.Or(r.Task.Agent, step.Agent, r.Agent)
	chosen.Effort = cmp.Or(chosen.Effort, step.Effort)
	// The model of a step that names another agent would mean nothing to this one.
	if step.Agent == "" || step.Agent == chosen.Agent {
		chosen.Model = step.Model
	}
	return chosen
}

// WithDefaults fills in an empty model or effort from the entry of the step's agent.
func (c Config) WithDefaults(s Step) Step {
	entry := c.Agents[s.Agent]
	s.Model = cmp.Or(s.Model, entry.Model)
	s.Effort = cmp.Or(s.Effort, entry.Effort)
	return s
}
