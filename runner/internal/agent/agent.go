// Package agent gets one turn of work out of a coding agent.
//
// It reports what the agent did and consumed, and leaves open whether any of it
// is good. It knows nothing of git or tests.
package agent

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/loop/loop/runner/internal/agent/policy"
	"github.com/loop/loop/runner/internal/store"
	"github.com/loop/loop/runner/internal/sys/printed"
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
	Attempt int    // counted from 1
	Dir     string // the worktree
	Private string // the task's own folder, outside the worktree
	// Brief is what any turn of the task must know, and Request what this one
	// must do. A conversation that is resumed has had the brief already.
	Brief, Request string
	Model, Effort  string // "" leaves it to the agent
	Conversation   state.Conversation
	Text           string   // the task's text, which may name commands that it needs
	Commands       []string // prefixes of the calls that run the tests and the checks
	Env            []string // the variables of the worktree
	Limit          time.Duration
	Idle           time.Duration // the setting config.Timeouts.Idle
	// MaxCost is what the turn may cost in US dollars, or 0. An agent that stops at it returns [ErrSpent].
	MaxCost float64
	// Meter, if set, is told what the turn has consumed so far, whenever more is known. It must not block.
	Meter    func(state.Usage)
	Activity io.Writer
	// Writable returns where a judged test could write, or nil for anywhere. Finding out reads the worktree. It may be nil itself.
	Writable func() []string

	// The rest is only for the built-in agent.

	// ID is the same when a turn that was cut off is taken again, which then goes on as it was staged. It may be "".
	ID         string
	Messages   int                 // how many of a person's messages are in Request
	Unattended bool                // nobody would read a question or a request for an exception
	Objective  string              // the active goal that the turn begins with; "" leaves the goal as it is
	Memory     string              // a folder for transcripts that outlasts Private; "" is one in Private
	Tests      map[string][]string // shell commands, by profile
}

// A Result is what is known of a turn.
type Result struct {
	Conversation state.Conversation
	Usage        state.Usage
	Denials      []state.Denial
	Blocked      string // why the goal is blocked; set only by an agent that takes its own continuations
}

// Place returns how a prompt refers to a file of the private folder: by its path, or for the built-in
// agent by the tool that stands in for it. It returns "" if that agent has no such tool.
func Place(a Agent, private, file string) string {
	if b, ok := a.(builtin); ok {
		return b.toolForFile(file)
	}
	return filepath.Join(private, file)
}

// Resumes reports whether an agent can go on in the middle of a turn that was cut off.
func Resumes(a Agent) bool {
	_, ok := a.(builtin)
	return ok
}

// briefWith returns the brief, and after it what the agent may run.
func (t Turn) briefWith(statement string) string {
	return t.Brief + "\n# What you may run\n\n" + statement + "\n"
}

func (t Turn) prompt(p policy.Policy) string { return t.briefWith(p.Statement()) + "\n" + t.Request }

func (t Turn) env() []string {
	env := []string{
		"LOOP_TASK=" + t.Task, "LOOP_PHASE=" + string(t.Phase), "LOOP_ATTEMPT=" + strconv.Itoa(t.Attempt),
		"LOOP_GOAL=" + filepath.Join(t.Private, store.GoalFile), "LOOP_QUESTION=" + filepath.Join(t.Private, store.Question),
	}
	switch t.Phase {
	case state.PhaseReview:
		env = append(env, "LOOP_VERDICT="+filepath.Join(t.Private, store.Verdict))
	case state.PhasePlan:
		env = append(env, "LOOP_PLAN="+filepath.Join(t.Private, store.Plan))
	default:
		env = append(env, "LOOP_EXCEPTION="+filepath.Join(t.Private, store.Exception))
	}
	if t.Phase.UsesNotes() {
		env = append(env, "LOOP_NOTES="+filepath.Join(t.Private, store.Notes))
	}
	if t.Model != "" {
		env = append(env, "LOOP_MODEL="+t.Model)
	}
	if t.Effort != "" {
		env = append(env, "LOOP_EFFORT="+t.Effort)
	}
	return append(env, t.Env...)
}

func exitError(name string, status int, output string) error {
	text := fmt.Sprintf("%s exited with status %d: %s", name, status, printed.LastLine(output))
	return errors.New(strings.TrimSuffix(text, ": "))
}

type jsonObject = map[string]any

func encodeJSON(o jsonObject) string {
	text, _ := json.Marshal(o)
	return string(text)
}

// NeedsRulesQuoted reports whether an agent knows only those of the project's standing rules that its prompt quotes.
func NeedsRulesQuoted(a Agent) bool {
	_, isBuiltin := a.(builtin)
	return isBuiltin
}
