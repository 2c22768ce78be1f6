package wire

import (
	"crypto/rand"
	"encoding/json"
	"slices"
	"strings"

	"github.com/loop/loop/runner/harness"
)

// A Form names an API, whose reasoning means nothing to another.
type Form string

// A Part is one piece of an assistant's message: a thought, text, or a call.
type Part struct {
	Thought json.RawMessage // the reasoning, in the form that the provider wants back
	Text    string
	Phase   string // the API's label for the text
	Call    *harness.ToolCall
}

// An Answer is what a stream has brought.
type Answer struct {
	Form      Form
	Parts     []Part
	Usage     harness.Usage
	Truncated bool
	Whole     bool // the server has said that nothing is missing
}

// reasoning is what [harness.Message.Reasoning] holds. An API wants its thoughts back where they
// stood among the text and the calls, so it has a slot for every part.
type reasoning struct {
	Form  Form   `json:"form"`
	Slots []slot `json:"slots"`
}

type slot struct {
	Thought json.RawMessage `json:"thought,omitempty"`
	Bytes   int             `json:"bytes,omitempty"` // how much of the message's text goes here
	Phase   string          `json:"phase,omitempty"`
	Call    bool            `json:"call,omitempty"`
}

func (a Answer) response() harness.Response {
	m := harness.Message{Role: harness.Assistant}
	r := reasoning{Form: a.Form}
	taken := map[string]bool{"": true}
	for i, p := range a.Parts {
		m.Text += p.Text
		r.Slots = append(r.Slots, slot{Thought: p.Thought, Bytes: len(p.Text), Phase: p.Phase, Call: p.Call != nil})
		if p.Call == nil {
			continue
		}
		call := *p.Call
		if taken[call.ID] {
			call.ID = "call_" + rand.Text()
		}
		taken[call.ID] = true
		cutOff := a.Truncated && i == len(a.Parts)-1
		if call.Arguments == "" && !cutOff {
			call.Arguments = "{}"
		}
		m.Calls = append(m.Calls, call)
	}
	if slices.ContainsFunc(r.Slots, func(s slot) bool { return s.Thought != nil || s.Phase != "" }) {
		m.Reasoning = JSON(r)
	}
	return harness.Response{Message: m, Usage: a.Usage, Truncated: a.Truncated}
}

// Parts returns an assistant's message as an API takes it back: in its first order, without blank text,
// reasoning of another form, or a thought that led to nothing. An empty message has none.
func Parts(form Form, m harness.Message) []Part {
	var r reasoning
	if json.Unmarshal(m.Reasoning, &r) != nil || r.Form != form {
		r.Slots = nil
	}
	parts, ok := fill(r.Slots, m)
	if !ok {
		parts = thoughtsFirst(r.Slots, m)
	}
	parts = slices.DeleteFunc(parts, func(p Part) bool { return p.Thought == nil && p.Call == nil && Blank(p.Text) })
	for len(parts) > 0 && parts[len(parts)-1].Thought != nil {
		parts = parts[:len(parts)-1]
	}
	return parts
}

// WithStaleReasoning returns a message for an API that does not tie reasoning to what came before it.
func WithStaleReasoning(m harness.Message) harness.Message {
	if m.Reasoning == nil {
		m.Reasoning = m.StaleReasoning
	}
	return m
}

// fill puts m into the slots. They do not fit a message that was edited since.
func fill(slots []slot, m harness.Message) (parts []Part, ok bool) {
	text := m.Text
	calls := m.Calls
	for _, s := range slots {
		switch {
		case s.Thought != nil:
			parts = append(parts, Part{Thought: s.Thought})
		case s.Call && len(calls) > 0:
			parts = append(parts, Part{Call: sanitizeCall(calls[0])})
			calls = calls[1:]
		case !s.Call && s.Bytes >= 0 && s.Bytes <= len(text):
			parts = append(parts, Part{Text: text[:s.Bytes], Phase: s.Phase})
			text = text[s.Bytes:]
		default:
			return nil, false
		}
	}
	return parts, text == "" && len(calls) == 0
}

func thoughtsFirst(slots []slot, m harness.Message) (parts []Part) {
	for _, s := range slots {
		if s.Thought != nil {
			parts = append(parts, Part{Thought: s.Thought})
		}
	}
	parts = append(parts, Part{Text: m.Text})
	for _, call := range m.Calls {
		parts = append(parts, Part{Call: sanitizeCall(call)})
	}
	return parts
}

// Blank reports whether text is too empty for an API.
func Blank(text string) bool { return strings.TrimSpace(text) == "" }

// JSON encodes a value, and panics if its type cannot be encoded.
func JSON(v any) json.RawMessage {
	data, err := json.Marshal(v)
	if err != nil {
		panic(err)
	}
	return data
}
