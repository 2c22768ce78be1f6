package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/loop/loop/runner/internal/sys/fault"
	"github.com/loop/loop/runner/internal/sys/printed"
	"github.com/loop/loop/runner/internal/sys/proc"
	"github.com/loop/loop/runner/internal/sys/secrets"
)

const commandTimeout = 10 * time.Minute

// A call is one run of the git program.
type call struct {
	dir, stdin string
	env        []string
	settings   []string // They have the form that "git -c" takes.
}

// with returns the call with more variables, which override its own.
func (c call) with(env ...string) call {
	c.env = slices.Concat(c.env, env)
	return c
}

// fixedSettings hold for every call. The user's hooks and file monitor are
// for the user's checkout, and no line end is a reason to lose a turn.
var fixedSettings = []string{"core.hooksPath=" + os.DevNull, "core.fsmonitor=false", "core.fsync=committed", "core.safecrlf=false"}

// An exitError says that git ran and failed.
type exitError struct {
	command, stderr string
	status          int
}

func (e *exitError) Error() string {
	return fmt.Sprintf("git %s: %s", e.command, cmp.Or(e.stderr, fmt.Sprintf("exit status %d", e.status)))
}

// isGitFailure reports whether git ran and failed, as opposed to its not starting or being ended.
func isGitFailure(err error) bool {
	exit, ok := errors.AsType[*exitError](err)
	return ok && exit.status > 0
}

// isExitOne reports whether git answered a question with status 1.
func isExitOne(err error) bool {
	exit, ok := errors.AsType[*exitError](err)
	return ok && exit.status == 1
}

// readOnlyCommands are the commands that write nothing.
var readOnlyCommands = strings.Fields(`-c --no-optional-locks cat-file check-attr check-ignore config diff-index diff-tree for-each-ref grep
	ls-files ls-tree merge-base merge-file rev-list rev-parse var version`)

func (c call) raw(ctx context.Context, args ...string) (out string, err error) {
	if slices.Contains(readOnlyCommands, args[0]) {
		return c.exec(ctx, args)
	}
	err = fault.Around("git "+args[0], func() error {
		out, err = c.exec(ctx, args)
		return err
	})
	return out, err
}

func (c call) exec(ctx context.Context, args []string) (string, error) {
	var stdout strings.Builder
	var stderr printed.Excerpt
	program := []string{"git"}
	for _, setting := range slices.Concat(fixedSettings, c.settings) {
		program = append(program, "-c", setting)
	}
	status, err := proc.Run(ctx, proc.Command{
		Args: append(program, args...), Dir: c.dir, Env: append(c.env, "GIT_TERMINAL_PROMPT=0"),
		Stdin: c.stdin, Stdout: &stdout, Stderr: &stderr, Limit: commandTimeout, Trusted: true,
	})
	if err != nil {
		return "", fmt.Errorf("git %s: %w", args[0], err)
	}
	if status != 0 {
		return stdout.String(), &exitError{args[0], secrets.MaskOf(ctx).Text(stderr.String()), status}
	}
	return stdout.String(), nil
}

func (c call) run(ctx context.Context, args ...string) (string, error) {
	out, err := c.raw(ctx, args...)
	return strings.TrimSuffix(out, "\n"), err
}

func (r *Repo) git(ctx context.Context, args ...string) (string, error) {
	return call{dir: r.Root}.run(ctx, args...)
}

// splitNul splits the output of a command that was given -z.
func splitNul(out string) []string {
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 })
}
