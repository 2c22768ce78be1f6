package harness

import (
	"crypto/rand"
	"errors"
	"strings"

	"github.com/loop/loop/runner/harness/goal"
)

// Submit admits a turn for a person's message, with a new allowance of continuations, and returns once that
// is durable. It takes the place of a continuation that has not been admitted yet. Otherwise, while
// any turn is open, it is rejected with [ErrBusy].
func (h *Harness) Submit(in Input) error {
	if strings.TrimSpace(in.Text) == "" {
		return errors.New("a message needs some text")
	}
	h.guard.Lock()
	defer h.guard.Unlock()
	c := h.conversation
	switch {
	case in.ID != "" && in.ID == c.turn.ID && !c.abandoned:
		return nil
	case c.open:
		return ErrBusy
	}
	return h.admit(turn{Input: in})
}

// continueIfDue decides what follows a turn, and reports whether another is open. The goal is read under the
// guard, since even the cap's write is stale once a person's message has begun a new allowance.
func (h *Harness) continueIfDue() (o Outcome, again bool, err error) {
	h.guard.Lock()
	defer h.guard.Unlock()
	c := h.conversation
	private := h.config.Workspace.Private
	o = Outcome{Text: c.lastText, Continuations: c.turn.Continuation}
	completed := c.turn.Key != "" && !c.open && !c.abandoned
	if !completed || private == "" {
		return o, c.open, nil
	}
	limit := goal.DefaultCap
	if h.config.Continuations != nil {
		limit = *h.config.Continuations
	}
	o.Goal, again, err = limit.Settle(private, c.turn.Continuation)
	if !again {
		return o, false, err
	}
	next := turn{Input: c.turn.Input, Continuation: c.turn.Continuation + 1}
	next.Text = o.Goal.Prompt()
	return o, true, h.admit(next)
}

// admit stages a turn. From here on, no edit to the goal or the configuration changes what it asks.
func (h *Harness) admit(t turn) error {
	t.Version = formatVersion
	t.System = h.config.System
	t.Key = rand.Text()
	return h.recordLocked(entry{Admitted: &t})
}
