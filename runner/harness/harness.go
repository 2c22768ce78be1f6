// Package harness takes an agent's turns: it asks a model, runs the tools that the model
// calls, and admits further turns for as long as the agent's goal is active.
//
// Each step is on disk before the next begins, so a turn that is cut off goes on where it was.
// The package knows no concrete provider or tool, and nothing of tasks, git or tests.
package harness

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/loop/loop/runner/harness/goal"
	"github.com/loop/loop/runner/tool"
)

// Config is what a harness works with. Only Dir and Provider are needed.
type Config struct {
	Dir       string // where the conversation is kept
	Provider  Provider
	System    string
	Tools     *tool.Set
	Workspace tool.Workspace // GOAL.md is looked for in the workspace's private folder, if it has one
	// Continuations caps the turns that follow one message. Nil is [goal.DefaultCap].
	Continuations *goal.Cap
	Window        int              // the model's window, in tokens; 128,000 if zero
	MaxOutput     int              // tokens of one answer; 0 leaves it to the provider
	Prices        map[string]Price // by model
	Idle          time.Duration    // how long a request may be silent before it counts as an outage; 0 is for ever
	// OnEvent, if set, is told of each step, one at a time. The turn waits for it.
	OnEvent func(Event)
}

// An Input is a message that begins a turn.
type Input struct {
	// ID makes it safe to submit again: the latest message is not admitted twice. It may be empty.
	ID string `json:"id,omitempty"`
	// Brief is what the whole conversation must know. It stands at the head of that, and outlasts compaction.
	Brief  string `json:"brief,omitempty"`
	Text   string `json:"text"`
	Model  string `json:"model,omitempty"` // Model and Effort hold for this turn and its continuations
	Effort string `json:"effort,omitempty"`
}

// An Outcome is how things stand when no more turns are due.
type Outcome struct {
	Text          string // the model's last words
	Goal          goal.Goal
	Continuations int // how many there have been since the latest message
}

// ErrBusy says that a message was rejected, because a turn is under way or has yet to be resumed.
var ErrBusy = errors.New("a turn is under way")

// A Harness holds one conversation. It is safe for concurrent use.
type Harness struct {
	config     Config
	transcript *transcript
	// guard is held to read or extend the conversation, and from a decision to admit a turn to its record.
	// It is never held while a model or a tool works.
	guard        sync.Locker
	conversation conversation
	running      chan struct{} // full while somebody takes turns
	eventMu      sync.Mutex
}

// Open takes up the conversation in c.Dir, or begins one. No other harness can open that until this one is closed.
func Open(c Config) (*Harness, error) {
	if c.Dir == "" || c.Provider == nil {
		return nil, errors.New("a harness needs a Dir and a Provider")
	}
	h := &Harness{config: c, guard: new(sync.Mutex), running: make(chan struct{}, 1)}
	var err error
	h.transcript, h.conversation, err = openTranscript(c.Dir)
	if err != nil {
		return nil, err
	}
	return h, nil
}

// Close gives the conversation up. Nothing may be under way.
func (h *Harness) Close() error { return h.transcript.close() }

// Run is [Harness.Submit] and then [Harness.Resume].
func (h *Harness) Run(ctx context.Context, in Input) (Outcome, error) {
	if err := h.Submit(in); err != nil {
		return Outcome{}, err
	}
	return h.Resume(ctx)
}

// Resume takes the turn that is admitted, from where it stands, and then each that becomes due. After an
// error, such as an [*APIError] that retries did not mend, the turn stays admitted and can be resumed again.
func (h *Harness) Resume(ctx context.Context) (Outcome, error) {
	select {
	case h.running <- struct{}{}:
		defer func() { <-h.running }()
	case <-ctx.Done():
		return Outcome{}, context.Cause(ctx)
	}
	for {
		if c := h.snapshot(); c.open {
			if err := h.runTurn(ctx, c.turn); err != nil {
				return Outcome{}, err
			}
		}
		outcome, again, err := h.continueIfDue()
		if !again || err != nil {
			return outcome, err
		}
	}
}

// Latest returns the id of the latest message, or "" if there is none or its turn was abandoned.
func (h *Harness) Latest() string {
	if c := h.snapshot(); !c.abandoned {
		return c.turn.ID
	}
	return ""
}

// Abandon ends a turn that was cut off, so that a message can be submitted in its place. What the turn did
// stays in the conversation. It returns [ErrBusy] while the turn is being taken.
func (h *Harness) Abandon() error {
	select {
	case h.running <- struct{}{}:
		defer func() { <-h.running }()
	default:
		return ErrBusy
	}
	if !h.snapshot().open {
		return nil
	}
	return h.record(entry{Ended: &ending{Abandoned: true}})
}

func (h *Harness) snapshot() conversation {
	h.guard.Lock()
	defer h.guard.Unlock()
	return h.conversation
}

func (h *Harness) record(e entry) error {
	h.guard.Lock()
	defer h.guard.Unlock()
	return h.recordLocked(e)
}

// recordLocked makes an entry durable, and then applies it. The guard must be held.
func (h *Harness) recordLocked(e entry) error {
	next, err := h.conversation.apply(e)
	if err != nil {
		return err
	}
	if err := h.transcript.append(e); err != nil {
		return err
	}
	h.conversation = next
	return nil
}
