package contract

import (
	"encoding/json"

	"github.com/loop/loop/runner/harness"
)

// Full returns a request that sets everything.
func Full() harness.Request {
	return harness.Request{
		Model: "some-model", Effort: "high", MaxOutput: 500, System: "Be brief.", CacheKey: "task-1",
		Tools: []harness.ToolSpec{
			{Name: "fs_read", Description: "Reads.", Schema: json.RawMessage(`{"type":"object","additionalProperties":false}`)},
			{Name: "git_status"},
		},
		Messages: []harness.Message{
			{Role: harness.User, Text: "Read both."},
			{Role: harness.Assistant, Text: "Reading.", Calls: []harness.ToolCall{
				{ID: "a", Name: "fs_read", Arguments: `{"path":"a"}`},
				{ID: "b", Name: "fs_read", Arguments: `{"path":"b"}`},
			}},
			{Role: harness.User, Text: "Hurry.", Results: []harness.ToolResult{{CallID: "a", Text: "A"}, {CallID: "b", Text: "no b", Failed: true}}},
		},
	}
}

// Awkward returns a request whose history no API would take as it stands.
func Awkward() harness.Request {
	return harness.Request{Messages: []harness.Message{
		{Role: harness.User, Text: "One."},
		{Role: harness.Assistant, Text: " \n"},
		{Role: harness.User, Text: "Two."},
		{Role: harness.Assistant, Text: "Well."},
		{Role: harness.Assistant, Calls: []harness.ToolCall{{ID: "f.x:0", Name: "fs/read", Arguments: `{"path":`}}},
		{Role: harness.User, Results: []harness.ToolResult{{CallID: "f.x:0"}}},
		{Role: harness.Assistant, Calls: []harness.ToolCall{{ID: "f.x:0", Arguments: `[1]`}}},
		{Role: harness.User, Results: []harness.ToolResult{{CallID: "f.x:0", Text: "Error: no such tool", Failed: true}}},
		{Role: harness.Assistant},
	}}
}
