package contract

import (
	"errors"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/loop/loop/runner/harness"
)

// WantFault fails the test unless err is an [*harness.APIError] with the fault, whose message has the words.
func WantFault(t *testing.T, err error, fault harness.Fault, words string) harness.APIError {
	t.Helper()
	got, ok := errors.AsType[*harness.APIError](err)
	if !ok || got.Fault != fault || !strings.Contains(got.Message, words) {
		t.Fatalf("got %v, want %s: …%s…", err, fault, words)
	}
	return *got
}

func respond(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

func (api API) refusals(t *testing.T) {
	t.Helper()
	for _, c := range []struct {
		status  int
		body    string
		fault   harness.Fault
		message string
	}{
		{429, `{"error":{"message":"slow down"}}`, harness.RateLimit, "slow down"},
		{529, `{"type":"error","error":{"type":"overloaded_error","message":"Overloaded"}}`, harness.Outage, "Overloaded"},
		{401, `{"error":{"message":"` + key + ` is wrong"}}`, harness.Login, "[key] is wrong"},
		{400, `{"error":{"code":"context_length_exceeded","message":"too much"}}`, harness.Overflow, "too much"},
		{404, "404 page not found\n", harness.Rejected, "404 page not found"},
		{502, "<html>\r\n  <h1>Bad\x1b gateway</h1>\n</html>", harness.Outage, "<html> <h1>Bad gateway</h1> </html>"},
		{503, "", harness.Outage, "Service Unavailable"},
		{500, "x" + strings.Repeat("é", 100_000), harness.Outage, "x" + strings.Repeat("é", 499) + "…"},
	} {
		_, err := api.Try(t, respond(c.status, c.body))
		if got := WantFault(t, err, c.fault, ""); got.Status != c.status || got.Message != c.message {
			t.Errorf("got %v, want status %d and %q", got, c.status, c.message)
		}
	}
	_, err := api.Try(t, respond(200, "<html>Welcome</html>"))
	WantFault(t, err, harness.Rejected, "is the base URL right? It starts: <html>Welcome")
	_, err = api.Try(t, respond(200, "{\n \"error\": {\"code\": 503, \"message\": \"Loading model\"}\n}"))
	WantFault(t, err, harness.Outage, "Loading model")
}

func (api API) errorsInStream(t *testing.T) {
	t.Helper()
	events := api.Events(Script{Text: []string{"Hi"}})
	for line, fault := range map[string]harness.Fault{
		`data: {"type":"error","error":{"type":"overloaded_error","message":"said"}}`:   harness.Outage,
		`data: {"type":"error","code":"rate_limit_exceeded","message":"said"}`:          harness.RateLimit,
		`data: {"type":"error","error":{"code":"insufficient_quota","message":"said"}}`: harness.Login,
		`data: {"object":"error","code":400,"message":"said"}`:                          harness.Rejected,
		`data:{"error":"said"}`: harness.Outage,
		`error: {"code":400,"message":"said: the request exceeds the available context size"}`: harness.Overflow,
	} {
		_, err := api.Try(t, func(w http.ResponseWriter, r *http.Request) {
			Stream(events[:len(events)-1]...)(w, r)
			_, _ = io.WriteString(w, line+"\n\n")
			Stream(events[len(events)-1])(w, r)
		})
		if got := WantFault(t, err, fault, "said"); got.Status != 0 {
			t.Errorf("%s has the status %d", line, got.Status)
		}
	}
}

func (api API) unfinishedStreams(t *testing.T) {
	t.Helper()
	events := api.Events(Script{Text: []string{"Hi"}, Calls: []harness.ToolCall{{ID: "a", Name: "fs_list", Arguments: "{}"}}})
	for n := range events {
		_, err := api.Try(t, Stream(events[:n]...))
		WantFault(t, err, harness.Outage, "ended before")
		got, err := api.Try(t, func(w http.ResponseWriter, r *http.Request) {
			Stream(events[:n]...)(w, r)
			panic(http.ErrAbortHandler)
		})
		WantFault(t, err, harness.Outage, "broke off")
		if got.Message.Calls != nil {
			t.Errorf("a broken stream gives %+v", got.Message)
		}
	}
	_, err := api.Try(t, Stream(events[0], `{"half":`, events[len(events)-1]))
	WantFault(t, err, harness.Outage, "cannot be read")
	_, err = api.Try(t, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	WantFault(t, err, harness.Outage, "")
}

func (api API) badEndpoints(t *testing.T) {
	t.Helper()
	client := &http.Client{Transport: transport(func(*http.Request) (*http.Response, error) { return nil, errors.New("connection refused") })}
	for e, fault := range map[harness.Endpoint]harness.Fault{
		{BaseURL: "http://models.test"}:                  harness.Outage,
		{BaseURL: "models.test:11434"}:                   harness.Rejected,
		{BaseURL: "models.test"}:                         harness.Rejected,
		{BaseURL: "http://models test"}:                  harness.Rejected,
		{BaseURL: "http://models.test", Key: key + "\n"}: harness.Login,
	} {
		e.Client = client
		_, err := api.New(e).Complete(t.Context(), Hello(), func(string) {})
		WantFault(t, err, fault, "")
	}
}

func (api API) waits(t *testing.T) {
	t.Helper()
	_, err := api.Try(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", "7")
		w.Header().Set("X-Should-Retry", "true")
		w.WriteHeader(http.StatusTooManyRequests)
	})
	if got := WantFault(t, err, harness.RateLimit, ""); got.RetryAfter != 7*time.Second {
		t.Errorf("it waits %v, want 7s", got.RetryAfter)
	}
}
