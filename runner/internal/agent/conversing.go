package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/loop/loop/runner/internal/sys/proc"
	"github.com/loop/loop/runner/state"
)

// usualIdle is how long an agent that streams its activity may be silent. A test that it runs may take as long.
const usualIdle = 15 * time.Minute

// A driver runs one kind of program for a turn, which resumes t.Conversation if
// that has an id, and fills in the stream. It returns how the process failed, if it did.
type driver func(ctx context.Context, p program, t Turn, s *stream) error

// conversing is an agent that streams its activity, and can resume a conversation.
type conversing struct {
	program
	drive driver
}

func (c conversing) Take(ctx context.Context, t Turn) (Result, error) {
	t = c.rules.prepare(ctx, t)
	t.Idle = cmp.Or(t.Idle, usualIdle)
	g := c.rules.newGate(ctx, t)
	var earlier state.Conversation
	// A conversation is full of its worktree's paths, and is of no use in another.
	if t.Conversation.Agent == c.name && t.Conversation.Worktree == t.Dir && t.Conversation.ID != "" {
		s, err := c.run(ctx, t, g, g.reminder()+t.Request)
		_, unavailable := errors.AsType[*Unavailable](err)
		if err == nil || s.begun() || unavailable || errors.Is(err, proc.ErrTimeout) || ctx.Err() != nil {
			return Result{Conversation: s.conversation, Usage: s.usage, Denials: g.denied()}, err
		}
		fmt.Fprintf(t.Activity, "cannot resume the conversation (%v); starting a new one\n", err)
		earlier = t.Conversation
	}
	t.Conversation = state.Conversation{Agent: c.name, Worktree: t.Dir}
	s, err := c.run(ctx, t, g, t.prompt(g.policy))
	if !s.begun() { // it may not have had the brief, and the fault may not be the earlier one's
		s.conversation = earlier
	}
	return Result{Conversation: s.conversation, Usage: s.usage, Denials: g.denied()}, err
}

func (c conversing) run(ctx context.Context, t Turn, g *gate, prompt string) (*stream, error) {
	running, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	s := &stream{
		prompt: prompt, activity: t.Activity, before: t.Conversation.Total, conversation: t.Conversation,
		meter: meter{tell: t.Meter}, giveUp: stop, gate: g,
	}
	err := c.drive(running, c.program, t, s)
	switch {
	case err != nil && ctx.Err() != nil:
		err = context.Cause(ctx)
	case errors.Is(err, proc.ErrTimeout) && s.retrying != nil:
		err = s.retrying
	case s.failure != nil:
		err = s.failure
		if _, unavailable := errors.AsType[*Unavailable](err); !unavailable {
			err = fmt.Errorf("%s: %w", c.name, err)
		}
	}
	if u, ok := errors.AsType[*Unavailable](err); ok && u.Cause == Login {
		u.Remedy = c.account.remedy()
	}
	return s, err
}

// A stream is what a program has told so far of its turn.
type stream struct {
	prompt   string
	activity io.Writer
	before   state.Usage // the conversation's running count when the turn began
	giveUp   func(error) // ends the turn of a program that would wait for ever
	gate     *gate

	meter
	conversation     state.Conversation
	active, finished bool
	failure          error        // with which it said that the turn ended
	retrying         *Unavailable // what it is waiting out by itself
}

// begun reports whether the model has answered.
func (s *stream) begun() bool { return s.active || s.usage != state.Usage{} }

// say shows one thing that the agent did.
func (s *stream) say(format string, args ...any) {
	s.active, s.retrying = true, nil
	s.note(format, args...)
}

// note shows what is no doing of the model's.
func (s *stream) note(format string, args ...any) {
	fmt.Fprintln(s.activity, strings.TrimSpace(fmt.Sprintf(format, args...)))
}

// retry notes a fault that the program waits out by itself.
func (s *stream) retry(u *Unavailable) {
	s.retrying = u
	s.note("retrying after %v", u)
}

// readLines drives a program that takes the prompt on stdin and prints an event a line.
func (s *stream) readLines(ctx context.Context, name string, c proc.Command, read func(line []byte)) error {
	lines := &proc.Lines{Each: func(line []byte) {
		read(line)
		s.showDenials()
	}}
	var stderr proc.Excerpt
	c.Stdin = s.prompt
	c.Stdout = lines
	c.Stderr = io.MultiWriter(s.activity, &stderr)
	status, err := proc.Run(ctx, c)
	lines.Flush()
	s.showDenials()
	if err == nil && (status != 0 || !s.finished) {
		return exited(name, status, cmp.Or(stderr.String(), "it did not report the end of its turn"))
	}
	return err
}

// showDenials shows those that the gate has made since the last time.
func (s *stream) showDenials() {
	for _, text := range s.gate.unshown() {
		s.say("%s", text)
	}
}
