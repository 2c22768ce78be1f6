package disk

import (
	"errors"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

func TestAWatchRemembersThatRoomRanOut(t *testing.T) {
	ample := space{bytes: 1 << 40, files: 1 << 20}
	for name, c := range map[string]struct {
		during    space
		quota     bool
		want      error
		sinceOver time.Duration // There may last have been room this long before it ran out.
	}{
		"bytes":       {space{0, 1 << 20}, false, ErrFilled, maxInterval},
		"files":       {space{1 << 40, 0}, false, ErrFilled, maxInterval},
		"quota":       {ample, true, ErrFilled, probeInterval},
		"little room": {space{10 << 20, 100}, false, nil, 0},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				var tight atomic.Bool
				w := &watcher{folders: []string{t.TempDir()}, probe: func(string) bool { return c.quota && tight.Load() }}
				w.space = func(string) (space, bool) {
					if tight.Load() {
						return c.during, true
					}
					return ample, true
				}
				var lastRoom time.Time
				stop := w.start(func(at time.Time) { lastRoom = at })
				time.Sleep(time.Minute + time.Millisecond)
				ranOut := time.Now()
				tight.Store(true)
				time.Sleep(2 * probeInterval)
				tight.Store(false)
				time.Sleep(time.Minute)
				if err := stop(); !errors.Is(err, c.want) {
					t.Fatalf("got %v", err)
				}
				if early := ranOut.Sub(lastRoom); c.want != nil && (early < 0 || early > c.sinceOver) {
					t.Errorf("it last saw room %s before that ran out", early)
				}
			})
		})
	}
}

func TestComplaints(t *testing.T) {
	for output, want := range map[string]bool{
		"cat: write error: No space left on device": true, "Error: ENOSPC": true, "sh: Disc quota exceeded": true,
		"429: API quota exceeded": false,
	} {
		if MentionsFullDisk([]byte(output)) != want {
			t.Errorf("%q: want %t", output, want)
		}
	}
}
