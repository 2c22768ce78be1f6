// Package tui is the dashboard: a run on a terminal, to watch and to steer.
//
// It folds the records that it is given, and sends what a person says to the
// run's inbox. It decides nothing. Text reaches the screen cell by cell, so no
// tag or escape sequence in it can take effect.
package tui

import (
	"context"
	"errors"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gdamore/tcell/v2"
	"github.com/rivo/tview"

	"github.com/loop/loop/runner"
	"github.com/loop/loop/runner/command"
	"github.com/loop/loop/specs"
)

// Options say what a dashboard shows, and what it can do.
type Options struct {
	Spec     *specs.Spec
	Commands []command.Command // These are offered for completion.
	Send     func(ctx context.Context, task, text string) (runner.Reply, error)
	Banner   string // This line is always shown.
	NoColour bool
	// Ended, if set, says that the run is the caller's own, and is closed when it
	// is over. Quitting then asks first; and once the run is over the dashboard
	// closes by itself, unless someone has just been using it.
	Ended <-chan struct{}
}

const (
	pollInterval = 200 * time.Millisecond
	// A person counts as present for idleTimeout after the last key.
	idleTimeout = 30 * time.Second
)

// Available reports whether the terminal is of a kind that can show the dashboard.
func Available() bool {
	_, err := tcell.NewScreen()
	return err == nil && os.Getenv("TERM") != "dumb"
}

// Show takes over the terminal until a person quits or ctx ends, and always gives it back as it was.
func Show(ctx context.Context, o Options) error {
	watcher, err := runner.Watch(ctx, o.Spec)
	if err != nil {
		return err
	}
	defer watcher.Close()
	earlier, errSkip := watcher.Skip(ctx)
	records, live, err := watcher.Next(ctx)
	err = errors.Join(errSkip, err)
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()

	d := &dashboard{Options: o, app: tview.NewApplication(), watcher: watcher, results: make(chan func(), 16), outbox: make(chan input, 64)}
	d.board = newBoard(o, time.Now)
	d.board.quit = d.app.Stop
	d.board.post = d.post
	d.board.run = earlier
	d.board.update(records, live)
	d.app.SetRoot(d.board, true).EnableMouse(true).EnablePaste(true)
	d.app.SetInputCapture(func(key *tcell.EventKey) *tcell.EventKey {
		d.board.handleKey(key) // The board takes every key, or tview would quit on Ctrl-C.
		return nil
	})
	d.app.SetBeforeDrawFunc(func(tcell.Screen) bool {
		d.beforeDraw(ctx)
		return false
	})
	var working sync.WaitGroup
	d.start = func() {
		working.Go(func() { d.send(ctx) })
		working.Go(func() { d.poll(ctx) })
	}
	err = d.app.Run()
	stop()
	close(d.outbox)
	working.Wait()
	return err
}

// A dashboard keeps all I/O off the screen's goroutine, so that a key never waits for it.
type dashboard struct {
	Options
	app     *tview.Application
	board   *board
	watcher *runner.Watcher
	start   func()
	wanted  atomic.Pointer[source] // This is what the detail pane is to show.
	results chan func()            // The screen's goroutine runs these.
	outbox  chan input
}

type input struct{ task, text string }

// beforeDraw runs before each frame.
func (d *dashboard) beforeDraw(ctx context.Context) {
	if d.start != nil { // Before the first frame, there is no screen to wake.
		d.start()
		d.start = nil
		context.AfterFunc(ctx, d.app.Stop)
	}
	for len(d.results) > 0 {
		(<-d.results)()
	}
	wanted := d.board.source()
	d.wanted.Store(&wanted)
	select {
	case <-d.Ended:
		d.Ended = nil
		d.board.ownsRun = false
		if !d.board.isInUse() {
			go d.app.Stop() // Stop must not be called from within a frame.
		}
	default:
	}
}

// deliver has the screen's goroutine run f, and draw.
func (d *dashboard) deliver(ctx context.Context, f func()) {
	if ctx.Err() != nil {
		return
	}
	select {
	case d.results <- f:
		d.app.QueueEvent(tcell.NewEventKey(wake, 0, tcell.ModNone))
	case <-ctx.Done():
	}
}

// wake is a key that no keyboard has. It only causes a frame.
const wake = tcell.KeyF64

func (d *dashboard) poll(ctx context.Context) {
	var shown source
	tick := time.NewTicker(pollInterval / 4)
	defer tick.Stop()
	for {
		// The selection is checked more often than the journal, so that a new one is fetched at once.
		for range 4 {
			select {
			case <-ctx.Done():
				return
			case <-tick.C:
			}
			if wanted := d.wanted.Load(); wanted != nil && *wanted != shown {
				shown = *wanted
				d.fetch(ctx, shown)
			}
		}
		records, live, err := d.watcher.Next(ctx)
		d.deliver(ctx, func() {
			d.board.update(records, live)
			if err != nil {
				d.board.notify(err.Error(), true)
			}
		})
		if shown.tab != diffTab {
			d.fetch(ctx, shown)
		}
	}
}

func (d *dashboard) fetch(ctx context.Context, s source) {
	var text string
	switch {
	case s.task == "" || s.tab == taskTab:
		return
	case s.tab != diffTab:
		text = d.watcher.Output(s.task, s.tab.phase())
	case s.to != "":
		var err error
		text, err = d.watcher.Diff(ctx, s.from, s.to)
		if err != nil {
			text = err.Error()
		}
	}
	lines := outputLines(text, s.tab)
	d.deliver(ctx, func() {
		d.board.fetched = s
		d.board.output = lines
	})
}

func (d *dashboard) post(task, text string) {
	select {
	case d.outbox <- input{task, text}:
		d.board.notice = faint.of("sending…")
	default:
		d.board.notify("too much is still being sent; this was not", true)
	}
}

// send posts inputs in the order that they were given, also those that are left when the dashboard closes.
func (d *dashboard) send(ctx context.Context) {
	for in := range d.outbox {
		// The timeout keeps the next input from waiting long before it is stored.
		sendCtx, stop := context.WithTimeout(ctx, time.Second)
		reply, err := d.Send(sendCtx, in.task, in.text)
		stop()
		if err != nil {
			reply = runner.Reply{Text: err.Error(), Failed: true}
		} else if !reply.Live && !reply.Failed {
			reply.Text += " (no run is live)"
		}
		d.deliver(ctx, func() { d.board.notify(reply.Text, reply.Failed) })
	}
}
