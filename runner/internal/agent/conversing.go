package agent

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/loop/loop/runner/internal/proc"
	"github.com/loop/loop/runner/state"
)

// A protocol is how one coding agent's program is started, and what it prints.
type protocol interface {
	// args returns the arguments of a turn, which resumes t.Conversation if that has an id.
	args(ctx context.Context, t Turn) []string
	// read takes in one line of output.
	read(line []byte, s *stream)
}

// A stream is what a program has told so far of its turn.
type stream struct {
	activity io.Writer
	before   state.Usage // the conversation's running count when the turn began
	Result
	active, finished bool
	failure          string
}

// say shows one thing that the agent did.
func (s *stream) say(format string, args ...any) {
	s.active = true
	fmt.Fprintln(s.activity, strings.TrimSpace(fmt.Sprintf(format, args...)))
}

// since turns a running count into a turn's own. A count that went down has started again.
func since[N int64 | float64](total, before N) N {
	if total < before {
		return total
	}
	return total - before
}

// conversing is an agent that streams its activity as JSON lines, and can resume a conversation.
type conversing struct {
	name, path string
	protocol   protocol
}

func (c conversing) Name() string { return c.name }

func (c conversing) Take(ctx context.Context, t Turn) (Result, error) {
	// A conversation is full of its worktree's paths, and is of no use in another.
	if t.Conversation.Agent == c.name && t.Conversation.Worktree == t.Dir && t.Conversation.ID != "" {
		s, err := c.run(ctx, t, t.Request)
		if err == nil || s.active || ctx.Err() != nil {
			return s.Result, err
		}
		fmt.Fprintf(t.Activity, "cannot resume the conversation (%v); starting a new one\n", err)
	}
	t.Conversation = state.Conversation{Agent: c.name, Worktree: t.Dir}
	s, err := c.run(ctx, t, t.prompt())
	if !s.active {
		s.Conversation = state.Conversation{}
	}
	return s.Result, err
}

func (c conversing) run(ctx context.Context, t Turn, prompt string) (*stream, error) {
	s := &stream{activity: t.Activity, before: t.Conversation.Total, Result: Result{Conversation: t.Conversation}}
	lines := &proc.Lines{Each: func(line []byte) { c.protocol.read(line, s) }}
	var stderr proc.Excerpt
	status, err := proc.Run(ctx, proc.Command{
		Args: append([]string{c.path}, c.protocol.args(ctx, t)...), Dir: t.Dir, Env: t.env(),
		Stdin: prompt, Stdout: lines, Stderr: io.MultiWriter(t.Activity, &stderr), Limit: t.Limit,
	})
	lines.Flush()
	switch {
	case err != nil:
	case s.failure != "":
		err = fmt.Errorf("%s: %s", c.name, s.failure)
	case status != 0 || !s.finished:
		err = exited(c.name, status, cmp.Or(stderr.String(), "it did not report the end of its turn"))
	}
	return s, err
}
