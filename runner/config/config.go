// Package config holds loop's settings, and reads them from YAML.
//
// It touches only the paths that it is given: where the user's file lives is
// the caller's business.
package config

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"
)

// FileName is the name of a repository's own settings, at its root.
const FileName = "loop.yaml"

// The agents that need no entry under "agents".
const (
	Claude = "claude"
	Codex  = "codex"
)

// Config is all the settings of a run. Start from [Default].
type Config struct {
	Agent         string           // Claude, Codex or a key of Agents; "" takes the first on PATH
	Agents        map[string]Agent // by name
	Jobs          int              // tasks at work at once
	Attempts      int              // failed judgements after which a task is blocked
	Continuations int              // further turns towards a goal; negative for off
	Review        []string         // phases after the last task
	Test          Test
	Timeouts      Timeouts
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
	Models, Efforts []string
}

// Test says how the project is tested.
type Test struct {
	Suite []string // shell commands that must pass on every landing; none means detect
	Setup []string // shell commands that make a fresh worktree ready
	Files []string // globs of test files, beyond the usual ones
}

// Timeouts bound child processes.
type Timeouts struct {
	Turn time.Duration // one turn of an agent
	Test time.Duration // one test or set-up command
}

// Default returns the settings that hold where no file says otherwise.
func Default() Config {
	return Config{
		Jobs: 4, Attempts: 3, Continuations: 32,
		Timeouts: Timeouts{Turn: 30 * time.Minute, Test: 15 * time.Minute},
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
	names := []string{"", Claude, Codex}
	for name := range c.Agents {
		names = append(names, name)
	}
	if slices.Contains(names, c.Agent) {
		return nil
	}
	slices.Sort(names)
	names = slices.Compact(names)[1:]
	return fmt.Errorf("there is no agent %q; %s", c.Agent,
		cmp.Or(didYouMean(c.Agent, names), "use "+orList(names)+`, or add it under "agents" in `+FileName))
}
