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
		through = amender{through, map[string]string{"model": r.Model, "prompt_cache_key": p.cacheKey(r)}}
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
		Messages:        chatMessages(r),
	}
	if p.own || errors.Is(sdk.NewReasoningValidator().Validate(request), sdk.ErrReasoningModelMaxTokensDeprecated) {
		request.MaxTokens, request.MaxCompletionTokens = 0, r.MaxOutput //nolint:staticcheck // it is being cleared
	}
	for _, spec := range r.Tools {
		request.Tools = append(request.Tools, sdk.Tool{Type: sdk.ToolTypeFunction, Function: new(function(spec))})
	}
	return request
}

func chatMessages(r harness.Request) []sdk.ChatCompletionMessage {
	var t transcript
	t.add(sdk.ChatCompletionMessage{Role: sdk.ChatMessageRoleSystem, Content: r.System})
	for _, m := range r.Messages {
		if m.Role == harness.Assistant {
			t.add(assistantMessage(m))
			continue
		}
		for _, result := range m.Results {
			t = append(t, sdk.ChatCompletionMessage{Role: sdk.ChatMessageRoleTool, ToolCallID: result.CallID, Content: output(result)})
		}
		t.add(sdk.ChatCompletionMessage{Role: sdk.ChatMessageRoleUser, Content: m.Text})
	}
	return t
}

func assistantMessage(m harness.Message) sdk.ChatCompletionMessage {
	message := sdk.ChatCompletionMessage{Role: sdk.ChatMessageRoleAssistant}
	for _, part := range wire.Parts(chatForm, m) {
		switch {
		case part.Thought != nil:
			_ = json.Unmarshal(part.Thought, &message.ReasoningContent) // what is no string is not ours
		case part.Call != nil:
			called := sdk.FunctionCall{Name: part.Call.Name, Arguments: part.Call.Arguments}
			message.ToolCalls = append(message.ToolCalls, sdk.ToolCall{ID: part.Call.ID, Type: sdk.ToolTypeFunction, Function: called})
		default:
			message.Content += part.Text
		}
	}
	return message
}

type transcript []sdk.ChatCompletionMessage

// add leaves out an empty message, and joins neighbours of one role: many models' templates insist that roles alternate.
func (t *transcript) add(m sdk.ChatCompletionMessage) {
	if wire.Blank(m.Content) && len(m.ToolCalls) == 0 {
		return
	}
	if len(*t) == 0 || (*t)[len(*t)-1].Role != m.Role {
		*t = append(*t, m)
		return
	}
	last := &(*t)[len(*t)-1]
	last.Content = paragraphs(last.Content, m.Content)
	last.ReasoningContent = paragraphs(last.ReasoningContent, m.ReasoningContent)
	last.ToolCalls = append(last.ToolCalls, m.ToolCalls...)
}

func paragraphs(a, b string) string {
	if a == "" || b == "" {
		return a + b
	}
	return a + "\n\n" + b
}

// An amender sets fields of a request's JSON, and removes the empty ones.
// The SDK's request can neither leave out its model nor name a cache key.
type amender struct {
	next   wire.Doer
	fields map[string]string
}

func (a amender) Do(r *http.Request) (*http.Response, error) {
	var body map[string]json.RawMessage
	if err := json.NewDecoder(r.Body).Decode(&body); err != nil {
		return nil, err
	}
	for name, value := range a.fields {
		if body[name] = wire.JSON(value); value == "" {
			delete(body, name)
		}
	}
	data := wire.JSON(body)
	r.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(data)), nil }
	r.Body, r.ContentLength = io.NopCloser(bytes.NewReader(data)), int64(len(data))
	return a.next.Do(r)
}
