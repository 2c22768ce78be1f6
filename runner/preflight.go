package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/loop/loop/runner/command"
	"github.com/loop/loop/runner/config"
	"github.com/loop/loop/runner/harness/goal"
	"github.com/loop/loop/runner/internal/agent"
	"github.com/loop/loop/runner/internal/agent/standing"
	"github.com/loop/loop/runner/internal/attempt"
	"github.com/loop/loop/runner/internal/fleet"
	"github.com/loop/loop/runner/internal/proof"
	"github.com/loop/loop/runner/internal/schedule"
	"github.com/loop/loop/runner/internal/store"
	"github.com/loop/loop/runner/internal/store/journal"
	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/internal/sys/pool"
	"github.com/loop/loop/runner/internal/sys/secrets"
	"github.com/loop/loop/runner/internal/toolchain"
	"github.com/loop/loop/runner/prompt"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

// A run is one call of Run. All of it belongs to the goroutine that made the call.
type run struct {
	Options
	site
	asked     map[string]bool // with Only: the nodes that the run is for
	workshop  attempt.Workshop
	toolbox   agent.Toolbox
	prompts   prompt.File
	ruleFiles standing.Files
	hook      git.Hook // that runs before each landing, if any
	journal   *journal.Journal
	state     *state.Run
	tips      tips // as the run found them
	notifier  notifier
	mask      secrets.Mask
	idle      bool              // nothing can go on without a person
	project   toolchain.Project // as the branch has it

	dispatcher *fleet.Dispatcher // once the Fleet has been reached
}

// preflight checks what needs no journal, and writes nothing.
func preflight(ctx context.Context, o Options) (*run, error) {
	switch {
	case o.Spec == nil || o.Cache == "":
		return nil, errors.New("a run needs a Spec and a Cache folder")
	case o.Spec.Has(specs.Error):
		return nil, fmt.Errorf(`%s has errors; "loop plan" shows them`, o.Spec.Path)
	}
	if o.Commands == nil {
		o.Commands = command.NewRegistry()
	}
	r := &run{Options: o, toolbox: agent.Toolbox{Kit: o.Kit}, mask: secrets.MaskOf(ctx)}
	own := o.Config
	if o.Fleet != nil { // only the workers need know it
		own.Agent = ""
	}
	err := own.Validate()
	if err != nil {
		return nil, err
	}
	r.site, err = locate(ctx, o.Spec)
	if err != nil {
		return nil, err
	}
	if err := r.repo.CheckUsable(ctx); err != nil {
		return nil, err
	}
	r.Config.Test, err = pool.RelativeTest(ctx, r.repo, r.Config.Test)
	if err != nil {
		return nil, err
	}
	if !r.Config.Worktrees.SkipHooks {
		r.hook, err = r.repo.Checkout.PreCommit(ctx)
		if err != nil {
			return nil, err
		}
	}
	return r, r.equip()
}

func unknownTask(spec *specs.Spec, id string) error {
	return fmt.Errorf(`%s has no task %q; "loop status" lists its tasks, checkpoints and gates`, spec.Path, id)
}

// equip lays out the workshop, all but its agent.
func (r *run) equip() error {
	cache, err := filepath.Abs(r.Cache)
	folder := store.SpecFolder(store.Cache(cache, r.repo), r.name)
	agents := pool.New(r.repo, folder, store.Agents, r.withIgnoredDocuments(r.Config))
	judges := pool.New(r.repo, folder, store.Judges, r.Config)
	r.workshop = attempt.Workshop{
		Repo: r.repo, Agents: agents, Judges: judges,
		TaskFiles: store.TaskFiles(folder),
		Log:       func(log store.LogName) io.Writer { return r.mask.Messages(store.LogFile(log.Path(r.folder))) },
		Record:    func(e state.TaskEvent) error { return r.record(e) },
	}
	return err
}

