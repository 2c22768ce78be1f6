// Package contract tests what every provider promises, against a stand-in for its API. Only tests import it.
// It knows no API's events: each provider's tests supply those.
package contract

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/loop/loop/runner/harness"
)

const key = "a-key-for-the-stand-in"

// An API is a provider, and how its server behaves.
type API struct {
	New       func(harness.Endpoint) harness.Provider
	URL       string // where a request to the provider's own server goes
	KeyHeader string
	// Events returns the stream for an answer. The calls' deltas interleave, and only the last event says that the answer is whole.
	Events func(Script) []string
}

// A Script is what a model answers.
type Script struct {
	Thought   string
	Text      []string
	Calls     []harness.ToolCall
	Usage     harness.Usage
	Truncated bool
}

// Run tests the provider.
func Run(t *testing.T, api API) {
	t.Helper()
	for name, test := range map[string]func(*testing.T){
		"answers":             api.answers,
		"ids of calls":        api.callIDs,
		"signs of life":       api.signsOfLife,
		"reasoning":           api.reasoning,
		"base URLs":           api.baseURLs,
		"keys":                api.keys,
		"redirects":           api.redirects,
		"cancelling":          api.cancelling,
		"concurrent requests": api.concurrency,
		"refusals":            api.refusals,
		"errors in a stream":  api.errorsInStream,
		"unfinished streams":  api.unfinishedStreams,
		"bad endpoints":       api.badEndpoints,
		"waits":               api.waits,
	} {
		t.Run(name, test)
	}
}

func (api API) answers(t *testing.T) {
	t.Helper()
	read := harness.ToolCall{ID: "a", Name: "fs_read", Arguments: `{"path": "<a>.go"}`}
	for name, s := range map[string]Script{
		"nothing":        {},
		"text":           {Text: []string{"Hel", "lo,\n", " wörld"}, Usage: harness.Usage{Input: 7, CacheRead: 100, CacheWrite: 20, Output: 3}},
		"a long line":    {Text: []string{strings.Repeat("long ", 100_000)}},
		"parallel calls": {Text: []string{"Reading."}, Calls: []harness.ToolCall{read, {ID: "b", Name: "fs_read", Arguments: `{"path":"b.go"}`}}},
		"malformed":      {Calls: []harness.ToolCall{{ID: "a", Name: "fs_read", Arguments: `{path: 'a`}, {ID: "b", Name: "fs_read", Arguments: `{}{}`}}},
		"truncated":      {Text: []string{"Wri"}, Calls: []harness.ToolCall{read, {ID: "b", Name: "fs_write"}}, Truncated: true},
	} {
		t.Run(name, func(t *testing.T) {
			var streamed strings.Builder
			server := Serve(t, Stream(api.Events(s)...))
			got, err := api.New(harness.Endpoint{BaseURL: server.URL}).Complete(t.Context(), Hello(), func(text string) { streamed.WriteString(text) })
			message := harness.Message{Role: harness.Assistant, Text: strings.Join(s.Text, ""), Calls: s.Calls}
			if want := (harness.Response{Message: message, Usage: s.Usage, Truncated: s.Truncated}); err != nil || !reflect.DeepEqual(got, want) {
				t.Errorf("got %.200v, %v\nwant %.200v", got, err, want)
			}
			if streamed.String() != message.Text {
				t.Errorf("streamed %.200q, want %.200q", streamed.String(), message.Text)
			}
		})
	}
}

func (api API) callIDs(t *testing.T) {
	t.Helper()
	var s Script
	for _, id := range []string{"same", "same", "", ""} {
		s.Calls = append(s.Calls, harness.ToolCall{ID: id, Name: "git_status"})
	}
	calls := api.Read(t, api.Events(s)...).Message.Calls
	taken := map[string]bool{"": true}
	for _, call := range calls {
		if taken[call.ID] || call.Arguments != "{}" {
			t.Errorf("got %+v, want an id of its own and {}", call)
		}
		taken[call.ID] = true
	}
	if len(calls) != 4 || calls[0].ID != "same" {
		t.Errorf("got %+v, want four calls, the first with the server's id", calls)
	}
}

func (api API) signsOfLife(t *testing.T) {
	t.Helper()
	const comments = 400 // more than an SDK's reader bears
	events := api.Events(Script{Thought: "hm", Calls: []harness.ToolCall{{ID: "a", Name: "fs_list", Arguments: "{}"}}})
	events = slices.Insert(events, 1, `{"type":"ping"}`, `{"type":"of the future","error":null}`)
	server := Serve(t, func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, strings.Repeat(": keep-alive\r\n\r\n", comments))
		Stream(events...)(w, r)
	})
	var pieces []string
	_, err := api.New(harness.Endpoint{BaseURL: server.URL}).Complete(t.Context(), Hello(), func(text string) { pieces = append(pieces, text) })
	if want := make([]string, comments+len(events)); err != nil || !slices.Equal(pieces, want) {
		t.Errorf("got %d pieces, %q, %v; want %d empty ones", len(pieces), strings.Join(pieces, ""), err, len(want))
	}
}

