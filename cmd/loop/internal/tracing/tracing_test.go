package tracing

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"go.opentelemetry.io/otel"
)

// The provider is global, and so is the terminal, so each test traces in a process of its own.
func TestMain(m *testing.M) {
	if limit, err := time.ParseDuration(os.Getenv("TRACE_AND_FLUSH_WITHIN")); err == nil {
		flushLimit = limit
		traceOnce()
		return
	}
	os.Exit(m.Run())
}

func traceOnce() {
	ctx, interrupt := context.WithCancel(context.Background())
	stop, err := Start(ctx)
	_, span := otel.Tracer("test").Start(ctx, "a-model-call")
	recording := span.IsRecording()
	span.End()
	interrupt()
	fmt.Printf("start: %v; recording: %v; stop: %v", err, recording, stop())
}

// traced returns all that traceOnce prints with only these variables set.
func traced(t *testing.T, env ...string) string {
	t.Helper()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), self)
	cmd.Env = append([]string{"TRACE_AND_FLUSH_WITHIN=1m", "GORACE=atexit_sleep_ms=0", "GOCOVERDIR=" + t.TempDir()}, env...)
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return string(out)
}

// collector returns its URL, and the path, token and body of each export.
func collector(t *testing.T, answer http.HandlerFunc) (url string, exports chan string) {
	t.Helper()
	exports = make(chan string, 100)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		exports <- fmt.Sprintf("%s %s %s", r.URL.Path, r.Header.Get("Token"), body)
		answer(w, r)
	}))
	t.Cleanup(server.Close)
	return server.URL, exports
}

func accept(http.ResponseWriter, *http.Request) {}

const (
	endpoint       = "OTEL_EXPORTER_OTLP_ENDPOINT="
	tracesEndpoint = "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT="
)

func TestSpansReachTheCollectorAfterAnInterrupt(t *testing.T) {
	url, exports := collector(t, accept)
	const asJSON = "OTEL_EXPORTER_OTLP_PROTOCOL=http/json"
	for _, c := range []struct {
		env  []string
		want string
	}{
		{[]string{endpoint + url, "OTEL_EXPORTER_OTLP_HEADERS=token=t1"}, "/v1/traces t1 "},
		{[]string{endpoint + url, tracesEndpoint + url + "/mine", "OTEL_SDK_DISABLED=false"}, "/mine "},
		{[]string{tracesEndpoint + url, asJSON}, `{"key":"service.name","value":{"stringValue":"loop"}}`},
		{[]string{endpoint + url, asJSON, "OTEL_SERVICE_NAME=nightly"}, `{"key":"service.name","value":{"stringValue":"nightly"}}`},
	} {
		if got := traced(t, c.env...); got != "start: <nil>; recording: true; stop: <nil>" || len(exports) != 1 {
			t.Fatalf("%v: %d exports, and %s", c.env, len(exports), got)
		}
		if got := <-exports; !strings.Contains(got, c.want) || !strings.Contains(got, "a-model-call") {
			t.Errorf("%v: got %q, want the span and %s", c.env, got, c.want)
		}
	}
}

func TestNothingIsRecorded(t *testing.T) {
	url, exports := collector(t, accept)
	for _, c := range []struct {
		env   []string
		start string
	}{
		{nil, "<nil>"},
		{[]string{endpoint, tracesEndpoint + " "}, "<nil>"},
		{[]string{endpoint + url, "OTEL_SDK_DISABLED=TRUE"}, "<nil>"},
		{[]string{endpoint + strings.TrimPrefix(url, "http://")}, "OTEL_EXPORTER_OTLP_ENDPOINT must be a URL that starts with http:// or https://"},
		{[]string{endpoint + url, "OTEL_EXPORTER_OTLP_PROTOCOL=grpc"}, "OTEL_EXPORTER_OTLP_PROTOCOL is grpc, but loop exports traces only as http/protobuf or http/json"},
	} {
		if got, want := traced(t, c.env...), "start: "+c.start+"; recording: false; stop: <nil>"; got != want || len(exports) > 0 {
			t.Errorf("%v: %d exports, and\n%s, want\n%s", c.env, len(exports), got, want)
		}
	}
}

func TestOnlyStopReportsAnError(t *testing.T) {
	refusing, _ := collector(t, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusForbidden) })
	silent, _ := collector(t, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	for want, env := range map[string][]string{
		"403 Forbidden":               {endpoint + refusing},
		"parse headers":               {endpoint + refusing, "OTEL_EXPORTER_OTLP_HEADERS=a-secret"},
		"partial resource":            {endpoint + refusing, "OTEL_RESOURCE_ATTRIBUTES=no-value"},
		"did not take the last spans": {endpoint + silent, "TRACE_AND_FLUSH_WITHIN=1ms"},
	} {
		got, ok := strings.CutPrefix(traced(t, env...), "start: <nil>; recording: true; stop: exporting traces: ")
		if !ok || !strings.Contains(got, want) || strings.Contains(got, "a-secret") {
			t.Errorf("%v: got %q, want nothing printed but stop's error, with %q", env, got, want)
		}
	}
}
