// Package config holds loop's settings, and reads them from YAML.
//
// It touches only the paths that it is given: where the user's file lives is
// the caller's business.
package config

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

// FileName is the name of a repository's own settings, at its root.
const FileName = "loop.yaml"

// The names of some of the [Presets].
const (
	Claude   = "claude"
	Codex    = "codex"
	Gemini   = "gemini"
	OpenCode = "opencode"
	Cursor   = "cursor"
	Kiro     = "kiro"
	Copilot  = "copilot"
	Goose    = "goose"
)

// Presets are the agents that need no entry under "agents", in the order in which they are looked for on PATH.
// It is the only list of them: each has a file of its own in runner/internal/agent. Callers must not change it.
var Presets = []string{
	Claude,
	Codex,
	Gemini,
	OpenCode,
	Cursor,
	Kiro,
	// Unrelated programs are called copilot and goose too, so those come last.
	Copilot,
	Goose,
}

// The values of Require and Exceptions that have a meaning of their own.
const (
	RedGreen = "red-green"
	Person   = "person"
)

// Config is all the settings of a run. Start from [Default].
type Config struct {
	Agent           string            // a known agent or a key of Agents; "" takes the first on PATH
	Agents          map[string]Agent  // by name
	Jobs            int               // tasks at work at once
	Attempts        int               // failed judgements after which a task is blocked
	Steps           []Step            // what each attempt is made with, from the first; may be empty
	Continuations   int               // further turns towards a goal; negative for off
	Review          []string          // phases after the last task
	Reviewers       map[string]string // the agent of each phase that has its own
	ReviewRounds    int               // how often the findings of a phase become tasks
	Require         string            // RedGreen, or "" for any proof that is approved
	Exceptions      string            // who decides them: Person, an agent, or "" for the run's own
	HiddenTests     bool
	InDocumentOrder bool // no planning turn is taken, and no order file counts
	Mutants         int  // how many mutants a task's tests are tried on; 0 is off
	TaskReview      TaskReview
	Gates           []Gate
	Test            Test
	Timeouts        Timeouts
	Budget          Budget
	Worktrees       Worktrees
	Sandbox         Sandbox
	Forge           Forge
	Grants          []string // which tools the built-in agent has; nil is the default ones
	Tools           Tools
	Plugins         Plugins
	Prices          map[string]Price // by model, for the built-in agent
	Notify          string           // a shell command that is told of a question, a block and the end
}

// An Agent is one way of getting a turn done. It has one of Command, ACP and
// Provider; an entry named after a known agent needs none of them.
type Agent struct {
	Command  []string // a program and its arguments; the prompt is on its stdin
	ACP      []string
	Provider string
	BaseURL  string
	Model    string
	Effort   string
	// Models and Efforts are what a person may choose for a task.
	Models, Efforts   []string
	Keys              []string // the variables with API keys that it is given; for a provider, nil is the usual one
	Secrets           []string // the variables with other secrets that it and its commands are given
	Window, MaxOutput int      // the limits of a provider's model, in tokens; 0 is the default
	Fallback          string   // the agent that takes its turns while it is paused
	Allow             []string // prefixes of the commands that it may run beyond the usual ones
}

// A Step is what one attempt is made with. An empty part is as it would be without the step.
type Step struct{ Agent, Model, Effort string }

// TaskReview says who reviews each task. An empty part of its Step is as for the task's own agent.
type TaskReview struct {
	Off bool
	Step
}

// Worktrees says what a worktree has beside its commit.
type Worktrees struct {
	Copy      []string // patterns, as in .gitignore, of ignored files that are copied from the user's checkout
	SkipHooks bool     // the repository's pre-commit hook does not run before a landing
}

// A Gate is a point at which a run waits for a person.
type Gate struct {
	Spec  string // the spec's name; "" for any
	After string // "each", "end", or tasks: by id, range or heading
}

// GatesOf returns where a spec has gates.
func (c Config) GatesOf(spec string) []string {
	var gates []string
	for _, g := range c.Gates {
		if g.Spec == "" || g.Spec == spec {
			gates = append(gates, g.After)
		}
	}
	return gates
}

