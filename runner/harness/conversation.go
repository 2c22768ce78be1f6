package harness

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/loop/loop/runner/tool"
)

// An entry is one step of a conversation. Exactly one of its fields is set.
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
	Key          string `json:"key"` // unique to the turn
	System       string `json:"system,omitempty"`
	Continuation int    `json:"continuation,omitempty"` // 0 for a message
}

func (t turn) isValid() bool { return t.Key != "" && t.Continuation >= 0 }

type answer struct {
	Message   Message `json:"message"`
	Truncated bool    `json:"truncated,omitempty"`
	Usage     Usage   `json:"usage,omitzero"`
	Asked     int     `json:"asked,omitempty"`   // the request's size in bytes
	Binding   string  `json:"binding,omitempty"` // the result of bindingOf; older transcripts have none
}

// A call records that one of the last answer's tool calls has begun or, with a result, that it has ended.
type call struct {
	Index  int          `json:"index"`
	Result *tool.Result `json:"result,omitempty"`
}

type ending struct {
	Abandoned bool `json:"abandoned,omitempty"`
}

// A conversation is the fold of a transcript. A copy stays as it is, whatever is added to the original.
type conversation struct {
	key      string // the key of the first turn
	messages []Message
	digest   []string // a line for each call in the messages that compaction has dropped
	window   int      // the largest window that the provider has shown to accept, or 0
	density  float64  // tokens per byte, as the provider last counted
	binding  string   // the binding of the last request that was answered

	// The rest describes the latest turn.
	turn         turn
	message      string // the person's message that the turn began with or continues
	open         bool
	abandoned    bool
	requestIndex int // the index of the turn's request in messages
	rounds       int // how many answers the turn has had
	lastText     string
	truncated    bool          // the last answer stopped at the limit on output
	pending      []pendingCall // the last answer's calls, until each has a result
}

type pendingCall struct {
	ToolCall
	begun  bool
	result *tool.Result
}

var errOutOfOrder = errors.New("the entry does not follow from those before it")

// apply returns the conversation after one more entry.
func (c conversation) apply(e entry) (conversation, error) {
	awaitsModel := c.open && c.pending == nil
	switch {
	case e.Admitted != nil && e.Admitted.Version != formatVersion:
		return c, fmt.Errorf("its format is version %d, and not %d", e.Admitted.Version, formatVersion)
	case e.Admitted != nil && !c.open && e.Admitted.isValid():
		c.admit(*e.Admitted)
	case e.Compacted != nil && awaitsModel && e.Compacted.appliesTo(c.messages):
		c.compact(*e.Compacted)
	case e.Unbound != nil && awaitsModel && e.Unbound.Refused:
		c.dropReasoning()
	case e.Unbound != nil && awaitsModel:
		c.markReasoningStale()
	case e.Answered != nil && awaitsModel && e.Answered.Message.Results == nil:
		c.addAnswer(*e.Answered)
	case e.Called != nil && e.Called.Index >= 0 && e.Called.Index < len(c.pending):
		c.updateCall(*e.Called)
	case e.Ended != nil && c.open:
		c.answerCalls()
		c.open = false
		c.abandoned = e.Ended.Abandoned
	default:
		return c, errOutOfOrder
	}
	return c, nil
}

func (c *conversation) add(m Message) { c.messages = append(slices.Clip(c.messages), m) }

func (c *conversation) admit(t turn) {
	if t.Model != c.turn.Model {
		c.dropReasoning()
		c.window = 0
		c.density = 0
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
	c.requestIndex = len(c.messages)
	c.rounds = 0
	c.lastText = ""
	c.add(Message{Role: User, Text: text})
}

func (c *conversation) updateCall(update call) {
	c.pending = slices.Clone(c.pending)
	p := &c.pending[update.Index]
	p.begun = true
	p.result = update.Result
	if !slices.ContainsFunc(c.pending, func(p pendingCall) bool { return p.result == nil }) {
		c.answerCalls()
	}
}

func (c *conversation) addAnswer(a answer) {
	a.Message.Role = Assistant
	c.add(a.Message)
	c.binding = a.Binding
	c.rounds++
	c.lastText = a.Message.Text
	c.truncated = a.Truncated
	if a.Asked > 0 {
		c.density = float64(a.Usage.AllInput()) / float64(a.Asked)
	}
	for _, call := range a.Message.Calls {
		c.pending = append(c.pending, pendingCall{ToolCall: call})
	}
}

var (
	interruptedResult = tool.Result{Code: tool.Unknown, Text: "the call was interrupted, and may or may not have taken effect; look before you repeat it"}
	notRunResult      = tool.Result{Code: tool.Failed, Text: "the turn was interrupted before this call was made"}
)

// answerCalls closes a round. No provider takes a call that has no result.
func (c *conversation) answerCalls() {
	if c.pending == nil {
		return
	}
	m := Message{Role: User}
	for _, p := range c.pending {
		r := notRunResult
		if p.result != nil {
			r = *p.result
		} else if p.begun {
			r = interruptedResult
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
