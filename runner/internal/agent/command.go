package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/loop/loop/runner/internal/sys/printed"
	"github.com/loop/loop/runner/internal/sys/proc"
	"github.com/loop/loop/runner/internal/sys/secrets"
	"github.com/loop/loop/runner/state"
)

const (
	reportFile     = "REPORT.json"
	maxReportBytes = 64 << 10
)

// commandAgent is any program that reads a prompt on stdin.
type commandAgent struct{ program }

func (c commandAgent) Take(ctx context.Context, t Turn) (Result, error) {
	r := &report{path: filepath.Join(t.Private, reportFile), meter: meter{onChange: t.Meter}}
	if err := os.RemoveAll(r.path); err != nil {
		return Result{}, err
	}
	t = c.permissions.prepareTurn(ctx, t)
	var output printed.Excerpt
	process := c.command(ctx, t)
	process.Env = append(process.Env, "LOOP_REPORT="+r.path)
	process.Stdin = t.prompt(c.permissions.policyOf(t))
	process.Stdout = io.MultiWriter(t.Activity, &output)
	stop := r.follow()
	status, err := proc.Run(ctx, process)
	stop()
	switch {
	case err != nil && ctx.Err() != nil: // A cancellation counts for more than what the command reported.
	case r.refusal != nil:
		err = c.refused(ctx, *r.refusal)
	case err == nil && status != 0:
		err = exitError(c.name, status, output.String())
	}
	return Result{Usage: r.meter.usage}, err
}

// An unavailableReport is how a command says that it is unavailable.
type unavailableReport struct {
	Cause      string  `json:"cause"`
	RetryAfter float64 `json:"retry_after"` // in seconds
	Until      string  `json:"until"`
	Detail     string  `json:"detail"`
}

func (c commandAgent) refused(ctx context.Context, r unavailableReport) error {
	mask := secrets.MaskOf(ctx) // Unlike the command's output, its report has not been masked.
	cause, known := map[string]Cause{"rate-limit": RateLimit, "outage": Outage, "login": Login}[r.Cause]
	if !known {
		return fmt.Errorf("%s reported the cause %q; use rate-limit, outage or login", c.name, oneLine(mask.Text(r.Cause)))
	}
	u := &Unavailable{Cause: cause, Until: timeAfter(r.RetryAfter), Detail: cmp.Or(oneLine(mask.Text(r.Detail)), c.name+" gave no reason")}
	if until, err := time.Parse(time.RFC3339, r.Until); err == nil {
		u.Until = until
	}
	if cause == Login {
		u.Remedy = c.account.remedy()
	}
	return u
}

// A report is the file in which a command tells of its turn, as it was last seen whole.
type report struct {
	path    string
	meter   meter
	refusal *unavailableReport
}

// reportInterval is shortened by tests.
var reportInterval = time.Second

// follow reads the report at each interval, and a last time when it is stopped.
func (r *report) follow() (stop func()) {
	var reading sync.WaitGroup
	done := make(chan struct{})
	reading.Go(func() {
		tick := time.Tick(reportInterval)
		for {
			select {
			case <-tick:
				r.read()
			case <-done:
				return
			}
		}
	})
	return func() {
		close(done)
		reading.Wait()
		r.read()
	}
}

func (r *report) read() {
	var said struct {
		Usage       state.Usage        `json:"usage"`
		Unavailable *unavailableReport `json:"unavailable"`
	}
	err := json.Unmarshal(readSmall(r.path, maxReportBytes), &said)
	if _, halfWritten := errors.AsType[*json.SyntaxError](err); halfWritten {
		return
	}
	// Any other error is of a field with the wrong type, which leaves the others readable.
	r.refusal = said.Unavailable
	r.meter.advanceTo(said.Usage)
}
