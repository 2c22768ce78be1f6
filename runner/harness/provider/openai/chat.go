package openai

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"

	sdk "github.com/sashabaranov/go-openai"

	"github.com/loop/loop/runner/harness"
	"github.com/loop/loop/runner/harness/provider/internal/wire"
)

const chatForm wire.Form = "openai-chat"

type chat struct{ server }

func (p chat) Complete(ctx context.Context, r harness.Request, stream func(string)) (harness.Response, error) {
	send := func(through wire.Doer) error {
		through = bodyPatcher{through, map[string]any{"model": r.Model, "prompt_cache_key": p.cacheKey(r), "messages": chatMessages(r)}}
		_, err := p.client(through).CreateChatCompletionStream(ctx, p.request(r))
		return err
	}
	return wire.Complete(ctx, p.endpoint, send, &chatDecoder{}, stream)
}

func (p chat) request(r harness.Request) sdk.ChatCompletionRequest {
	request := sdk.ChatCompletionRequest{
		Model:           r.Model,
		ReasoningEffort: r.Effort,
		MaxTokens:       r.MaxOutput, // the name that every local server knows
		StreamOptions:   &sdk.StreamOptions{IncludeUsage: true},
	}
	if p.isOpenAI || errors.Is(sdk.NewReasoningValidator().Validate(request), sdk.ErrReasoningModelMaxTokensDeprecated) {
		request.MaxTokens = 0 //nolint:staticcheck // The deprecated field is being cleared.
		request.MaxCompletionTokens = r.MaxOutput
	}
	for _, spec := range r.Tools {
		request.Tools = append(request.Tools, sdk.Tool{Type: sdk.ToolTypeFunction, Function: new(function(spec))})
	}
	return request
}

// A bodyPatcher sets fields of a request's JSON, and removes the empty ones.
// The SDK's request cannot leave out its model, name a cache key, or hold all kinds of reasoning.
type bodyPatcher struct {
	next   wire.Doer
	fields map[string]any
}

func (a bodyPatcher) Do(r *http.Request) (*http.Response, error) {
	var body map[string]json.RawMessage
	if err := json.NewDecoder(r.Body).Decode(&body); err != nil {
		return nil, err
	}
	for name, value := range a.fields {
		body[name] = wire.JSON(value)
		if value == "" {
			delete(body, name)
		}
	}
	data := wire.JSON(body)
	r.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(data)), nil }
	r.Body = io.NopCloser(bytes.NewReader(data))
	r.ContentLength = int64(len(data))
	return a.next.Do(r)
}
