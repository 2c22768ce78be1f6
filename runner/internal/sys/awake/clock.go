// Package awake measures time without the stretches in which this process was
// suspended: stopped by a signal, frozen with its container, or asleep with its machine.
//
// No system reports all of those, so a clock is read several times a
// second, and takes a long gap between two readings for a suspension.
package awake

import (
	"slices"
	"sync"
	"time"
)

const (
	tick = 250 * time.Millisecond
	// minSuspension is longer than a busy machine keeps a process waiting.
	minSuspension = 2 * time.Second
)

// A Suspension is a stretch of calendar time in which the process did not run.
type Suspension struct{ From, To time.Time }

// A clock counts awake time, as long as it is advanced once a tick.
type clock struct {
	updated     time.Time
	elapsed     time.Duration
	suspensions []Suspension
}

// advance brings the clock up to now. The calendar is asked too, because monotonic time may stand still while a machine sleeps.
func (c *clock) advance(now time.Time) {
	from := c.updated.Round(0)
	to := now.Round(0)
	gap := now.Sub(c.updated)
	if to.Sub(from) >= minSuspension {
		c.suspensions = append(c.suspensions, Suspension{from.Add(tick), to})
	}
	if gap >= minSuspension {
		gap = tick
	}
	c.elapsed += gap
	c.updated = now
}

// process is the clock of the whole process. It starts when it is first read.
var process struct {
	sync.Mutex
	clock
}

func readProcessClock() clock {
	process.Lock()
	defer process.Unlock()
	if process.updated.IsZero() {
		process.updated = time.Now()
		go func() {
			for range time.Tick(tick) {
				readProcessClock()
			}
		}()
	}
	process.advance(time.Now())
	return process.clock
}

// Start begins to look out for suspensions, unless an earlier call of [Now] or [Suspensions] has.
func Start() { readProcessClock() }

// An Instant is a moment of awake time. It means nothing to another process.
type Instant struct{ elapsed time.Duration }

// Now returns the present instant.
func Now() Instant { return Instant{readProcessClock().elapsed} }

// Since returns the awake time that has passed since an instant.
func Since(i Instant) time.Duration { return Now().elapsed - i.elapsed }

// Suspensions returns the suspensions that ended after a calendar time, oldest first.
func Suspensions(after time.Time) []Suspension {
	all := readProcessClock().suspensions
	first := len(all)
	for first > 0 && all[first-1].To.After(after) {
		first--
	}
	return slices.Clone(all[first:])
}
