// Package testrun runs a test command and reports what happened: test by test
// for the runners that package runners knows, and by exit status for any other.
//
// It says what it saw. What that proves is for package proof to say.
package testrun

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/loop/loop/runner/internal/sys/proc"
	"github.com/loop/loop/runner/internal/sys/secrets"
	"github.com/loop/loop/runner/internal/toolchain/results"
	"github.com/loop/loop/runner/internal/toolchain/runners"
)

// A Bench is where commands run.
type Bench struct {
	Dir string
	// Limit is how long each command may take.
	Limit time.Duration
	// Idle is how long a command may print nothing. Zero leaves that to Limit.
	Idle time.Duration
	// Memory is how many bytes a command may use. Zero or less means no limit.
	Memory int64
	// Env has more variables for the commands.
	Env []string
	Log io.Writer
	// Reports has globs, from Dir, of the JUnit files that a command may write.
	Reports []string
	// Tracked has the paths of the commit in Dir, if they are known. They may spare a search of that folder.
	Tracked []string
	// Writable are the only folders that a command may write to, and must include the system's temporary one. Nil means no limit.
	Writable []string
	// GoOn has a runner exit with 0 after failed tests, so that the command's later steps run. See [runners.MayHideMore].
	GoOn bool
}

// Run runs every command, whatever the ones before it did. The error is for
// what kept one from running at all.
func (b Bench) Run(ctx context.Context, commands []string) (results.Reports, error) {
	var reports results.Reports
	for _, command := range commands {
		r, err := b.run(ctx, command)
		if err != nil {
			return nil, err
		}
		reports = append(reports, r)
	}
	return reports, nil
}

func realPath(dir string) (string, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(dir)
}

func isOutOfMemory(err error) bool {
	_, is := errors.AsType[*proc.MemoryError](err)
	return is
}

func (b Bench) run(ctx context.Context, command string) (results.Report, error) {
	root, err := realPath(b.Dir) // Runners report paths without symbolic links.
	if err != nil {
		return results.Report{}, err
	}
	scratch, err := os.MkdirTemp("", "loop-test-")
	if err != nil {
		return results.Report{}, err
	}
	defer os.RemoveAll(scratch)

	recording, err := runners.Record(runners.Command{
		Text: command, Root: root, Scratch: scratch, Env: b.Env, Log: b.Log, Reports: b.Reports, Tracked: b.Tracked, GoOn: b.GoOn,
	})
	if err != nil {
		return results.Report{}, err
	}
	script, err := secrets.Restore(ctx, recording.Script)
	if err != nil {
		return results.Report{}, err
	}
	begun := time.Now()
	status, err := proc.Run(ctx, proc.Command{
		Args: []string{"sh", "-c", script}, Dir: root, Env: slices.Concat(b.Env, recording.Env), Stdout: recording.Stdout,
		Limit: b.Limit, Idle: b.Idle, Memory: b.Memory, Writable: b.Writable,
	})
	if err != nil && !errors.Is(err, proc.ErrTimeout) && !isOutOfMemory(err) {
		return results.Report{}, err
	}

	secretMask := secrets.MaskOf(ctx)
	report := recording.Report(runners.Exit{Status: status, Limit: err, OutOfMemory: isOutOfMemory(err)}, secretMask.Text)
	report.Dir = b.Dir
	report.Took = time.Since(begun)
	noteDenials(&report, b.Writable)
	maskSecrets(&report, secretMask)
	return report, nil
}

// maskSecrets hides the secrets in what was read from files. What a command prints is masked as it comes.
func maskSecrets(r *results.Report, m secrets.Mask) {
	r.Output = m.Text(r.Output)
	r.Hint = m.Text(r.Hint)
	r.OtherFailure = m.Text(r.OtherFailure)
	for i, t := range r.Tests {
		r.Tests[i].ID = m.Text(t.ID)
	}
	for i, f := range r.Faults {
		r.Faults[i].ID = m.Text(f.ID)
		r.Faults[i].Summary = m.Text(f.Summary)
		r.Faults[i].Detail = m.Text(f.Detail)
	}
}
