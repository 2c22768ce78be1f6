package landing

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"slices"
	"sync"

	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/state"
)

// IsClear reports whether the work merges with the tip, and its files show no exception. Its review can then begin at once.
// Otherwise the landing's tests come first, so that one review decides all, and none is paid for work that fails anyway.
func (l *Landing) IsClear(ctx context.Context) (bool, error) {
	quiet := *l
	quiet.Log = io.Discard
	c := newCandidate(&quiet, l.Tip)
	result, err := c.run(ctx, previewSteps)
	return result.kind == passed && err == nil, err
}

// foreseeExceptions raises those of the hook and of the hidden tests that show before either has run.
func foreseeExceptions(_ context.Context, c *candidate) (outcome, error) {
	if c.in.lacksHiddenTests() {
		c.raised = append(c.raised, state.Exception{Kind: state.ExceptHidden})
	}
	if c.in.Hook == (git.Hook{}) {
		return outcome{}, nil
	}
	changes, err := c.trees.changes(c.tip, c.tree)
	if err != nil {
		return outcome{}, err
	}
	exceptions, _, err := hookRunner{hook: c.in.Hook, trees: c.trees}.readChanges(changes, c.in.Work.Green.Commit)
	c.raised = append(c.raised, exceptions...)
	return outcome{}, err
}

// A Rehearsal takes a landing's steps while its work is being reviewed. If the tip has not moved
// by the time that the work may land, the landing goes on from there, and tests nothing again.
type Rehearsal struct {
	candidate *candidate
	log       *heldLog
	done      chan struct{}
	// These are set once done is closed.
	result outcome
	err    error
}

// Rehearsal returns one that is yet to be run.
func (l *Landing) Rehearsal() *Rehearsal {
	r := &Rehearsal{log: &heldLog{}, done: make(chan struct{})}
	own := *l
	own.Log = r.log
	r.candidate = newCandidate(&own, l.Tip)
	r.candidate.owner += ".rehearsal-" + rand.Text() // One that is given up may still be winding down while the task is judged again.
	return r
}

// Run must be called once.
func (r *Rehearsal) Run(ctx context.Context) {
	defer close(r.done)
	r.err = errors.New("the rehearsal did not end")
	r.result, r.err = r.candidate.run(ctx, slices.Concat(prepareSteps, testSteps))
}

// Fits reports whether the rehearsal is of the work that a landing has, on the same tip.
func (r *Rehearsal) Fits(l *Landing) bool {
	own := r.candidate.in
	return own.Task.ID == l.Task.ID && own.Tip == l.Tip && own.Work.Green.Commit == l.Work.Green.Commit
}

// Finish is [Landing.Try] for a landing that the rehearsal fits.
func (r *Rehearsal) Finish(ctx context.Context, l *Landing) (state.TaskEvent, error) {
	r.log.release(l.Log)
	<-r.done
	if r.err != nil {
		return nil, r.err
	}
	c := r.candidate
	c.in = l
	return c.conclude(ctx, r.result)
}

// A heldLog keeps what is written to it until it is released, so that tests do not write between a reviewer's lines.
type heldLog struct {
	mu   sync.Mutex
	held []byte
	to   io.Writer
}

func (h *heldLog) Write(p []byte) (int, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.to != nil {
		return h.to.Write(p)
	}
	h.held = append(h.held, p...)
	return len(p), nil
}

func (h *heldLog) release(to io.Writer) {
	h.mu.Lock()
	defer h.mu.Unlock()
	_, _ = to.Write(h.held) // No other line of a log is checked either.
	h.to = to
}
