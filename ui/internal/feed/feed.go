// Package feed follows one run for many readers at once, and passes what they say to its inbox.
//
// It is the one place where a role is enforced. It knows no protocol.
package feed

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/loop/loop/runner"
	"github.com/loop/loop/runner/app/access"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
	"github.com/loop/loop/ui/internal/outlook"
)

// A Source is how a feed reaches its run.
type Source struct {
	Spec *specs.Spec
	// Reload, if set, reads the spec again. A feed outlives edits, and input must not be answered by an old plan.
	Reload func() (*specs.Spec, error)
	Send   func(context.Context, *specs.Spec, runner.Input) (runner.Reply, error)
}

// A View is the run at one moment. It is for reading, and only inside [Feed.Read].
type View struct {
	outlook.Outlook
	Graph   outlook.Graph
	Spec    *specs.Spec
	Read    time.Time         // when that was
	Texts   map[string]string // of the tasks, as the document has them
	Note    string            // the run's latest, or why it cannot be read
	Version int               // grows with every change
	Watcher *runner.Watcher   // for its logs and diffs, which may be read at any time

	changed map[string]time.Time
}

// Changed returns when something last happened to a task, or the zero time.
func (v View) Changed(t *state.Task) time.Time {
	last := v.changed[t.ID]
	known := []time.Time{t.Started, t.Ended} // for what happened before the snapshot
	if n := len(t.Thread); n > 0 {
		known = append(known, t.Thread[n-1].Time)
	}
	for _, at := range known {
		if at.After(last) {
			last = at
		}
	}
	return last
}

// A Feed is safe for concurrent use.
type Feed struct {
	source Source

	polling sync.Mutex // guards the watcher's journal, and is held by whoever changes the view

	mu   sync.RWMutex
	view View
	next chan struct{} // is closed at the next change
}

const (
	pace = 200 * time.Millisecond
	// stale is how long what git and the document say is trusted, while no run is live to tell of changes.
	stale = 10 * time.Second
)

// Open reads the run as it stands. [Feed.Follow] keeps that current.
func Open(ctx context.Context, s Source) (*Feed, error) {
	f := &Feed{source: s, next: make(chan struct{}), view: View{changed: map[string]time.Time{}}}
	return f, f.reopen(ctx, s.Spec, nil)
}

// Close releases the journal.
func (f *Feed) Close() {
	f.polling.Lock()
	defer f.polling.Unlock()
	_ = f.view.Watcher.Close()
}

// Follow polls until ctx ends.
func (f *Feed) Follow(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(pace):
			f.poll(ctx)
		}
	}
}

// Read calls read with the view, and returns a channel that is closed once that is out of date.
func (f *Feed) Read(read func(View)) <-chan struct{} {
	f.mu.RLock()
	defer f.mu.RUnlock()
	read(f.view)
	return f.next
}

func (f *Feed) poll(ctx context.Context) {
	f.polling.Lock()
	defer f.polling.Unlock()
	records, live, err := f.view.Watcher.Next(ctx)
	if live != f.view.Live || !live && time.Since(f.view.Read) > stale { // a start may have another document, or another journal
		spec, errSpec := f.reload()
		if errSpec != nil {
			spec = f.view.Spec
		}
		if errOpen := f.reopen(ctx, spec, errSpec); errOpen == nil {
			return
		}
		f.change(func(v *View) { v.Read = time.Now() }) // so that it is not tried at every poll
	}
	if err != nil && ctx.Err() == nil && err.Error() != f.view.Note {
		records = append(records, state.Record{Event: state.Noted{Text: err.Error()}})
	}
	if len(records) > 0 || live != f.view.Live {
		f.change(func(v *View) { v.fold(v.Run, records, live) })
	}
}

func (f *Feed) reload() (*specs.Spec, error) {
	if f.source.Reload == nil {
		return f.source.Spec, nil
	}
	return f.source.Reload()
}

// reopen reads all anew. With a fault, the spec is the last that could be read.
func (f *Feed) reopen(ctx context.Context, spec *specs.Spec, fault error) error {
	w, err := runner.Watch(ctx, spec)
	if err != nil {
		return err
	}
	run, errSkip := w.Skip(ctx)
	records, live, err := w.Next(ctx)
	err = errors.Join(errSkip, err)
	if err != nil {
		return errors.Join(err, w.Close())
	}
	texts := make(map[string]string, len(spec.Tasks))
	for _, t := range spec.Tasks {
		texts[t.ID] = t.Text
	}
	f.change(func(v *View) {
		if v.Watcher != nil {
			_ = v.Watcher.Close()
		}
		v.Watcher = w
		v.Spec = spec
		v.Texts = texts
		v.Note = ""
		v.Read = time.Now()
		v.fold(&run, records, live)
		if fault != nil && !live {
			v.Note = fault.Error() + ". This is the plan from before"
		}
	})
	return nil
}

func (f *Feed) change(edit func(*View)) {
	f.mu.Lock()
	defer f.mu.Unlock()
	edit(&f.view)
	close(f.next)
	f.next = make(chan struct{})
}

func (v *View) fold(run *state.Run, records []state.Record, live bool) {
	replanned := run != v.Run
	for _, r := range records {
		run.Apply(r)
		switch e := r.Event.(type) {
		case state.Planned:
			replanned = true
		case state.Noted:
			v.Note = e.Text
		case state.RunStarted:
			v.Note = ""
		case state.TurnMetered: // only numbers have changed
		case state.TaskEvent:
			if !r.Time.IsZero() {
				v.changed[e.TaskID()] = r.Time
			}
		}
	}
	if replanned {
		v.Graph = outlook.GraphOf(run)
	}
	v.Outlook = outlook.Of(run, live)
	v.Version++
}

type callerKey struct{}

// WithCaller returns the context of a request that has shown a token.
func WithCaller(ctx context.Context, t access.Token) context.Context {
	return context.WithValue(ctx, callerKey{}, t)
}

// Caller returns the token of a request. Without one it has no role.
func Caller(ctx context.Context) access.Token {
	t, _ := ctx.Value(callerKey{}).(access.Token)
	return t
}

// ErrReadOnly refuses the input of a caller who may only read.
var ErrReadOnly = errors.New("only a participant can send, approve, complete or cancel")

// MaySend reports why the caller cannot send.
func MaySend(ctx context.Context) error {
	if t := Caller(ctx); t.Role != access.Participant {
		return fmt.Errorf("the token %q is a %s's: %w", t.Name, t.Role, ErrReadOnly)
	}
	return nil
}

// Send says text to a task in the caller's name. What it refuses never reaches the inbox, and so cannot disturb a turn.
// Once it returns, the view has what the input caused.
func (f *Feed) Send(ctx context.Context, task, text string) (runner.Reply, error) {
	if err := MaySend(ctx); err != nil {
		return runner.Reply{}, err
	}
	spec, err := f.reload()
	f.Read(func(v View) {
		if err != nil && v.Live { // it has its plan
			spec, err = v.Spec, nil
		}
	})
	if err != nil {
		return runner.Reply{}, err
	}
	reply, err := f.source.Send(ctx, spec, runner.Input{Task: task, Text: text, Sender: Caller(ctx).Name})
	f.poll(context.WithoutCancel(ctx))
	return reply, err
}
