package anthropic

import (
	"cmp"
	"encoding/json"
	"slices"

	sdk "github.com/anthropics/anthropic-sdk-go"
	"github.com/anthropics/anthropic-sdk-go/packages/param"

	"github.com/loop/loop/runner/harness"
	"github.com/loop/loop/runner/harness/provider/internal/wire"
)

// defaultMaxOutput is needed because the API insists on a limit. It leaves room for thinking and a large file.
const defaultMaxOutput = 32_000

// request uses all four of the API's cache breakpoints: the tools, the system prompt, and two messages.
func request(r harness.Request) sdk.MessageNewParams {
	p := sdk.MessageNewParams{
		Model:        r.Model,
		MaxTokens:    int64(cmp.Or(r.MaxOutput, defaultMaxOutput)),
		OutputConfig: sdk.OutputConfigParam{Effort: sdk.OutputConfigEffort(r.Effort)},
		Tools:        tools(r.Tools),
		Messages:     messages(r.Messages),
	}
	if !wire.Blank(r.System) {
		p.System = []sdk.TextBlockParam{{Text: r.System, CacheControl: sdk.NewCacheControlEphemeralParam()}}
	}
	markForCache(p.Messages)
	return p
}

func tools(specs []harness.ToolSpec) (tools []sdk.ToolUnionParam) {
	for i, spec := range specs {
		tool := sdk.ToolParam{Name: spec.Name, InputSchema: param.Override[sdk.ToolInputSchemaParam](wire.Schema(spec))}
		if spec.Description != "" {
			tool.Description = sdk.String(spec.Description)
		}
		if i == len(specs)-1 {
			tool.CacheControl = sdk.NewCacheControlEphemeralParam()
		}
		tools = append(tools, sdk.ToolUnionParam{OfTool: &tool})
	}
	return tools
}

// messages converts a history. It leaves out empty messages, and joins neighbours of one role.
func messages(history []harness.Message) (messages []sdk.MessageParam) {
	for _, m := range wire.PlainIDs(history) {
		next := sdk.NewUserMessage(userBlocks(m)...)
		if m.Role == harness.Assistant {
			next = sdk.NewAssistantMessage(assistantBlocks(m)...)
		}
		last := len(messages) - 1
		switch {
		case len(next.Content) == 0:
		case last >= 0 && messages[last].Role == next.Role:
			messages[last].Content = append(messages[last].Content, next.Content...)
		default:
			messages = append(messages, next)
		}
	}
	return messages
}

func userBlocks(m harness.Message) (blocks []sdk.ContentBlockParamUnion) {
	for _, result := range m.Results {
		blocks = append(blocks, sdk.NewToolResultBlock(result.CallID, wire.Output(result), result.Failed))
	}
	if !wire.Blank(m.Text) {
		blocks = append(blocks, sdk.NewTextBlock(m.Text))
	}
	return blocks
}

func assistantBlocks(m harness.Message) (blocks []sdk.ContentBlockParamUnion) {
	for _, part := range wire.Parts(form, m) {
		switch {
		case part.Thought != nil:
			blocks = append(blocks, param.Override[sdk.ContentBlockParamUnion](part.Thought))
		case part.Call != nil:
			blocks = append(blocks, sdk.NewToolUseBlock(part.Call.ID, json.RawMessage(part.Call.Arguments), part.Call.Name))
		default:
			blocks = append(blocks, sdk.NewTextBlock(part.Text))
		}
	}
	return blocks
}

// markForCache marks the user's last two messages. The earlier is where the previous request ended,
// which the API would not find by itself behind the many blocks of parallel calls.
func markForCache(messages []sdk.MessageParam) {
	marked := 0
	for _, m := range slices.Backward(messages) {
		if m.Role != sdk.MessageParamRoleUser {
			continue
		}
		*m.Content[len(m.Content)-1].GetCacheControl() = sdk.NewCacheControlEphemeralParam()
		marked++
		if marked == 2 {
			return
		}
	}
}
