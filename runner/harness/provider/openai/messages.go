package openai

import (
	"encoding/json"

	sdk "github.com/sashabaranov/go-openai"

	"github.com/loop/loop/runner/harness"
	"github.com/loop/loop/runner/harness/provider/internal/wire"
)

// A chatMessage replaces the SDK's type, which has only one of the fields for reasoning.
type chatMessage struct {
	Role             string     `json:"role"`
	Content          string     `json:"content,omitempty"`
	ReasoningContent string     `json:"reasoning_content,omitempty"`
	Reasoning        string     `json:"reasoning,omitempty"`
	ReasoningDetails []detail   `json:"reasoning_details,omitzero"`
	ToolCalls        []chatCall `json:"tool_calls,omitempty"`
	ToolCallID       string     `json:"tool_call_id,omitempty"`
}

type chatCall struct {
	sdk.ToolCall
	Extra json.RawMessage `json:"extra_content,omitempty"`
}

func chatMessages(r harness.Request) []chatMessage {
	var t transcript
	t.add(chatMessage{Role: sdk.ChatMessageRoleSystem, Content: r.System})
	for _, m := range r.Messages {
		if m.Role == harness.Assistant {
			t.add(assistantMessage(m))
			continue
		}
		for _, result := range m.Results {
			t = append(t, chatMessage{Role: sdk.ChatMessageRoleTool, ToolCallID: result.CallID, Content: output(result)})
		}
		t.add(chatMessage{Role: sdk.ChatMessageRoleUser, Content: m.Text})
	}
	return t
}

// assistantMessage sends stale reasoning too, unless it is Claude's: Gemini and others refuse a call that comes without its own.
func assistantMessage(m harness.Message) chatMessage {
	message := chatMessage{Role: sdk.ChatMessageRoleAssistant}
	var thought chatThought
	for _, part := range wire.Parts(chatForm, wire.WithStaleReasoning(m)) {
		switch {
		case part.Thought != nil:
			thought = readThought(part.Thought)
		case part.Call != nil:
			called := sdk.FunctionCall{Name: part.Call.Name, Arguments: part.Call.Arguments}
			call := sdk.ToolCall{ID: part.Call.ID, Type: sdk.ToolTypeFunction, Function: called}
			message.ToolCalls = append(message.ToolCalls, chatCall{call, thought.extra(len(message.ToolCalls))})
		default:
			message.Content += part.Text
		}
	}
	message.ReasoningContent = thought.Content
	message.ReasoningDetails = sendableDetails(thought.Details, m.Reasoning == nil)
	if thought.Details == nil { // Beside details, this would only repeat them without their signatures.
		message.Reasoning = thought.Reasoning
	}
	return message
}

type transcript []chatMessage

// add leaves out an empty message, and joins neighbours of one role: many models' templates insist that roles alternate.
func (t *transcript) add(m chatMessage) {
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
	last.Reasoning = paragraphs(last.Reasoning, m.Reasoning)
	last.ReasoningDetails = append(last.ReasoningDetails, m.ReasoningDetails...)
	last.ToolCalls = append(last.ToolCalls, m.ToolCalls...)
}

func paragraphs(a, b string) string {
	if a == "" || b == "" {
		return a + b
	}
	return a + "\n\n" + b
}
