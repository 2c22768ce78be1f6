package disk

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"
)

// ErrFilled says that a disk had no room for a while, and has some again.
var ErrFilled = errors.New("the disk was full for a while")

const (
	// With fewer bytes or files than these to spare, a write may have failed between two looks.
	minBytes, minFiles = 4 << 20, 16
	// Looks come more often the less room there is.
	maxBytesPerSecond = 2 << 30
	minGap, maxGap    = 5 * time.Millisecond, 250 * time.Millisecond
	// probeGap is the time between trial writes, which alone show a quota.
	probeGap = 5 * time.Second
)

// A watcher looks at the room in some folders.
type watcher struct {
	folders []string
	space   func(folder string) (space, bool)
	probe   func(folder string) bool // reports whether a write fails for want of room
	looked  time.Time                // when the last look that found room began
	probed  time.Time                // the same for the last trial write
}

// Watch looks at the room in some folders until stop is called, and makes short-lived files in them. If one runs out of
// bytes, files or quota, it calls onFull, unless that is nil, with the last time at which there was room.
// Then stop returns an [ErrFull], or an [ErrFilled] if there is room again.
func Watch(onFull func(lastRoom time.Time), folders ...string) (stop func() error) {
	w := &watcher{folders: folders, space: spaceIn, probe: func(folder string) bool { return refusesWrite(folder, smallProbe) }}
	return w.start(onFull)
}

func (w *watcher) start(onFull func(lastRoom time.Time)) (stop func() error) {
	w.looked = time.Now()
	w.probed = w.looked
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
		return cmp.Or(Check(full), Probe("", full), fmt.Errorf("%w: %s had no room", ErrFilled, full))
	}
}

// run returns the first folder that is full, or "" if none is by the time ctx has ended.
func (w *watcher) run(ctx context.Context) (full string, lastRoom time.Time) {
	for {
		last := ctx.Err() != nil
		now := time.Now()
		gap := maxGap
		probes := last || now.Sub(w.probed) >= probeGap
		for _, folder := range w.folders {
			s, known := w.space(folder)
			switch {
			case known && (s.bytes < minBytes || s.files < minFiles):
				return folder, w.looked
			case probes && w.probe(folder):
				return folder, w.probed
			case known:
				gap = min(gap, time.Duration(s.bytes/(maxBytesPerSecond/1000))*time.Millisecond)
			}
		}
		if last {
			return "", now
		}
		w.looked = now
		if probes {
			w.probed = now
		}
		select {
		case <-ctx.Done():
		case <-time.After(max(gap, minGap)):
		}
	}
}
