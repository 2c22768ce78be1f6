package awake

import (
	"context"
	"sync"
	"time"
)

// A Timer calls a function after some awake time. It has a clock of its own, and so leaves nothing running once it is stopped.
type Timer struct {
	mu      sync.Mutex
	clock   clock
	due     time.Duration
	next    *time.Timer
	stopped bool
	call    func()
}

// AfterFunc is [time.AfterFunc] in awake time.
func AfterFunc(d time.Duration, call func()) *Timer {
	t := &Timer{clock: clock{updated: time.Now()}, due: d, call: call}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.next = time.AfterFunc(min(d, tick), t.onTick)
	return t
}

func (t *Timer) onTick() {
	if t.expire() {
		t.call()
	}
}

// expire stops the timer and reports true if it is due, and otherwise sets the next tick.
func (t *Timer) expire() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.stopped {
		return false
	}
	t.clock.advance(time.Now())
	if left := t.due - t.clock.elapsed; left > 0 {
		t.next.Reset(min(left, tick))
		return false
	}
	t.stopped = true
	return true
}

// Reset has the timer wait for d from now on. It does nothing to one that has fired or been stopped.
func (t *Timer) Reset(d time.Duration) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.stopped {
		return
	}
	t.clock = clock{updated: time.Now()}
	t.due = d
	t.next.Reset(min(d, tick))
}

// Stop keeps the timer from firing, and reports whether it came in time for that.
func (t *Timer) Stop() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	inTime := !t.stopped
	t.stopped = true
	t.next.Stop()
	return inTime
}

// WithTimeout returns a context that ends with a cause after some awake time. It has no deadline, since none can be known.
func WithTimeout(ctx context.Context, d time.Duration, cause error) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(ctx)
	if d <= 0 {
		cancel(cause)
	}
	timer := AfterFunc(d, func() { cancel(cause) })
	return ctx, func() {
		timer.Stop()
		cancel(nil)
	}
}
