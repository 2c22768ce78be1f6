package draft

import (
	"cmp"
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

// An account holds a draft's turns to a task's caps.
type account struct {
	caps  config.Caps
	begun awake.Instant
	spent state.Spent
}

// reached returns an error if a cap is, with a turn's usage on top of the earlier ones.
func (a account) reached(u state.Usage) error {
	spent := state.Spent{Cost: a.spent.Cost + u.CostUSD, Tokens: a.spent.Tokens + u.Tokens(), Time: awake.Since(a.begun)}
	if reason := schedule.Reached("task", a.caps, spent); reason != "" {
		return errors.New("a draft has a task's budget, and " + reason)
	}
	return nil
}

func (a *account) take(ctx context.Context, worker agent.Agent, t agent.Turn) (agent.Result, error) {
	if err := a.reached(state.Usage{}); err != nil {
		return agent.Result{}, err
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	before := *a
	meter := func(u state.Usage) {
		if err := before.reached(u); err != nil {
			stop(err)
		}
	}
	t.Meter = meter
	if a.caps.Time > 0 {
		timer := awake.AfterFunc(a.caps.Time-awake.Since(a.begun), func() { meter(state.Usage{}) })
		defer timer.Stop()
	}
	if a.caps.Cost > 0 {
		t.MaxCost = a.caps.Cost - a.spent.Cost
	}
	stopWatchingDisk := disk.Watch(func(time.Time) { stop(disk.ErrFull) }, filepath.Dir(t.Dir), os.TempDir())
	result, err := worker.Take(ctx, t)
	err = cmp.Or(stopWatchingDisk(), err)
	a.spent.Cost, a.spent.Tokens = a.spent.Cost+result.Usage.CostUSD, a.spent.Tokens+result.Usage.Tokens()
	if over := a.reached(state.Usage{}); err != nil && over != nil {
		err = over
	}
	return result, err
}
