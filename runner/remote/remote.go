// Package remote carries a run's attempts to workers through Temporal.
//
// It alone knows Temporal's SDK. It knows nothing of tasks or git: all that it is given is ids, hashes and numbers.
package remote

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/contrib/envconfig"
	"go.temporal.io/sdk/log"
	"go.temporal.io/sdk/worker"
	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/codes"

	"github.com/loop/loop/runner/internal/fleet"
)

// callTimeout bounds one call, with the SDK's own retries.
const callTimeout = 5 * time.Second

// Temporal returns the server at an address, such as "127.0.0.1:7233", for a run's or a worker's Fleet. The namespace,
// TLS and the API key are those of Temporal's own settings: its TEMPORAL_ variables, over its temporal.toml.
func Temporal(address string) fleet.Server {
	return fleet.Server{Address: address, Dial: func(ctx context.Context, name string) (fleet.Conn, error) {
		o, err := envconfig.LoadDefaultClientOptions()
		if err != nil {
			return nil, fmt.Errorf("the settings for Temporal cannot be used: %w; mend the TEMPORAL_ variables, or %s",
				err, envconfig.DefaultConfigFilePath())
		}
		o.HostPort = address
		o.Identity = name
		o.Logger = discardLogger()
		// After an outage, every side must be back well before a worker is given up.
		reconnect := grpc.ConnectParams{
			Backoff:           backoff.Config{BaseDelay: 200 * time.Millisecond, Multiplier: 1.6, Jitter: 0.2, MaxDelay: 2 * time.Second},
			MinConnectTimeout: 20 * time.Second,
		}
		o.ConnectionOptions.DialOptions = append(o.ConnectionOptions.DialOptions, grpc.WithConnectParams(reconnect))
		c, err := client.DialContext(ctx, o)
		if err != nil {
			return nil, fmt.Errorf(`cannot reach Temporal at %s: %w; check the address and the TEMPORAL_ variables, `+
				`or start a server with "temporal server start-dev"`, address, err)
		}
		return &conn{client: c}, nil
	}}
}

// discardLogger keeps the SDK off the terminal, which the dashboard may have. Whatever matters comes back as an error.
func discardLogger() log.Logger { return log.NewStructuredLogger(slog.New(slog.DiscardHandler)) }

type conn struct {
	client client.Client
	host   worker.Worker // It runs the workflows of a run, and is nil on a worker.
}

func (c *conn) Close() {
	if c.host != nil {
		c.host.Stop()
	}
	c.client.Close()
}

// call makes one call to the server, and translates its error.
func call(ctx context.Context, f func(context.Context) error) error {
	limited, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	err := f(limited)
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return translateError(err)
}

// translateError turns an error of the SDK into one that the fleet package understands.
func translateError(err error) error {
	if _, gone := errors.AsType[*serviceerror.NotFound](err); gone {
		return fleet.ErrGone
	}
	switch serviceerror.ToStatus(err).Code() {
	case codes.OK:
		return nil
	case codes.InvalidArgument, codes.PermissionDenied, codes.Unauthenticated, codes.Unimplemented, codes.FailedPrecondition:
		return fmt.Errorf("the Temporal server refuses: %w", err)
	}
	return fmt.Errorf("%w: %w", fleet.ErrUnreachable, err)
}

func startWorker(w worker.Worker) error {
	err := w.Start()
	if _, missing := errors.AsType[*serviceerror.NamespaceNotFound](err); missing {
		return fmt.Errorf(`%w Set TEMPORAL_NAMESPACE to one that the server has, or make it with "temporal operator namespace create"`, err)
	}
	return err
}
