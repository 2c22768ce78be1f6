package harness

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"go.opentelemetry.io/otel"
	sdk "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"
	"go.opentelemetry.io/otel/trace/noop"

	"github.com/loop/loop/runner/tool"
)

func TestATurnRunsToolsUntilTheModelStops(t *testing.T) {
	f := newFixture(t, once("change", "a"))
	o, err := f.Run(t.Context(), Input{Brief: "Know this.", Text: "Do that.", Model: "m", Effort: "low"})
	must(t, err)
	same(t, "the outcome", o, Outcome{Text: "Done."})
	first := f.requests[0]
	same(t, "the request", []string{first.Model, first.Effort, first.Messages[0].Text, first.Tools[0].Name}, []string{"m", "low", "Know this.\n\nDo that.", "t_change"})
	same(t, "the result", f.last().Results, []ToolResult{{CallID: "call0", Text: "did a"}})
	var kinds []EventKind
	for _, e := range f.events {
		kinds = append(kinds, e.Kind)
	}
	same(t, "the events", kinds, []EventKind{TurnBegan, Answered, ToolCalled, ToolReturned, Streamed, Answered, TurnEnded})

	f.reopen()
	f.run("And more.")
	if next := f.requests[2]; len(next.Messages) != 5 || next.CacheKey != first.CacheKey || next.Model != "" {
		t.Errorf("the next turn asked %+v", next)
	}
}

func TestReadsRunSideBySideAndWritesInOrder(t *testing.T) {
	f := newFixture(t, once("look", "a", "look", "b", "change", "c", "change", "d", "look", "e"))
	var met sync.WaitGroup
	met.Add(2)
	f.tool = func(_ context.Context, _ tool.Call, text string) (string, error) {
		if text < "c" {
			met.Done()
			met.Wait()
		}
		return text, nil
	}
	f.run("Go.")
	same(t, "the calls after the first reads", f.calls[2:], []string{"c", "d", "e"})
	for i, r := range f.last().Results {
		same(t, "a result", r, ToolResult{CallID: fmt.Sprint("call", 2*i), Text: string(rune('a' + i))})
	}
}

func TestFaultyCallsGoBackToTheModel(t *testing.T) {
	f := newFixture(t, func(_ context.Context, n int, _ Request) (Response, error) {
		if n > 0 {
			return says("Sorry.")
		}
		return Response{Truncated: true, Message: Message{Calls: []ToolCall{
			{"1", "t_change", `{"text": `}, {"2", "t_change", `{"text": "a", "force": true}`}, {"3", "rm", `{}`}, {"4", "t_change", `{"text": "half"}`},
		}}}, nil
	})
	f.run("Go.")
	for i, want := range []string{"not a valid JSON object", "force", `no tool "rm"`, "cut off at its limit"} {
		if r := f.last().Results[i]; !r.Failed || !strings.Contains(r.Text, want) {
			t.Errorf("call %d gave %+v", i, r)
		}
	}
	same(t, "the calls that were made", f.calls, nil)
}

func TestAResumedTurnRepeatsNoFinishedCall(t *testing.T) {
	for name, want := range map[string][]string{"look": {"a", "b", "b", "c"}, "change": {"a", "b", "c"}} {
		f := newFixture(t, once("change", "a", name, "b", "change", "c"))
		ctx, interrupt := context.WithCancel(t.Context())
		var ids []string
		f.tool = func(ctx context.Context, c tool.Call, text string) (string, error) {
			if text == "b" {
				ids = append(ids, c.ID)
				interrupt()
			}
			return text, ctx.Err()
		}
		if _, err := f.Run(ctx, Input{Text: "Go."}); !errors.Is(err, context.Canceled) {
			t.Fatal(err)
		}
		f.reopen()
		f.resume()
		same(t, name+": the calls", f.calls, want)
		same(t, name+": the requests", len(f.requests), 2)
		same(t, name+": whether its outcome is unknown", strings.Contains(f.last().Results[1].Text, "(unknown)"), name == "change")
		same(t, name+": its ids", len(slices.Compact(ids)), 1)
	}
}

func TestAnAbandonedTurnLeavesNoCallWithoutAResult(t *testing.T) {
	f := newFixture(t, once("change", "a", "change", "b"))
	ctx, interrupt := context.WithCancel(t.Context())
	f.tool = func(context.Context, tool.Call, string) (string, error) {
		if err := f.Abandon(); !errors.Is(err, ErrBusy) {
			t.Errorf("a turn that is being taken was abandoned: %v", err)
		}
		interrupt()
		return "it landed", nil
	}
	_, _ = f.Run(ctx, Input{Text: "Go."})
	must(t, f.Abandon())
	f.run("Do something else.")
	same(t, "the results", f.requests[1].Messages[2].Results, []ToolResult{{"call0", "it landed", false}, {"call2", notRunResult.String(), true}})
}

func TestATurnOfEndlessCallsEnds(t *testing.T) {
	f := newFixture(t, func(context.Context, int, Request) (Response, error) { return calls("look", "a") })
	f.run("Go.")
	same(t, "the requests", len(f.requests), maxRounds)
}

