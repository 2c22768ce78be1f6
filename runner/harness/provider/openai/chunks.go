package openai

import (
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"slices"
	"strings"

	sdk "github.com/sashabaranov/go-openai"

	"github.com/loop/loop/runner/harness"
	"github.com/loop/loop/runner/harness/provider/internal/wire"
)

// chunk replaces the SDK's type, which has no cache writes, and fails on arguments that are not a string.
type chunk struct {
	Choices []struct {
		Delta struct {
			Content          string          `json:"content"`
			Refusal          string          `json:"refusal"`
			ReasoningContent optionalText    `json:"reasoning_content"`
			Reasoning        optionalText    `json:"reasoning"`
			Details          json.RawMessage `json:"reasoning_details"`
			Calls            []fragment      `json:"tool_calls"`
		} `json:"delta"`
		Finish sdk.FinishReason `json:"finish_reason"`
	} `json:"choices"`
	Usage *struct {
		Input  int                             `json:"prompt_tokens"`
		Output int                             `json:"completion_tokens"`
		Cache  *sdk.ResponseInputTokensDetails `json:"prompt_tokens_details"`
	} `json:"usage"`
}

// A fragment is a piece of a call. Servers leave out or repeat any of its index, id and name.
type fragment struct {
	Index    *int   `json:"index"`
	ID       string `json:"id"`
	Function struct {
		Name      string    `json:"name"`
		Arguments arguments `json:"arguments"`
	} `json:"function"`
	Extra json.RawMessage `json:"extra_content"`
}

// arguments are JSON in a string, or from some servers the JSON itself.
type arguments string

func (a *arguments) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, (*string)(a)) != nil {
		*a = arguments(data)
	}
	return nil
}

type chatDecoder struct {
	text                        strings.Builder
	reasoningContent, reasoning strings.Builder
	details                     []detail
	calls                       []*call
	usage                       harness.Usage
	finish                      sdk.FinishReason
	done                        bool
}

func (d *chatDecoder) Decode(data []byte) (string, error) {
	if string(data) == "[DONE]" {
		d.done = true
		return "", io.EOF
	}
	var c chunk
	if err := json.Unmarshal(data, &c); err != nil {
		return "", err
	}
	if u := c.Usage; u != nil {
		d.usage = usage(u.Input, u.Output, u.Cache)
	}
	if len(c.Choices) == 0 {
		return "", nil
	}
	delta := c.Choices[0].Delta
	text := delta.Content + delta.Refusal
	d.text.WriteString(text)
	d.reasoningContent.WriteString(string(delta.ReasoningContent))
	d.reasoning.WriteString(string(delta.Reasoning))
	d.addDetails(delta.Details)
	for _, f := range delta.Calls {
		d.add(f)
	}
	d.finish = cmp.Or(c.Choices[0].Finish, d.finish)
	switch d.finish {
	case sdk.FinishReasonContentFilter:
		return text, wire.Declined(string(d.finish))
	case "error", "abort":
		return text, wire.Failed([]byte("the server gave up the answer: " + d.finish))
	}
	return text, nil
}

func (d *chatDecoder) Answer() wire.Answer {
	hasContent := d.text.Len() > 0 || len(d.calls) > 0
	a := wire.Answer{
		Form:      chatForm,
		Usage:     d.usage,
		Truncated: d.finish == sdk.FinishReasonLength,
		Whole:     d.finish != "" || d.done && hasContent, // Some servers send only one of the two endings.
	}
	thought := chatThought{Content: d.reasoningContent.String(), Reasoning: d.reasoning.String(), Details: d.details}
	a.Parts = []wire.Part{{Text: d.text.String()}}
	var extras []json.RawMessage
	for _, c := range d.calls {
		if !c.echo || len(c.arguments) > 0 {
			a.Parts = append(a.Parts, wire.Part{Call: &harness.ToolCall{ID: c.id, Name: c.name, Arguments: string(c.arguments)}})
			extras = append(extras, c.extra)
		}
	}
	if slices.ContainsFunc(extras, func(extra json.RawMessage) bool { return extra != nil }) {
		thought.Extras = extras
	}
	if !thought.isEmpty() {
		a.Parts = slices.Insert(a.Parts, 0, wire.Part{Thought: wire.JSON(thought)})
	}
	return a
}

// addDetails keeps an empty list too, which some models behind OpenRouter want back.
func (d *chatDecoder) addDetails(list json.RawMessage) {
	var pieces []detail
	if json.Unmarshal(list, &pieces) != nil || pieces == nil {
		return
	}
	if d.details == nil {
		d.details = []detail{}
	}
	for _, piece := range pieces {
		d.details = appendDetail(d.details, piece)
	}
}

type call struct {
	index     *int
	id, name  string
	arguments []byte
	extra     json.RawMessage
	echo      bool // the entry began by repeating a finished call's heading, and is a call only once it has arguments
}

func (d *chatDecoder) add(f fragment) {
	c := d.nearest(f)
	if c == nil || c.endsAt(f) {
		c = &call{index: f.Index, echo: c != nil && c.isRepeatedBy(f)}
		d.calls = append(d.calls, c)
	}
	c.id = cmp.Or(c.id, f.ID)
	c.name = cmp.Or(c.name, f.Function.Name)
	c.arguments = append(c.arguments, f.Function.Arguments...)
	if f.Extra != nil && string(f.Extra) != "null" {
		c.extra = f.Extra
	}
}

// nearest returns the call that f could go on with: of those at its index, the latest with its id, or else the latest.
func (d *chatDecoder) nearest(f fragment) (latest *call) {
	for _, c := range slices.Backward(d.calls) {
		if f.Index != nil && c.index != nil && *f.Index != *c.index {
			continue
		}
		if f.ID == "" || f.ID == c.id {
			return c
		}
		latest = cmp.Or(latest, c)
	}
	return latest
}

// isRepeatedBy reports whether f has the call's name, and no other id.
func (c *call) isRepeatedBy(f fragment) bool {
	return c.name == f.Function.Name && (f.ID == "" || f.ID == c.id)
}

// endsAt reports whether f starts another call. Only a fragment with a name can.
func (c *call) endsAt(f fragment) bool {
	if f.Function.Name == "" || c.name == "" {
		return false
	}
	otherID := f.ID != "" && c.id != "" && f.ID != c.id
	finished := bytes.HasSuffix(bytes.TrimSpace(c.arguments), []byte("}")) && json.Valid(c.arguments)
	return otherID || finished || f.Function.Name != c.name
}
