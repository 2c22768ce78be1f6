package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"log/slog"
	"os"
	"time"

	"github.com/coder/acp-go-sdk"

	"github.com/loop/loop/runner/internal/sys/proc"
)

// courtesy is how long a program has to end by itself, once its dialogue is over or cancelled.
const courtesy = 2 * time.Second

// talk starts the session's program and holds a dialogue with it. When it returns, both have ended.
func (s *session) talk(ctx context.Context, c proc.Command, dialogue func(context.Context) error) error {
	if err := context.Cause(ctx); err != nil {
		return err
	}
	theirs, ours, err := os.Pipe()
	if err != nil {
		return err
	}
	heard, hear := io.Pipe()
	s.conn = acp.NewConnection(s.answer, ours, heard)
	s.conn.SetLogger(slog.New(slog.DiscardHandler))
	go func() {
		<-s.conn.Done()
		_ = heard.Close() // or output would stall behind a connection that has given up
	}()

	// The process outlives ctx for a moment, in which it can stop its tools and tell its usage.
	running, kill := context.WithCancel(context.WithoutCancel(ctx))
	defer kill()
	defer context.AfterFunc(ctx, func() {
		time.AfterFunc(courtesy, kill)
		s.cancel(running)
	})()
	spoken := make(chan error, 1)
	go func() {
		spoken <- dialogue(ctx)
		_ = ours.Close()
		time.AfterFunc(courtesy, kill)
	}()

	var stderr proc.Excerpt // not for the log: programs dump their source and whole requests there
	lines := &proc.Lines{Each: func(line []byte) { s.route(line, hear) }}
	c.Input = theirs
	c.Stdout = lines
	c.Stderr = &stderr
	status, errRun := proc.Run(running, c)
	endedFirst := len(spoken) == 0
	lines.Flush()
	_, _ = theirs.Close(), hear.Close()
	err = <-spoken
	s.close()

	if err != nil && endedFirst && ctx.Err() == nil {
		s.note("%s", stderr.String())
		return cmp.Or(errRun, exited(s.program.name, status, cmp.Or(stderr.String(), "it did not report the end of its turn")))
	}
	if err != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	return nil
}

// route hands requests and responses to the connection, and takes in the rest at once.
// The connection would queue notifications, and give up on the replay of a long session.
func (s *session) route(line []byte, connection io.Writer) {
	var m struct {
		ID     json.RawMessage   `json:"id"`
		Method string            `json:"method"`
		Params json.RawMessage   `json:"params"`
		Error  *acp.RequestError `json:"error"`
	}
	err := json.Unmarshal(line, &m)
	if m.ID != nil && string(m.ID) != "null" {
		_, _ = connection.Write(append(line, '\n'))
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case err != nil:
		s.stray(string(line))
	case m.Error != nil && s.failCall != nil: // the agent could not read the id, and only one call is ever open
		s.failCall(m.Error)
	case !s.prompted: // a session that is loaded tells its past again
	case m.Method == acp.ClientMethodSessionUpdate:
		s.update(m.Params)
	default:
		if handle := s.program.preset.notifications[m.Method]; handle != nil {
			handle(s, m.Params)
		}
	}
}

// stray shows a line that is not a message. It ends the turn of a program that waits for a person to sign in.
func (s *session) stray(line string) {
	if !s.prompted && isSignInPrompt(line) {
		s.over = true
		s.giveUp(&Unavailable{Cause: Login, Detail: "it asks for a new sign-in"})
	}
	if !s.over {
		s.note("%s", line)
	}
}

// call waits for an answer until the program ends, whatever becomes of ctx.
func call[Response any](ctx context.Context, s *session, method string, request any) (Response, error) {
	if err := context.Cause(ctx); err != nil {
		return *new(Response), err
	}
	waiting, fail := context.WithCancelCause(context.WithoutCancel(ctx))
	defer fail(nil)
	s.locked(func() { s.failCall = fail })
	response, err := acp.SendRequest[Response](s.conn, waiting, method, request)
	if err != nil {
		err = cmp.Or(context.Cause(waiting), err)
	}
	return response, err
}
