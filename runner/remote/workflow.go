package remote

import (
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"github.com/loop/loop/runner/internal/fleet"
)

// These names are in the histories of attempts that are under way, and never change.
const (
	workflowName = "loop-attempt"
	activityName = "loop-work"
)

// maxPostingTime ends a posting that both sides have forgotten.
const maxPostingTime = 30 * 24 * time.Hour

func workflowID(posting string) string { return "loop-" + posting }
func hostQueue(run string) string      { return "loop-run-" + run }

// attempt is the workflow of a posting. It has one activity, and both sides read their signals from its history.
// A newer loop must be able to replay what an older one began, as the histories in testdata check.
func attempt(ctx workflow.Context, t fleet.Ticket) (result fleet.Signal, err error) {
	ctx = workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		TaskQueue: t.Queue, StartToCloseTimeout: maxPostingTime, DisableEagerExecution: true,
		// The server would count its own outage against the worker, so it is the run that gives a silent one up.
		// This timeout only matters if the run has died too.
		HeartbeatTimeout: max(time.Hour, 2*t.HeartbeatTimeout),
		// Only the run knows from where another worker is to go on.
		RetryPolicy: &temporal.RetryPolicy{MaximumAttempts: 1},
	})
	err = workflow.ExecuteActivity(ctx, activityName, t).Get(ctx, &result)
	return result, err
}

// A registry is a worker, or what replays histories.
type registry interface {
	RegisterWorkflowWithOptions(any, workflow.RegisterOptions)
}

func register(r registry) {
	r.RegisterWorkflowWithOptions(attempt, workflow.RegisterOptions{Name: workflowName})
}

// Host runs the workflows in the run's own process, so that no posting waits for a worker that hangs.
func (c *conn) Host(run string) error {
	w := worker.New(c.client, hostQueue(run), worker.Options{
		LocalActivityWorkerOnly: true, StickyScheduleToStartTimeout: time.Second,
		DeadlockDetectionTimeout: time.Minute, // The default takes a busy machine for a bug.
	})
	register(w)
	if err := startWorker(w); err != nil {
		return err
	}
	c.host = w
	return nil
}
