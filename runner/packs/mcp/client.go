package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/loop/loop/runner/internal/sys/awake"
	"github.com/loop/loop/runner/tool"
)

// A client keeps a session with one server, and begins another when that is lost.
type client struct {
	Server
	lifetime context.Context // This context ends when the pack is closed.
	shutdown context.CancelCauseFunc

	starting chan struct{} // This lock is held while a session starts. Unlike with a mutex, waiting can be cancelled.
	current  atomic.Pointer[session]
	sessions sync.WaitGroup // This counts the sessions that are not cleaned up yet.
}

type session struct {
	*sdk.ClientSession
	tools map[string]*sdk.Tool
}

// A connection is a transport to a server, with the means to close it.
type connection struct {
	transport sdk.Transport
	// close frees the connection, and returns once its process, if it has one, has ended. It may be called again.
	close func()
	// explain adds what is known of the server to the error of a start. Call it only after close.
	explain func(error) error
}

var errClosed = errors.New("the pack is closed")

func newClient(s Server) *client {
	s.Timeout = cmp.Or(s.Timeout, time.Minute)
	c := &client{Server: s, starting: make(chan struct{}, 1)}
	c.lifetime, c.shutdown = context.WithCancelCause(context.Background())
	return c
}

// close ends the server, and every call to it, for good.
func (c *client) close() {
	c.shutdown(errClosed)
	c.starting <- struct{}{}
	defer func() { <-c.starting }()
	c.sessions.Wait()
}

// connect returns the session, which it begins if there is none.
func (c *client) connect(ctx context.Context) (*session, error) {
	select {
	case c.starting <- struct{}{}:
		defer func() { <-c.starting }()
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	if err := context.Cause(c.lifetime); err != nil {
		return nil, err
	}
	if s := c.current.Load(); s != nil {
		return s, nil
	}
	l, err := c.dial(ctx)
	if err != nil {
		return nil, err
	}
	stop := context.AfterFunc(c.lifetime, l.close) // This frees a call that is stuck in writing.
	s, err := c.startSession(ctx, l.transport)
	if err != nil {
		stop()
		l.close()
		return nil, fmt.Errorf("the server did not start: %w", l.explain(err))
	}
	c.current.Store(s)
	c.sessions.Go(func() {
		defer stop()
		defer context.AfterFunc(c.lifetime, func() { _ = s.Close() })()
		_ = s.Wait()
		c.current.CompareAndSwap(s, nil)
		l.close()
	})
	return s, nil
}

func (c *client) dial(ctx context.Context) (connection, error) {
	switch {
	case (len(c.Command) == 0) == (c.URL == ""):
		return connection{}, errors.New("a server needs either a command or a url")
	case c.Timeout < 0:
		return connection{}, errors.New("a server's timeout cannot be negative")
	case c.URL != "":
		return dialHTTP(c.Server)
	}
	return dialStdio(ctx, c.Server)
}

// startSession does the handshake with a server and lists its tools, which the SDK needs to have seen in each session.
func (c *client) startSession(ctx context.Context, transport sdk.Transport) (*session, error) {
	ctx, cancel := awake.WithTimeout(ctx, c.Timeout, fmt.Errorf("no answer within %s", c.Timeout))
	defer cancel()
	ctx, release := withCancelFrom(ctx, c.lifetime)
	defer release()

	self := &sdk.Implementation{Name: "loop", Version: "unknown"}
	if build, ok := debug.ReadBuildInfo(); ok {
		self.Version = cmp.Or(build.Main.Version, self.Version)
	}
	// With no capabilities, the server can ask nothing of us: no roots, no sampling, no input.
	connected, err := sdk.NewClient(self, &sdk.ClientOptions{Capabilities: &sdk.ClientCapabilities{}}).Connect(ctx, transport, nil)
	if err != nil {
		return nil, cmp.Or(context.Cause(ctx), err)
	}
	s := &session{connected, map[string]*sdk.Tool{}}
	for t, err := range s.Tools(ctx, nil) {
		if err != nil {
			_ = s.Close()
			return nil, cmp.Or(context.Cause(ctx), err)
		}
		s.tools[t.Name] = t
	}
	return s, nil
}

// errTransport is how the SDK marks a failure of HTTP, after which the server may have forgotten the session.
var errTransport = &jsonrpc.Error{Code: -32005}

// call never repeats a request: one that got no answer may have taken effect.
func (c *client) call(ctx context.Context, name string, arguments json.RawMessage) (string, error) {
	s, err := c.connect(ctx)
	if err != nil && ctx.Err() != nil {
		return err.Error(), err // The caller replaces the error with the time limit's, so the text keeps it.
	}
	if err != nil {
		return "", err
	}
	open, release := withCancelFrom(ctx, c.lifetime)
	defer release()
	result, err := s.CallTool(open, &sdk.CallToolParams{Name: name, Arguments: arguments})
	switch {
	case err == nil && result.IsError:
		return textOf(result), errors.New("the tool reports an error")
	case err == nil:
		return textOf(result), nil
	case ctx.Err() != nil:
		return "the server was told to stop, and may have acted already", err
	}

	answer, answered := errors.AsType[*jsonrpc.Error](err)
	if !answered || errors.Is(err, errTransport) {
		c.drop(s)
	}
	switch {
	case !answered || answer.Code == errTransport.Code:
		return "", tool.Errorf(tool.Unknown, "the call was cut off, and may have taken effect: %w", cmp.Or(context.Cause(open), err))
	case answer.Code == jsonrpc.CodeInvalidParams:
		return "", tool.Errorf(tool.Invalid, "%w", answer)
	}
	return "", answer
}

// drop makes the next call start a new session, unless another call has done so already.
func (c *client) drop(s *session) {
	wasCurrent := c.current.CompareAndSwap(s, nil)
	if wasCurrent {
		go s.Close() // Close waits for the session's other calls.
	}
}

// withCancelFrom returns a context like ctx that also ends with other.
func withCancelFrom(ctx, other context.Context) (_ context.Context, release func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	stop := context.AfterFunc(other, func() { cancel(context.Cause(other)) })
	return ctx, func() {
		stop()
		cancel(nil)
	}
}
