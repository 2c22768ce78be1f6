package openai

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"strings"

	sdk "github.com/sashabaranov/go-openai"

	"github.com/loop/loop/runner/harness"
	"github.com/loop/loop/runner/harness/provider/internal/wire"
)

const responsesForm wire.Form = "openai"

type responses struct{ server }

func (p responses) Complete(ctx context.Context, r harness.Request, stream func(string)) (harness.Response, error) {
	send := func(through wire.Doer) error {
		_, err := p.client(through).CreateResponseStream(ctx, p.request(r))
		return err
	}
	return wire.Complete(ctx, p.endpoint, send, &responsesDecoder{}, stream)
}

func (p responses) request(r harness.Request) sdk.CreateResponseRequest {
	request := sdk.CreateResponseRequest{
		Model:           r.Model,
		Instructions:    r.System,
		Input:           input(r.Messages),
		MaxOutputTokens: r.MaxOutput,
		PromptCacheKey:  p.cacheKey(r),
		Store:           new(false),
	}
	if !strings.HasPrefix(r.Model, "gpt-4") { // The gpt-4 models do not reason, and refuse to be asked for reasoning.
		request.Include = []sdk.ResponseInclude{sdk.ResponseIncludeReasoningEncryptedContent}
	}
	if r.Effort != "" {
		request.Reasoning = &sdk.ResponseReasoning{Effort: r.Effort}
	}
	for _, spec := range r.Tools {
		tool := sdk.NewResponseFunctionTool(function(spec))
		tool.Parameters["strict"] = false // The default would make optional arguments required.
		request.Tools = append(request.Tools, tool)
	}
	return request
}

func function(spec harness.ToolSpec) sdk.FunctionDefinition {
	return sdk.FunctionDefinition{Name: spec.Name, Description: spec.Description, Parameters: wire.Schema(spec)}
}

// input gives no item an id, which the server would look up among those that it was told not to store.
func input(history []harness.Message) []any {
	items := []any{}
	for _, m := range wire.PlainIDs(history) {
		if m.Role == harness.Assistant {
			for _, part := range wire.Parts(responsesForm, wire.WithStaleReasoning(m)) {
				items = append(items, inputItem(part))
			}
			continue
		}
		for _, result := range m.Results {
			items = append(items, sdk.ResponseFunctionCallOutput{Type: "function_call_output", CallID: result.CallID, Output: output(result)})
		}
		if !wire.Blank(m.Text) {
			items = append(items, sdk.ResponseInputMessage{Role: sdk.ChatMessageRoleUser, Content: m.Text})
		}
	}
	return items
}

func inputItem(part wire.Part) any {
	switch {
	case part.Thought != nil:
		return part.Thought
	case part.Call != nil:
		return sdk.ResponseOutputItem{Type: "function_call", CallID: part.Call.ID, Name: part.Call.Name, Arguments: part.Call.Arguments}
	}
	return sdk.ResponseInputMessage{Role: sdk.ChatMessageRoleAssistant, Content: part.Text, Phase: part.Phase}
}

// responsesEvent replaces the SDK's type, whose items lack what a stateless conversation must send back.
type responsesEvent struct {
	Type     sdk.ResponseStreamEventType `json:"type"`
	Delta    string                      `json:"delta"`
	Item     outputItem                  `json:"item"`
	Response struct {
		Output     []outputItem                  `json:"output"`
		Usage      *sdk.ResponseUsage            `json:"usage"`
		Error      json.RawMessage               `json:"error"`
		Incomplete sdk.ResponseIncompleteDetails `json:"incomplete_details"`
	} `json:"response"`
}

type outputItem struct {
	sdk.ResponseOutputItem
	Encrypted string `json:"encrypted_content"`
	Phase     string `json:"phase"`
}

type reasoningItem struct {
	Type      string                    `json:"type"`
	Summary   []sdk.ResponseSummaryPart `json:"summary"` // required, and never null
	Encrypted string                    `json:"encrypted_content"`
}

// responsesDecoder takes each item whole, once it is done, so it does not matter how deltas interleave.
type responsesDecoder struct {
	items  []outputItem
	answer wire.Answer
}

func (d *responsesDecoder) Decode(data []byte) (string, error) {
	var e responsesEvent
	if err := json.Unmarshal(data, &e); err != nil {
		return "", err
	}
	if u := e.Response.Usage; u != nil {
		d.answer.Usage = usage(u.InputTokens, u.OutputTokens, u.InputTokensDetails)
	}
	switch e.Type {
	case sdk.ResponseStreamEventOutputTextDelta, sdk.ResponseStreamEventRefusalDelta:
		return e.Delta, nil
	case sdk.ResponseStreamEventOutputItemDone:
		d.items = append(d.items, e.Item)
	case sdk.ResponseStreamEventFailed:
		return "", wire.Failed(e.Response.Error)
	case sdk.ResponseStreamEventCompleted, sdk.ResponseStreamEventIncomplete:
		reason := e.Response.Incomplete.Reason
		if reason == "content_filter" {
			return "", wire.Declined(reason)
		}
		if len(e.Response.Output) > len(d.items) { // An item that was cut off may never be reported as done.
			d.items = e.Response.Output
		}
		d.answer.Whole = true
		d.answer.Truncated = reason != "" || e.Type == sdk.ResponseStreamEventIncomplete
		return "", io.EOF
	}
	return "", nil
}

func (d *responsesDecoder) Answer() wire.Answer {
	a := d.answer
	a.Form = responsesForm
	for _, item := range d.items {
		switch {
		case item.Type == "message":
			part := wire.Part{Phase: item.Phase}
			for _, content := range item.Content {
				part.Text += cmp.Or(content.Text, content.Refusal)
			}
			a.Parts = append(a.Parts, part)
		case item.Type == "function_call":
			a.Parts = append(a.Parts, wire.Part{Call: &harness.ToolCall{ID: item.CallID, Name: item.Name, Arguments: item.Arguments}})
		case item.Type == "reasoning" && item.Encrypted != "":
			thought := reasoningItem{Type: item.Type, Summary: append([]sdk.ResponseSummaryPart{}, item.Summary...), Encrypted: item.Encrypted}
			a.Parts = append(a.Parts, wire.Part{Thought: wire.JSON(thought)})
		}
	}
	return a
}
