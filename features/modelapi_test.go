package features

import (
	"encoding/json"
	"fmt"
	"io"
)

// Every request is said to cost these tokens.
const inputTokens, outputTokens = 1000, 10

type object = map[string]any

// A use is a call of a tool. The zero use ends the turn.
type use struct {
	tool  string
	input object
}

func encode(o object) string {
	text, _ := json.Marshal(o)
	return string(text)
}

func send(w io.Writer, kind string, event object) {
	event["type"] = kind
	fmt.Fprintf(w, "event: %s\ndata: %s\n\n", kind, encode(event))
}

// answerMessages speaks Anthropic's Messages API.
func answerMessages(w io.Writer, u use, id string) {
	block := object{"type": "text", "text": ""}
	delta := object{"type": "text_delta", "text": "All done."}
	stop := "end_turn"
	if u.tool != "" {
		block = object{"type": "tool_use", "id": "toolu_" + id, "name": u.tool, "input": object{}}
		delta = object{"type": "input_json_delta", "partial_json": encode(u.input)}
		stop = "tool_use"
	}
	send(w, "message_start", object{"message": object{
		"id": "msg_" + id, "type": "message", "role": "assistant", "model": "claude-sonnet-4-5", "content": []object{},
		"usage": object{"input_tokens": inputTokens / 2, "cache_read_input_tokens": inputTokens / 2, "output_tokens": 0},
	}})
	send(w, "content_block_start", object{"index": 0, "content_block": block})
	send(w, "content_block_delta", object{"index": 0, "delta": delta})
	send(w, "content_block_stop", object{"index": 0})
	send(w, "message_delta", object{"delta": object{"stop_reason": stop}, "usage": object{"output_tokens": outputTokens}})
	send(w, "message_stop", object{})
}

// answerResponses speaks OpenAI's Responses API.
func answerResponses(w io.Writer, u use, id string) {
	item := object{"type": "message", "id": "msg_" + id, "role": "assistant", "content": []object{{"type": "output_text", "text": "All done."}}}
	if u.tool != "" {
		item = object{"type": "function_call", "call_id": "call_" + id, "name": u.tool, "arguments": encode(u.input)}
	}
	send(w, "response.created", object{"response": object{"id": "resp_" + id}})
	send(w, "response.output_item.done", object{"item": item})
	send(w, "response.completed", object{"response": object{"id": "resp_" + id, "usage": object{
		"input_tokens": inputTokens, "output_tokens": outputTokens, "total_tokens": inputTokens + outputTokens,
	}}})
}

// answerChat speaks Chat Completions.
func answerChat(w io.Writer, u use, id string) {
	delta := object{"content": "All done."}
	stop := "stop"
	if u.tool != "" {
		call := object{"index": 0, "id": "call_" + id, "type": "function", "function": object{"name": u.tool, "arguments": encode(u.input)}}
		delta = object{"tool_calls": []object{call}}
		stop = "tool_calls"
	}
	fmt.Fprintf(w, "data: %s\n\ndata: %s\n\ndata: [DONE]\n\n",
		encode(object{"choices": []object{{"index": 0, "delta": delta, "finish_reason": stop}}}),
		encode(object{"choices": []object{}, "usage": object{"prompt_tokens": inputTokens, "completion_tokens": outputTokens}}))
}

// answerContent speaks Google's streamGenerateContent.
func answerContent(w io.Writer, u use, _ string) {
	part := object{"text": "All done."}
	if u.tool != "" {
		part = object{"functionCall": object{"name": u.tool, "args": u.input}}
	}
	fmt.Fprintf(w, "data: %s\n\n", encode(object{
		"candidates":    []object{{"content": object{"role": "model", "parts": []object{part}}, "finishReason": "STOP"}},
		"usageMetadata": object{"promptTokenCount": inputTokens, "cachedContentTokenCount": inputTokens / 2, "candidatesTokenCount": outputTokens},
	}))
}
