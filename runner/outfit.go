package runner

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/loop/loop/runner/config"
	"github.com/loop/loop/runner/internal/agent"
	"github.com/loop/loop/runner/internal/attempt"
	"github.com/loop/loop/runner/internal/branch"
	"github.com/loop/loop/runner/internal/branch/history"
	"github.com/loop/loop/runner/internal/store"
	"github.com/loop/loop/runner/internal/sys/disk"
	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/internal/sys/pool"
	"github.com/loop/loop/runner/internal/sys/sandbox"
	"github.com/loop/loop/runner/internal/sys/secrets"
	"github.com/loop/loop/runner/internal/toolchain"
	"github.com/loop/loop/runner/kit"
)

// An outfit is a worker's own agents and worktrees, and what its user has agreed to.
type outfit struct {
	WorkerOptions
	repo    *git.Repo
	records string // the folder of its lock and its consents
	folder  string // has one for each run's worktrees
	mask    secrets.Mask
	say     func(format string, args ...any)

	mu      sync.Mutex // held while a person is asked
	toolbox agent.Toolbox
	crew    map[string]agent.Agent
	agreed  []string
	benches map[string]*bench // by the name of their folder
}

// A bench is the worktrees for one run. Two checkouts may run one spec, and a run that was killed keeps what it holds.
type bench struct {
	spec           history.Spec
	agents, judges *pool.Pool
	users          int                      // guarded by the outfit
	tasks          map[string]chan struct{} // likewise; each has a token while an attempt has that task's folders

	mu    sync.Mutex
	tried bool // its set-up has been seen to work
}

func (b *bench) remove(ctx context.Context) error {
	return errors.Join(b.agents.Remove(ctx), b.judges.Remove(ctx), os.RemoveAll(b.agents.Folder))
}

func (w *outfit) consents() string { return filepath.Join(w.records, "agreed.json") }

// open finds the worker's own agent, and gets consent for all that is known before any task.
func (w *outfit) open(ctx context.Context) (string, error) {
	w.mask = secrets.MaskOf(ctx)
	w.crew = map[string]agent.Agent{}
	w.benches = map[string]*bench{}
	if stored, err := os.ReadFile(w.consents()); err == nil {
		_ = json.Unmarshal(stored, &w.agreed) // what cannot be read is asked again
	}
	own, commands, err := w.choose(w.Config.Agent)
	if err != nil {
		return "", err
	}
	if t := agent.Describe(w.Config, own.Name()); w.Announce != nil {
		w.Announce([]AgentTerms{{own.Name(), w.Config.Agents[own.Name()].Model, t.Billing, t.Metered, t.NoCost}})
	}
	if keys := w.Config.Test.Keys; len(keys) > 0 {
		commands = append(commands, sourced("keys", "", commandLine("", nil, keys)+" for set-up and tests")...)
	}
	head, err := w.repo.Resolve(ctx, "HEAD")
	if err != nil {
		return "", err
	}
	setup, err := pool.New(w.repo, w.folder, store.Judges, w.Config).SetupCommands(head)
	if err != nil {
		return "", err
	}
	commands = append(commands, sourced("sandbox", "", sandbox.Exemptions(w.Config.Sandbox, w.repo.Root)...)...)
	err = w.agree(append(commands, projectCommands(toolchain.Given{Setup: w.Config.Test.Setup}, toolchain.Project{}, setup)...))
	w.crew[own.Name()] = own
	return own.Name(), err
}

func sourced(source, task string, texts ...string) (commands []Command) {
	for _, text := range texts {
		commands = append(commands, Command{Text: text, Source: source, Task: task})
	}
	return commands
}

// choose returns an agent of the worker's settings, and what there is to agree to for it.
func (w *outfit) choose(name string) (agent.Agent, []Command, error) {
	settings := w.Config
	settings.Agent = name
	if err := settings.Validate(); err != nil {
		return nil, nil, err
	}
	chosen, program, err := agent.Choose(settings, w.repo.Root, &w.toolbox)
	if err != nil {
		return nil, nil, err
	}
	commands := sourced("agent", "", agentLines(w.Config, chosen.Name(), w.repo.Root, program)...)
	if w.toolbox.InUse() {
		commands = append(commands, sourced("tools", "", kit.Reach(w.Config, w.repo.Root)...)...)
	}
	return chosen, commands, nil
}

// agree gets consent for the commands that have none yet, and keeps it for later starts.
func (w *outfit) agree(commands []Command) error {
	keeper := consentKeeper{ask: w.Consent, mask: w.mask, agreed: func() []string { return w.agreed }, record: w.recordConsent}
	return keeper.require(commands)
}

func (w *outfit) recordConsent(texts []string) error {
	w.agreed = append(w.agreed, texts...)
	stored, err := json.Marshal(w.agreed)
	if err != nil {
		return err
	}
	return os.WriteFile(w.consents(), stored, 0o600)
}

