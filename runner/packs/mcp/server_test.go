package mcp_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/loop/loop/runner/packs/mcp"
	"github.com/loop/loop/runner/tool"
)

// TestMain lets the test binary stand in for a server's command.
func TestMain(m *testing.M) {
	if len(os.Args) != 3 || os.Args[1] != "play" {
		os.Exit(m.Run())
	}
	fmt.Println("a banner, which is no message")
	fmt.Fprintln(os.Stderr, "starting\nwaiting for a licence")
	switch os.Args[2] {
	case "server":
		_ = os.WriteFile("started", nil, 0o600)
		_ = newServer().Run(context.Background(), &sdk.StdioTransport{})
	case "mute":
		_, _ = io.Copy(io.Discard, os.Stdin)
	case "deaf":
		time.Sleep(time.Hour)
	case "broken":
		os.Exit(3)
	}
}

func playing(t *testing.T, part string) mcp.Server {
	t.Helper()
	t.Setenv("GORACE", "atexit_sleep_ms=0")
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	return mcp.Server{Command: []string{self, "play", part}, Dir: t.TempDir()}
}

// crowd is how many calls of the tool "meet" wait for each other.
const crowd = 8

type saying struct {
	Text string `json:"text,omitempty"`
}

func says(text string) *sdk.CallToolResult {
	return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: text}}}
}

func add(s *sdk.Server, name string, answer func(ctx context.Context, text string) string) {
	t := &sdk.Tool{Name: name, Description: "the tool " + name, Annotations: &sdk.ToolAnnotations{ReadOnlyHint: true}}
	sdk.AddTool(s, t, func(ctx context.Context, _ *sdk.CallToolRequest, in saying) (*sdk.CallToolResult, any, error) {
		return says(answer(ctx, in.Text)), nil, nil
	})
}

func addFixed(s *sdk.Server, name, schema string, result *sdk.CallToolResult, err error) {
	s.AddTool(&sdk.Tool{Name: name, InputSchema: json.RawMessage(schema)}, func(context.Context, *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
		return result, err
	})
}

const anyObject = `{"type": "object"}`

func blankServer() *sdk.Server {
	return sdk.NewServer(&sdk.Implementation{Name: "test"}, &sdk.ServerOptions{PageSize: 3})
}

func newServer() *sdk.Server {
	s := blankServer()
	var arrived sync.WaitGroup
	arrived.Add(crowd)
	add(s, "echo", func(_ context.Context, text string) string { return text })
	add(s, "pid", func(context.Context, string) string { return fmt.Sprint(os.Getpid()) })
	add(s, "env", func(_ context.Context, name string) string { return name + "=" + os.Getenv(name) + "." })
	add(s, "meet", func(_ context.Context, text string) string {
		arrived.Done()
		arrived.Wait()
		return text
	})
	add(s, "die", func(context.Context, string) string {
		fmt.Fprintln(os.Stderr, "out of memory")
		os.Exit(7)
		return ""
	})
	addFixed(s, "fail", anyObject, &sdk.CallToolResult{IsError: true, Content: says("no such row").Content}, nil)
	addFixed(s, "refuse", anyObject, nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: "not on Sundays"})
	addFixed(s, "structured", anyObject, &sdk.CallToolResult{StructuredContent: map[string]int{"n": 1}}, nil)
	addFixed(s, "mixed", anyObject, &sdk.CallToolResult{Content: []sdk.Content{
		&sdk.TextContent{Text: "words"},
		&sdk.ImageContent{MIMEType: "image/png", Data: []byte("png")},
		&sdk.ResourceLink{URI: "test://a", Name: "a"},
		&sdk.EmbeddedResource{Resource: &sdk.ResourceContents{URI: "test://b", Text: "embedded"}},
		&sdk.EmbeddedResource{Resource: &sdk.ResourceContents{URI: "test://c", Blob: []byte("ab")}},
	}}, nil)
	return s
}

func handlerOf(s *sdk.Server, stateless bool) http.Handler {
	return sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return s }, &sdk.StreamableHTTPOptions{Stateless: stateless})
}

func hosting(t *testing.T, handler http.Handler) mcp.Server {
	t.Helper()
	site := httptest.NewServer(handler)
	t.Cleanup(site.Close)
	return mcp.Server{URL: site.URL}
}

func load(t *testing.T, servers map[string]mcp.Server) *tool.Registry {
	t.Helper()
	var r tool.Registry
	if err := r.Load(mcp.Pack(servers)); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = r.Close() })
	return &r
}

// alone loads a server under the name "s".
func alone(t *testing.T, s mcp.Server) *tool.Registry {
	t.Helper()
	return load(t, map[string]mcp.Server{"s": s})
}

func grant(t *testing.T, r *tool.Registry, grants ...string) *tool.Set {
	t.Helper()
	set, err := r.Grant(t.Context(), grants)
	if err != nil {
		t.Fatal(err)
	}
	return set
}

// refusal returns why a server cannot be granted.
func refusal(t *testing.T, s mcp.Server) string {
	t.Helper()
	_, err := alone(t, s).Grant(t.Context(), tool.Grants{"mcp"})
	return fmt.Sprint(err)
}

func call(t *testing.T, set *tool.Set, name, arguments string) tool.Result {
	t.Helper()
	return set.Call(t.Context(), "mcp_s_"+name, tool.Call{Arguments: json.RawMessage(arguments)})
}

func want(t *testing.T, got tool.Result, code tool.Code, part string) {
	t.Helper()
	if got.Code != code || !strings.Contains(got.Text, part) {
		t.Errorf("got %.500s\nwant code %q, and %q", got, code, part)
	}
}

func wantIn(t *testing.T, got, part string) {
	t.Helper()
	if !strings.Contains(got, part) {
		t.Errorf("got %s\nwant %q in it", got, part)
	}
}