func TestReasoningIsDroppedWithItsModel(t *testing.T) {
	f := newFixture(t, func(context.Context, int, Request) (Response, error) {
		return Response{Message: Message{Reasoning: []byte("1")}}, nil
	})
	for _, name := range []string{"a", "a", "b"} {
		_, err := f.Run(t.Context(), Input{Text: "Go.", Model: name})
		must(t, err)
	}
	same(t, "what was sent back", []string{string(f.requests[1].Messages[1].Reasoning), string(f.requests[2].Messages[1].Reasoning)}, []string{"1", ""})
}

func TestRetries(t *testing.T) {
	for name, c := range map[string]struct {
		refusal     APIError
		requests    int
		least, most time.Duration
	}{
		"as long as it is told": {APIError{Fault: RateLimit, RetryAfter: 7 * time.Second}, 5, 28 * time.Second, 28 * time.Second},
		"ever later":            {APIError{Fault: Outage}, 5, 7 * time.Second, 12 * time.Second},
		"not for an hour":       {APIError{Fault: RateLimit, RetryAfter: time.Hour}, 1, 0, 0},
		"not without a login":   {APIError{Fault: Login}, 1, 0, 0},
		"not a faulty request":  {APIError{Fault: Rejected}, 1, 0, 0},
	} {
		synctest.Test(t, func(t *testing.T) {
			f := newFixture(t, func(context.Context, int, Request) (Response, error) { return Response{}, &c.refusal })
			start := time.Now()
			_, err := f.Run(t.Context(), Input{Text: "Go."})
			if took := time.Since(start); !errors.Is(err, &c.refusal) || len(f.requests) != c.requests || took < c.least || took > c.most {
				t.Errorf("%s: %v after %d requests in %s", name, err, len(f.requests), took)
			}
			f.model = silent
			same(t, name+": the resumed turn", f.resume().Text, "Done.")
		})
	}
}

func TestASilentRequestIsMadeAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t, func(ctx context.Context, n int, _ Request) (Response, error) {
			if n == 0 {
				<-ctx.Done()
			}
			return Response{}, ctx.Err()
		})
		f.config.Idle = time.Minute
		f.reopen()
		f.run("Go.")
		same(t, "the refusal", f.events[1].Refusal, &APIError{Fault: Outage, Message: "the model was silent for 1m0s"})
	})
}

func TestACostIsUnknownWithoutAPrice(t *testing.T) {
	for name, want := range map[string]*float64{"priced": new(3 + 0.5 + 3 + 15.0), "other": nil} {
		f := newFixture(t, func(context.Context, int, Request) (Response, error) {
			return Response{Usage: Usage{1e6, 1e6, 1e6, 1e6}}, nil
		})
		f.config.Prices = map[string]Price{"priced": {Input: 3, Output: 15, CacheRead: 0.5}}
		f.reopen()
		_, err := f.Run(t.Context(), Input{Text: "Go.", Model: name})
		must(t, err)
		same(t, name, f.events[1], Event{Kind: Metered, Usage: Usage{1e6, 1e6, 1e6, 1e6}, Cost: want})
	}
}

func TestModelAndToolCallsAreSpansWithoutTheirText(t *testing.T) {
	recorder := tracetest.NewSpanRecorder()
	otel.SetTracerProvider(sdk.NewTracerProvider(sdk.WithSpanProcessor(recorder)))
	defer otel.SetTracerProvider(noop.NewTracerProvider())
	f := newFixture(t, once("change", "secret"))
	f.tool = func(context.Context, tool.Call, string) (string, error) { return "", errors.New("secret") }
	_, err := f.Run(t.Context(), Input{Text: "A secret.", Model: "m"})
	must(t, err)

	var names []string
	spans := recorder.Ended()
	for _, s := range spans {
		names = append(names, strings.TrimSpace(s.Name()+" "+s.Status().Description))
		if text := fmt.Sprint(tracetest.SpanStubFromReadOnlySpan(s)); strings.Contains(text, "secret") || s.SpanContext().TraceID() != spans[0].SpanContext().TraceID() {
			t.Errorf("a span is %s", text)
		}
	}
	same(t, "the spans", names, []string{"chat m", "execute_tool t_change failed", "chat m", "invoke_agent"})
}

func TestEventsHaveEachToolsIDAndVendor(t *testing.T) {
	f := newFixture(t, once("look", "a", "Both", "b"))
	offers := tool.NewOffers(f.config.Tools)
	_, err := offers.Define(tool.Adhoc{Name: "t_Both", Schema: f.config.Tools.Tools()[0].Schema, Run: func(ctx context.Context, c tool.Call) tool.Result {
		return offers.Call(ctx, "t/change", c)
	}})
	must(t, err)
	_, err = offers.Offer("t/look", "adhoc")
	must(t, err)
	f.config.Tools = offers.Render()
	f.reopen()
	f.run("Go.")
	var got []string
	for _, e := range f.events {
		if e.Tool != "" {
			got = append(got, strings.Join([]string{string(e.Kind), e.Tool, e.Vendor, e.Within, e.Result.Text}, "|"))
		}
	}
	if want := []string{
		"tool-called|t/look|acme||", "tool-returned|t/look|acme||did a",
		"tool-called|adhoc/t_both|||", "tool-called|t/change|acme|adhoc/t_both|", "tool-returned|t/change|acme|adhoc/t_both|did b", "tool-returned|adhoc/t_both|||did b",
	}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
