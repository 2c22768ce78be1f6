package harness

import (
	"cmp"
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
	switch c := h.conversation; {
	case in.ID != "" && in.ID == c.turn.ID && !c.abandoned:
		return nil
	case c.open:
		return ErrBusy
	}
	return h.admit(turn{Input: in})
}

// settle decides what follows a turn, and reports whether another is open. The goal is read under the
// guard, since even the cap's write is stale once a person's message has begun a new allowance.
func (h *Harness) settle() (o Outcome, again bool, err error) {
	h.guard.Lock()
	defer h.guard.Unlock()
	c, private := h.conversation, h.config.Workspace.Private
	o = Outcome{Text: c.lastWords, Continuations: c.turn.Continuation}
	if c.open || c.abandoned || c.turn.Key == "" || private == "" {
		return o, c.open, nil
	}
	limit := *cmp.Or(h.config.Continuations, new(goal.DefaultCap))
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
	t.Version = version
	t.System = h.config.System
	t.Key = rand.Text()
	return h.extend(entry{Admitted: &t})
}
