package runner

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/loop/loop/runner/command"
	"github.com/loop/loop/runner/internal/agent"
	"github.com/loop/loop/runner/internal/attempt"
	"github.com/loop/loop/runner/internal/detect"
	"github.com/loop/loop/runner/internal/journal"
	"github.com/loop/loop/runner/internal/judge"
	"github.com/loop/loop/runner/internal/logfile"
	"github.com/loop/loop/runner/internal/pool"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

// A run is one call of Run. All of it belongs to the goroutine that made the call.
type run struct {
	Options
	site
	tasks    map[string]specs.Task
	workshop attempt.Workshop
	journal  *journal.Journal
	state    *state.Run
	tips     tips // as the run found them
	idle     bool // nothing can go on without a person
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
	r := &run{Options: o}
	err := o.Config.Validate()
	if err != nil {
		return nil, err
	}
	if r.site, err = locate(ctx, o.Spec); err != nil {
		return nil, err
	}
	if err := r.repo.CheckUsable(ctx); err != nil {
		return nil, err
	}
	if len(r.Config.Test.Suite) == 0 {
		r.Config.Test.Suite = detect.Suite(r.repo.Root)
	}
	return r, r.equip()
}

func unknownTask(spec *specs.Spec, id string) error {
	return fmt.Errorf(`%s has no task %q; "loop plan" lists its tasks`, spec.Path, id)
}

// equip lays out the workshop, all but its agent.
func (r *run) equip() error {
	cache, err := filepath.Abs(r.Cache)
	sum := sha256.Sum256([]byte(r.repo.Common))
	folder := filepath.Join(cache, fmt.Sprintf("%s-%x", filepath.Base(r.repo.Root), sum[:4]), string(r.name))
	worktrees := func(name string) *pool.Pool {
		return &pool.Pool{Repo: r.repo, Folder: folder, Name: name, Setup: r.Config.Test.Setup, Limit: r.Config.Timeouts.Test}
	}
	r.workshop = attempt.Workshop{
		Repo: r.repo, Agents: worktrees("agent"), Judges: worktrees("judge"),
		Private: func(task string) string { return filepath.Join(folder, "tasks", task) },
		Log:     func(task string) io.Writer { return logfile.Writer(r.logPath(task)) },
		Record:  func(e state.TaskEvent) error { return r.record(e) },
	}
	return err
}

// takeOver locks the journal, and brings the state up to date: with the last run, the user's changes and the inbox.
func (r *run) takeOver(ctx context.Context, patience time.Duration) (err error) {
	if r.journal, r.state, err = journal.Open(ctx, r.folder, patience); err != nil {
		return err
	}
	r.adopt(r.state)
	r.tasks = tasksByID(r.spec)
	if err = errors.Join(r.leaveTrace(), r.catchUp(ctx)); err == nil {
		err = r.readInbox(nil)
	}
	if err != nil {
		return errors.Join(err, r.journal.Close())
	}
	return nil
}

// catchUp saves what a dead run left in its worktrees, and takes in what has changed since.
func (r *run) catchUp(ctx context.Context) (err error) {
	if old := r.state.Document; old != "" && old != r.document {
		if _, err := os.Stat(filepath.Join(r.repo.Root, old)); err == nil {
			return fmt.Errorf("%s and %s would both land on %s; rename one of their folders", r.document, old, r.name.Branch())
		}
	}
	for _, t := range r.state.Tasks {
		if t.Work.Unsaved == "" {
			continue
		}
		in := attempt.Input{Spec: r.name, Task: specs.Task{ID: t.ID, Title: t.Title}, Work: t.Work}
		if err := r.workshop.Salvage(ctx, in); err != nil && !errors.Is(err, attempt.ErrWorktreeLost) {
			return fmt.Errorf("cannot save the last turn of task %s: %w; mend or remove %s", t.ID, err, t.Work.Unsaved)
		}
	}
	if r.tips, err = r.site.tips(ctx); err != nil {
		return err
	}
	events, err := r.reconcile(ctx, r.state, r.tips)
	if err != nil {
		return err
	}
	return r.record(events...)
}

// admit makes the last checks before anything runs, and gets consent.
func (r *run) admit(ctx context.Context) error {
	graph, err := r.spec.Graph()
	if err != nil {
		return err
	}
	for _, id := range r.Only {
		if r.state.Task(id) == nil {
			return unknownTask(r.spec, id)
		}
		missing := slices.DeleteFunc(graph.Ancestors(id), func(a string) bool { return r.state.Task(a).Done() || r.wanted(a) })
		if len(missing) > 0 && !r.state.Task(id).Done() {
			return fmt.Errorf("task %s waits for %s; add --only %s", id, strings.Join(missing, ", "), strings.Join(missing, ","))
		}
	}
	if len(r.open()) == 0 {
		return nil
	}
	if err := r.checkBranchIsFree(ctx); err != nil {
		return err
	}
	if len(r.Config.Test.Suite) == 0 {
		return errors.New(`no test runner was found; name the command that tests the project as "suite" under "test" in loop.yaml ("loop init" writes one)`)
	}
	worker, program, err := agent.Choose(r.Config, r.repo.Root)
	if err != nil {
		return err
	}
	r.workshop.Agent = worker
	if err := r.agree(program); err != nil {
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

// wanted reports whether the run is for a task. A sub-task goes with its parent.
func (r *run) wanted(id string) bool {
	return len(r.Only) == 0 || slices.Contains(r.Only, id) || r.tasks[id].Parent != "" && r.wanted(r.tasks[id].Parent)
}

// unfinished returns the tasks that this run may come to work on, if a person so decides.
func (r *run) unfinished() []specs.Task {
	return slices.DeleteFunc(slices.Clone(r.spec.Tasks), func(t specs.Task) bool { return r.state.Task(t.ID).Done() || !r.wanted(t.ID) })
}

// open returns the tasks that are reason enough to start.
func (r *run) open() []specs.Task {
	held := r.state.Holders()
	return slices.DeleteFunc(r.unfinished(), func(task specs.Task) bool {
		t := r.state.Task(task.ID)
		cause := cmp.Or(held[t.ID], t)
		stuck := cause.Status == state.Blocked && len(r.Only) == 0 || cause.Status == state.Cancelled || cause.Awaiting != ""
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
		return fmt.Sprintf("%q landed under this id: tick its box if that is the same task, or build it with --only %s", t.Displaces, id)
	}
	return attempt.NeedsPerson(r.task(id))
}

func (r *run) rules() judge.Rules {
	return judge.Rules{Document: r.document, Suite: r.Config.Test.Suite, TestFiles: r.Config.Test.Files, Baseline: r.state.Baseline}
}
