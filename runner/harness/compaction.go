package harness

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

const (
	defaultWindow = 128_000
	// A provider's count of tokens per byte is believed only within these bounds, since some cut a request short silently.
	minTokensPerByte = 0.3
	maxTokensPerByte = 1.0
	// framingBytes is the bytes that any message, call, result or tool costs beside its text.
	framingBytes = 24
)

// A compaction drops the oldest messages. It asks no model for a summary: the workspace holds what
// was done, and a list of the calls costs nothing, cannot fail, and carries no untrusted text over.
type compaction struct {
	Drop   int `json:"drop"`             // how many messages are dropped
	Digest int `json:"digest,omitempty"` // bytes that the list of their calls may have
	Clip   int `json:"clip,omitempty"`   // bytes that each remaining result may have; 0 is all
	Window int `json:"window,omitempty"`
}

// appliesTo reports whether the compaction drops some of the messages, and parts no call from its result.
func (k compaction) appliesTo(messages []Message) bool {
	if k.Drop <= 0 || k.Drop > len(messages) {
		return false
	}
	return k.Drop == len(messages) || messages[k.Drop].Results == nil
}

func (c *conversation) compact(k compaction) {
	c.digest = slices.Clone(c.digest)
	for i, m := range c.messages[:k.Drop] {
		for j, call := range m.Calls {
			line := fmt.Sprintf("- %.64s %.120s", call.Name, strings.Join(strings.Fields(call.Arguments), " "))
			if c.messages[i+1].Results[j].Failed {
				line += " (failed)"
			}
			c.digest = append(c.digest, line)
		}
	}
	size := len(strings.Join(c.digest, "\n"))
	for size > k.Digest && len(c.digest) > 0 {
		size -= len(c.digest[0]) + 1
		c.digest = c.digest[1:]
	}
	note := "The start of this conversation is left out, for room. What you did still stands; read again whatever you need."
	if len(c.digest) > 0 {
		note += " Your last calls there:\n\n" + strings.Join(c.digest, "\n")
	}
	head := Message{Role: User, Text: paragraphs(c.turn.Brief, note)}
	if c.turn.Continuation > 0 {
		head.Text = paragraphs(head.Text, c.message)
	}
	if c.requestIndex < k.Drop {
		head.Text = paragraphs(head.Text, c.turn.Text)
	}
	c.messages = append([]Message{head}, c.messages[k.Drop:]...)
	c.markReasoningStale()
	c.requestIndex = max(0, c.requestIndex-k.Drop+1)
	c.window = k.Window
	if k.Clip > 0 {
		for i := range c.messages {
			c.messages[i].Results = clipped(c.messages[i].Results, k.Clip)
		}
	}
}

// clipped keeps both ends of each result, and with them any envelope.
func clipped(results []ToolResult, maxBytes int) []ToolResult {
	const gap = "\n[… left out for room; ask for less at once]\n"
	results = slices.Clone(results)
	half := maxBytes / 2
	for i, r := range results {
		if len(r.Text) > maxBytes {
			results[i].Text = strings.ToValidUTF8(r.Text[:half]+gap+r.Text[len(r.Text)-half:], "")
		}
	}
	return results
}

// A capacity is the room that a model has for a conversation, in bytes.
type capacity struct {
	window   int // the model's window, in tokens
	room     int // the bytes that a whole request may have
	overhead int // the bytes of that which the tools and the system prompt take
}

func (h *Harness) capacityFor(c conversation, tools []ToolSpec) capacity {
	f := capacity{window: cmp.Or(h.config.Window, defaultWindow), overhead: len(c.turn.System)}
	for _, t := range tools {
		f.overhead += framingBytes + len(t.Name) + len(t.Description) + len(t.Schema)
	}
	f.window = min(f.window, cmp.Or(c.window, f.window))
	answer := min(cmp.Or(h.config.MaxOutput, f.window/4), f.window/2)
	f.room = int(float64(f.window-answer) / c.tokensPerByte())
	return f
}

func (c *conversation) tokensPerByte() float64 {
	return min(max(c.density, minTokensPerByte), maxTokensPerByte)
}

func (f capacity) size(messages []Message) int {
	n := f.overhead
	for _, m := range messages {
		n += framingBytes + len(m.Text) + len(m.Reasoning) + len(m.StaleReasoning)
		for _, call := range m.Calls {
			n += framingBytes + len(call.Name) + len(call.Arguments)
		}
		for _, r := range m.Results {
			n += framingBytes + len(r.Text)
		}
	}
	return n
}

// minClipBytes leaves a result enough to say something, and more than an envelope takes at either end.
const minClipBytes = 600

// plan finds a compaction after which the conversation fits. It frees half of the room, because each
// one costs the provider's cache. The last round is dropped only if it does not fit with its results clipped.
func (f capacity) plan(c conversation) (compaction, error) {
	sizeAfter := func(k compaction) int {
		trial := c
		trial.compact(k)
		return f.size(trial.messages)
	}
	bare := compaction{Drop: len(c.messages), Window: c.window}
	least := sizeAfter(bare)
	if least > f.room {
		const format = "a window of %d tokens is too small: the tools take about %.0f and the prompt %.0f, " +
			"and the answer needs room too; give the model a larger window, or grant fewer tools"
		return bare, fmt.Errorf(format, f.window, float64(f.overhead)*c.tokensPerByte(), float64(least-f.overhead)*c.tokensPerByte())
	}
	k := compaction{Digest: (f.room - least) / 10, Window: c.window}
	for drop := 1; drop < len(c.messages); drop++ {
		if c.messages[drop].Results != nil {
			continue
		}
		k.Drop = drop
		if least+k.Digest+f.size(c.messages[drop:])-f.overhead <= (least+f.room)/2 {
			break
		}
	}
	for clip := f.room; k.Drop > 0 && clip >= minClipBytes; clip = clip * 3 / 4 {
		k.Clip = clip
		if sizeAfter(k) <= f.room {
			return k, nil
		}
	}
	k.Drop = bare.Drop
	k.Clip = 0
	if sizeAfter(k) <= f.room {
		return k, nil
	}
	return bare, nil
}
