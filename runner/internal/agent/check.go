package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/loop/loop/runner/config"
	"github.com/loop/loop/runner/internal/sys/printed"
	"github.com/loop/loop/runner/internal/sys/proc"
	"github.com/loop/loop/runner/internal/sys/secrets"
)

const checkTimeout = time.Minute

// Check finds an agent's program and its version, and whether it has a login or a key. It asks
// no model, and so cannot tell whether a provider will take that. An error names the remedy.
// Of a command it only finds the program. The name "" is the agent that Choose takes.
func Check(ctx context.Context, c config.Config, name, root string, toolbox *Toolbox) (summary string, err error) {
	name = cmp.Or(name, c.Agent)
	if c.Agents[name].Provider != "" {
		b, err := newBuiltin(c, name, root, toolbox)
		return "built in, for " + Destination(b.entry), err
	}
	p, err := locate(c, name, root)
	if err != nil {
		return "", err
	}
	var version string
	ctx = secrets.With(ctx, c.Keys())
	switch {
	case len(c.Agents[p.name].Command) > 0:
		return p.args[0], nil
	case p.preset.speaksACP():
		version, err = p.checkSession(ctx, root)
	default:
		version, err = p.checkLogin(ctx, root)
	}
	if u, ok := errors.AsType[*Unavailable](err); ok && u.Cause == Login {
		return "", fmt.Errorf("agent %s: %s; %s", p.name, strings.TrimSuffix(u.Detail, "."), p.account.remedy())
	}
	if err != nil {
		return "", fmt.Errorf("%w; see whether `%s` runs, or install it again", err, strings.Join(p.args, " "))
	}
	if p.preset.checkSandbox != nil {
		if err := p.preset.checkSandbox(ctx, p, root); err != nil {
			return "", err
		}
	}
	summary = fmt.Sprintf("%s, version %s", p.args[0], cmp.Or(version, "unknown"))
	if p.account.noCredentials {
		summary += "; no login or key was found: if its model needs one, " + p.account.remedy()
	}
	return summary, nil
}

var versionNumber = regexp.MustCompile(`\d+\.\d+\.\S+`)

// checkLogin asks a program that does not speak ACP for its version, and whether it is logged in.
func (p program) checkLogin(ctx context.Context, root string) (version string, err error) {
	ask := func(args ...string) (int, string, error) {
		var out printed.Excerpt
		status, err := proc.Run(ctx, proc.Command{
			Args: slices.Concat(p.args, args), Dir: root, Stdout: &out, Limit: checkTimeout,
			Env: secrets.Environ(slices.Concat(p.account.keys.given, p.permissions.sharedSecrets)...), Inherits: proc.NoSecrets(ctx),
		})
		return status, out.String(), err
	}
	status, out, err := ask("--version")
	if err != nil {
		return "", err
	}
	if status != 0 {
		return "", exitError(p.name, status, out)
	}
	version = versionNumber.FindString(out)
	switch {
	case p.account.Metered: // It has a key, and the status command may look only for a stored login.
	case p.account.customProvider && len(p.account.keyVariables) > 0:
		err = &Unavailable{Cause: Login, Detail: "it has no " + p.account.keyVariables[0]}
	case !p.account.customProvider:
		status, _, err = ask(p.preset.loginStatusArgs...)
		if err == nil && status != 0 {
			err = &Unavailable{Cause: Login, Detail: "it is not logged in"}
		}
	}
	return version, err
}

// checkSession has an ACP agent begin a session, which gets no prompt.
func (p program) checkSession(ctx context.Context, root string) (version string, err error) {
	private, err := os.MkdirTemp("", "loop-check-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(private)
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	t := p.permissions.prepareTurn(ctx, Turn{Dir: root, Private: private, Limit: checkTimeout})
	s := newSession(ctx, p, t, &stream{activity: io.Discard, abort: stop, guard: p.permissions.newGuard(ctx, t)})
	err = s.runDialogue(ctx, func(ctx context.Context) error {
		_, err := s.open(ctx)
		return err
	})
	if s.agentInfo.AgentInfo != nil {
		version = s.agentInfo.AgentInfo.Version
	}
	return version, err
}
