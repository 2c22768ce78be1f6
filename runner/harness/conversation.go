package harness

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/loop/loop/runner/tool"
)

// An entry is one step of a conversation. It has one of its parts.
type entry struct {
	Admitted  *turn       `json:"admitted,omitempty"`
	Compacted *compaction `json:"compacted,omitempty"`
	Unbound   *unbinding  `json:"unbound,omitempty"`
	Answered  *answer     `json:"answered,omitempty"`
	Called    *call       `json:"called,omitempty"`
	Ended     *ending     `json:"ended,omitempty"`
}

// A turn is a request as it was staged.
type turn struct {
	Input
	Version      int    `json:"version"`
	Key          string `json:"key"` // unlike any other turn's
	System       string `json:"system,omitempty"`
	Continuation int    `json:"continuation,omitempty"` // 0 for a message
}

type answer struct {
	Message   Message `json:"message"`
	Truncated bool    `json:"truncated,omitempty"`
	Usage     Usage   `json:"usage,omitzero"`
	Asked     int     `json:"asked,omitempty"`   // the request's size in bytes
	Binding   string  `json:"binding,omitempty"` // of the request; older transcripts have none
}

// A call is news of one of the last answer's calls: that it has begun, or else its result.
type call struct {
	Index  int          `json:"index"`
	Result *tool.Result `json:"result,omitempty"`
}

type ending struct {
	Abandoned bool `json:"abandoned,omitempty"`
}

// A conversation is the fold of a transcript. A copy stays as it is, whatever is added to the original.
type conversation struct {
	key      string // of its first turn
	messages []Message
	digest   []string // of the messages that compaction has dropped
	window   int      // that the provider has shown to be the most, if any
	density  float64  // tokens for a byte, as the provider last counted
	binding  string   // of the last request that was answered

	message         string // a person's latest
	turn            turn   // the latest
	open, abandoned bool
	asked           int // the index of its request in messages
	rounds          int // its answers so far
	lastWords       string
	truncated       bool      // its last answer
	pending         []pending // that answer's calls, until each has a result
}

type pending struct {
	ToolCall
	begun  bool
	result *tool.Result
}

var errOutOfTurn = errors.New("the entry does not follow from those before it")

// with returns the conversation after one more entry.
func (c conversation) with(e entry) (conversation, error) {
	switch awaitsModel := c.open && c.pending == nil; {
	case e.Admitted != nil && e.Admitted.Version != version:
		return c, fmt.Errorf("its format is version %d, and not %d", e.Admitted.Version, version)
	case e.Admitted != nil && !c.open && e.Admitted.Key != "" && e.Admitted.Continuation >= 0:
		c.admit(*e.Admitted)
	case e.Compacted != nil && awaitsModel && e.Compacted.fits(c.messages):
		c.compact(*e.Compacted)
	case e.Unbound != nil && awaitsModel && e.Unbound.Refused:
		c.dropReasoning()
	case e.Unbound != nil && awaitsModel:
		c.markReasoningStale()
	case e.Answered != nil && awaitsModel && e.Answered.Message.Results == nil:
		c.hear(*e.Answered)
	case e.Called != nil && e.Called.Index >= 0 && e.Called.Index < len(c.pending):
		c.pending = slices.Clone(c.pending)
		p := &c.pending[e.Called.Index]
		p.begun = true
		p.result = e.Called.Result
		if !slices.ContainsFunc(c.pending, func(p pending) bool { return p.result == nil }) {
			c.answerCalls()
		}
	case e.Ended != nil && c.open:
		c.answerCalls()
		c.open = false
		c.abandoned = e.Ended.Abandoned
	default:
		return c, errOutOfTurn
	}
	return c, nil
}

func (c *conversation) add(m Message) { c.messages = append(slices.Clip(c.messages), m) }

func (c *conversation) admit(t turn) {
	if t.Model != c.turn.Model {
		c.dropReasoning()
		c.window, c.density = 0, 0
	}
	t.Brief = cmp.Or(t.Brief, c.turn.Brief)
	text := t.Text
	if t.Continuation == 0 {
		c.message = text
	}
	if len(c.messages) == 0 {
		text = paragraphs(t.Brief, text)
	}
	c.key = cmp.Or(c.key, t.Key)
	c.turn = t
	c.open = true
	c.abandoned = false
	c.asked = len(c.messages)
	c.rounds = 0
	c.lastWords = ""
	c.add(Message{Role: User, Text: text})
}

func (c *conversation) hear(a answer) {
	a.Message.Role = Assistant
	c.add(a.Message)
	c.binding = a.Binding
	c.rounds = c.rounds + 1
	c.lastWords = a.Message.Text
	c.truncated = a.Truncated
	if a.Asked > 0 {
		c.density = float64(a.Usage.AllInput()) / float64(a.Asked)
	}
	for _, call := range a.Message.Calls {
		c.pending = append(c.pending, pending{ToolCall: call})
	}
}

var (
	cutOff = tool.Result{Code: tool.Unknown, Text: "the call was interrupted, and may or may not have taken effect; look before you repeat it"}
	notRun = tool.Result{Code: tool.Failed, Text: "the turn was interrupted before this call was made"}
)

// answerCalls closes a round. No provider takes a call that has no result.
func (c *conversation) answerCalls() {
	if c.pending == nil {
		return
	}
	m := Message{Role: User}
	for _, p := range c.pending {
		r := notRun
		if p.result != nil {
			r = *p.result
		} else if p.begun {
			r = cutOff
		}
		m.Results = append(m.Results, ToolResult{CallID: p.ID, Text: r.String(), Failed: r.Code != ""})
	}
	c.add(m)
	c.pending = nil
}

// finished reports whether the model has had the last word in the turn.
func (c *conversation) finished() bool {
	return c.pending == nil && c.messages[len(c.messages)-1].Role == Assistant
}

func paragraphs(texts ...string) string {
	return strings.Join(slices.DeleteFunc(texts, func(text string) bool { return text == "" }), "\n\n")
}
