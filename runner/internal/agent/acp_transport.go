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

	"github.com/loop/loop/runner/internal/sys/printed"
	"github.com/loop/loop/runner/internal/sys/proc"
)

// exitGracePeriod is how long a program has to end by itself, once its dialogue is over or cancelled. Tests shorten it.
var exitGracePeriod = 2 * time.Second

// runProcess starts the session's program and holds a dialogue with it. When it returns, both have ended.
func (s *session) runProcess(ctx context.Context, c proc.Command, dialogue func(context.Context) error) error {
	if err := context.Cause(ctx); err != nil {
		return err
	}
	stdinReader, stdinWriter, err := os.Pipe()
	if err != nil {
		return err
	}
	messageReader, messageWriter := io.Pipe()
	s.conn = acp.NewConnection(s.onRequest, stdinWriter, messageReader)
	s.conn.SetLogger(slog.New(slog.DiscardHandler))
	go func() {
		<-s.conn.Done()
		_ = messageReader.Close() // Otherwise output would stall behind a connection that has given up.
	}()

	// The process outlives ctx for a moment, in which it can stop its tools and report its usage.
	running, kill := context.WithCancel(context.WithoutCancel(ctx))
	defer kill()
	grace := exitGracePeriod
	stopWatching := context.AfterFunc(ctx, func() {
		time.AfterFunc(grace, kill)
		s.cancel(running)
	})
	defer stopWatching()
	dialogueDone := make(chan error, 1)
	go func() {
		dialogueDone <- dialogue(ctx)
		_ = stdinWriter.Close()
		time.AfterFunc(grace, kill)
	}()

	var stderr printed.Excerpt // It stays out of the log, since programs dump their source and whole requests there.
	lines := &printed.Lines{Each: func(line []byte) { s.dispatchLine(line, messageWriter) }}
	c.Input = stdinReader
	c.Stdout = lines
	c.Stderr = &stderr
	status, runErr := proc.Run(running, c)
	exitedFirst := len(dialogueDone) == 0
	lines.Flush()
	_ = stdinReader.Close()
	_ = messageWriter.Close()
	err = <-dialogueDone
	s.close()

	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case !exitedFirst:
		return err
	}
	s.logf("%s", stderr.String())
	if runErr != nil {
		return runErr
	}
	return exitError(s.program.name, status, cmp.Or(stderr.String(), "it did not report the end of its turn"))
}

// dispatchLine hands requests and responses to the connection, and takes in the rest at once.
// The connection would queue notifications, and give up on the replay of a long session.
func (s *session) dispatchLine(line []byte, connection io.Writer) {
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
		s.onPlainOutput(string(line))
	case m.Error != nil && s.failCall != nil: // The agent could not read the id, and only one call is ever open.
		s.failCall(m.Error)
	case !s.prompted: // A session that is being loaded replays its past.
	case m.Method == acp.ClientMethodSessionUpdate:
		s.onUpdate(m.Params)
	default:
		if handle := s.program.preset.notifications[m.Method]; handle != nil {
			handle(s, m.Params)
		}
	}
}

// onPlainOutput shows a line that is not a message. It ends the turn of a program that waits for a person to sign in.
func (s *session) onPlainOutput(line string) {
	if !s.prompted && isSignInPrompt(line) {
		s.closed = true
		s.abort(&Unavailable{Cause: Login, Detail: "it asks for a new sign-in"})
	}
	if !s.closed {
		s.logf("%s", line)
	}
}

// call sends a request, and waits for the answer until the program ends, whatever becomes of ctx.
func call[Response any](ctx context.Context, s *session, method string, request any) (Response, error) {
	if err := context.Cause(ctx); err != nil {
		return *new(Response), err
	}
	waiting, fail := context.WithCancelCause(context.WithoutCancel(ctx))
	defer fail(nil)
	s.locked(func() { s.failCall = fail })
	response, err := acp.SendRequest[Response](s.conn, waiting, method, request)
	if err != nil && waiting.Err() != nil {
		return response, context.Cause(waiting)
	}
	return response, err
}
