// Package agent gets one turn of work out of a coding agent.
//
// It reports what the agent did and consumed, and leaves open whether any of it
// is good. It knows nothing of git or tests.
package agent

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/loop/loop/runner/config"
	"github.com/loop/loop/runner/internal/proc"
	"github.com/loop/loop/runner/state"
)

// An Agent edits a worktree when asked to.
type Agent interface {
	// Name is the agent's name in the settings.
	Name() string
	// Take does one turn. With an error the turn is not finished, but the result still holds.
	Take(ctx context.Context, t Turn) (Result, error)
}

// A Turn is one request to an agent.
type Turn struct {
	Task    string
	Phase   state.Phase
	Attempt int    // from 1
	Dir     string // the worktree
	Private string // the task's own folder, outside the worktree
	// Brief is what any turn of the task must know, and Request what this one
	// must do. A conversation that is resumed has had the brief already.
	Brief, Request string
	Model, Effort  string // "" leaves it to the agent
	Conversation   state.Conversation
	Commands       []string // how the calls begin that it needs in order to run the tests
	Limit          time.Duration
	Activity       io.Writer
}

// A Result is what is known of a turn.
type Result struct {
	Conversation state.Conversation
	Usage        state.Usage
}

// QuestionFile is where in a task's private folder an agent may leave a question for a person.
const QuestionFile = "QUESTION.md"

func (t Turn) prompt() string { return t.Brief + "\n" + t.Request }

func (t Turn) env() []string {
	env := []string{
		"LOOP_TASK=" + t.Task, "LOOP_PHASE=" + string(t.Phase), "LOOP_ATTEMPT=" + strconv.Itoa(t.Attempt),
		"LOOP_GOAL=" + filepath.Join(t.Private, "GOAL.md"), "LOOP_QUESTION=" + filepath.Join(t.Private, QuestionFile),
	}
	if t.Model != "" {
		env = append(env, "LOOP_MODEL="+t.Model)
	}
	if t.Effort != "" {
		env = append(env, "LOOP_EFFORT="+t.Effort)
	}
	return env
}

// Detect returns the first known agent on PATH, or "".
func Detect() string {
	for _, name := range []string{config.Claude, config.Codex} {
		if _, err := exec.LookPath(name); err == nil {
			return name
		}
	}
	return ""
}

// Choose returns the agent that the settings name, or else the one that Detect
// finds, and the command that the settings give it, if any. A program's path
// is taken from root.
func Choose(c config.Config, root string) (Agent, []string, error) {
	name := c.Agent
	if name == "" {
		if name = Detect(); name == "" {
			return nil, nil, errors.New(`no agent: install Claude Code or Codex, or name your own under "agents" in loop.yaml ("loop init" writes one)`)
		}
	}
	entry, program := c.Agents[name], name
	if len(entry.ACP) > 0 || entry.Provider != "" {
		return nil, nil, fmt.Errorf("agent %s: this version of loop cannot drive an acp or provider agent; use claude, codex or one with a command", name)
	}
	if len(entry.Command) > 0 {
		if program = entry.Command[0]; filepath.Base(program) != program && !filepath.IsAbs(program) {
			program = filepath.Join(root, program)
		}
	}
	path, err := exec.LookPath(program)
	switch {
	case err != nil:
		return nil, nil, fmt.Errorf("agent %s: cannot run %s (%w); install it, or choose another with --agent", name, program, errors.Unwrap(err))
	case len(entry.Command) > 0:
		return command{name, append([]string{path}, entry.Command[1:]...)}, entry.Command, nil
	case name == config.Claude:
		return conversing{name, path, claude{}}, nil, nil
	default:
		return conversing{name, path, codex{}}, nil, nil
	}
}

// command is any program that reads a prompt on stdin.
type command struct {
	name string
	args []string
}

func (c command) Name() string { return c.name }

func (c command) Take(ctx context.Context, t Turn) (Result, error) {
	var output proc.Excerpt
	status, err := proc.Run(ctx, proc.Command{
		Args: c.args, Dir: t.Dir, Env: t.env(), Stdin: t.prompt(), Stdout: io.MultiWriter(t.Activity, &output), Limit: t.Limit,
	})
	if err == nil && status != 0 {
		err = exited(c.name, status, output.String())
	}
	return Result{}, err
}

func exited(name string, status int, output string) error {
	text := fmt.Sprintf("%s exited with status %d: %s", name, status, proc.LastLine(output))
	return errors.New(strings.TrimSuffix(text, ": "))
}
