package wire

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/loop/loop/runner/harness"
)

// sanitizeCall returns a call that does not get the whole request refused. Its result tells the model what was wrong with it.
func sanitizeCall(call harness.ToolCall) *harness.ToolCall {
	if !strings.HasPrefix(strings.TrimSpace(call.Arguments), "{") || !json.Valid([]byte(call.Arguments)) {
		call.Arguments = "{}"
	}
	call.Name = cmp.Or(sanitizeName(call.Name), "unnamed")
	return &call
}

var notInNames = regexp.MustCompile(`[^A-Za-z0-9-]`)

// sanitizeName returns s as every API allows a name or an id.
func sanitizeName(s string) string {
	s = notInNames.ReplaceAllString(s, "_")
	return s[:min(len(s), 64)]
}

// PlainIDs returns a copy of a history in which every call's id is plain, and unique in the whole of it.
// Another server's ids need be neither. A longer history gets the same ids, which keeps it cached.
func PlainIDs(history []harness.Message) []harness.Message {
	history = slices.Clone(history)
	taken := map[string]bool{"": true}
	latest := map[string]string{}
	for i := range history {
		m := &history[i]
		m.Calls = slices.Clone(m.Calls)
		m.Results = slices.Clone(m.Results)
		for j, call := range m.Calls {
			id := sanitizeName(call.ID)
			for n := len(taken); taken[id]; n++ {
				id = fmt.Sprint("call_", n)
			}
			taken[id] = true
			latest[call.ID] = id
			m.Calls[j].ID = id
		}
		for j, result := range m.Results {
			m.Results[j].CallID = cmp.Or(latest[result.CallID], result.CallID)
		}
	}
	return history
}

// Output returns a result's text, or a placeholder, since no API takes an empty one.
func Output(r harness.ToolResult) string {
	if Blank(r.Text) {
		return "(no output)"
	}
	return r.Text
}

// Schema returns a tool's schema, or an empty one, since every API requires one.
func Schema(t harness.ToolSpec) json.RawMessage {
	if len(t.Schema) == 0 {
		return json.RawMessage(`{"type":"object","properties":{}}`)
	}
	return t.Schema
}
