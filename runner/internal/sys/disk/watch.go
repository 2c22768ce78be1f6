package disk

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"
)

// ErrFilled says that a disk had no room for a while, and has some again.
var ErrFilled = errors.New("the disk was full for a while")

const (
	// With fewer bytes or files than these to spare, a write may have failed between two checks.
	minBytes = 4 << 20
	minFiles = 16
	// Checks come more often the less room there is.
	maxBytesPerSecond = 2 << 30
	minInterval       = 5 * time.Millisecond
	maxInterval       = 250 * time.Millisecond
	// probeInterval is the time between trial writes, which alone show a quota.
	probeInterval = 5 * time.Second
)

// A watcher looks at the room in some folders.
type watcher struct {
	folders []string
	space   func(folder string) (space, bool)
	probe   func(folder string) bool // It reports whether a write fails for want of room.
	checked time.Time                // The last check that found room began then.
	probed  time.Time                // The last trial write that succeeded began then.
}

// Watch looks at the room in some folders until stop is called, and makes short-lived files in them. If one runs out of
// bytes, files or quota, it calls onFull, unless that is nil, with the last time at which there was room.
// Then stop returns an [ErrFull], or an [ErrFilled] if there is room again.
func Watch(onFull func(lastRoom time.Time), folders ...string) (stop func() error) {
	w := &watcher{folders: folders, space: spaceIn, probe: func(folder string) bool { return refusesWrite(folder, smallProbeBytes) }}
	return w.start(onFull)
}

func (w *watcher) start(onFull func(lastRoom time.Time)) (stop func() error) {
	w.checked = time.Now()
	w.probed = w.checked
	ctx, cancel := context.WithCancel(context.Background())
	var watching sync.WaitGroup
	var full string
	watching.Go(func() {
		var lastRoom time.Time
		full, lastRoom = w.run(ctx)
		if full != "" && onFull != nil {
			onFull(lastRoom)
		}
	})
	return func() error {
		cancel()
		watching.Wait()
		if full == "" {
			return nil
		}
		if err := Check(full); err != nil {
			return err
		}
		if err := Probe("", full); err != nil {
			return err
		}
		return fmt.Errorf("%w: %s had no room", ErrFilled, full)
	}
}

// run returns the first folder that is full, or "" if none is by the time ctx has ended.
func (w *watcher) run(ctx context.Context) (full string, lastRoom time.Time) {
	for {
		last := ctx.Err() != nil
		now := time.Now()
		interval := maxInterval
		probes := last || now.Sub(w.probed) >= probeInterval
		for _, folder := range w.folders {
			s, known := w.space(folder)
			switch {
			case known && (s.bytes < minBytes || s.files < minFiles):
				return folder, w.checked
			case probes && w.probe(folder):
				return folder, w.probed
			case known:
				interval = min(interval, time.Duration(s.bytes/(maxBytesPerSecond/1000))*time.Millisecond)
			}
		}
		if last {
			return "", now
		}
		w.checked = now
		if probes {
			w.probed = now
		}
		select {
		case <-ctx.Done():
		case <-time.After(max(interval, minInterval)):
		}
	}
}
