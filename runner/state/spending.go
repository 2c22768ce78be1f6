package state

import (
	"slices"
	"time"
)

// Usage is what turns have consumed, as far as the agent tells.
type Usage struct {
	InputTokens  int64   `json:"input_tokens,omitempty"` // It includes the cached ones.
	OutputTokens int64   `json:"output_tokens,omitempty"`
	CostUSD      float64 `json:"cost_usd,omitempty"` // 0 means unknown, not free.
}

// Plus returns the sum of two usages.
func (u Usage) Plus(v Usage) Usage {
	return Usage{u.InputTokens + v.InputTokens, u.OutputTokens + v.OutputTokens, u.CostUSD + v.CostUSD}
}

// A Pause is a time in which an agent is given no turn, because its provider takes none.
type Pause struct {
	Until   time.Time `json:"until,omitzero"`
	Cause   string    `json:"cause,omitempty"`   // "rate limit" or "outage"
	Detail  string    `json:"detail,omitempty"`  // in the provider's words
	Strikes int       `json:"strikes,omitempty"` // pauses in a row, with no finished turn between
}

// The events of limits and spending.
type (
	// AgentPaused pauses an agent. The zero Pause lets it go on.
	AgentPaused struct {
		ofRun
		Agent string `json:"agent"`
		Pause Pause  `json:"pause,omitzero"`
	}
	// TaskWoken ends a task's wait for an agent or a budget.
	TaskWoken struct{ Of }
	// TurnMetered says what the turn at hand has consumed so far, so that a kill does not make that free.
	TurnMetered struct {
		Of
		Usage Usage `json:"usage"`
	}
	// ClockTicked says that the run is still at work, where nothing else has for a while, or that it is so again.
	ClockTicked struct {
		ofRun
		Suspended Suspension `json:"suspended,omitzero"`
	}
)

// A Suspension is a time in which the run was stopped, or its machine asleep. It counts against no budget.
type Suspension struct {
	From time.Time `json:"from"`
	To   time.Time `json:"to"`
}

// Resumed returns the end of the latest suspension, or the zero time.
func (r *Run) Resumed() time.Time {
	if len(r.suspensions) == 0 {
		return time.Time{}
	}
	return r.suspensions[len(r.suspensions)-1].To
}

// awake returns how much of a stretch of time was not spent suspended.
func (r *Run) awake(from, to time.Time) time.Duration {
	length := max(0, to.Sub(from))
	for _, s := range slices.Backward(r.suspensions) {
		if !s.To.After(from) {
			break
		}
		overlap := min(to.Sub(from), s.To.Sub(s.From), s.To.Sub(from), to.Sub(s.From))
		length -= max(0, overlap)
	}
	return length
}

// LongestTick is the longest that a run at work is silent. A longer gap does not count as time spent: it was
// dead, asleep, or waiting for a person.
const LongestTick = 90 * time.Second

// Spent is what counts against a budget.
type Spent struct {
	// Cost is in US dollars. Tokens of turns that ended without one count at the run's average price.
	Cost   float64
	Tokens int64
	Time   time.Duration
}

// Tokens returns those in and out.
func (u Usage) Tokens() int64 { return u.InputTokens + u.OutputTokens }

// Spent returns what the run has spent, over every start. Its time is that in which it was at work.
func (r *Run) Spent() Spent {
	return Spent{r.Usage.CostUSD + r.Price(r.unpriced), r.Usage.Tokens(), r.elapsed}
}

// SpentOn returns what a task has spent. Its time is that of its agents' turns.
func (r *Run) SpentOn(t *Task, now time.Time) Spent {
	s := Spent{Cost: t.Usage.CostUSD + r.Price(t.unpriced), Tokens: t.Usage.Tokens()}
	for _, span := range t.Spans {
		if span.Phase != "" && span.To.IsZero() {
			s.Time += r.awake(span.From, now)
		} else if span.Phase != "" {
			s.Time += r.awake(span.From, span.To)
		}
	}
	return s
}

// Price returns what tokens cost at the run's average so far, or 0 if no turn has told a cost.
func (r *Run) Price(tokens int64) float64 {
	if r.priced.Tokens() == 0 {
		return 0
	}
	return float64(tokens) * r.priced.CostUSD / float64(r.priced.Tokens())
}

// clock counts the time up to a record.
func (r *Run) clock(record Record) {
	if record.Time.IsZero() {
		return
	}
	ended, isEnd := record.Event.(RunEnded)
	wasKilled := isEnd && !ended.At.IsZero()
	working := !r.Started.IsZero() && r.Outcome == "" && !wasKilled
	if tick, isTick := record.Event.(ClockTicked); isTick && !tick.Suspended.To.IsZero() {
		r.suspend(tick.Suspended)
	}
	if gap := r.awake(r.Last, record.Time); working && gap <= LongestTick {
		r.elapsed += gap
	}
	r.Last = record.Time
}

// suspend takes in a suspension. If another record has come since it ended, its time may have been counted, and is given back.
func (r *Run) suspend(s Suspension) {
	if length := s.To.Sub(s.From); r.Last.After(s.From) && length <= LongestTick {
		r.elapsed = max(0, r.elapsed-length)
	}
	r.suspensions = append(r.suspensions, s)
}

// meter takes in what a task's turn has consumed in all, of which some may be counted already. Nothing is
// given back, but tokens may move from in to out: some agents tell them apart only at the turn's end.
func (r *Run) meter(t *Task, total Usage) {
	tokens := max(0, total.Tokens()-t.Metered.Tokens())
	out := max(0, total.OutputTokens-t.Metered.OutputTokens)
	more := Usage{InputTokens: tokens - out, OutputTokens: out, CostUSD: max(0, total.CostUSD-t.Metered.CostUSD)}
	t.Metered = t.Metered.Plus(more)
	t.Usage = t.Usage.Plus(more)
	r.Usage = r.Usage.Plus(more)
}

// closeTurn settles the account of a task's turn, however that ended.
func (r *Run) closeTurn(t *Task) {
	if t.Metered.CostUSD > 0 {
		r.priced = r.priced.Plus(t.Metered)
	} else {
		t.unpriced += t.Metered.Tokens()
		r.unpriced += t.Metered.Tokens()
	}
	t.Metered = Usage{}
}

func (r *Run) applySpending(t *Task, event TaskEvent, now time.Time) {
	switch e := event.(type) {
	case TurnStarted:
		r.closeTurn(t)
	case TurnMetered:
		r.meter(t, e.Usage)
	case TurnEnded:
		r.meter(t, e.Usage)
		r.closeTurn(t)
		if e.Error == "" && !r.Pauses[t.Work.Agent].Until.After(now) {
			delete(r.Pauses, t.Work.Agent)
		}
	case TaskWoken:
		t.set(Pending, "")
	}
}
