// Package proc runs child processes so that none outlives its purpose: each has
// a time limit and no terminal, and ends together with all that it started, even if loop is killed.
//
// It does not know what the processes are for.
package proc

import (
	"cmp"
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
	Env            []string // added to loop's own environment, which is given without its API keys
	Stdin          string
	Input          *os.File      // in place of Stdin, for a dialogue; the caller closes it
	Stdout, Stderr io.Writer     // never written to at the same time; a nil Stderr goes to Stdout
	Limit          time.Duration // in awake time, as Idle is
	Idle           time.Duration // how long it may print nothing; 0 is until Limit
	// Memory is the bytes that it may use, with all that it starts. Zero or less is no limit.
	Memory int64
	// Writable are the only folders that it may write to, where there is a sandbox. Nil is no limit.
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

	ctx, heard := watchSilence(ctx, c.Idle)
	defer heard(false)

	cmd := exec.CommandContext(ctx, c.Args[0], c.Args[1:]...)
	cmd.Dir = c.Dir
	badge := badgeFor(ctx)
	cmd.Env = slices.Concat(slices.DeleteFunc(cmd.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return redirectsGit(name) || secrets.IsKey(ctx, name) || c.Inherits != nil && !c.Inherits(name)
	}), c.Env, badge)
	if cmd.Env == nil { // which exec would take for all of loop's own
		cmd.Env = []string{}
	}

	// The pipes are ours, so that Wait returns when the process ends,
	// whoever has inherited them.
	pipes := plumbing{heard: heard}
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
	if then, ok := ctx.Value(afterKey{}).(func(badge string)); ok && badge != nil && !c.Trusted {
		defer then(badge[0] + "\x00")
	}
	defer g.kill()

	cmd.WaitDelay = grace
	if err := sandbox.Confine(c.Writable, func() error { return g.start(cmd) }); err != nil {
		return 0, cmp.Or(context.Cause(ctx), err)
	}
	return wait(ctx, cmd, g, badge, c.Memory)
}

// wait waits for a command that has started, and holds it to its memory limit meanwhile.
func wait(ctx context.Context, cmd *exec.Cmd, g *group, badge []string, memory int64) (int, error) {
	exceeded := false
	stopWatching := func() {}
	if memory > 0 {
		t := &tree{session: cmd.Process.Pid}
		if badge != nil {
			t.badge = badge[0] + "\x00"
		}
		stopWatching = watchMemory(t, memory, func() {
			exceeded = true
			g.halt()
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

// watchSilence ends ctx once heard has not been called for a while. Called with false, that stops the watch.
func watchSilence(ctx context.Context, idle time.Duration) (_ context.Context, heard func(more bool)) {
	if idle == 0 {
		return ctx, func(bool) {}
	}
	ctx, cancel := context.WithCancelCause(ctx)
	timer := awake.AfterFunc(idle, func() { cancel(fmt.Errorf("%w after %s without output", ErrTimeout, idle)) })
	return ctx, func(more bool) {
		timer.Reset(idle)
		if !more {
			timer.Stop()
			cancel(nil)
		}
	}
}
