package harness

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/trace"
	"golang.org/x/sync/errgroup"

	"github.com/loop/loop/runner/tool"
)

const (
	// mostRounds ends the turn of a model that would call tools for ever. If its goal is active, another follows.
	mostRounds = 200
	mostAtOnce = 8 // calls
)

// take does what the open turn needs next, until it has ended. That follows from the conversation alone, so resuming has no code of its own.
func (h *Harness) take(ctx context.Context, t turn) (err error) {
	ctx, end := span(ctx, "invoke_agent", "", trace.SpanKindInternal, attribute.Int("loop.continuation", t.Continuation))
	defer func() { end(failureOf(err)) }()
	h.tell(Event{Kind: TurnBegan, Text: t.Text, Continuation: t.Continuation})
	for err == nil {
		switch c := h.snapshot(); {
		case c.finished(), c.pending == nil && c.rounds >= mostRounds:
			err = h.record(entry{Ended: &ending{}})
			if err == nil {
				h.tell(Event{Kind: TurnEnded, Text: c.lastWords, Continuation: t.Continuation})
			}
			return err
		case ctx.Err() != nil:
			err = context.Cause(ctx)
		case c.pending != nil:
			err = h.callNext(ctx, c)
		default:
			err = h.ask(ctx, c)
		}
	}
	return err
}

// callNext makes the first call that has no result. If that only reads, the like behind it run beside it.
func (h *Harness) callNext(ctx context.Context, c conversation) error {
	first := slices.IndexFunc(c.pending, func(p pending) bool { return p.result == nil })
	var calls errgroup.Group
	calls.SetLimit(mostAtOnce)
	for i := first; i < len(c.pending) && (i == first || h.repeatable(c.pending[first]) && h.repeatable(c.pending[i])); i++ {
		if c.pending[i].result == nil {
			calls.Go(func() error { return h.call(ctx, c, i) })
		}
	}
	return calls.Wait()
}

func (h *Harness) repeatable(p pending) bool {
	t, found := h.config.Tools.Find(p.Name)
	return !found || t.Effect == tool.Reads
}

var tooLong = tool.Result{Code: tool.Invalid, Text: "your answer was cut off at its limit, so this call was not made; do it in smaller parts"}

func (h *Harness) call(ctx context.Context, c conversation, i int) error {
	p := c.pending[i]
	t, _ := h.config.Tools.Find(p.Name)
	e := Event{Kind: ToolCalled, Tool: t.ID, Vendor: t.Vendor, Call: p.ToolCall}
	h.tell(e)
	switch {
	case p.begun:
		e.Result = cutOff
	case c.truncated && i == len(c.pending)-1: // its arguments may be whole JSON, and yet not all that was meant
		e.Result = tooLong
	default:
		if !h.repeatable(p) {
			if err := h.record(entry{Called: &call{Index: i}}); err != nil {
				return err
			}
		}
		e.Result = h.run(ctx, t, p.ToolCall, fmt.Sprintf("%s-%d-%d", c.turn.Key, c.rounds, i))
		if ctx.Err() != nil && e.Result.Code != "" { // that is no result of the tool's
			return context.Cause(ctx)
		}
	}
	if err := h.record(entry{Called: &call{Index: i, Result: &e.Result}}); err != nil {
		return err
	}
	e.Kind = ToolReturned
	h.tell(e)
	return nil
}

func (h *Harness) run(ctx context.Context, t tool.Tool, c ToolCall, id string) tool.Result {
	ctx, end := toolSpan(ctx, t, c)
	r := h.config.Tools.Call(ctx, c.Name, tool.Call{
		ID: id, Arguments: json.RawMessage(c.Arguments), Workspace: h.config.Workspace,
		OnInner: func(inner tool.Tool, arguments json.RawMessage) func(tool.Result) {
			e := Event{Kind: ToolCalled, Tool: inner.ID, Vendor: inner.Vendor, Within: t.ID, Call: ToolCall{ID: c.ID, Name: inner.WireName(), Arguments: string(arguments)}}
			_, end := toolSpan(ctx, inner, e.Call)
			h.tell(e)
			return func(r tool.Result) {
				end(string(r.Code))
				e.Kind, e.Result = ToolReturned, r
				h.tell(e)
			}
		},
	})
	end(string(r.Code))
	return r
}

func toolSpan(ctx context.Context, t tool.Tool, c ToolCall) (context.Context, func(failure string, more ...attribute.KeyValue)) {
	name := fmt.Sprintf("%.64s", c.Name)
	return span(ctx, "execute_tool", name, trace.SpanKindInternal, attribute.String("gen_ai.tool.name", name), attribute.String("gen_ai.tool.call.id", c.ID),
		attribute.String("loop.tool.id", t.ID), attribute.String("loop.tool.vendor", t.Vendor))
}