// admit makes the last checks before anything runs, and gets consent.
func (r *run) admit(ctx context.Context) error {
	graph, err := r.plan.Graph()
	if err != nil {
		return err
	}
	r.asked = map[string]bool{}
	for _, id := range r.Only {
		if r.plan.Node(id) == nil {
			return unknownTask(r.spec, id)
		}
		r.asked[id] = true
		for _, above := range graph.Ancestors(id) { // a checkpoint on the way cannot be left out
			r.asked[above] = r.asked[above] || r.plan.Node(above).Role != ""
		}
	}
	if err := r.record(r.choose()...); err != nil {
		return err
	}
	for _, id := range r.Only {
		missing := slices.DeleteFunc(graph.Ancestors(id), func(a string) bool { return r.state.Task(a).Done() || r.wanted(a) })
		if len(missing) > 0 && !r.state.Task(id).Done() {
			return fmt.Errorf("%s waits for %s; add --only %s", r.plan.Node(id).Name(), strings.Join(missing, ", "), strings.Join(missing, ","))
		}
	}
	if !r.hasWork() {
		return nil
	}
	if err := r.checkBranchIsFree(ctx); err != nil {
		return err
	}
	if err := r.checkSuite(); err != nil {
		return err
	}
	programs, err := r.staff(ctx)
	if err != nil {
		return err
	}
	if err := r.readPrompts(); err != nil {
		return err
	}
	if err := r.readStandingRules(ctx); err != nil {
		return err
	}
	if r.Announce != nil {
		r.Announce(r.terms())
	}
	setup, err := r.workshop.Judges.SetupCommands(r.tips.start)
	if err != nil {
		return err
	}
	if err := r.consent().require(r.commands(programs, setup, true)); err != nil {
		return err
	}
	for _, id := range r.Only {
		if t := r.state.Task(id); t.Status == state.Blocked || judgedOut(t) {
			if err := r.record(restart(t)); err != nil {
				return err
			}
		}
	}
	return nil
}

// readPrompts takes them from the user's checkout, and never from an agent's tree.
func (r *run) readPrompts() error {
	prompts, err := r.toolbox.Prompts(r.Config, r.repo.Root)
	if err == nil {
		r.prompts = prompts
	}
	return err
}

// wanted reports whether the run is for a node. A sub-task goes with its parent, and a finding with its review.
func (r *run) wanted(id string) bool {
	n := r.plan.Node(id)
	return len(r.Only) == 0 || r.asked[id] || n != nil && (r.wanted(n.Parent) || r.asked[n.Task.Finding])
}

// unfinished returns the nodes that this run may come to work on, if a person so decides.
func (r *run) unfinished() []*schedule.Node {
	return slices.DeleteFunc(slices.Clone(r.plan.Nodes), func(n *schedule.Node) bool { return r.state.Task(n.ID).Done() || !r.wanted(n.ID) })
}

// open returns the nodes that are reason enough to start.
func (r *run) open() []*schedule.Node {
	held := r.state.Holders()
	return slices.DeleteFunc(r.unfinished(), func(n *schedule.Node) bool {
		t := r.state.Task(n.ID)
		cause := cmp.Or(held[t.ID], t)
		stuck := cause.Status == state.Blocked && len(r.Only) == 0 || cause.Status == state.Cancelled || cause.Awaiting.Lasts()
		return t.Finished() || stuck && !r.Linger
	})
}

// needsPerson says why a task cannot start without a person, or returns "".
func (r *run) needsPerson(id string) string {
	t := r.state.Task(id)
	if t.Work.Phase != "" { // a person has taken it up
		return ""
	}
	if t.Displaces != "" && !slices.Contains(r.Only, id) {
		return fmt.Sprintf("%q landed under this id, and is stale: tick its box if that is the same task, or build it with --only %s", t.Displaces, id)
	}
	return r.input(id).NeedsPerson()
}

func (r *run) rules() proof.Rules {
	return proof.Rules{
		Document: r.document, TestingPlan: r.testingPlan, Given: r.given(), TestFiles: r.Config.Test.Files, Baseline: r.state.Baseline,
		Rows: proof.Rows(r.spec), Each: r.plan.EachLanding, Strict: r.Config.Require == config.RedGreen, Hidden: r.Config.HiddenTests,
	}.For(r.project)
}

// input returns what an attempt at a node is told, apart from what has landed before it.
func (r *run) input(id string) attempt.Input {
	t := r.state.Task(id)
	work := t.Work
	if work.Phase == "" {
		work.Owed = r.owedTo(id)
	}
	task := r.asShown(r.withBatch(r.task(id), r.batchOf(t)), t.Role)
	return attempt.Input{
		Spec: r.name, Task: task, Companions: r.documents[min(1, len(r.documents)):], Role: t.Role, Rework: t.Rejection != "" && !t.Attested, Work: work, Rules: r.rules(),
		Others: r.othersMayPay(t), ByPerson: r.Config.Exceptions == config.Person,
		Attempts: r.Config.Attempts, TurnLimit: r.Config.Timeouts.Turn, IdleLimit: r.Config.Timeouts.Idle,
		Continuations: goal.Cap(r.Config.Continuations), Prompts: r.prompts, Standing: r.ruleFiles,
	}
}

// asShown returns a task as its agent reads it. No path in it leads out of the worktree.
func (r *run) asShown(task specs.Task, role state.Role) specs.Task {
	task.Text = r.spec.Relative(task.Text)
	task.Cited = slices.Concat(r.forWorkers(role), task.Cited)
	return task
}
