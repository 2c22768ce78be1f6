package agent

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"slices"

	"github.com/loop/loop/runner/config"
	"github.com/loop/loop/runner/internal/store"
	"github.com/loop/loop/runner/internal/sys/proc"
	"github.com/loop/loop/runner/internal/sys/secrets"
	"github.com/loop/loop/runner/kit"
	"github.com/loop/loop/runner/prompt"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/runner/tool"
)

// A Toolbox is the tools that built-in agents share. It is opened when the first is chosen.
type Toolbox struct {
	Kit kit.Kit
	box *kit.Box
}

// open loads the packs. It looks for the program of each granted plugin now, so that a missing one is not found only in a turn.
func (t *Toolbox) open(c config.Config, root string) (err error) {
	t.box, err = t.Kit.Open(c, root)
	if err != nil {
		return err
	}
	for _, p := range c.Plugins.Packs {
		if len(p.Server.Command) == 0 || !t.box.Grants.Reach(p.ID) {
			continue
		}
		if _, err := findProgram(p.Dir, p.Server.Command[0]); err != nil {
			return fmt.Errorf("the pack %s: %w; install it, or mend the manifest in %s", p.ID, err, p.Dir)
		}
	}
	return nil
}

// InUse reports whether a built-in agent was chosen.
func (t *Toolbox) InUse() bool { return t.box != nil }

// Close ends whatever the tools have started.
func (t *Toolbox) Close() error {
	if t.box == nil {
		return nil
	}
	return t.box.Close()
}

// Prompts reads the prompts of the repository at root, once the agents are chosen. The packs that they use must
// be there; they need to be granted only to a built-in agent.
func (t *Toolbox) Prompts(c config.Config, root string) (prompt.File, error) {
	f, err := prompt.Load(root)
	if err != nil || len(f.Uses) == 0 {
		return f, err
	}
	if t.InUse() {
		return f, f.CheckUses(t.box.Packs(), t.box.Grants.Reach)
	}
	if t.Kit.Packs == nil {
		return f, nil
	}
	packs, err := t.Kit.Packs(c, root)
	if err != nil {
		return f, err
	}
	return f, f.CheckUses(packs, func(string) bool { return true })
}

// A Script is what chooses the built-in agent's tools for a turn.
type Script struct {
	Prompts  prompt.File
	Sections []string
	Task     prompt.Task // the fields that the turn has are filled in from it
}

// PrepareTools returns an agent as it is to take a turn, and what must be called after that. The turn needs no prompt
// yet, since that depends on the tools. An error is a [prompt.Failure] if it is the script's own.
func PrepareTools(ctx context.Context, a Agent, t Turn, s Script) (_ Agent, done func(), err error) {
	b, ok := a.(builtin)
	if !ok {
		return a, func() {}, nil
	}
	ctx, cancel := t.withTimeout(ctx)
	defer cancel()
	usable, err := b.usableTools(ctx, t)
	if err != nil {
		return nil, nil, err
	}
	b.guard = b.permissions.newGuard(ctx, t)
	n := &eventLogger{turn: t, mask: secrets.MaskOf(ctx)}
	s.Task.ID = t.Task
	s.Task.Phase = string(t.Phase)
	s.Task.Attempt = t.Attempt
	s.Task.Agent = b.name
	s.Task.Model = t.Model
	b.offered, err = s.Prompts.Offer(proc.WithSweep(ctx), prompt.Options{
		Sections: s.Sections, Task: s.Task, Granted: usable, Always: neededTools(t), Log: t.Activity,
		Call: tool.Call{ID: cmp.Or(t.ID, rand.Text()), Workspace: b.workspace(t), OnInner: n.onScriptCall},
	})
	if err != nil {
		return nil, nil, err
	}
	return b, b.offered.Close, nil
}

// toolForFile names the tool that stands in for a file, if the model is shown that, or an adhoc one in its stead.
func (b builtin) toolForFile(file string) string {
	if id := store.PrivateFileTools[file]; b.isOffered(id) {
		return "the tool " + tool.Tool{ID: id}.WireName()
	}
	return ""
}

func (b builtin) isOffered(id string) bool {
	name := tool.Tool{ID: id}.WireName()
	return slices.ContainsFunc(b.offered.Tools().Tools(), func(t tool.Tool) bool { return t.WireName() == name })
}

// usableTools returns the tools that are granted, less those whose output nobody would read in this turn.
func (b builtin) usableTools(ctx context.Context, t Turn) (*tool.Set, error) {
	granted, err := b.box.Tools(ctx, neededTools(t)...)
	if err != nil {
		return nil, err
	}
	for _, fault := range granted.Refused() {
		fmt.Fprintln(t.Activity, "warning:", fault)
	}
	builds := slices.Contains([]state.Phase{state.PhaseRed, state.PhaseGreen, state.PhaseFix}, t.Phase)
	return granted.Only(func(offered tool.Tool) bool {
		switch offered.Pack() {
		case "review":
			return slices.Contains(neededTools(t), offered.ID)
		case "ask":
			if offered.ID == store.PrivateFileTools[store.Notes] {
				return t.Phase.UsesNotes()
			}
			return !t.Unattended && (offered.ID != store.PrivateFileTools[store.Exception] || builds)
		}
		return true
	}), nil
}

// neededTools returns the tools that a turn has whatever the grants and the prompts say. They reach only its private folder.
func neededTools(t Turn) []string {
	switch t.Phase {
	case state.PhaseReview:
		return []string{store.PrivateFileTools[store.Changes], store.PrivateFileTools[store.Verdict]}
	case state.PhasePlan:
		return []string{store.PrivateFileTools[store.Plan]}
	}
	return nil
}
