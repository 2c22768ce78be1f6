package remote

import (
	"context"
	"errors"
	"fmt"
	"time"

	"go.temporal.io/api/common/v1"
	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/history/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/converter"

	"github.com/loop/loop/runner/internal/fleet"
)

func (c *conn) Post(ctx context.Context, t fleet.Ticket) error {
	return call(ctx, func(ctx context.Context) error {
		_, err := c.client.ExecuteWorkflow(ctx, client.StartWorkflowOptions{
			ID: workflowID(t.ID), TaskQueue: hostQueue(t.Run), WorkflowExecutionTimeout: maxPostingTime,
			WorkflowTaskTimeout:   3 * time.Second, // Signals are held up for this long if the run is killed during a workflow task.
			WorkflowIDReusePolicy: enums.WORKFLOW_ID_REUSE_POLICY_REJECT_DUPLICATE,
		}, workflowName, t)
		return err // The SDK returns no error for a workflow that has been started already.
	})
}

func (c *conn) Send(ctx context.Context, id string, to fleet.Side, signal fleet.Signal) error {
	return call(ctx, func(ctx context.Context) error {
		return c.client.SignalWorkflow(ctx, workflowID(id), "", string(to), signal)
	})
}

func (c *conn) Terminate(ctx context.Context, id string) error {
	err := call(ctx, func(ctx context.Context) error {
		return c.client.TerminateWorkflow(ctx, workflowID(id), "", "given up by its run")
	})
	if errors.Is(err, fleet.ErrGone) {
		return nil
	}
	return err
}

func (c *conn) Listen(ctx context.Context, id string, side fleet.Side, receive func(fleet.Signal)) (fleet.Signal, error) {
	var seen int64
	for {
		var err error
		events := c.client.GetWorkflowHistory(ctx, workflowID(id), "", true, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT)
		for err == nil && events.HasNext() {
			var e *history.HistoryEvent
			e, err = events.Next()
			if err != nil {
				break
			}
			if done := e.GetWorkflowExecutionCompletedEventAttributes(); done != nil {
				return decode[fleet.Signal](done.GetResult())
			}
			switch e.GetEventType() {
			case enums.EVENT_TYPE_WORKFLOW_EXECUTION_TERMINATED, enums.EVENT_TYPE_WORKFLOW_EXECUTION_CANCELED,
				enums.EVENT_TYPE_WORKFLOW_EXECUTION_FAILED, enums.EVENT_TYPE_WORKFLOW_EXECUTION_TIMED_OUT:
				return fleet.Signal{}, fleet.ErrGone
			}
			// Only signals count as seen: the id of a workflow task that is being tried again may yet go to one.
			if s := e.GetWorkflowExecutionSignaledEventAttributes(); s.GetSignalName() == string(side) && e.GetEventId() > seen {
				signal, err := decode[fleet.Signal](s.GetInput())
				if err != nil {
					return signal, err
				}
				seen = e.GetEventId()
				receive(signal)
			}
		}
		err = translateError(err)
		if err != nil && !errors.Is(err, fleet.ErrUnreachable) {
			return fleet.Signal{}, err
		}
		select {
		case <-ctx.Done():
			return fleet.Signal{}, context.Cause(ctx)
		case <-time.After(500 * time.Millisecond):
		}
	}
}

func decode[T any](payloads *common.Payloads) (value T, err error) {
	err = converter.GetDefaultDataConverter().FromPayloads(payloads, &value)
	if err != nil {
		err = fmt.Errorf("the posting's history has what loop did not put there: %w", err)
	}
	return value, err
}

func (c *conn) LastHeartbeat(ctx context.Context, id string) (heartbeat fleet.Heartbeat, taken bool, err error) {
	var details *common.Payloads
	err = call(ctx, func(ctx context.Context) error {
		d, err := c.client.DescribeWorkflow(ctx, workflowID(id), "")
		if err != nil {
			return err
		}
		for _, a := range d.RawResponse.GetPendingActivities() {
			details = a.GetHeartbeatDetails()
			taken = a.GetState() != enums.PENDING_ACTIVITY_STATE_SCHEDULED
		}
		return nil
	})
	if err == nil {
		heartbeat, err = decode[fleet.Heartbeat](details)
	}
	return heartbeat, taken, err
}

// maxPollInterval is a little more than the minute after which a worker that is idle asks again.
// The server goes on listing a dead worker for longer than that.
const maxPollInterval = 75 * time.Second

func (c *conn) IdleWorkers(ctx context.Context, queue string) (names []string, err error) {
	err = call(ctx, func(ctx context.Context) error {
		d, err := c.client.DescribeTaskQueue(ctx, queue, enums.TASK_QUEUE_TYPE_ACTIVITY)
		for _, p := range d.GetPollers() {
			if time.Since(p.GetLastAccessTime().AsTime()) < maxPollInterval {
				names = append(names, p.GetIdentity())
			}
		}
		return err
	})
	return names, err
}
