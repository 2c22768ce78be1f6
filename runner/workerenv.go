package runner

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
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
	"github.com/loop/loop/runner/internal/schedule"
	"github.com/loop/loop/runner/internal/store"
	"github.com/loop/loop/runner/internal/sys/disk"
	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/internal/sys/pool"
	"github.com/loop/loop/runner/internal/sys/secrets"
	"github.com/loop/loop/runner/internal/toolchain"
)

// A workerEnv is a worker's own agents and worktrees, and what its user has agreed to.
type workerEnv struct {
	WorkerOptions
	repo    *git.Repo
	records string // the folder of its lock and its consents
	folder  string // the folder of all its worktrees
	mask    secrets.Mask
	saying  sync.Mutex

	// mu guards the rest. It is held while a person is asked for consent.
	mu      sync.Mutex
	toolbox agent.Toolbox
	agents  map[string]agent.Agent
	agreed  []string
	runs    map[string]*runWorktrees // the worktrees of each run, by the name of their folder
}

func newWorkerEnv(ctx context.Context, o WorkerOptions) (*workerEnv, error) {
	if o.Server.Dial == nil || o.Cache == "" {
		return nil, errors.New("a worker needs a Server and a Cache folder")
	}
	if err := o.Config.Validate(); err != nil {
		return nil, err
	}
	repo, err := git.Open(ctx, o.Dir)
	if err != nil {
		return nil, err
	}
	if err := repo.CheckUsable(ctx); err != nil {
		return nil, err
	}
	o.Config.Test, err = pool.RelativeTest(ctx, repo, o.Config.Test)
	if err != nil {
		return nil, err
	}
	_, errSigning := repo.CheckSigning(ctx)
	_, errLFS := repo.CheckLFS(ctx)
	cache, errCache := filepath.Abs(o.Cache)
	if err := errors.Join(errSigning, errLFS, errCache); err != nil {
		return nil, err
	}
	return &workerEnv{
		WorkerOptions: o,
		repo:          repo,
		records:       filepath.Join(store.Runs(repo), workerName),
		folder:        filepath.Join(store.Cache(cache, repo), workerName),
		mask:          secrets.MaskOf(ctx),
		toolbox:       agent.Toolbox{Kit: o.Kit},
		agents:        map[string]agent.Agent{},
		runs:          map[string]*runWorktrees{},
	}, nil
}

func (w *workerEnv) say(format string, args ...any) {
	w.saying.Lock()
	defer w.saying.Unlock()
	if w.Say != nil {
		w.Say(fmt.Sprintf(format, args...))
	}
}

// open finds the worker's own agent and returns its name. It gets consent for all that is known before any task.
func (w *workerEnv) open(ctx context.Context) (string, error) {
	if stored, err := os.ReadFile(w.consentFile()); err == nil {
		_ = json.Unmarshal(stored, &w.agreed) // What cannot be read is asked again.
	}
	own, commands, err := w.findAgent(w.Config.Agent)
	if err != nil {
		return "", err
	}
	if w.Announce != nil {
		w.Announce([]AgentTerms{termsOfAgent(w.Config, own.Name())})
	}
	head, err := w.repo.Resolve(ctx, "HEAD")
	if err != nil {
		return "", err
	}
	setup, err := pool.New(w.repo, w.folder, store.Judges, w.Config).SetupCommands(head)
	if err != nil {
		return "", err
	}
	project := projectCommands(toolchain.Given{Setup: w.Config.Test.Setup}, toolchain.Project{}, setup)
	if err := w.consent().require(slices.Concat(commands, testAccess(w.Config, w.repo.Root), project)); err != nil {
		return "", err
	}
	w.agents[own.Name()] = own
	return own.Name(), nil
}

// close removes the worktrees. All that counts of them is with the runs.
func (w *workerEnv) close(ctx context.Context) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	var errs []error
	for _, worktrees := range w.runs {
		errs = append(errs, worktrees.remove(ctx))
	}
	return errors.Join(errs...)
}

func (w *workerEnv) findAgent(name string) (agent.Agent, []Command, error) {
	found, commands, err := findAgent(w.Config, name, w.repo.Root, &w.toolbox)
	if err != nil {
		return nil, nil, err
	}
	return found, append(commands, toolAccess(w.Config, w.repo.Root, &w.toolbox)...), nil
}

func (w *workerEnv) consentFile() string { return filepath.Join(w.records, "agreed.json") }

// consent keeps what a person agrees to in a file, for later starts.
func (w *workerEnv) consent() consentKeeper {
	record := func(texts []string) error {
		w.agreed = append(w.agreed, texts...)
		stored, err := json.Marshal(w.agreed)
		if err != nil {
			return err
		}
		return os.WriteFile(w.consentFile(), stored, 0o600)
	}
	return consentKeeper{ask: w.Consent, mask: w.mask, agreed: func() []string { return w.agreed }, record: record}
}

// AgentFor returns the agent that a permit names, and fills in the model and effort of the worker's settings.
func (w *workerEnv) AgentFor(p *schedule.Permit) (agent.Agent, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.agents[p.Agent] == nil {
		found, commands, err := w.findAgent(p.Agent)
		if err != nil {
			return nil, err
		}
		if err := w.consent().require(commands); err != nil {
			return nil, err
		}
		w.agents[p.Agent] = found
	}
	step := w.Config.WithDefaults(config.Step{Agent: p.Agent, Model: p.Model, Effort: p.Effort})
	p.Model = step.Model
	p.Effort = step.Effort
	return w.agents[p.Agent], nil
}

