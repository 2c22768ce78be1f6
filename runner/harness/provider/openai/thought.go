package openai

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/loop/loop/runner/harness/provider/internal/wire"
)

// A chatThought is the reasoning of one answer. Each server gets back the fields that it sent, since some refuse any other.
type chatThought struct {
	Content   string   `json:"reasoning_content,omitempty"` // llama.cpp, DeepSeek
	Reasoning string   `json:"reasoning,omitempty"`         // Ollama, vLLM
	Details   []detail `json:"reasoning_details,omitzero"`  // OpenRouter
	// Extras has the extra_content of each call, which holds Gemini's signature. It is nil if no call has any.
	Extras []json.RawMessage `json:"extra_content,omitempty"`
}

// readThought also takes a bare string, as older transcripts have reasoning_content.
func readThought(stored json.RawMessage) chatThought {
	var t chatThought
	if json.Unmarshal(stored, &t.Content) != nil && json.Unmarshal(stored, &t) != nil {
		return chatThought{}
	}
	return t
}

func (t chatThought) isEmpty() bool {
	hasText := t.Content != "" || t.Reasoning != ""
	return !hasText && t.Details == nil && t.Extras == nil
}

// extra returns the extra_content of the answer's nth call, or nil.
func (t chatThought) extra(n int) json.RawMessage {
	if n >= len(t.Extras) || string(t.Extras[n]) == "null" {
		return nil
	}
	return t.Extras[n]
}

// A detail is an entry of reasoning_details. Its fields go back as they came, also those that are unknown here.
type detail map[string]json.RawMessage

// text returns a field that is a string, or "".
func (d detail) text(field string) string {
	var s optionalText
	_ = s.UnmarshalJSON(d[field]) // It never fails.
	return string(s)
}

// isClaudes reports whether Anthropic made it, and so ties it to the request that it was made for.
func (d detail) isClaudes() bool {
	format := d.text("format")
	return strings.HasPrefix(format, "anthropic") || format == "" && d.text("signature") != ""
}

// streamedField has the field that comes in pieces, for each type of detail that has one.
var streamedField = map[string]string{"reasoning.text": "text", "reasoning.summary": "summary"}

// appendDetail joins the pieces of one block. A signature ends its block, and is valid only for the whole text.
func appendDetail(details []detail, next detail) []detail {
	field := streamedField[next.text("type")]
	if field == "" || len(details) == 0 {
		return append(details, next)
	}
	last := details[len(details)-1]
	sameBlock := last.text("type") == next.text("type") && (next["index"] == nil || string(next["index"]) == string(last["index"]))
	if !sameBlock || last.text("signature") != "" && next.text(field) != "" {
		return append(details, next)
	}
	whole := last.text(field) + next.text(field)
	for name, value := range next {
		if last[name] == nil || last.text(name) == "" && next.text(name) != "" {
			last[name] = value
		}
	}
	last[field] = wire.JSON(whole)
	return details
}

// sendableDetails leaves out what the model's maker would refuse: Claude's and Gemini's
// text without a signature, and all that is Claude's and stale.
func sendableDetails(details []detail, stale bool) []detail {
	return slices.DeleteFunc(details, func(d detail) bool {
		signs := d.isClaudes() || strings.HasPrefix(d.text("format"), "google-gemini")
		unsigned := d.text("type") == "reasoning.text" && d.text("signature") == ""
		lacksSignature := signs && unsigned
		outdated := stale && d.isClaudes()
		return d == nil || lacksSignature || outdated
	})
}

// An optionalText is a string, or "" where a server sends anything else under its name.
type optionalText string

func (s *optionalText) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, (*string)(s)) != nil {
		*s = ""
	}
	return nil
}
