package fleet

import (
	"context"
	"errors"
	"time"
)

// ShutdownGrace is how long a side goes on after it has been stopped, so that the current turn is handed in.
const ShutdownGrace = 30 * time.Second

// pollInterval returns how often heartbeats are sent and read.
func pollInterval(heartbeatTimeout time.Duration) time.Duration {
	return min(time.Second, heartbeatTimeout/8)
}

// withGrace returns a context that ends [ShutdownGrace] after ctx does.
func withGrace(ctx context.Context) (context.Context, context.CancelCauseFunc) {
	graceCtx, cancel := context.WithCancelCause(context.WithoutCancel(ctx))
	go func() {
		select {
		case <-ctx.Done():
			_ = sleep(graceCtx, ShutdownGrace)
			cancel(context.Canceled)
		case <-graceCtx.Done():
		}
	}()
	return graceCtx, cancel
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(d):
		return nil
	}
}

// retryUntilReachable repeats a call until the server answers it, and passes each outcome to observe.
func retryUntilReachable(ctx context.Context, observe func(error), call func() error) error {
	for {
		err := call()
		observe(err)
		if !errors.Is(err, ErrUnreachable) {
			return err
		}
		if err := sleep(ctx, 500*time.Millisecond); err != nil {
			return err
		}
	}
}
