package agent

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/loop/loop/runner/config"
	"github.com/loop/loop/runner/internal/agent/policy"
	"github.com/loop/loop/runner/internal/store"
	"github.com/loop/loop/runner/internal/sys/sandbox"
	"github.com/loop/loop/runner/internal/sys/secrets"
	"github.com/loop/loop/runner/internal/sys/shell"
	"github.com/loop/loop/runner/state"
)

// permissions are what the settings allow one agent to run, to write to and to share with its commands.
type permissions struct {
	agent         string
	checkout      string
	allow         []string
	writable      []string // the paths of sandbox.write
	sandbox       config.Sandbox
	programs      []string // tools.process.allow, which binds only the built-in agent
	sharedSecrets []string // the variables with secrets that its commands have too
}

func permissionsOf(c config.Config, name, root string) (permissions, error) {
	allow := c.Agents[name].Allow
	for _, entry := range allow {
		if err := policy.CheckAllow(entry); err != nil {
			return permissions{}, fmt.Errorf("agents.%s.allow: %w", name, err)
		}
	}
	shared, err := sharedSecrets(c, name, root)
	if err != nil {
		return permissions{}, err
	}
	return permissions{
		agent:         name,
		checkout:      root,
		allow:         allow,
		writable:      sandbox.Grants(c.Sandbox, root),
		sandbox:       c.Sandbox,
		programs:      c.Tools.Process.Allow,
		sharedSecrets: shared,
	}, nil
}

// Allowances returns a line for each command that the settings allow an agent beyond the usual ones, for a person to agree to.
func Allowances(c config.Config, name string) []string {
	var lines []string
	for _, entry := range c.Agents[name].Allow {
		lines = append(lines, name+" may also run: "+entry)
	}
	return lines
}

func (r permissions) policyOf(t Turn) policy.Policy {
	return policy.Policy{
		Dir: t.Dir, Checkout: r.checkout, Writable: append([]string{t.Private}, r.writable...), Readable: store.SiblingLinks(t.Dir),
		Env: t.env(), Task: t.Text, Commands: t.Commands, Allow: r.allow,
	}
}

// A guard applies one turn's policy, and records what it has denied. It is safe for concurrent use.
type guard struct {
	policy      policy.Policy
	permissions permissions
	mask        secrets.Mask

	mu       sync.Mutex
	denials  []state.Denial
	requests []string // the denied requests in full
	log      []string // what is still to be shown
}

func (r permissions) newGuard(ctx context.Context, t Turn) *guard {
	return &guard{policy: r.policyOf(t), permissions: r, mask: secrets.MaskOf(ctx)}
}

// reminder opens the request of a conversation that is resumed, since a person may have allowed more since its brief.
func (g *guard) reminder() string {
	if len(g.policy.Allow) == 0 {
		return ""
	}
	return g.policy.Additions() + "\n\n"
}

// deny records that a request is denied over a part of it, and returns what the agent is to be told.
func (g *guard) deny(request string, d *policy.Denial) string {
	return g.record(request, d, g.settingFor(d))
}

func (g *guard) record(request string, d *policy.Denial, setting string) string {
	denial := state.Denial{What: g.maskedLine(d.What), Why: string(d.Reason), Setting: setting}
	g.mu.Lock()
	defer g.mu.Unlock()
	g.denials = state.AddDenials(g.denials, denial)
	g.requests = append(g.requests, g.mask.Text(request))
	g.log = append(g.log, fmt.Sprintf("denied: %s\n  `%s` %s", g.maskedLine(request), denial.What, denial.Why))
	const answer = "Denied by a fixed rule, and not by a person: `%s` %s. Nothing of that call was run. Go on with the task without it."
	return fmt.Sprintf(answer, denial.What, denial.Why)
}

// denyOnce records a denial that the agent's program reports, unless that was the guard's own.
func (g *guard) denyOnce(request string, reason policy.Reason) {
	g.mu.Lock()
	known := slices.Contains(g.requests, g.mask.Text(request))
	g.mu.Unlock()
	if !known {
		g.deny(request, &policy.Denial{What: request, Reason: reason})
	}
}

// permitCall is the built-in agent's [tool.Workspace.Permit].
func (g *guard) permitCall(dir string, args, more []string) error {
	p := g.policy
	p.Allow = slices.Concat(p.Allow, more)
	d := p.Call(dir, args)
	isUnlisted := g.permissions.listsPrograms() && len(more) == 0
	if isUnlisted && (d == nil || d.Reason != policy.Publishes) {
		d = &policy.Denial{What: shell.Join(args), Reason: policy.Unlisted}
		return errors.New(g.record(d.What, d, g.programSetting(dir, args[0])))
	}
	if d != nil {
		return errors.New(g.deny(d.What, d))
	}
	return nil
}

// listsPrograms reports whether the built-in agent may run only the programs that the settings list.
func (r permissions) listsPrograms() bool {
	return r.programs != nil && !slices.Contains(r.programs, "default")
}

// builtinStatement tells the built-in agent its permissions.
func (g *guard) builtinStatement() string {
	if g.permissions.listsPrograms() {
		return policy.StatementOfOnly(g.permissions.programs)
	}
	return g.policy.Statement()
}

// maskedLine returns text as one short line. It masks secrets before it cuts, since half of one would no longer be found.
func (g *guard) maskedLine(text string) string { return oneLine(secrets.Scrub(g.mask, text)) }

func (g *guard) denied() []state.Denial {
	g.mu.Lock()
	defer g.mu.Unlock()
	return slices.Clone(g.denials)
}

// takeLog returns the log's text for each denial since the last call.
func (g *guard) takeLog() []string {
	g.mu.Lock()
	defer g.mu.Unlock()
	log := g.log
	g.log = nil
	return log
}
