package runner

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/loop/loop/runner/config"
	"github.com/loop/loop/runner/internal/agent"
	"github.com/loop/loop/runner/internal/schedule"
	"github.com/loop/loop/runner/internal/sys/shell"
	"github.com/loop/loop/runner/state"
)

// An agentFinder finds agents by their names in the settings, and gathers what a person must agree to for them.
type agentFinder struct {
	settings config.Config
	root     string
	toolbox  *agent.Toolbox

	found    map[string]agent.Agent
	commands []Command
}

// findAll finds every agent that a run may come to use, and returns the name of its own.
func (f *agentFinder) findAll(tasks *schedule.Tasks) (string, error) {
	own, err := f.findWithFallbacks(f.settings.Agent)
	if err != nil {
		return "", err
	}
	for _, n := range tasks.Unfinished() {
		if _, err := f.findWithFallbacks(cmp.Or(tasks.Plan.Inherited(n.ID).Agent, own)); err != nil {
			return "", fmt.Errorf("%s:%d: %s: %w", tasks.Plan.Spec.Path, n.Task.Line, n.Name(), err)
		}
	}
	others := []string{schedule.Arbiter(f.settings), f.settings.TaskReview.Agent}
	for _, step := range f.settings.Steps {
		others = append(others, step.Agent)
	}
	for _, n := range tasks.Plan.Nodes {
		if tasks.IsWanted(n.ID) {
			others = append(others, f.settings.Reviewers[n.ID])
		}
	}
	for _, name := range others {
		if _, err := f.findWithFallbacks(cmp.Or(name, own)); err != nil {
			return "", err
		}
	}
	return own, nil
}

// findWithFallbacks returns the agent's name, which is that of the first one installed if name is "".
func (f *agentFinder) findWithFallbacks(name string) (string, error) {
	if f.found[name] != nil {
		return name, nil
	}
	chosen, commands, err := findAgent(f.settings, name, f.root, f.toolbox)
	if err != nil {
		return "", err
	}
	name = chosen.Name()
	f.found[name] = chosen
	f.commands = append(f.commands, commands...)
	if fallback := f.settings.Agents[name].Fallback; fallback != "" {
		_, err = f.findWithFallbacks(fallback)
	}
	return name, err
}

// findAgent returns an agent of the settings, and what a person must agree to for it:
// its program, the secrets that it gets, and what the settings allow it.
func findAgent(settings config.Config, name, root string, toolbox *agent.Toolbox) (agent.Agent, []Command, error) {
	settings.Agent = name
	if err := settings.Validate(); err != nil {
		return nil, nil, err
	}
	chosen, program, err := agent.Choose(settings, root, toolbox)
	if err != nil {
		return nil, nil, err
	}
	name = chosen.Name()
	entry := settings.Agents[name]
	if len(program) == 0 && len(entry.Keys) > 0 { // A known program needs no consent, unless it is given keys.
		program = []string{name}
	}
	line := withKeys(entry.Keys, shell.Join(program))
	if destination := agent.Destination(entry); destination != "" { // The built-in agent is shown by where the code and the key go.
		line = withKeys(agent.Keys(settings, name), "the built-in agent, with "+destination)
	}
	lines := slices.Concat([]string{line}, agent.Secrets(settings, name, root), agent.Allowances(settings, name))
	return chosen, commandsFrom(sourceAgent, "", lines...), nil
}

// withKeys puts the names of keys before a text, so that a new key is asked about as a new command is.
func withKeys(keys []string, text string) string {
	var line strings.Builder
	for _, key := range keys {
		line.WriteString(key + "=… ")
	}
	return line.String() + text
}

// Terms are who will work, who is billed for that, and how much may be spent.
type Terms struct {
	Agents []AgentTerms // the run's own first
	Budget config.Budget
	Spent  state.Spent // what earlier starts of the run have spent
}

// AgentTerms are one agent's.
type AgentTerms struct {
	Name, Model string
	Billing     string // a phrase, such as "bills ANTHROPIC_API_KEY"
	Metered     bool   // An API key will be billed.
	NoCost      bool   // The agent reports no cost, so only the other caps hold.
}

func termsOf(tasks *schedule.Tasks, agents map[string]agent.Agent) Terms {
	settings := tasks.Config
	terms := Terms{Budget: settings.Budget, Spent: tasks.State.Spent()}
	if tasks.OnWorkers { // Each worker shows its own agents.
		return terms
	}
	terms.Agents = []AgentTerms{termsOfAgent(settings, settings.Agent)}
	for _, name := range slices.Sorted(maps.Keys(agents)) {
		if name != settings.Agent {
			terms.Agents = append(terms.Agents, termsOfAgent(settings, name))
		}
	}
	return terms
}

func termsOfAgent(settings config.Config, name string) AgentTerms {
	t := agent.Describe(settings, name)
	return AgentTerms{Name: name, Model: settings.Agents[name].Model, Billing: t.Billing, Metered: t.Metered, NoCost: t.NoCost}
}
