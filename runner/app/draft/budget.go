package draft

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/loop/loop/runner/config"
	"github.com/loop/loop/runner/internal/agent"
	"github.com/loop/loop/runner/internal/schedule"
	"github.com/loop/loop/runner/internal/sys/awake"
	"github.com/loop/loop/runner/internal/sys/disk"
	"github.com/loop/loop/runner/state"
)

// A budget holds a draft's turns to a task's caps.
type budget struct {
	caps    config.Caps
	started awake.Instant
	spent   state.Spent
}

// check returns an error if a turn's usage, added to that of the earlier turns, reaches a cap.
func (b budget) check(u state.Usage) error {
	spent := state.Spent{Cost: b.spent.Cost + u.CostUSD, Tokens: b.spent.Tokens + u.Tokens(), Time: awake.Since(b.started)}
	if reason := schedule.CapReached("task", b.caps, spent); reason != "" {
		return errors.New("a draft has a task's budget, and " + reason)
	}
	return nil
}

// take has the agent take a turn, which it stops when a cap is reached or the disk is full.
func (b *budget) take(ctx context.Context, worker agent.Agent, t agent.Turn) (agent.Result, error) {
	if err := b.check(state.Usage{}); err != nil {
		return agent.Result{}, err
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	before := *b
	meter := func(u state.Usage) {
		if err := before.check(u); err != nil {
			stop(err)
		}
	}
	t.Meter = meter
	if b.caps.Time > 0 {
		timer := awake.AfterFunc(b.caps.Time-awake.Since(b.started), func() { meter(state.Usage{}) })
		defer timer.Stop()
	}
	if b.caps.Cost > 0 {
		t.MaxCost = b.caps.Cost - b.spent.Cost
	}
	stopWatchingDisk := disk.Watch(func(time.Time) { stop(disk.ErrFull) }, filepath.Dir(t.Dir), os.TempDir())
	result, err := worker.Take(ctx, t)
	if errDisk := stopWatchingDisk(); errDisk != nil {
		err = errDisk
	}
	b.spent.Cost += result.Usage.CostUSD
	b.spent.Tokens += result.Usage.Tokens()
	if over := b.check(state.Usage{}); err != nil && over != nil {
		err = over
	}
	return result, err
}