// Check reports a disk that is too full to work on.
func (w *workerEnv) Check() error { return disk.Check(w.repo.Common, w.Cache, os.TempDir()) }

// Admit prepares for an attempt of a run, and returns the environment for it until release is called.
func (w *workerEnv) Admit(ctx context.Context, run string, in attempt.Input) (_ attempt.Env, release func(), _ error) {
	if !isSafeInput(in) {
		return attempt.Env{}, nil, fmt.Errorf("%.80q of %.80q is not a task that a run would post", in.Task.ID, in.Spec)
	}
	worktrees, taskLock, err := w.reserve(ctx, run, in)
	if err != nil {
		return attempt.Env{}, nil, err
	}
	if err := w.prepare(ctx, worktrees, taskLock, in); err != nil {
		w.unreserve(worktrees)
		return attempt.Env{}, nil, err
	}
	release = func() {
		worktrees.agents.Release(in.Task.ID)
		w.removeRefs(context.WithoutCancel(ctx), in)
		<-taskLock
		w.unreserve(worktrees)
	}
	return attempt.Env{
		Repo:      w.repo,
		Agents:    worktrees.agents,
		Judges:    worktrees.judges,
		TaskFiles: store.TaskFiles(worktrees.agents.Folder),
	}, release, nil
}

// isSafeInput reports whether the names in an input can be made into paths and refs.
func isSafeInput(in attempt.Input) bool {
	isPlainID := filepath.IsLocal(in.Task.ID) && !strings.ContainsAny(in.Task.ID, `/\`)
	return isPlainID && history.SpecNamed(string(in.Spec)) == in.Spec && git.IsHash(in.Work.Base)
}

// reserve gets consent for a task's commands, and returns its run's worktrees and the task's lock.
// Those of the spec's other runs are removed if they are idle, so that they do not pile up.
func (w *workerEnv) reserve(ctx context.Context, run string, in attempt.Input) (*runWorktrees, chan struct{}, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if err := w.consent().require(attemptCommands(in)); err != nil {
		return nil, nil, err
	}
	if err := w.Check(); err != nil {
		return nil, nil, err
	}
	name := string(in.Spec) + "-" + run
	if w.runs[name] == nil {
		for other, worktrees := range w.runs {
			if worktrees.spec == in.Spec && worktrees.users == 0 && worktrees.remove(ctx) == nil {
				delete(w.runs, other)
			}
		}
		w.runs[name] = newRunWorktrees(w.repo, filepath.Join(w.folder, name), in.Spec, w.Config)
	}
	worktrees := w.runs[name]
	worktrees.users++
	return worktrees, worktrees.lockOf(in.Task.ID), nil
}

func (w *workerEnv) unreserve(worktrees *runWorktrees) {
	w.mu.Lock()
	defer w.mu.Unlock()
	worktrees.users--
}

// prepare checks that the attempt's commands can run here, and takes the task's lock.
func (w *workerEnv) prepare(ctx context.Context, worktrees *runWorktrees, taskLock chan struct{}, in attempt.Input) error {
	if err := worktrees.setUp(ctx, in); err != nil {
		return err
	}
	given := toolchain.Given{Setup: w.Config.Test.Setup, Suite: in.Rules.Given.Suite}
	project, err := toolchain.Detect(w.repo.At(in.Work.Base), given)
	if err != nil {
		return err
	}
	finder := newProgramFinder(project)
	for _, c := range attemptCommands(in) {
		if c.Source == sourceCheck { // A worker runs no check, though its agent may.
			continue
		}
		if err := finder.find("it", c.Text); err != nil {
			return err
		}
	}
	select { // An attempt that its run has given up may still be winding down.
	case taskLock <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// attemptCommands returns what an attempt may run, as far as that is known beforehand.
func attemptCommands(in attempt.Input) []Command {
	rules := in.Rules
	return slices.Concat(
		detectedIf(len(rules.Given.Suite) == 0, commandsFrom(sourceSuite, "", rules.Suite...)),
		commandsFrom(sourceCheck, "", rules.Given.Checks...),
		commandsFrom(sourceFormat, "", rules.Given.Format...),
		commandsFrom(sourceCheckpoint, "", rules.Each...),
		taskCommands(rules, in.Task),
		commandsFrom(sourceTask, in.Task.ID, branch.OwedCommands(in.Work.Owed)...),
	)
}

// removeRefs removes those that an attempt has kept, unless the clone has a run of that spec too, whose they may be.
func (w *workerEnv) removeRefs(ctx context.Context, in attempt.Input) {
	if exists(filepath.Join(store.Runs(w.repo), string(in.Spec), store.Trace)) {
		return
	}
	if refs, err := w.repo.Refs.List(ctx, in.Spec.TaskKeepPrefix(in.Task.ID)); err == nil {
		_ = w.repo.Refs.Delete(ctx, refs) // "loop clean --unlanded" gets what is left.
	}
}
