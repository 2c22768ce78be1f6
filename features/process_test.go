package features

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"
)

// A process is a command of a scenario's, with what it has printed so far.
type process struct {
	*exec.Cmd
	stdout, stderr output
	cancel         context.CancelFunc
}

// An output may be read while its process is still writing.
type output struct {
	mu   sync.Mutex
	text strings.Builder
}

func (o *output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.Write(p)
}

func (o *output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.String()
}

// command prepares a program from bin, to run in the scenario's current folder.
func (w *world) command(program string, args ...string) *process {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	p := &process{Cmd: exec.CommandContext(ctx, filepath.Join(bin, program), args...), cancel: cancel}
	p.Dir = w.folder
	p.Env = w.env
	p.Stdout = &p.stdout
	p.Stderr = &p.stderr
	p.WaitDelay = 10 * time.Second
	return p
}

// start starts a shell script, which has the agent's helpers too.
func (w *world) start(script string) (*process, error) {
	helpers, _, _ := strings.Cut(agentScript, "# The turn itself.")
	p := w.command("sh", "-ec", helpers+script)
	return p, p.Start()
}

func (w *world) run(script string) (*process, error) {
	p, err := w.start(script)
	if err != nil {
		return nil, err
	}
	return p, p.wait()
}

// sh runs a script that must succeed, and returns what it prints.
func (w *world) sh(script string) (string, error) {
	p, err := w.run(script)
	if err != nil {
		return "", err
	}
	return p.result(script)
}

// git runs a git command that must succeed, in the project, and returns what it prints.
func (w *world) git(args ...string) (string, error) {
	p := w.command("git", args...)
	p.Dir = w.project
	if err := p.Start(); err != nil {
		return "", err
	}
	if err := p.wait(); err != nil {
		return "", err
	}
	return p.result("git " + strings.Join(args, " "))
}

// wait returns no error for an exit status, which is for a later step to judge.
func (p *process) wait() error {
	defer p.cancel()
	err := p.Wait()
	if _, exited := errors.AsType[*exec.ExitError](err); exited {
		return nil
	}
	return err
}

// result returns the standard output of a process that has ended, or an error if it failed.
func (p *process) result(name string) (string, error) {
	if !p.ProcessState.Success() {
		return "", fmt.Errorf("%s: %s", name, p)
	}
	return p.stdout.String(), nil
}

// said returns both of its outputs.
func (p *process) said() string { return p.stdout.String() + p.stderr.String() }

func (p *process) String() string {
	return fmt.Sprintf("%s\n--- stdout\n%s--- stderr\n%s", p.ProcessState, &p.stdout, &p.stderr)
}
