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

	"github.com/loop/loop/runner/internal/sys/proc"
	"github.com/loop/loop/runner/internal/sys/secrets"
	"github.com/loop/loop/runner/state"
)

const (
	reportFile    = "REPORT.json"
	largestReport = 64 << 10
)

// command is any program that reads a prompt on stdin.
type command struct{ program }

func (c command) Take(ctx context.Context, t Turn) (Result, error) {
	r := &report{path: filepath.Join(t.Private, reportFile), meter: meter{tell: t.Meter}}
	if err := os.RemoveAll(r.path); err != nil {
		return Result{}, err
	}
	t = c.rules.prepare(ctx, t)
	var output proc.Excerpt
	process := c.command(ctx, t)
	process.Env = append(process.Env, "LOOP_REPORT="+r.path)
	process.Stdin = t.prompt(c.rules.policyOf(t))
	process.Stdout = io.MultiWriter(t.Activity, &output)
	stop := r.follow()
	status, err := proc.Run(ctx, process)
	stop()
	switch {
	case err != nil && ctx.Err() != nil:
	case r.refusal != nil:
		err = c.refused(ctx, *r.refusal)
	case err == nil && status != 0:
		err = exited(c.name, status, output.String())
	}
	return Result{Usage: r.meter.usage}, err
}

// A refusal is how a command says that it is unavailable.
type refusal struct {
	Cause      string  `json:"cause"`
	RetryAfter float64 `json:"retry_after"` // in seconds
	Until      string  `json:"until"`
	Detail     string  `json:"detail"`
}

func (c command) refused(ctx context.Context, r refusal) error {
	mask := secrets.MaskOf(ctx) // a file has not been through the mask that output has
	cause, known := map[string]Cause{"rate-limit": RateLimit, "outage": Outage, "login": Login}[r.Cause]
	if !known {
		return fmt.Errorf("%s reported the cause %q; use rate-limit, outage or login", c.name, oneLine(mask.Text(r.Cause)))
	}
	u := &Unavailable{Cause: cause, Until: after(r.RetryAfter), Detail: cmp.Or(oneLine(mask.Text(r.Detail)), c.name+" gave no reason")}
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
	refusal *refusal
}

// follow reads the report once a second, and a last time when it is stopped.
func (r *report) follow() (stop func()) {
	var reading sync.WaitGroup
	done := make(chan struct{})
	reading.Go(func() {
		for tick := time.Tick(time.Second); ; r.read() {
			select {
			case <-tick:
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
		Usage       state.Usage `json:"usage"`
		Unavailable *refusal    `json:"unavailable"`
	}
	err := json.Unmarshal(readSmall(r.path, largestReport), &said)
	if _, halfWritten := errors.AsType[*json.SyntaxError](err); !halfWritten { // a field of another shape leaves the others readable
		r.refusal = said.Unavailable
		r.meter.reach(said.Usage)
	}
}
