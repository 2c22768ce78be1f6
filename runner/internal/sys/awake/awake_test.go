package awake

import (
	"context"
	"errors"
	"slices"
	"testing"
	"testing/synctest"
	"time"
)

func TestALongGapIsNoAwakeTime(t *testing.T) {
	start := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	c := clock{updated: start}
	for _, at := range []time.Duration{tick, time.Second, time.Hour, time.Hour + tick} {
		c.advance(start.Add(at))
	}
	want := []Suspension{{start.Add(time.Second + tick), start.Add(time.Hour)}}
	if c.elapsed != time.Second+2*tick || !slices.Equal(c.suspensions, want) {
		t.Errorf("%s awake, and suspended in %v", c.elapsed, c.suspensions)
	}
}

func TestATimeOutCountsOnlyAwakeTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		fired := make(chan time.Duration)
		timer := AfterFunc(time.Minute, func() { fired <- time.Since(start) })
		timer.mu.Lock()
		timer.clock.updated = start.Add(-time.Hour) // The next tick finds that an hour has gone by.
		timer.mu.Unlock()
		if after := <-fired; after != time.Minute || timer.Stop() {
			t.Errorf("it fired after %s", after)
		}
	})
}

func TestResetAndStop(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		timer := AfterFunc(time.Minute, func() { t.Error("it fired") })
		time.Sleep(59 * time.Second)
		timer.Reset(time.Minute)
		time.Sleep(59 * time.Second)
		if !timer.Stop() {
			t.Error("it could not be stopped")
		}
		time.Sleep(time.Hour)
	})
}

func TestAContextEndsWithItsCause(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		late := errors.New("late")
		ctx, cancel := WithTimeout(t.Context(), 1100*time.Millisecond, late)
		defer cancel()
		<-ctx.Done()
		if !errors.Is(context.Cause(ctx), late) || time.Since(start) != 1100*time.Millisecond {
			t.Errorf("%v after %s", context.Cause(ctx), time.Since(start))
		}
	})
}
