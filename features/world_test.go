package features

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

//go:embed testdata/agent.sh
var agentScript string

// patience bounds every wait. No scenario comes near it unless something hangs.
const patience = 5 * time.Minute

// A world is one scenario's machine: a home, a project folder, and the last command's result.
type world struct {
	scratch, project string
	env              []string
	last             *process
	background       *process
	cleanups         []func()
	forge            site
}

type process struct {
	*exec.Cmd
	stdout, stderr strings.Builder
	cancel         context.CancelFunc
}

func (w *world) begin(parent string) (err error) {
	if w.scratch, err = os.MkdirTemp(parent, "a scenario "); err != nil {
		return err
	}
	w.project = filepath.Join(w.scratch, "project")
	w.env = []string{
		"PATH=" + bin, "HOME=" + filepath.Join(w.scratch, "home"), "SCRATCH=" + w.scratch, "TMPDIR=" + filepath.Join(w.scratch, "tmp"),
		"XDG_CONFIG_HOME=" + filepath.Join(w.scratch, "config"), "XDG_CACHE_HOME=" + filepath.Join(w.scratch, "cache"),
		"GOCACHE=" + goCache, "GOMODCACHE=" + moduleCache, "GOPROXY=off", "GOTOOLCHAIN=local",
		"GOFLAGS=-buildvcs=false -trimpath", // so that scenarios share what they compile
		"GOGC=400",                          // a seventh of the toolchain's time is otherwise spent on garbage
		"GORACE=halt_on_error=1 atexit_sleep_ms=0", "GIT_CONFIG_NOSYSTEM=1", "GIT_CEILING_DIRECTORIES=" + w.scratch,
	}
	for _, folder := range []string{"project", "home", "tmp", "script"} {
		err = errors.Join(err, os.Mkdir(filepath.Join(w.scratch, folder), 0o700))
	}
	return errors.Join(err, w.write("../agent.sh", agentScript))
}

func (w *world) end() {
	if w.background != nil {
		w.background.cancel()
		_ = w.background.wait()
	}
	for _, cleanup := range w.cleanups {
		cleanup()
	}
}

// write puts a file at a path from the project's folder.
func (w *world) write(name, text string) error {
	path := filepath.Join(w.project, name)
	return errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600))
}

func (w *world) read(name string) string {
	text, _ := os.ReadFile(filepath.Join(w.project, name))
	return string(text)
}

// start starts a shell script in the project. It has the agent's helpers too.
func (w *world) start(script string) (*process, error) {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	helpers, _, _ := strings.Cut(agentScript, "# The turn itself.")
	p := &process{Cmd: exec.CommandContext(ctx, filepath.Join(bin, "sh"), "-ec", helpers+script), cancel: cancel}
	p.Dir, p.Env, p.Stdout, p.Stderr, p.WaitDelay = w.project, w.env, &p.stdout, &p.stderr, 10*time.Second
	return p, p.Start()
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
	if err == nil && !p.ProcessState.Success() {
		err = fmt.Errorf("%s: %s", script, p)
	}
	if err != nil {
		return "", err
	}
	return p.stdout.String(), nil
}

func (p *process) String() string {
	return fmt.Sprintf("%s\n--- stdout\n%s--- stderr\n%s", p.ProcessState, &p.stdout, &p.stderr)
}