func (api API) reasoning(t *testing.T) {
	t.Helper()
	const thought = "a-private-thought"
	sends := func(m harness.Message) bool {
		var stored harness.Message // the message as a journal would have it
		if data, err := json.Marshal(m); err != nil || json.Unmarshal(data, &stored) != nil {
			t.Fatalf("%+v cannot be stored: %v", m, err)
		}
		r := Hello()
		r.Messages = append(r.Messages, stored, harness.Message{Role: harness.User, Text: "go on"})
		_, seen := api.Send(t, harness.Endpoint{}, r)
		return bytes.Contains(seen.Body, []byte(thought))
	}
	m := api.Read(t, api.Events(Script{Thought: thought, Text: []string{"Yes."}})...).Message
	if m.Text != "Yes." || !sends(m) {
		t.Errorf("the thought of %+v is not sent back, or is in its text", m)
	}
	if sends(api.Read(t, api.Events(Script{Thought: thought})...).Message) {
		t.Error("a thought that led to nothing is sent back")
	}
	for _, foreign := range []string{`%q`, `[{"type":"thinking","thinking":%q}]`, `{"form":"other","slots":[{"thought":%q},{"bytes":4}]}`} {
		m.Reasoning = fmt.Appendf(nil, foreign, thought)
		if sends(m) {
			t.Errorf("the foreign %s is sent", m.Reasoning)
		}
	}
}

func (api API) baseURLs(t *testing.T) {
	t.Helper()
	_, path, _ := strings.Cut(api.URL, "/v1")
	for base, want := range map[string]string{
		"":                            api.URL,
		"http://models.test:8":        "http://models.test:8/v1" + path,
		"http://models.test/":         "http://models.test/v1" + path,
		"http://models.test/v1":       "http://models.test/v1" + path,
		"http://models.test/v1/":      "http://models.test/v1" + path,
		"https://models.test/gate":    "https://models.test/gate/v1" + path,
		"https://models.test/gate/v1": "https://models.test/gate/v1" + path,
	} {
		if got, _ := api.Send(t, harness.Endpoint{BaseURL: base}, Hello()); got != want {
			t.Errorf("%q leads to %s, want %s", base, got, want)
		}
	}
}

func (api API) keys(t *testing.T) {
	t.Helper()
	const ambient = "from-the-environment"
	for _, name := range []string{"ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_PROFILE", "ANTHROPIC_BASE_URL", "OPENAI_API_KEY", "OPENAI_BASE_URL"} {
		t.Setenv(name, ambient)
	}
	t.Setenv("ANTHROPIC_CUSTOM_HEADERS", "X-Custom: "+ambient)
	url, seen := api.Send(t, harness.Endpoint{}, Hello())
	if url != api.URL || seen.Header.Values(api.KeyHeader) != nil || strings.Contains(fmt.Sprint(seen.Header), ambient) {
		t.Errorf("without a key, %s gets %v", url, seen.Header)
	}
	_, seen = api.Send(t, harness.Endpoint{Key: key}, Hello())
	if !strings.HasSuffix(seen.Header.Get(api.KeyHeader), key) {
		t.Errorf("with a key, it gets %v", seen.Header)
	}
}

func (api API) redirects(t *testing.T) {
	t.Helper()
	other := Serve(t, Stream(api.Events(Script{})...))
	for _, status := range []int{http.StatusFound, http.StatusTemporaryRedirect, http.StatusPermanentRedirect} {
		_, err := api.Try(t, http.RedirectHandler(other.URL, status).ServeHTTP)
		WantFault(t, err, harness.Rejected, other.URL)
	}
	if seen := other.Seen(); len(seen) > 0 {
		t.Errorf("the other host got %v", seen[0].Header)
	}
}

// cancelling also shows that text is streamed as it comes: the server never ends its answer.
func (api API) cancelling(t *testing.T) {
	t.Helper()
	events := api.Events(Script{Text: []string{"Hi"}})
	server := Serve(t, func(w http.ResponseWriter, r *http.Request) {
		Stream(events[:len(events)-1]...)(w, r)
		<-r.Context().Done()
	})
	ctx, cancel := context.WithCancelCause(t.Context())
	defer cancel(nil)
	for _, when := range []string{"in mid-stream", "before the request"} {
		_, err := api.New(harness.Endpoint{BaseURL: server.URL}).Complete(ctx, Hello(), func(text string) {
			if text == "Hi" {
				cancel(errors.New("a cause"))
			}
		})
		if _, ok := errors.AsType[*harness.APIError](err); ok || !errors.Is(err, context.Canceled) {
			t.Errorf("cancelled %s: got %#v", when, err)
		}
	}
}

func (api API) concurrency(t *testing.T) {
	t.Helper()
	server := Serve(t, Stream(api.Events(Script{Text: []string{"a", "b"}})...))
	provider := api.New(harness.Endpoint{BaseURL: server.URL})
	r := Awkward()
	var wg sync.WaitGroup
	for range 8 {
		wg.Go(func() {
			if got, err := provider.Complete(t.Context(), r, func(string) {}); err != nil || got.Message.Text != "ab" {
				t.Errorf("got %+v, %v", got, err)
			}
		})
	}
	wg.Wait()
	if !reflect.DeepEqual(r, Awkward()) {
		t.Errorf("the request was changed to %+v", r)
	}
}
