package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/loop/loop/runner/internal/sys/printed"
	"github.com/loop/loop/runner/internal/sys/proc"
	"github.com/loop/loop/runner/state"
)

// defaultIdle is how long an agent that streams its activity may be silent. A test that it runs may take as long.
const defaultIdle = 15 * time.Minute

// A driver runs one kind of program for a turn, which resumes t.Conversation if
// that has an id, and fills in the stream. It returns how the process failed, if it did.
type driver func(ctx context.Context, p program, t Turn, s *stream) error

// streamingAgent is an agent that streams its activity, and can resume a conversation.
type streamingAgent struct {
	program
	drive driver
}

func (c streamingAgent) Take(ctx context.Context, t Turn) (Result, error) {
	t = c.permissions.prepareTurn(ctx, t)
	t.Idle = cmp.Or(t.Idle, defaultIdle)
	g := c.permissions.newGuard(ctx, t)
	var earlier state.Conversation
	// A conversation is full of its worktree's paths, and is of no use in another.
	if t.Conversation.Agent == c.name && t.Conversation.Worktree == t.Dir && t.Conversation.ID != "" {
		s, err := c.run(ctx, t, g, g.reminder()+t.Request)
		if !failedToResume(ctx, s, err) {
			return Result{Conversation: s.conversation, Usage: s.usage, Denials: g.denied()}, err
		}
		fmt.Fprintf(t.Activity, "cannot resume the conversation (%v); starting a new one\n", err)
		earlier = t.Conversation
	}
	t.Conversation = state.Conversation{Agent: c.name, Worktree: t.Dir}
	s, err := c.run(ctx, t, g, t.prompt(g.policy))
	if !s.hasStarted() {
		// The new conversation may not have had the brief, and the earlier one may not have been at fault.
		s.conversation = earlier
	}
	return Result{Conversation: s.conversation, Usage: s.usage, Denials: g.denied()}, err
}

// failedToResume reports whether a turn failed before the model answered, and for no cause that a new conversation would share.
func failedToResume(ctx context.Context, s *stream, err error) bool {
	if err == nil || s.hasStarted() {
		return false
	}
	return !isUnavailable(err) && !errors.Is(err, proc.ErrTimeout) && ctx.Err() == nil
}

func (c streamingAgent) run(ctx context.Context, t Turn, g *guard, prompt string) (*stream, error) {
	running, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	s := &stream{
		prompt: prompt, activity: t.Activity, startTotal: t.Conversation.Total, conversation: t.Conversation,
		meter: meter{onChange: t.Meter}, abort: stop, guard: g,
	}
	err := c.drive(running, c.program, t, s)
	switch {
	case err != nil && ctx.Err() != nil:
		err = context.Cause(ctx)
	case errors.Is(err, proc.ErrTimeout) && s.retrying != nil:
		err = s.retrying
	case s.failure != nil:
		err = s.failure
		if !isUnavailable(err) {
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
	prompt     string
	activity   io.Writer
	startTotal state.Usage // the conversation's running count when the turn began
	abort      func(error) // ends the turn of a program that would wait for ever
	guard      *guard

	meter
	conversation state.Conversation
	active       bool         // the model has said or done something
	finished     bool         // the program has reported the end of the turn
	failure      error        // the error with which the program said that the turn ended
	retrying     *Unavailable // the fault that the program is waiting out by itself
}

// hasStarted reports whether the model has answered.
func (s *stream) hasStarted() bool { return s.active || s.usage != state.Usage{} }

// logAction shows one thing that the agent did.
func (s *stream) logAction(format string, args ...any) {
	s.markActive()
	s.logf(format, args...)
}

func (s *stream) markActive() {
	s.active = true
	s.retrying = nil
}

// logf shows a line that does not come from the model.
func (s *stream) logf(format string, args ...any) {
	fmt.Fprintln(s.activity, strings.TrimSpace(fmt.Sprintf(format, args...)))
}

// logRetry notes a fault that the program waits out by itself.
func (s *stream) logRetry(u *Unavailable) {
	s.retrying = u
	s.logf("retrying after %v", u)
}

// readLines drives a program that takes the prompt on stdin and prints an event a line.
func (s *stream) readLines(ctx context.Context, name string, c proc.Command, read func(line []byte)) error {
	lines := &printed.Lines{Each: func(line []byte) {
		read(line)
		s.showDenials()
	}}
	var stderr printed.Excerpt
	c.Stdin = s.prompt
	c.Stdout = lines
	c.Stderr = io.MultiWriter(s.activity, &stderr)
	status, err := proc.Run(ctx, c)
	lines.Flush()
	s.showDenials()
	if err == nil && (status != 0 || !s.finished) {
		return exitError(name, status, cmp.Or(stderr.String(), "it did not report the end of its turn"))
	}
	return err
}

// showDenials shows the denials that are not yet in the log.
func (s *stream) showDenials() {
	for _, text := range s.guard.takeLog() {
		s.logAction("%s", text)
	}
}
