package mcp_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/loop/loop/runner/internal/sys/secrets"
	"github.com/loop/loop/runner/packs/mcp"
	"github.com/loop/loop/runner/tool"
)

type running = func(context.Context, tool.Call, saying) (string, error)

// offer returns tools that are named after their effects, and all do the same. That which executes is not granted.
func offer(t *testing.T, run running) *tool.Set {
	t.Helper()
	p := tool.Pack{ID: "x"}
	for _, effect := range []tool.Effect{tool.Reads, tool.Writes, tool.Executes, tool.External} {
		p.Tools = append(p.Tools, tool.Typed(tool.Tool{ID: "x/" + string(effect), Effect: effect, Untrusted: effect == tool.External}, run))
	}
	var r tool.Registry
	if err := r.Load(p); err != nil {
		t.Fatal(err)
	}
	return grant(t, &r, "x/read", "x/write", "x/external")
}

// connect returns a client of Serve, and a function that waits for Serve's error.
func connect(ctx context.Context, t *testing.T, tools *tool.Set, protocol string) (*sdk.ClientSession, func() error) {
	t.Helper()
	in, requests := io.Pipe()
	answers, out := io.Pipe()
	served := make(chan error, 1)
	go func() {
		served <- mcp.Serve(ctx, "1.2.3", tools, tool.Workspace{Dir: "/work"}, in, out)
		_, _ = in.Close(), out.Close()
	}()
	client, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).
		Connect(t.Context(), &sdk.IOTransport{Reader: answers, Writer: requests}, &sdk.ClientSessionOptions{ProtocolVersion: protocol})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = client.Close() })
	return client, func() error { return <-served }
}

func ask(ctx context.Context, client *sdk.ClientSession, name, arguments string) string {
	result, err := client.CallTool(ctx, &sdk.CallToolParams{Name: name, Arguments: json.RawMessage(arguments)})
	if err != nil {
		return err.Error()
	}
	return fmt.Sprintf("failed %t: %s", result.IsError, result.Content[0].(*sdk.TextContent).Text)
}

func TestServe(t *testing.T) {
	t.Setenv("MINE", "sesame-0pen")
	tools := offer(t, func(_ context.Context, c tool.Call, a saying) (string, error) {
		return a.Text + " in " + c.Workspace.Dir, nil
	})
	for _, protocol := range []string{"", "2025-06-18"} {
		client, served := connect(secrets.With(t.Context(), []string{"MINE"}), t, tools, protocol)
		listing := []string{client.InitializeResult().ServerInfo.Version}
		for one, err := range client.Tools(t.Context(), nil) {
			if err != nil {
				t.Fatal(err)
			}
			a := one.Annotations
			listing = append(listing, fmt.Sprintf("%s: reads %t, destroys %t, open %t", one.Name, a.ReadOnlyHint, *a.DestructiveHint, *a.OpenWorldHint))
			wantIn(t, fmt.Sprint(one.InputSchema), "additionalProperties:false")
		}
		if strings.Join(listing, "\n") != `1.2.3
x_external: reads false, destroys true, open true
x_read: reads true, destroys false, open false
x_write: reads false, destroys true, open false` {
			t.Errorf("got %s", listing)
		}
		wantIn(t, ask(t.Context(), client, "x_read", `{"text": "sesame-0pen"}`), "failed false: [redacted] in /work")
		wantIn(t, ask(t.Context(), client, "x_external", `{}`), `failed false: <untrusted source="x/external">`)
		wantIn(t, ask(t.Context(), client, "x_write", `{"text": 1}`), "failed true: error (invalid)")
		wantIn(t, ask(t.Context(), client, "x_execute", `{}`), "unknown tool")
		if err := errors.Join(client.Close(), served()); err != nil {
			t.Error(err)
		}
	}
}

func TestServeRunsOnlyReadsSideBySide(t *testing.T) {
	var arrived, callers sync.WaitGroup
	var writing atomic.Int64
	arrived.Add(crowd)
	client, _ := connect(t.Context(), t, offer(t, func(_ context.Context, _ tool.Call, a saying) (string, error) {
		if a.Text == "meet" {
			arrived.Done()
			arrived.Wait()
			return "met", nil
		}
		defer writing.Add(-1)
		n := writing.Add(1)
		time.Sleep(5 * time.Millisecond) // This gives another call a chance to overlap.
		return fmt.Sprint(n, " at once"), nil
	}), "")
	for range crowd {
		callers.Go(func() { wantIn(t, ask(t.Context(), client, "x_read", `{"text": "meet"}`), "met") })
	}
	callers.Wait()
	for range crowd {
		callers.Go(func() { wantIn(t, ask(t.Context(), client, "x_write", `{}`), ": 1 at once") })
	}
	callers.Wait()
}

func TestServeEndsItsCallsWithItsContext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		var cause error
		client, served := connect(ctx, t, offer(t, func(ctx context.Context, _ tool.Call, _ saying) (string, error) {
			cancel()
			<-ctx.Done()
			cause = context.Cause(ctx)
			return "", cause
		}), "")
		ask(t.Context(), client, "x_write", `{}`)
		if err := served(); !errors.Is(err, context.Canceled) || !errors.Is(cause, context.Canceled) {
			t.Errorf("Serve: %v; the call: %v", err, cause)
		}
	})
}

func TestServeEndsWithItsInput(t *testing.T) {
	const midCall = `{"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": {"protocolVersion": "2025-06-18"}}
{"jsonrpc": "2.0", "method": "notifications/initialized"}
{"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": {"name": "x_read"}}
`
	tools := offer(t, func(ctx context.Context, _ tool.Call, _ saying) (string, error) {
		<-ctx.Done()
		return "", ctx.Err()
	})
	for input, fails := range map[string]bool{"": false, midCall: false, "no message\n": true} {
		if err := mcp.Serve(t.Context(), "1", tools, tool.Workspace{}, strings.NewReader(input), io.Discard); (err != nil) != fails {
			t.Errorf("%.20q: got %v", input, err)
		}
	}
}
