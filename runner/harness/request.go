package harness

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/trace"

	"github.com/loop/loop/runner/internal/sys/awake"
)

const (
	maxRetries = 4
	// maxRetryWait is the longest wait for a provider within a turn. A longer one is for the caller, who may have another model.
	maxRetryWait = time.Minute
)

// askModel gets the model's next answer, or else changes the conversation so that it can be answered.
func (h *Harness) askModel(ctx context.Context, c conversation) error {
	r := Request{
		Model: c.turn.Model, Effort: c.turn.Effort, MaxOutput: h.config.MaxOutput,
		System: c.turn.System, Messages: c.messages, CacheKey: c.key,
	}
	for _, t := range h.config.Tools.Tools() {
		r.Tools = append(r.Tools, ToolSpec{Name: t.WireName(), Description: t.Description, Schema: t.Schema})
	}
	binding := bindingOf(r)
	if binding != c.binding && c.hasBoundReasoning() {
		return h.record(entry{Unbound: &unbinding{}})
	}
	f := h.capacityFor(c, r.Tools)
	size := f.size(c.messages)
	if size > f.room {
		return h.compact(c, f)
	}
	response, err := h.requestWithRetry(ctx, r)
	refusal, refused := errors.AsType[*APIError](err)
	if refused && refusal.Fault == BadReasoning && c.hasReasoning() {
		return h.record(entry{Unbound: &unbinding{Refused: true}})
	}
	if refused && refusal.Fault == Overflow {
		c.window = max(1, int(0.9*float64(size)*c.tokensPerByte()))
		if errRoom := h.compact(c, h.capacityFor(c, r.Tools)); errRoom != nil {
			return fmt.Errorf("%w; %w", err, errRoom)
		}
		return nil
	}
	if err != nil {
		return err
	}
	a := answer{Message: response.Message, Truncated: response.Truncated, Usage: response.Usage, Asked: size, Binding: binding}
	if err := h.record(entry{Answered: &a}); err != nil {
		return err
	}
	h.emit(Event{Kind: Answered, Text: response.Message.Text})
	return nil
}

func (h *Harness) compact(c conversation, f capacity) error {
	k, err := f.plan(c)
	if err != nil {
		return err
	}
	if err := h.record(entry{Compacted: &k}); err != nil {
		return err
	}
	h.emit(Event{Kind: Compacted})
	return nil
}

// isBrief reports whether the error is one that a turn waits out.
func (e *APIError) isBrief() bool {
	return (e.Fault == RateLimit || e.Fault == Outage) && e.RetryAfter <= maxRetryWait
}

// requestWithRetry repeats a request through a short rate limit or outage.
func (h *Harness) requestWithRetry(ctx context.Context, r Request) (Response, error) {
	for retries := 0; ; retries++ {
		response, err := h.request(ctx, r)
		refusal, refused := errors.AsType[*APIError](err)
		if !refused || !refusal.isBrief() || retries == maxRetries {
			return response, err
		}
		jitter := 1 + rand.Float64()/2 // This keeps tasks from retrying in step.
		backoff := time.Duration(math.Ldexp(jitter, retries-1) * float64(time.Second))
		wait := cmp.Or(max(0, refusal.RetryAfter), backoff)
		h.emit(Event{Kind: Retrying, Refusal: refusal, Wait: wait})
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return Response{}, context.Cause(ctx)
		}
	}
}

func (h *Harness) request(ctx context.Context, r Request) (response Response, err error) {
	ctx, end := startSpan(ctx, "chat", r.Model, trace.SpanKindClient, attribute.String("gen_ai.request.model", r.Model))
	ctx, giveUp := context.WithCancelCause(ctx)
	defer giveUp(nil)
	idle := cmp.Or(h.config.Idle, math.MaxInt64)
	silence := awake.AfterFunc(idle, func() { giveUp(&APIError{Fault: Outage, Message: fmt.Sprint("the model was silent for ", idle)}) })
	defer silence.Stop()

	response, err = h.config.Provider.Complete(ctx, r, func(text string) {
		silence.Reset(idle)
		if text != "" {
			h.emit(Event{Kind: Streamed, Text: text})
		}
	})
	if err != nil && ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	u := response.Usage
	end(failureOf(err), attribute.Int64("gen_ai.usage.input_tokens", u.AllInput()), attribute.Int64("gen_ai.usage.output_tokens", u.Output))
	if u != (Usage{}) {
		e := Event{Kind: Metered, Usage: u}
		if price, known := h.config.Prices[r.Model]; known {
			e.Cost = new(price.of(u))
		}
		h.emit(e)
	}
	return response, err
}

// A Price is what a million tokens cost, in US dollars. A cache price of 0 means the price of ordinary input.
type Price struct{ Input, Output, CacheRead, CacheWrite float64 }

func (p Price) of(u Usage) float64 {
	return (p.Input*float64(u.Input) + p.Output*float64(u.Output) +
		cmp.Or(p.CacheRead, p.Input)*float64(u.CacheRead) + cmp.Or(p.CacheWrite, p.Input)*float64(u.CacheWrite)) / 1e6
}

// AllInput returns the tokens of input, with the cached ones.
func (u Usage) AllInput() int64 { return u.Input + u.CacheRead + u.CacheWrite }
