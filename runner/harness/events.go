package harness

import (
	"context"
	"errors"
	"strings"
	"time"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/trace"

	"github.com/loop/loop/runner/tool"
)

// An EventKind says what happened. More may be added.
type EventKind string

// The kinds of event, each with the fields that it sets.
const (
	TurnBegan    EventKind = "turn-began"    // Text, Continuation; also when it is resumed
	Streamed     EventKind = "streamed"      // Text: a piece of an answer, which a retry may begin again
	Metered      EventKind = "metered"       // Usage and Cost of one request, even of one that failed
	Retrying     EventKind = "retrying"      // Refusal, Wait
	Answered     EventKind = "answered"      // Text
	Compacted    EventKind = "compacted"     // none
	ToolCalled   EventKind = "tool-called"   // Tool, Vendor, Within, Call
	ToolReturned EventKind = "tool-returned" // Tool, Vendor, Within, Call, Result
	TurnEnded    EventKind = "turn-ended"    // Text, Continuation
)

// An Event is one step of a turn.
type Event struct {
	Kind         EventKind
	Text         string
	Continuation int // 0 for the turn of a message
	Usage        Usage
	Cost         *float64 // in US dollars; nil is unknown
	Refusal      *APIError
	Wait         time.Duration
	Tool         string // the tool's id; "" if the model has no such tool
	Vendor       string // the vendor of the tool's pack; "" for an adhoc tool
	Within       string // the id of the tool that the model called, where that has made this call of another
	Call         ToolCall
	Result       tool.Result
}

func (h *Harness) emit(e Event) {
	if h.config.OnEvent != nil {
		h.eventMu.Lock()
		defer h.eventMu.Unlock()
		h.config.OnEvent(e)
	}
}

// An endSpan ends a span. The failure is "" if there was none.
type endSpan func(failure string, more ...attribute.KeyValue)

// startSpan begins a span that is named by OpenTelemetry's conventions for generative AI. It goes nowhere
// unless the program has set a tracer provider, and never has a prompt, an argument or a result.
func startSpan(ctx context.Context, operation, subject string, kind trace.SpanKind, attributes ...attribute.KeyValue) (context.Context, endSpan) {
	ctx, s := otel.Tracer("github.com/loop/loop/runner/harness").Start(ctx, strings.TrimSpace(operation+" "+subject),
		trace.WithSpanKind(kind), trace.WithAttributes(append(attributes, attribute.String("gen_ai.operation.name", operation))...))
	return ctx, func(failure string, more ...attribute.KeyValue) {
		s.SetAttributes(more...)
		if failure != "" {
			s.SetAttributes(attribute.String("error.type", failure))
			s.SetStatus(codes.Error, failure)
		}
		s.End()
	}
}

func failureOf(err error) string {
	if refusal, ok := errors.AsType[*APIError](err); ok {
		return string(refusal.Fault)
	}
	if err != nil {
		return "_OTHER"
	}
	return ""
}
