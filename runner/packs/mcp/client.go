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
	life context.Context // ends when the pack is closed
	end  context.CancelCauseFunc

	starting chan struct{} // held while a session is begun; unlike a mutex, it can be given up on
	current  atomic.Pointer[session]
	sessions sync.WaitGroup // those that are not cleared away yet
}

type session struct {
	*sdk.ClientSession
	tools map[string]*sdk.Tool
}

// A line is the way to a server.
type line struct {
	transport sdk.Transport
	// hangUp frees the line, and returns once its process, if it has one, has ended. It may be called again.
	hangUp func()
	// explain adds what is known of the server to the error of a start. It is for after hangUp.
	explain func(error) error
}

var errClosed = errors.New("the pack is closed")

func newClient(s Server) *client {
	s.Timeout = cmp.Or(s.Timeout, time.Minute)
	c := &client{Server: s, starting: make(chan struct{}, 1)}
	c.life, c.end = context.WithCancelCause(context.Background())
	return c
}

// close ends the server, and every call to it, for good.
func (c *client) close() {
	c.end(errClosed)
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
	if err := context.Cause(c.life); err != nil {
		return nil, err
	}
	if s := c.current.Load(); s != nil {
		return s, nil
	}
	l, err := c.dial(ctx)
	if err != nil {
		return nil, err
	}
	stop := context.AfterFunc(c.life, l.hangUp) // which frees a call that is stuck in writing
	s, err := c.begin(ctx, l.transport)
	if err != nil {
		stop()
		l.hangUp()
		return nil, fmt.Errorf("the server did not start: %w", l.explain(err))
	}
	c.current.Store(s)
	c.sessions.Go(func() {
		defer stop()
		defer context.AfterFunc(c.life, func() { _ = s.Close() })()
		_ = s.Wait()
		c.current.CompareAndSwap(s, nil)
		l.hangUp()
	})
	return s, nil
}

func (c *client) dial(ctx context.Context) (line, error) {
	switch {
	case (len(c.Command) == 0) == (c.URL == ""):
		return line{}, errors.New("a server needs either a command or a url")
	case c.Timeout < 0:
		return line{}, errors.New("a server's timeout cannot be negative")
	case c.URL != "":
		return dialHTTP(c.Server)
	}
	return dialStdio(ctx, c.Server)
}

// begin greets a server and lists its tools, which the SDK needs to have seen in each session.
func (c *client) begin(ctx context.Context, transport sdk.Transport) (*session, error) {
	ctx, cancel := awake.WithTimeout(ctx, c.Timeout, fmt.Errorf("no answer within %s", c.Timeout))
	defer cancel()
	ctx, release := endingWith(ctx, c.life)
	defer release()

	us := &sdk.Implementation{Name: "loop", Version: "unknown"}
	if build, ok := debug.ReadBuildInfo(); ok {
		us.Version = cmp.Or(build.Main.Version, us.Version)
	}
	// With no capabilities, the server can ask nothing of us: no roots, no sampling, no input.
	connected, err := sdk.NewClient(us, &sdk.ClientOptions{Capabilities: &sdk.ClientCapabilities{}}).Connect(ctx, transport, nil)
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
		return err.Error(), err // as text too, since the error gives way to the time limit's
	} else if err != nil {
		return "", err
	}
	open, release := endingWith(ctx, c.life)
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
	if (!answered || errors.Is(err, errTransport)) && c.current.CompareAndSwap(s, nil) {
		go s.Close() // which waits for the session's other calls
	}
	switch {
	case !answered || answer.Code == errTransport.Code:
		return "", tool.Errorf(tool.Unknown, "the call was cut off, and may have taken effect: %w", cmp.Or(context.Cause(open), err))
	case answer.Code == jsonrpc.CodeInvalidParams:
		return "", tool.Errorf(tool.Invalid, "%w", answer)
	}
	return "", answer
}

// endingWith returns a context like ctx that also ends with other.
func endingWith(ctx, other context.Context) (_ context.Context, release func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	stop := context.AfterFunc(other, func() { cancel(context.Cause(other)) })
	return ctx, func() {
		stop()
		cancel(nil)
	}
}
