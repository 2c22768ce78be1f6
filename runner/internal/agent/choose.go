package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/loop/loop/runner/config"
	"github.com/loop/loop/runner/internal/sys/proc"
	"github.com/loop/loop/runner/internal/sys/secrets"
	"github.com/loop/loop/runner/internal/sys/shell"
)

// Choose returns the agent that the settings name, or else the one that Detect
// finds, and the command that the settings give it, if any. A program's path
// is taken from root. Only the built-in agent needs the toolbox.
func Choose(c config.Config, root string, toolbox *Toolbox) (Agent, []string, error) {
	if c.Agents[c.Agent].Provider != "" {
		b, err := newBuiltin(c, c.Agent, root, toolbox)
		return b, nil, err
	}
	p, err := locate(c, "", root)
	if err != nil {
		return nil, nil, err
	}
	entry := c.Agents[p.name]
	switch {
	case len(entry.Command) > 0:
		return commandAgent{p}, entry.Command, nil
	case p.preset.speaksACP():
		return streamingAgent{p, driveACP}, entry.ACP, nil
	default:
		return streamingAgent{p, p.preset.drive}, nil, nil
	}
}

// A program is an agent as it is installed and configured.
type program struct {
	name        string
	preset      preset
	args        []string // the program's path, and then its arguments
	account     account
	permissions permissions
}

func (p program) Name() string { return p.name }

// env returns the variables of a turn, with the keys that the agent is to have.
func (p program) env(t Turn) []string {
	return append(t.env(), secrets.Environ(p.account.keys.given...)...)
}

// command returns the process of a program's turn, without its input and output.
func (p program) command(ctx context.Context, t Turn, args ...string) proc.Command {
	return proc.Command{Args: slices.Concat(p.args, args), Dir: t.Dir, Env: p.env(t), Inherits: proc.NoSecrets(ctx), Limit: t.Limit, Idle: t.Idle}
}

// unsetKeys returns the shell command that unsets the keys which the agent is given, or "" if there are none.
func (p program) unsetKeys() string {
	if len(p.account.keys.given) == 0 {
		return ""
	}
	return "unset " + shell.Join(p.account.keys.given)
}

// locate finds an agent's program. The name "" is the run's own agent.
func locate(c config.Config, name, root string) (program, error) {
	name = cmp.Or(name, c.Agent)
	if name == "" {
		name = Detect()
	}
	if name == "" {
		return program{}, fmt.Errorf(
			`no agent: install %s, or name a provider or a command under "agents" in loop.yaml ("loop init" writes one)`, presetTitles())
	}
	r, err := permissionsOf(c, name, root)
	if err != nil {
		return program{}, err
	}
	entry := c.Agents[name]
	args := presetArgs(name)
	switch {
	case len(entry.Command) > 0:
		args = entry.Command
	case len(entry.ACP) > 0:
		args = entry.ACP
	}
	path, err := findProgram(root, args[0])
	if err != nil {
		return program{}, fmt.Errorf("agent %s: %w; install it, or choose another with --agent", name, err)
	}
	args = append([]string{path}, args[1:]...)
	return program{name: name, preset: presetOf(name, entry), args: args, account: accountOf(c, name), permissions: r}, nil
}

// findProgram finds a program on PATH, or by its path from a folder.
func findProgram(dir, file string) (string, error) {
	if filepath.Base(file) != file && !filepath.IsAbs(file) {
		file = filepath.Join(dir, file)
	}
	path, err := exec.LookPath(file)
	if err != nil {
		return "", fmt.Errorf("cannot run %s (%w)", file, errors.Unwrap(err))
	}
	return path, nil
}
