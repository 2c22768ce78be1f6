package harness

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/loop/loop/runner/harness/goal"
	"github.com/loop/loop/runner/tool"
)

// A model stands in for a provider. It is given the number of each request, from 0.
type model func(ctx context.Context, n int, r Request) (Response, error)

// A fixture is a harness that can be opened again, with the tools "t/look", which reads, and "t/change".
type fixture struct {
	*Harness
	t      *testing.T
	config Config
	model  model
	tool   func(ctx context.Context, c tool.Call, text string) (string, error)

	mu       sync.Mutex
	requests []Request
	calls    []string
	events   []Event
}

func newFixture(t *testing.T, m model) *fixture {
	t.Helper()
	f := &fixture{t: t, model: m, tool: func(_ context.Context, _ tool.Call, text string) (string, error) { return "did " + text, nil }}
	run := func(ctx context.Context, c tool.Call, a struct {
		Text string `json:"text"`
	},
	) (string, error) {
		f.mu.Lock()
		f.calls = append(f.calls, a.Text)
		f.mu.Unlock()
		return f.tool(ctx, c, a.Text)
	}
	var r tool.Registry
	must(t, r.Load(tool.Pack{ID: "t", Vendor: "acme", Tools: []tool.Tool{
		tool.Typed(tool.Tool{ID: "t/look", Effect: tool.Reads}, run), tool.Typed(tool.Tool{ID: "t/change", Effect: tool.Writes}, run),
	}}))
	tools, err := r.Grant(t.Context(), tool.Grants{"t"})
	must(t, err)
	f.config = Config{
		Dir: t.TempDir(), Provider: f, Tools: tools, Workspace: tool.Workspace{Private: t.TempDir()},
		OnEvent: func(e Event) { f.events = append(f.events, e) },
	}
	f.reopen()
	t.Cleanup(func() { _ = f.Close() })
	return f
}

func (f *fixture) Complete(ctx context.Context, r Request, stream func(string)) (Response, error) {
	f.mu.Lock()
	n := len(f.requests)
	f.requests = append(f.requests, r)
	f.mu.Unlock()
	response, err := f.model(ctx, n, r)
	stream(response.Message.Text)
	return response, err
}

func (f *fixture) reopen() {
	f.t.Helper()
	if f.Harness != nil {
		must(f.t, f.Close())
	}
	var err error
	f.Harness, err = Open(f.config)
	must(f.t, err)
}

func (f *fixture) run(text string) Outcome {
	f.t.Helper()
	o, err := f.Run(f.t.Context(), Input{Text: text})
	must(f.t, err)
	return o
}

func (f *fixture) resume() Outcome {
	f.t.Helper()
	o, err := f.Resume(f.t.Context())
	must(f.t, err)
	return o
}

func (f *fixture) setGoal(text string) {
	f.t.Helper()
	must(f.t, os.WriteFile(filepath.Join(f.config.Workspace.Private, goal.FileName), []byte(text), 0o600))
}

func (f *fixture) setCap(limit goal.Cap) {
	f.config.Continuations = &limit
	f.reopen()
}

// last returns the last message of the last request.
func (f *fixture) last() Message {
	messages := f.requests[len(f.requests)-1].Messages
	return messages[len(messages)-1]
}

func says(text string) (Response, error) { return Response{Message: Message{Text: text}}, nil }

func silent(context.Context, int, Request) (Response, error) { return says("Done.") }

// calls takes a tool's name and its text by turns.
func calls(pairs ...string) (Response, error) {
	var m Message
	for i := 0; i < len(pairs); i += 2 {
		m.Calls = append(m.Calls, ToolCall{fmt.Sprint("call", i), "t_" + pairs[i], fmt.Sprintf(`{"text": %q}`, pairs[i+1])})
	}
	return Response{Message: m}, nil
}

// once makes calls in the first answer, and then ends each turn.
func once(pairs ...string) model {
	return func(_ context.Context, n int, _ Request) (Response, error) {
		if n == 0 {
			return calls(pairs...)
		}
		return says("Done.")
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func same[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	a, _ := json.Marshal(got)
	if b, _ := json.Marshal(want); string(a) != string(b) {
		t.Errorf("%s:\n got %s\nwant %s", what, a, b)
	}
}