// Test says how the project is tested.
type Test struct {
	Suite   []string // shell commands that must pass on every landing; none means detect
	Setup   []string // shell commands that make a fresh worktree ready; nil means detect
	Checks  []string // shell commands that lint, check types or build; nil means detect
	Format  []string // shell commands that format files in place, and may take them as {changed}; nil means detect
	Jobs    int      // test commands that run at once; 0 means by the number of processors
	Memory  int64    // the bytes that one test command may use; 0 means a share of the machine, and negative any amount
	Keys    []string // the variables with API keys that the tests need, and that no agent uses
	Files   []string // globs of test files, beyond the usual ones
	Reports []string // globs of the JUnit XML files that the commands write
	// SuiteEvery is how many tasks that queue up to land may share a run of the suite. 0 is any number.
	SuiteEvery int

	SetupInputs []string // globs of the files whose change runs set-up again, beyond the usual ones
}

// Timeouts bound child processes.
type Timeouts struct {
	Turn time.Duration // one turn of an agent
	Test time.Duration // one test or set-up command
	// Idle is how long either may print nothing. With 0, only an agent that streams its activity has a limit.
	Idle time.Duration
}

// Default returns the settings that hold where no file says otherwise.
func Default() Config {
	return Config{
		Jobs:          4,
		Attempts:      3,
		Continuations: 32,
		ReviewRounds:  2,
		Mutants:       8,
		Timeouts:      Timeouts{Turn: 30 * time.Minute, Test: 15 * time.Minute},
		Budget: Budget{
			Task: Caps{Cost: 25, Tokens: 100e6, Time: 4 * time.Hour},
			Run:  Caps{Cost: 250, Tokens: 1e9, Time: 24 * time.Hour},
		},
	}
}

// Validate reports a setting that no run can work with.
func (c Config) Validate() error {
	switch {
	case c.Jobs < 1:
		return fmt.Errorf("jobs is %d; it must be at least 1", c.Jobs)
	case c.Attempts < 1:
		return fmt.Errorf("attempts is %d; it must be at least 1", c.Attempts)
	case c.Timeouts.Turn <= 0 || c.Timeouts.Test <= 0:
		return errors.New("every time-out must be longer than zero")
	}
	errs := []error{c.checkAgent(c.Agent), c.checkAgent(c.TaskReview.Agent)}
	for _, step := range c.Steps {
		errs = append(errs, c.checkAgent(step.Agent))
	}
	for _, name := range slices.Sorted(maps.Keys(c.Agents)) {
		a := c.Agents[name]
		errs = append(errs, c.checkAgent(a.Fallback))
		if i := slices.IndexFunc(a.Keys, func(key string) bool { return slices.Contains(c.Test.Keys, key) }); i >= 0 {
			return fmt.Errorf("%s is a key of the agent %s, and so never reaches tests; give them one of their own", a.Keys[i], name)
		}
	}
	if c.Exceptions != Person {
		errs = append(errs, c.checkAgent(c.Exceptions))
	}
	for _, phase := range c.Review {
		if !slices.Contains(ReviewPhases, phase) {
			return fmt.Errorf("there is no review phase %q; use %s", phase, orList(ReviewPhases))
		}
		errs = append(errs, c.checkAgent(c.Reviewers[phase]))
	}
	return errors.Join(errs...)
}

// Keys returns the variables that any agent, any MCP server, the tests or the forge are given as API keys.
func (c Config) Keys() []string {
	names := slices.Concat(c.Test.Keys, c.Forge.tokenVariables, strings.Fields(c.Forge.Token))
	for _, a := range c.Agents {
		names = append(names, a.Keys...)
	}
	servers := slices.Collect(maps.Values(c.Tools.MCP))
	for _, p := range c.Plugins.Packs {
		servers = append(servers, p.Server)
	}
	for _, s := range servers {
		names = append(names, s.Env...)
		names = slices.AppendSeq(names, maps.Values(s.Headers))
	}
	return names
}

// ReviewPhases are the reviews that a run can end with.
var ReviewPhases = []string{"self", "critic", "security"}

// checkAgent returns an error for a name that is neither "", a preset nor an entry of the settings.
func (c Config) checkAgent(agent string) error {
	names := slices.AppendSeq(slices.Clone(Presets), maps.Keys(c.Agents))
	if agent == "" || slices.Contains(names, agent) {
		return nil
	}
	slices.Sort(names)
	names = slices.DeleteFunc(slices.Compact(names), func(name string) bool { return name == "" })
	return fmt.Errorf("there is no agent %q; %s", agent,
		cmp.Or(didYouMean(agent, names), "use "+orList(names)+`, or add it under "agents" in `+FileName))
}
