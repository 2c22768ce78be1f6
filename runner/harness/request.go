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
	mostRetries = 4
	// longestWait is the most that a turn sits out. A longer one is for the caller, who may have another model.
	longestWait = time.Minute
)

// ask gets the model's next answer, or else changes the conversation so that it can be answered.
func (h *Harness) ask(ctx context.Context, c conversation) error {
	r := Request{Model: c.turn.Model, Effort: c.turn.Effort, MaxOutput: h.config.MaxOutput, System: c.turn.System, Messages: c.messages, CacheKey: c.key}
	for _, t := range h.config.Tools.Tools() {
		r.Tools = append(r.Tools, ToolSpec{Name: t.WireName(), Description: t.Description, Schema: t.Schema})
	}
	binding := bindingOf(r)
	if binding != c.binding && c.hasBoundReasoning() {
		return h.record(entry{Unbound: &unbinding{}})
	}
	f := h.fitting(c, r.Tools)
	size := f.size(c.messages)
	if size > f.room {
		return h.makeRoom(c, f)
	}
	response, err := h.persist(ctx, r)
	refusal, refused := errors.AsType[*APIError](err)
	if refused && refusal.Fault == BadReasoning && c.hasReasoning() {
		return h.record(entry{Unbound: &unbinding{Refused: true}})
	}
	if refused && refusal.Fault == Overflow {
		c.window = max(1, int(0.9*float64(size)*c.tokensPerByte()))
		if errRoom := h.makeRoom(c, h.fitting(c, r.Tools)); errRoom != nil {
			return fmt.Errorf("%w; %w", err, errRoom)
		}
		return nil
	}
	if err == nil {
		err = h.record(entry{Answered: &answer{Message: response.Message, Truncated: response.Truncated, Usage: response.Usage, Asked: size, Binding: binding}})
	}
	if err == nil {
		h.tell(Event{Kind: Answered, Text: response.Message.Text})
	}
	return err
}

func (h *Harness) makeRoom(c conversation, f fitting) error {
	k, err := f.plan(c)
	if err == nil {
		err = h.record(entry{Compacted: &k})
	}
	if err == nil {
		h.tell(Event{Kind: Compacted})
	}
	return err
}

// persist repeats a request through a short rate limit or outage.
func (h *Harness) persist(ctx context.Context, r Request) (Response, error) {
	for retries := 0; ; retries++ {
		response, err := h.request(ctx, r)
		refusal, refused := errors.AsType[*APIError](err)
		if !refused || refusal.Fault != RateLimit && refusal.Fault != Outage || refusal.RetryAfter > longestWait || retries == mostRetries {
			return response, err
		}
		backoff := time.Duration(math.Ldexp(1+rand.Float64()/2, retries-1) * float64(time.Second)) // so that tasks do not come back in step
		wait := cmp.Or(max(0, refusal.RetryAfter), backoff)
		h.tell(Event{Kind: Retrying, Refusal: refusal, Wait: wait})
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return Response{}, context.Cause(ctx)
		}
	}
}

func (h *Harness) request(ctx context.Context, r Request) (response Response, err error) {
	ctx, end := span(ctx, "chat", r.Model, trace.SpanKindClient, attribute.String("gen_ai.request.model", r.Model))
	ctx, giveUp := context.WithCancelCause(ctx)
	defer giveUp(nil)
	idle := cmp.Or(h.config.Idle, math.MaxInt64)
	silence := awake.AfterFunc(idle, func() { giveUp(&APIError{Fault: Outage, Message: fmt.Sprint("the model was silent for ", idle)}) })
	defer silence.Stop()

	response, err = h.config.Provider.Complete(ctx, r, func(text string) {
		silence.Reset(idle)
		if text != "" {
			h.tell(Event{Kind: Streamed, Text: text})
		}
	})
	if err != nil {
		err = cmp.Or(context.Cause(ctx), err)
	}
	u := response.Usage
	end(failureOf(err), attribute.Int64("gen_ai.usage.input_tokens", u.AllInput()), attribute.Int64("gen_ai.usage.output_tokens", u.Output))
	if u != (Usage{}) {
		e := Event{Kind: Metered, Usage: u}
		if price, known := h.config.Prices[r.Model]; known {
			e.Cost = new(price.of(u))
		}
		h.tell(e)
	}
	return response, err
}

// A Price is what a million tokens cost, in US dollars. A price for the cache that is 0 is that of other input.
type Price struct{ Input, Output, CacheRead, CacheWrite float64 }

func (p Price) of(u Usage) float64 {
	return (p.Input*float64(u.Input) + p.Output*float64(u.Output) +
		cmp.Or(p.CacheRead, p.Input)*float64(u.CacheRead) + cmp.Or(p.CacheWrite, p.Input)*float64(u.CacheWrite)) / 1e6
}

// AllInput returns the tokens of input, with the cached ones.
func (u Usage) AllInput() int64 { return u.Input + u.CacheRead + u.CacheWrite }
