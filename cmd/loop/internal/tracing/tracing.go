// Package tracing exports the program's OpenTelemetry spans, if the environment names a collector.
// It knows nothing of what is traced, and never writes to the terminal, which a dashboard may own.
package tracing

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"
	"sync/atomic"
	"time"

	"github.com/go-logr/logr"
	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	"go.opentelemetry.io/otel/sdk/resource"
	"go.opentelemetry.io/otel/sdk/trace"
)

// flushLimit is how long a collector can hold up the program's exit.
var flushLimit = 3 * time.Second

// Start installs the global tracer provider, or does nothing if no collector is named. It dials nothing yet.
// Its error is a setting that cannot work.
//
// stop is never nil. It sends what is left, even once ctx is cancelled, and returns the first error since the start.
func Start(ctx context.Context) (stop func() error, err error) {
	stop = func() error { return nil }
	variable, endpoint := setting("ENDPOINT")
	if endpoint == "" || strings.EqualFold(os.Getenv("OTEL_SDK_DISABLED"), "true") {
		return stop, nil
	}
	// The exporter would fall back on localhost, and speak HTTP to a port for gRPC.
	if !isHTTP(endpoint) {
		return stop, fmt.Errorf("%s must be a URL that starts with http:// or https://", variable)
	}
	if variable, protocol := setting("PROTOCOL"); protocol == "grpc" {
		return stop, fmt.Errorf("%s is grpc, but loop exports traces only as http/protobuf or http/json", variable)
	}

	var first firstError
	otel.SetErrorHandler(&first)
	otel.SetLogger(logr.New(&first))
	exporter, err := otlptracehttp.New(ctx)
	if err != nil {
		return stop, fmt.Errorf("exporting traces: %w", err)
	}
	service, err := resource.New(ctx,
		resource.WithAttributes(attribute.String("service.name", "loop")), resource.WithTelemetrySDK(), resource.WithFromEnv())
	first.Handle(err) // The resource still has the attributes that could be read.
	provider := trace.NewTracerProvider(trace.WithBatcher(exporter), trace.WithResource(service))
	otel.SetTracerProvider(provider)

	return func() error {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), flushLimit)
		defer cancel()
		err := provider.Shutdown(ctx)
		if errors.Is(err, context.DeadlineExceeded) {
			err = fmt.Errorf("the collector at %s did not take the last spans within %v", variable, flushLimit)
		}
		first.Handle(err)
		if err := first.err.Load(); err != nil {
			return fmt.Errorf("exporting traces: %w", *err)
		}
		return nil
	}, nil
}

func isHTTP(endpoint string) bool {
	u, err := url.Parse(endpoint)
	if err != nil || u.Host == "" {
		return false
	}
	return u.Scheme == "http" || u.Scheme == "https"
}

// setting returns the exporter's variable of that name: the one for traces, or else the one for all signals.
func setting(name string) (variable, value string) {
	for _, prefix := range []string{"OTEL_EXPORTER_OTLP_TRACES_", "OTEL_EXPORTER_OTLP_"} {
		if value := strings.TrimSpace(os.Getenv(prefix + name)); value != "" {
			return prefix + name, value
		}
	}
	return "", ""
}

// firstError is OpenTelemetry's error handler and its logger, both of which would otherwise print.
type firstError struct{ err atomic.Pointer[error] }

func (f *firstError) Handle(err error) {
	if err != nil {
		f.err.CompareAndSwap(nil, &err)
	}
}

// Error leaves out the values, which may be a header's secret.
func (f *firstError) Error(err error, doing string, _ ...any) {
	f.Handle(fmt.Errorf("%s: %w", doing, cmp.Or(err, errors.New("failed"))))
}

func (*firstError) Init(logr.RuntimeInfo)            {}
func (*firstError) Enabled(int) bool                 { return false }
func (*firstError) Info(int, string, ...any)         {}
func (f *firstError) WithValues(...any) logr.LogSink { return f }
func (f *firstError) WithName(string) logr.LogSink   { return f }
