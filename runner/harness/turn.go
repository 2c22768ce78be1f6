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
	// maxRounds ends the turn of a model that would call tools for ever. If its goal is active, another follows.
	maxRounds        = 200
	maxParallelCalls = 8
)

// runTurn does what the open turn needs next, until it has ended. That follows from the conversation alone, so resuming has no code of its own.
func (h *Harness) runTurn(ctx context.Context, t turn) (err error) {
	ctx, end := startSpan(ctx, "invoke_agent", "", trace.SpanKindInternal, attribute.Int("loop.continuation", t.Continuation))
	defer func() { end(failureOf(err)) }()
	h.emit(Event{Kind: TurnBegan, Text: t.Text, Continuation: t.Continuation})
	for err == nil {
		c := h.snapshot()
		switch {
		case c.finished(), c.pending == nil && c.rounds >= maxRounds:
			if err := h.record(entry{Ended: &ending{}}); err != nil {
				return err
			}
			h.emit(Event{Kind: TurnEnded, Text: c.lastText, Continuation: t.Continuation})
			return nil
		case ctx.Err() != nil:
			err = context.Cause(ctx)
		case c.pending != nil:
			err = h.callNext(ctx, c)
		default:
			err = h.askModel(ctx, c)
		}
	}
	return err
}

// callNext makes the first call that has no result. If that only reads, the reading calls that directly follow run beside it.
func (h *Harness) callNext(ctx context.Context, c conversation) error {
	first := slices.IndexFunc(c.pending, func(p pendingCall) bool { return p.result == nil })
	end := first + 1
	if h.isReadOnly(c.pending[first]) {
		for end < len(c.pending) && h.isReadOnly(c.pending[end]) {
			end++
		}
	}
	var calls errgroup.Group
	calls.SetLimit(maxParallelCalls)
	for i := first; i < end; i++ {
		if c.pending[i].result == nil {
			calls.Go(func() error { return h.call(ctx, c, i) })
		}
	}
	return calls.Wait()
}

func (h *Harness) isReadOnly(p pendingCall) bool {
	t, found := h.config.Tools.Find(p.Name)
	return !found || t.Effect == tool.Reads
}

var truncatedResult = tool.Result{Code: tool.Invalid, Text: "your answer was cut off at its limit, so this call was not made; do it in smaller parts"}

func (h *Harness) call(ctx context.Context, c conversation, i int) error {
	p := c.pending[i]
	t, _ := h.config.Tools.Find(p.Name)
	e := Event{Kind: ToolCalled, Tool: t.ID, Vendor: t.Vendor, Call: p.ToolCall}
	h.emit(e)
	switch {
	case p.begun:
		e.Result = interruptedResult
	case c.truncated && i == len(c.pending)-1: // Its arguments may be valid JSON, and yet not all that was meant.
		e.Result = truncatedResult
	default:
		if !h.isReadOnly(p) {
			if err := h.record(entry{Called: &call{Index: i}}); err != nil {
				return err
			}
		}
		e.Result = h.run(ctx, t, p.ToolCall, fmt.Sprintf("%s-%d-%d", c.turn.Key, c.rounds, i))
		if ctx.Err() != nil && e.Result.Code != "" { // The failure comes from the cancellation, and not from the tool.
			return context.Cause(ctx)
		}
	}
	if err := h.record(entry{Called: &call{Index: i, Result: &e.Result}}); err != nil {
		return err
	}
	e.Kind = ToolReturned
	h.emit(e)
	return nil
}

func (h *Harness) run(ctx context.Context, t tool.Tool, c ToolCall, id string) tool.Result {
	ctx, end := startToolSpan(ctx, t, c)
	r := h.config.Tools.Call(ctx, c.Name, tool.Call{
		ID: id, Arguments: json.RawMessage(c.Arguments), Workspace: h.config.Workspace,
		OnInner: func(inner tool.Tool, arguments json.RawMessage) func(tool.Result) {
			innerCall := ToolCall{ID: c.ID, Name: inner.WireName(), Arguments: string(arguments)}
			e := Event{Kind: ToolCalled, Tool: inner.ID, Vendor: inner.Vendor, Within: t.ID, Call: innerCall}
			_, end := startToolSpan(ctx, inner, e.Call)
			h.emit(e)
			return func(r tool.Result) {
				end(string(r.Code))
				e.Kind = ToolReturned
				e.Result = r
				h.emit(e)
			}
		},
	})
	end(string(r.Code))
	return r
}

func startToolSpan(ctx context.Context, t tool.Tool, c ToolCall) (context.Context, endSpan) {
	name := fmt.Sprintf("%.64s", c.Name)
	return startSpan(ctx, "execute_tool", name, trace.SpanKindInternal,
		attribute.String("gen_ai.tool.name", name), attribute.String("gen_ai.tool.call.id", c.ID),
		attribute.String("loop.tool.id", t.ID), attribute.String("loop.tool.vendor", t.Vendor))
}
