package anthropic

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	sdk "github.com/anthropics/anthropic-sdk-go"

	"github.com/loop/loop/runner/harness"
	"github.com/loop/loop/runner/harness/provider/internal/wire"
)

// decoder does the work of the SDK's Accumulate, which would replace malformed arguments with {}.
type decoder struct {
	blocks  []*block
	usage   harness.Usage
	reason  sdk.StopReason
	stopped bool
}

type block struct {
	index     int64
	start     sdk.ContentBlockStartEventContentBlockUnion
	body      strings.Builder // the block's text, thinking or arguments
	signature string
}

func (d *decoder) Decode(data []byte) (string, error) {
	var e sdk.MessageStreamEventUnion
	if err := json.Unmarshal(data, &e); err != nil {
		return "", err
	}
	switch e.Type {
	case "message_start":
		u := e.Message.Usage
		d.count(u.InputTokens, u.CacheReadInputTokens, u.CacheCreationInputTokens, u.OutputTokens)
	case "content_block_start":
		b := &block{index: e.Index, start: e.ContentBlock, signature: e.ContentBlock.Signature}
		b.body.WriteString(b.start.Text + b.start.Thinking)
		d.blocks = append(d.blocks, b)
		return b.start.Text, nil
	case "content_block_delta":
		return e.Delta.Text, d.extend(e.Index, e.Delta)
	case "message_delta":
		u := e.Usage
		d.count(u.InputTokens, u.CacheReadInputTokens, u.CacheCreationInputTokens, u.OutputTokens)
		d.reason = cmp.Or(e.Delta.StopReason, d.reason)
		if d.reason == sdk.StopReasonRefusal {
			return "", wire.Declined(cmp.Or(e.Delta.StopDetails.Explanation, string(d.reason)))
		}
	case "message_stop":
		d.stopped = true
		return "", io.EOF
	}
	return "", nil
}

// count takes running totals, of which an event may leave some out.
func (d *decoder) count(input, cacheRead, cacheWrite, output int64) {
	d.usage = harness.Usage{
		Input:      cmp.Or(input, d.usage.Input),
		CacheRead:  cmp.Or(cacheRead, d.usage.CacheRead),
		CacheWrite: cmp.Or(cacheWrite, d.usage.CacheWrite),
		Output:     cmp.Or(output, d.usage.Output),
	}
}

func (d *decoder) extend(index int64, delta sdk.MessageStreamEventUnionDelta) error {
	for _, b := range slices.Backward(d.blocks) {
		if b.index == index {
			b.body.WriteString(delta.Text + delta.Thinking + delta.PartialJSON)
			b.signature = cmp.Or(delta.Signature, b.signature)
			return nil
		}
	}
	return fmt.Errorf("block %d has not started", index)
}

func (d *decoder) Answer() wire.Answer {
	a := wire.Answer{
		Form:      form,
		Usage:     d.usage,
		Truncated: d.reason == sdk.StopReasonMaxTokens || d.reason == sdk.StopReasonModelContextWindowExceeded,
		Whole:     d.stopped,
	}
	for _, b := range d.blocks {
		switch kind := b.start.Type; {
		case kind == "text":
			a.Parts = append(a.Parts, wire.Part{Text: b.body.String()})
		case kind == "tool_use":
			a.Parts = append(a.Parts, wire.Part{Call: &harness.ToolCall{ID: b.start.ID, Name: b.start.Name, Arguments: b.arguments()}})
		case kind == "thinking" && b.signature != "": // An unsigned block would be refused.
			a.Parts = append(a.Parts, wire.Part{Thought: wire.JSON(sdk.NewThinkingBlock(b.signature, b.body.String()))})
		case kind == "redacted_thinking":
			a.Parts = append(a.Parts, wire.Part{Thought: wire.JSON(sdk.NewRedactedThinkingBlock(b.start.Data))})
		}
	}
	return a
}

// arguments returns a call's arguments. They come in deltas, but some gateways send them whole at the block's start.
func (b *block) arguments() string {
	if input, _ := b.start.Input.(map[string]any); b.body.Len() == 0 && len(input) > 0 {
		return b.start.JSON.Input.Raw()
	}
	return b.body.String()
}
