package runner

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/loop/loop/runner/config"
	"github.com/loop/loop/runner/internal/agent"
	"github.com/loop/loop/runner/internal/attempt"
	"github.com/loop/loop/runner/internal/sys/shell"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

// chooseAgents finds every agent that the run may come to use, and returns their commands as a person is to agree to them.
func (r *run) chooseAgents() (commands []string, err error) {
	r.workshop.Crew = map[string]agent.Agent{}
	var hire func(name string) (string, error)
	hire = func(name string) (string, error) {
		if r.workshop.Crew[name] != nil {
			return name, nil
		}
		settings := r.Config
		settings.Agent = name
		if err := settings.Validate(); err != nil {
			return "", err
		}
		chosen, program, err := agent.Choose(settings, r.repo.Root, &r.toolbox)
		if err != nil {
			return "", err
		}
		entry := r.Config.Agents[chosen.Name()]
		r.workshop.Crew[chosen.Name()] = chosen
		commands = append(commands, agentLines(r.Config, chosen.Name(), r.repo.Root, program)...)
		_, err = hire(cmp.Or(entry.Fallback, chosen.Name()))
		return chosen.Name(), err
	}
	r.Config.Agent, err = hire(r.Config.Agent)
	if err != nil {
		return nil, err
	}
	names := []string{r.arbiter()}
	for _, step := range r.Config.Steps {
		names = append(names, step.Agent)
	}
	for _, n := range r.unfinished() {
		if _, err := hire(cmp.Or(r.means(n.ID).Agent, r.Config.Agent)); err != nil {
			return nil, fmt.Errorf("%s:%d: %s: %w", r.Spec.Path, n.Task.Line, n.Name(), err)
		}
	}
	for _, n := range r.plan.Nodes {
		if r.wanted(n.ID) {
			names = append(names, r.Config.Reviewers[n.ID])
		}
	}
	for _, name := range names {
		if _, err := hire(cmp.Or(name, r.Config.Agent)); err != nil {
			return nil, err
		}
	}
	return commands, nil
}

// agentLines are an agent as a person is to agree to it, the secrets that it gets, and what the settings allow it.
// The built-in one is shown by where the code and the key go.
func agentLines(c config.Config, name, root string, program []string) []string {
	line := commandLine(name, program, c.Agents[name].Keys)
	if to := agent.Destination(c.Agents[name]); to != "" {
		line = strings.TrimSpace(commandLine("", nil, agent.Keys(c, name)) + " the built-in agent, with " + to)
	}
	return slices.Concat([]string{line}, agent.Secrets(c, name, root), agent.Allowances(c, name))
}

// commandLine shows the keys that an agent is given, so that a new one is asked about as a new command is. It is "" for a known agent without any.
func commandLine(name string, program, keys []string) string {
	var words []string
	for _, key := range keys {
		words = append(words, key+"=…")
	}
	if len(program) == 0 && len(keys) > 0 && name != "" {
		program = []string{name}
	}
	if len(program) > 0 {
		words = append(words, shell.Join(program))
	}
	return strings.Join(words, " ")
}

// arbiter is the agent that decides exceptions, or "" where that is no other than the task's own.
func (r *run) arbiter() string {
	if r.Config.Exceptions == config.Person {
		return ""
	}
	return r.Config.Exceptions
}

// means returns a node's task, with the agent and the resources of its parent where it names none.
func (r *run) means(id string) specs.Task {
	n := r.plan.Node(id)
	if r.plan.Node(n.Parent) == nil {
		return n.Task
	}
	return n.Task.Under(r.means(n.Parent))
}

// agentName is that of a node's own agent: in the live run, or else in the next.
func (r *run) agentName(id string) string {
	if name := cmp.Or(r.Config.Reviewers[id], r.means(id).Agent, r.ownAgent(id), r.state.Agent); name != "" {
		return name
	}
	return agent.Detect()
}

// cast returns who is to take a task's next turn, if nobody is paused. A person's choice comes first,
// then the task's own, then that of the attempt's step, and then the agent's entry.
func (r *run) cast(t *state.Task, aside state.Phase) attempt.Permit {
	if aside == state.PhaseReview && r.arbiter() != "" {
		return r.asConfigured(attempt.Permit{Agent: r.arbiter()})
	}
	task := r.means(t.ID)
	name := r.agentName(t.ID)
	step := r.Config.SelectStep(config.StepRequest{
		Agent:     name,
		Person:    config.Step{Model: t.Model, Effort: t.Effort},
		Task:      config.Step{Agent: task.Agent, Model: task.Model, Effort: task.Effort},
		Escalates: name == r.ownAgent(t.ID) && aside == "",
		Failures:  t.Work.Failures,
	})
	return r.asConfigured(attempt.Permit{Agent: step.Agent, Model: step.Model, Effort: step.Effort})
}

func (r *run) asConfigured(p attempt.Permit) attempt.Permit {
	if r.Fleet != nil { // the entry that counts is the worker's
		return p
	}
	step := r.Config.WithDefaults(config.Step{Agent: p.Agent, Model: p.Model, Effort: p.Effort})
	p.Model, p.Effort = step.Model, step.Effort
	return p
}

// Terms are who will work, who is billed for that, and how much may be spent.
type Terms struct {
	Agents []AgentTerms // the run's own first
	Budget config.Budget
	Spent  state.Spent // by earlier starts
}

// AgentTerms are one agent's.
type AgentTerms struct {
	Name, Model string
	Billing     string // a phrase, such as "bills ANTHROPIC_API_KEY"
	Metered     bool   // an API key will be billed
	NoCost      bool   // it reports none, so that only the other caps hold
}

func (r *run) terms() Terms {
	terms := Terms{Budget: r.Config.Budget, Spent: r.state.Spent()}
	if r.Fleet != nil { // each worker shows its own
		return terms
	}
	others := slices.DeleteFunc(slices.Sorted(maps.Keys(r.workshop.Crew)), func(name string) bool { return name == r.Config.Agent })
	for _, name := range append([]string{r.Config.Agent}, others...) {
		t := agent.Describe(r.Config, name)
		terms.Agents = append(terms.Agents, AgentTerms{name, r.Config.Agents[name].Model, t.Billing, t.Metered, t.NoCost})
	}
	return terms
}
