package outlook

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/loop/loop/runner"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

// A FeedSource is how a feed reaches its run.
type FeedSource struct {
	Spec *specs.Spec
	// Reload, if set, reads the spec again. A feed outlives edits, and input must not be answered by an old plan.
	Reload func() (*specs.Spec, error)
	Send   func(context.Context, *specs.Spec, runner.Input) (runner.Reply, error)
}

// A View is the run at one moment. It is for reading, and only inside [Feed.Read].
type View struct {
	Outlook
	Graph   Graph
	Spec    *specs.Spec
	ReadAt  time.Time         // This is when the spec and git were last read.
	Texts   map[string]string // This has each task's text, as the document has it.
	Note    string            // This is the run's latest note, or why the run cannot be read.
	Version int               // The version grows with every change.
	Watcher *runner.Watcher   // Its logs and diffs may also be read outside [Feed.Read].

	changed map[string]time.Time
}

// Changed returns when something last happened to a task, or the zero time.
func (v View) Changed(t *state.Task) time.Time {
	last := v.changed[t.ID]
	known := []time.Time{t.Started, t.Ended} // These cover what happened before the snapshot.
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

// A Feed follows one run for many readers at once, and passes their input to its inbox. It is safe for concurrent use.
type Feed struct {
	source FeedSource

	polling sync.Mutex // This guards the watcher's journal, and is held by whoever changes the view.

	mu   sync.RWMutex
	view View
	next chan struct{} // This is closed at the next change.
}

const (
	pollInterval = 200 * time.Millisecond
	// maxAge is how long what git and the document say is trusted, while no run is live to tell of changes.
	maxAge = 10 * time.Second
)

// OpenFeed reads the run as it stands. [Feed.Follow] keeps that current.
func OpenFeed(ctx context.Context, s FeedSource) (*Feed, error) {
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
		case <-time.After(pollInterval):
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
	// A run that has just started may have another document, or another journal.
	if live != f.view.Live || !live && time.Since(f.view.ReadAt) > maxAge {
		spec, errSpec := f.reload()
		if errSpec != nil {
			spec = f.view.Spec
		}
		if errOpen := f.reopen(ctx, spec, errSpec); errOpen == nil {
			return
		}
		f.change(func(v *View) { v.ReadAt = time.Now() }) // Otherwise every poll would try again.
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

// reopen reads the whole run again. If specErr is set, spec is the last version that could be read.
func (f *Feed) reopen(ctx context.Context, spec *specs.Spec, specErr error) error {
	w, err := runner.Watch(ctx, spec)
	if err != nil {
		return err
	}
	run, errSkip := w.Skip(ctx)
	records, live, errNext := w.Next(ctx)
	err = errors.Join(errSkip, errNext)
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
		v.ReadAt = time.Now()
		v.fold(&run, records, live)
		if specErr != nil && !live {
			v.Note = specErr.Error() + ". This is the plan from before"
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
		case state.TurnMetered: // Only numbers have changed.
		case state.TaskEvent:
			if !r.Time.IsZero() {
				v.changed[e.TaskID()] = r.Time
			}
		}
	}
	if replanned {
		v.Graph = GraphOf(run)
	}
	v.Outlook = Of(run, live)
	v.Version++
}

// Send sends text to a task in the caller's name. What it refuses never reaches the inbox, and so cannot disturb a turn.
// Once it returns, the view has what the input caused.
func (f *Feed) Send(ctx context.Context, task, text string) (runner.Reply, error) {
	if err := MaySend(ctx); err != nil {
		return runner.Reply{}, err
	}
	spec, err := f.reload()
	f.Read(func(v View) {
		if err != nil && v.Live { // A live run keeps the plan that it started with.
			spec = v.Spec
			err = nil
		}
	})
	if err != nil {
		return runner.Reply{}, err
	}
	reply, err := f.source.Send(ctx, spec, runner.Input{Task: task, Text: text, Sender: Caller(ctx).Name})
	f.poll(context.WithoutCancel(ctx))
	return reply, err
}
