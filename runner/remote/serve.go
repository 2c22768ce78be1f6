package remote

import (
	"context"
	"fmt"
	"sync"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/worker"

	"github.com/loop/loop/runner/internal/fleet"
)

func (c *conn) Serve(ctx context.Context, queues []string, jobs int, ready func(), job fleet.Job) error {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	fatal := make(chan error, len(queues))
	var stopping sync.WaitGroup
	defer stopping.Wait()
	for _, queue := range queues {
		w := worker.New(c.client, queue, worker.Options{
			DisableWorkflowWorker: true, MaxConcurrentActivityExecutionSize: jobs, MaxConcurrentActivityTaskPollers: 1,
			WorkerStopTimeout: time.Minute, // Its jobs need time to hand their turns in.
			OnFatalError:      func(err error) { fatal <- err },
		})
		w.RegisterActivityWithOptions(c.activity(job), activity.RegisterOptions{Name: activityName})
		if err := startWorker(w); err != nil {
			fail(err)
			return err
		}
		stopping.Go(func() {
			<-ctx.Done()
			w.Stop()
		})
	}
	ready()
	select {
	case <-ctx.Done():
		return nil
	case err := <-fatal:
		fail(err)
		return fmt.Errorf("the Temporal server gives this worker no more work: %w", err)
	}
}

// activity never fails, since a failure would put its text into the history.
func (c *conn) activity(job fleet.Job) func(context.Context, fleet.Ticket) (fleet.Signal, error) {
	return func(ctx context.Context, t fleet.Ticket) (fleet.Signal, error) {
		token := activity.GetInfo(ctx).TaskToken
		// activity.RecordHeartbeat would hold heartbeats back, and would end the activity when the server is down.
		return job(t, func(ctx context.Context, heartbeat fleet.Heartbeat) error {
			return call(ctx, func(ctx context.Context) error {
				if err := c.client.RecordActivityHeartbeat(ctx, token, heartbeat); !temporal.IsCanceledError(err) {
					return err
				}
				return nil // The workflow ends when it is cancelled, and the job learns of that by listening.
			})
		}), nil
	}
}
