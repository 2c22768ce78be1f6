package agent

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/loop/loop/runner/internal/sys/proc"
	"github.com/loop/loop/runner/internal/sys/sandbox"
	"github.com/loop/loop/runner/internal/toolchain"
)

// writable returns where the turn's commands may write, or nil for anywhere. That is wherever a judged test may,
// the given folders, and the cache of any installed toolchain, since the turn may begin a project.
func (t Turn) writable(more ...string) []string {
	if t.Writable == nil {
		return nil
	}
	judged := t.Writable()
	if judged == nil {
		return nil
	}
	return existingPaths(slices.Concat(judged, toolchain.CachesOfAnyProject(t.Dir), more))
}

// existingPaths returns each of the paths that exist once, with its links followed.
func existingPaths(paths []string) []string {
	var found []string
	for _, path := range paths {
		resolved, err := filepath.EvalSymlinks(path)
		if err == nil && !slices.Contains(found, resolved) {
			found = append(found, resolved)
		}
	}
	return found
}

// userShell returns the shell for an agent's commands: the user's if that is bash or zsh, and else the best that is there.
func userShell() string {
	candidates := []string{"bash", "zsh"}
	if own := os.Getenv("SHELL"); slices.Contains(candidates, filepath.Base(own)) {
		candidates = append([]string{own}, candidates...)
	}
	for _, name := range candidates {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	return "/bin/sh"
}

// A shellScript stands in for an agent program's shell, to run its commands in the sandbox.
type shellScript struct {
	name     string
	text     func(launcher string) string
	variable string   // tells the program the script's path
	env      []string // what else the program needs to use it
}

// install writes the script and has the program use it, unless the turn has no sandbox.
func (s shellScript) install(c *proc.Command, t Turn) error {
	writable := t.writable(t.Private)
	if writable == nil {
		return nil
	}
	launcher, err := sandbox.Launcher(writable)
	if err != nil {
		return err
	}
	path, err := writeScript(t, s.name, s.text(launcher))
	if err != nil {
		return err
	}
	c.Env = append(c.Env, s.variable+"="+path)
	c.Env = append(c.Env, s.env...)
	return nil
}

// writeScript puts a shell script into the private folder, in the place of whatever an earlier turn has left there, and returns its path.
func writeScript(t Turn, name, text string) (string, error) {
	folder := filepath.Join(t.Private, ".shell")
	if err := os.RemoveAll(folder); err != nil {
		return "", err
	}
	if err := os.Mkdir(folder, 0o700); err != nil {
		return "", err
	}
	path := filepath.Join(folder, name)
	return path, os.WriteFile(path, []byte("#!/bin/sh\n"+text+"\n"), 0o700)
}