func (w *outfit) Hire(p *attempt.Permit) (agent.Agent, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.crew[p.Agent] == nil {
		chosen, commands, err := w.choose(p.Agent)
		if err == nil {
			err = w.agree(commands)
		}
		if err != nil {
			return nil, err
		}
		w.crew[p.Agent] = chosen
	}
	step := w.Config.WithDefaults(config.Step{Agent: p.Agent, Model: p.Model, Effort: p.Effort})
	p.Model, p.Effort = step.Model, step.Effort
	return w.crew[p.Agent], nil
}

func (w *outfit) Check() error { return disk.Check(w.repo.Common, w.Cache, os.TempDir()) }

func (w *outfit) Admit(ctx context.Context, run string, in attempt.Input) (_ attempt.Workshop, release func(), err error) {
	id := in.Task.ID
	if history.SpecNamed(string(in.Spec)) != in.Spec || !filepath.IsLocal(id) || strings.ContainsAny(id, `/\`) || !git.IsHash(in.Work.Base) {
		return attempt.Workshop{}, nil, fmt.Errorf("%.80q of %.80q is no task that a run would post", id, in.Spec)
	}
	b, token, err := w.reserve(ctx, run, in)
	if err != nil {
		return attempt.Workshop{}, nil, err
	}
	leave := func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		b.users--
	}
	defer func() {
		if err != nil {
			leave()
		}
	}()
	if err := b.try(ctx, in); err != nil {
		return attempt.Workshop{}, nil, err
	}
	if err := w.findPrograms(in); err != nil {
		return attempt.Workshop{}, nil, err
	}
	select { // an attempt that its run has given up may still be winding down
	case token <- struct{}{}:
	case <-ctx.Done():
		return attempt.Workshop{}, nil, ctx.Err()
	}
	workshop := attempt.Workshop{
		Repo: w.repo, Agents: b.agents, Judges: b.judges,
		TaskFiles: store.TaskFiles(b.agents.Folder),
	}
	return workshop, func() {
		b.agents.Release(id)
		w.forget(context.WithoutCancel(ctx), in)
		<-token
		leave()
	}, nil
}

// commandsOf returns what an attempt may run, as far as that is known beforehand. A worker runs no check but its agent may.
func commandsOf(in attempt.Input) []Command {
	rules := in.Rules
	return slices.Concat(
		detectedIf(len(rules.Given.Suite) == 0, sourced("suite", "", rules.Suite...)),
		sourced("check", "", rules.Given.Checks...),
		sourced("format", "", rules.Given.Format...),
		sourced("checkpoint", "", rules.Each...),
		taskCommands(rules, in.Task),
		sourced("task", in.Task.ID, branch.OwedCommands(in.Work.Owed)...),
	)
}

func (w *outfit) findPrograms(in attempt.Input) error {
	project, err := toolchain.Detect(w.repo.At(in.Work.Base), toolchain.Given{Setup: w.Config.Test.Setup, Suite: in.Rules.Given.Suite})
	looked := map[string]bool{}
	for _, c := range commandsOf(in) {
		if err == nil && c.Source != "check" {
			err = lookFor("it", c.Text, project, looked)
		}
	}
	return err
}

// reserve gets consent for a task's commands, and returns its run's worktrees and its token.
// Those of the spec's other runs go, where they are idle, so that they do not pile up.
func (w *outfit) reserve(ctx context.Context, run string, in attempt.Input) (*bench, chan struct{}, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if err := cmp.Or(w.agree(commandsOf(in)), w.Check()); err != nil {
		return nil, nil, err
	}
	name := string(in.Spec) + "-" + run
	if folder := filepath.Join(w.folder, name); w.benches[name] == nil {
		maps.DeleteFunc(w.benches, func(_ string, b *bench) bool { return b.spec == in.Spec && b.users == 0 && b.remove(ctx) == nil })
		w.benches[name] = &bench{
			spec: in.Spec, tasks: map[string]chan struct{}{},
			agents: pool.New(w.repo, folder, store.Agents, w.Config), judges: pool.New(w.repo, folder, store.Judges, w.Config),
		}
	}
	b := w.benches[name]
	b.users++
	if b.tasks[in.Task.ID] == nil {
		b.tasks[in.Task.ID] = make(chan struct{}, 1)
	}
	return b, b.tasks[in.Task.ID], nil
}

// try settles the set-up as a run's baseline does, before any agent is paid.
func (b *bench) try(ctx context.Context, in attempt.Input) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.tried {
		return nil
	}
	defer b.judges.Release(BaselineLog)
	if _, err := b.judges.Hold(BaselineLog, "").PrepareFirst(ctx, in.Work.Base, in.Rules.Suite, io.Discard); err != nil {
		return fmt.Errorf(`the project cannot be set up there: %w; "loop doctor" in its clone shows more`, err)
	}
	b.agents.Skipped = b.judges.Skipped
	b.tried = true
	return nil
}

// forget removes the refs that an attempt has kept, unless the clone has a run of that spec too, whose they may be.
func (w *outfit) forget(ctx context.Context, in attempt.Input) {
	if exists(filepath.Join(store.Runs(w.repo), string(in.Spec), store.Trace)) {
		return
	}
	if refs, err := w.repo.Refs.List(ctx, in.Spec.KeptBy(in.Task.ID)); err == nil {
		_ = w.repo.Refs.Delete(ctx, refs) // "loop clean --unlanded" gets what is left
	}
}
