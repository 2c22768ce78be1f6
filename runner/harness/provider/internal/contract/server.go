package contract

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"reflect"
	"slices"
	"sync"
	"testing"

	"github.com/loop/loop/runner/harness"
)

// A Server stands in for an API, on loopback.
type Server struct {
	URL string

	mu   sync.Mutex
	seen []Seen
}

// Seen is one request that a server got.
type Seen struct {
	Path   string
	Header http.Header
	Body   []byte
}

// Serve starts a server that lasts as long as the test.
func Serve(t *testing.T, answer http.HandlerFunc) *Server {
	t.Helper()
	s := &Server{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			t.Errorf("reading the request: %v", err)
		}
		s.mu.Lock()
		s.seen = append(s.seen, Seen{r.URL.Path, r.Header, body})
		s.mu.Unlock()
		answer(w, r)
	}))
	t.Cleanup(server.Close)
	s.URL = server.URL
	return s
}

// Seen returns the requests so far.
func (s *Server) Seen() []Seen {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.seen)
}

// Only returns the request of a server that must have got exactly one.
func (s *Server) Only(t *testing.T) Seen {
	t.Helper()
	seen := s.Seen()
	if len(seen) != 1 {
		t.Fatalf("the server got %d requests, want 1", len(seen))
	}
	return seen[0]
}

// Stream answers with an event for each piece of data.
func Stream(data ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		for _, d := range data {
			var named struct{ Type string }
			if json.Unmarshal([]byte(d), &named) == nil && named.Type != "" {
				_, _ = io.WriteString(w, "event: "+named.Type+"\n")
			}
			_, _ = io.WriteString(w, "data: "+d+"\n\n")
		}
		_ = http.NewResponseController(w).Flush()
	}
}

// Hello is the least that can be asked.
func Hello() harness.Request {
	return harness.Request{Messages: []harness.Message{{Role: harness.User, Text: "hello"}}}
}

// Read returns what the API's provider makes of a stream, which must be an answer.
func (api API) Read(t *testing.T, data ...string) harness.Response {
	t.Helper()
	response, err := api.Try(t, Stream(data...))
	if err != nil {
		t.Fatal(err)
	}
	return response
}

// Try says hello to a server, which must be asked exactly once.
func (api API) Try(t *testing.T, answer http.HandlerFunc) (harness.Response, error) {
	t.Helper()
	server := Serve(t, answer)
	response, err := api.New(harness.Endpoint{BaseURL: server.URL, Key: key}).Complete(t.Context(), Hello(), func(string) {})
	server.Only(t)
	return response, err
}

// Send returns what a server gets for r. The endpoint may name any host: only the stand-in is dialled.
func (api API) Send(t *testing.T, e harness.Endpoint, r harness.Request) (url string, seen Seen) {
	t.Helper()
	server := Serve(t, Stream(api.Events(Script{Text: []string{"ok"}})...))
	e.Client = &http.Client{Transport: transport(func(r *http.Request) (*http.Response, error) {
		url = r.URL.String()
		r = r.Clone(r.Context())
		r.URL.Scheme = "http"
		r.URL.Host = server.URL[len("http://"):]
		return http.DefaultTransport.RoundTrip(r)
	})}
	if _, err := api.New(e).Complete(t.Context(), r, func(string) {}); err != nil {
		t.Fatal(err)
	}
	return url, server.Only(t)
}

type transport func(*http.Request) (*http.Response, error)

func (f transport) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

// Field returns a field of the request's body, or nil.
func (s Seen) Field(t *testing.T, name string) json.RawMessage {
	t.Helper()
	var fields map[string]json.RawMessage
	if err := json.Unmarshal(s.Body, &fields); err != nil {
		t.Fatalf("%v in %s", err, s.Body)
	}
	return fields[name]
}

// SameJSON fails the test unless the two are the same JSON value.
func SameJSON(t *testing.T, got []byte, want string) {
	t.Helper()
	var g, w any
	if err := json.Unmarshal([]byte(want), &w); err != nil {
		t.Fatalf("%v in the JSON that is wanted", err)
	}
	if err := json.Unmarshal(got, &g); err != nil || !reflect.DeepEqual(g, w) {
		t.Errorf("got %s\nwant %s", got, want)
	}
}

// Quote returns s as a JSON string.
func Quote(s string) string {
	data, _ := json.Marshal(s) // A string can always be encoded.
	return string(data)
}
