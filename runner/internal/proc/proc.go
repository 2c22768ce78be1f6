// Package proc runs child processes so that none outlives its purpose: each has
// a time limit, and ends together with all that it started, even if loop is killed.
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
	"sync"
	"time"
)

// ErrTimeout says that a process was ended at its time limit.
var ErrTimeout = errors.New("timed out")

// grace is how long a process has to end by itself once it is asked to.
const grace = 2 * time.Second

// A Command is a process to run.
type Command struct {
	Args           []string
	Dir            string
	Env            []string // added to loop's own environment
	Stdin          string
	Stdout, Stderr io.Writer // never written to at the same time; a nil Stderr goes to Stdout
	Limit          time.Duration
}

// Run runs c to its end and returns its exit status, or -1 if a signal ended it.
// The error says that it did not start, timed out, or that ctx ended.
func Run(ctx context.Context, c Command) (int, error) {
	if err := ctx.Err(); err != nil {
		return 0, err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, c.Limit, fmt.Errorf("%w after %s", ErrTimeout, c.Limit))
	defer cancel()

	cmd := exec.CommandContext(ctx, c.Args[0], c.Args[1:]...)
	cmd.Dir = c.Dir
	cmd.Env = append(slices.DeleteFunc(cmd.Environ(), redirectsGit), c.Env...)

	// The pipes are ours, so that Wait returns when the process ends,
	// whoever has inherited them.
	var pipes plumbing
	defer pipes.drain()
	if err := pipes.connect(cmd, c); err != nil {
		return 0, err
	}
	g, err := newGroup()
	if err != nil {
		return 0, fmt.Errorf("cannot start %s: %w", c.Args[0], err)
	}
	defer g.kill()

	cmd.Cancel, cmd.WaitDelay = g.interrupt, grace
	if err := g.start(cmd); err != nil {
		return 0, cmp.Or(context.Cause(ctx), err)
	}
	if err := cmd.Wait(); err != nil && ctx.Err() != nil {
		return 0, context.Cause(ctx)
	}
	return cmd.ProcessState.ExitCode(), nil
}

// redirectsGit reports whether a variable, as set inside a git hook, would aim
// a child's git at the user's checkout in place of the child's own folder.
func redirectsGit(variable string) bool {
	name, _, _ := strings.Cut(variable, "=")
	return slices.Contains([]string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX"}, name)
}

// plumbing carries a child's standard streams.
type plumbing struct {
	theirs, ours []*os.File
	copying      sync.WaitGroup
	writing      sync.Mutex
}

func (p *plumbing) connect(cmd *exec.Cmd, c Command) (err error) {
	if c.Stdin != "" {
		r, w, err := os.Pipe()
		if err != nil {
			return err
		}
		cmd.Stdin, p.theirs, p.ours = r, append(p.theirs, r), append(p.ours, w)
		p.copying.Go(func() {
			_, _ = w.WriteString(c.Stdin) // a child need not read it all
			_ = w.Close()
		})
	}
	if c.Stdout != nil {
		cmd.Stdout, err = p.output(c.Stdout)
	}
	if cmd.Stderr = cmd.Stdout; c.Stderr != nil && err == nil {
		cmd.Stderr, err = p.output(c.Stderr)
	}
	return err
}

func (p *plumbing) output(to io.Writer) (*os.File, error) {
	r, w, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	p.theirs, p.ours = append(p.theirs, w), append(p.ours, r)
	p.copying.Go(func() {
		for buffer := make([]byte, 32<<10); ; {
			n, err := r.Read(buffer)
			p.writing.Lock()
			_, _ = to.Write(buffer[:n]) // a full log must not stall the child
			p.writing.Unlock()
			if err != nil {
				return
			}
		}
	})
	return w, nil
}

// drain waits for the last output. Only a process that left the group can still
// hold a pipe by now, and that one is not waited for long.
func (p *plumbing) drain() {
	closeAll := func(files []*os.File) {
		for _, f := range files {
			_ = f.Close()
		}
	}
	closeAll(p.theirs)
	giveUp := time.AfterFunc(5*grace, func() { closeAll(p.ours) })
	p.copying.Wait()
	giveUp.Stop()
	closeAll(p.ours)
}
