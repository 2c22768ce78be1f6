// Package proc runs child processes so that none outlives its purpose: each has
// a time limit and no terminal, and ends together with all that it started, even if loop is killed.
//
// It does not know what the processes are for.
package proc

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/loop/loop/runner/internal/sys/awake"
	"github.com/loop/loop/runner/internal/sys/sandbox"
	"github.com/loop/loop/runner/internal/sys/secrets"
)

// ErrTimeout says that a process was ended at its time limit.
var ErrTimeout = errors.New("timed out")

// grace is how long a process has to end by itself once it is asked to.
const grace = 2 * time.Second

// A Command is a process to run.
type Command struct {
	Args           []string
	Dir            string
	Env            []string // These are added to loop's own environment, which is given without its API keys.
	Stdin          string
	Input          *os.File      // It replaces Stdin, for a dialogue. The caller closes it.
	Stdout, Stderr io.Writer     // They are never written to at the same time. A nil Stderr goes to Stdout.
	Limit          time.Duration // Limit and Idle are in awake time.
	Idle           time.Duration // The process may print nothing for this long. Zero means no limit.
	// Memory is the bytes that it may use, with all that it starts. Zero or less means no limit.
	Memory int64
	// Writable are the only folders that it may write to, where there is a sandbox. Nil means no limit.
	Writable []string
	// Trusted is for git: its output is data, in which no key is masked, and it needs no watchdog.
	Trusted bool
	// Inherits, if set, chooses which of loop's own variables it is given. It cannot add an API key.
	Inherits func(name string) bool
}

// Run runs c to its end and returns its exit status, or -1 if a signal ended it.
// The error says that it did not start, timed out, is a [MemoryError], or that ctx ended.
func Run(ctx context.Context, c Command) (int, error) {
	if err := ctx.Err(); err != nil {
		return 0, err
	}
	ctx, cancel := awake.WithTimeout(ctx, c.Limit, fmt.Errorf("%w after %s", ErrTimeout, c.Limit))
	defer cancel()

	ctx, onOutput, stopIdleTimer := withIdleTimeout(ctx, c.Idle)
	defer stopIdleTimer()

	cmd := exec.CommandContext(ctx, c.Args[0], c.Args[1:]...)
	cmd.Dir = c.Dir
	marker := markerFor(ctx)
	inherited := slices.DeleteFunc(cmd.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		isUnwanted := c.Inherits != nil && !c.Inherits(name)
		return redirectsGit(name) || secrets.IsKey(ctx, name) || isUnwanted
	})
	cmd.Env = slices.Concat(inherited, c.Env, marker)
	if cmd.Env == nil { // Package exec would take nil for all of loop's own variables.
		cmd.Env = []string{}
	}

	// The pipes are ours, so that Wait returns when the process ends,
	// whoever has inherited them.
	pipes := childPipes{onOutput: onOutput}
	if !c.Trusted {
		pipes.mask = secrets.MaskOf(ctx)
	}
	defer pipes.drain()
	if err := pipes.connect(cmd, c); err != nil {
		return 0, err
	}
	g, err := newGroup(c.Trusted)
	if err != nil {
		return 0, fmt.Errorf("cannot start %s: %w", c.Args[0], err)
	}
	if then, ok := ctx.Value(afterKey{}).(func(marker string)); ok && marker != nil && !c.Trusted {
		defer then(marker[0] + "\x00")
	}
	defer g.close()

	cmd.WaitDelay = grace
	if err := sandbox.Confine(c.Writable, func() error { return g.start(cmd) }); err != nil {
		if ctx.Err() != nil {
			return 0, context.Cause(ctx)
		}
		return 0, err
	}
	return wait(ctx, cmd, g, marker, c.Memory)
}

// wait waits for a command that has started, and holds it to its memory limit meanwhile.
func wait(ctx context.Context, cmd *exec.Cmd, g *group, marker []string, memory int64) (int, error) {
	exceeded := false
	stopWatching := func() {}
	if memory > 0 {
		t := &processTree{session: cmd.Process.Pid}
		if marker != nil {
			t.marker = marker[0] + "\x00"
		}
		stopWatching = watchMemory(t, memory, func() {
			exceeded = true
			g.kill()
		})
	}
	err := cmd.Wait()
	stopWatching()
	switch {
	case exceeded:
		return 0, &MemoryError{memory}
	case err != nil && ctx.Err() != nil:
		return 0, context.Cause(ctx)
	}
	return cmd.ProcessState.ExitCode(), nil
}

// redirectsGit reports whether a variable, as set inside a git hook, would aim
// a child's git at the user's checkout in place of the child's own folder.
func redirectsGit(name string) bool {
	return slices.Contains([]string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX"}, name)
}

// withIdleTimeout returns a context that ends once onOutput has not been called for the idle time. With zero, it never does.
func withIdleTimeout(ctx context.Context, idle time.Duration) (_ context.Context, onOutput, stop func()) {
	if idle == 0 {
		return ctx, func() {}, func() {}
	}
	ctx, cancel := context.WithCancelCause(ctx)
	timer := awake.AfterFunc(idle, func() { cancel(fmt.Errorf("%w after %s without output", ErrTimeout, idle)) })
	onOutput = func() { timer.Reset(idle) }
	stop = func() {
		timer.Stop()
		cancel(nil)
	}
	return ctx, onOutput, stop
}
