package runner

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/loop/loop/dag"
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
	graph    *dag.Graph
	tasks    map[string]specs.Task
	workshop attempt.Workshop
	journal  *journal.Journal
	state    *state.Run
	tips     tips // as the run found them
}

// preflight checks what needs no journal, and writes nothing.
func preflight(ctx context.Context, o Options) (*run, error) {
	switch {
	case o.Spec == nil || o.Cache == "":
		return nil, errors.New("a run needs a Spec and a Cache folder")
	case o.Spec.Has(specs.Error):
		return nil, fmt.Errorf(`%s has errors; "loop plan" shows them`, o.Spec.Path)
	}
	r := &run{Options: o, tasks: tasksByID(o.Spec)}
	for _, id := range o.Only {
		if _, known := r.tasks[id]; !known {
			return nil, unknownTask(o.Spec, id)
		}
	}
	err := o.Config.Validate()
	if err != nil {
		return nil, err
	}
	if r.graph, err = o.Spec.Graph(); err != nil {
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
	for i := 0; i < len(events) && err == nil; i++ {
		err = r.record(events[i])
	}
	return err
}

// admit makes the last checks before anything runs, and gets consent.
func (r *run) admit(ctx context.Context) error {
	for _, id := range r.Only {
		missing := slices.DeleteFunc(r.graph.Ancestors(id), func(a string) bool { return r.state.Task(a).Done() || r.wanted(a) })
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
	worker, command, err := agent.Choose(r.Config, r.repo.Root)
	if err != nil {
		return err
	}
	r.workshop.Agent = worker
	if err := r.agree(command); err != nil {
		return err
	}
	for _, id := range r.Only {
		t := r.state.Task(id)
		if judgedOut := t.Status == state.Waiting && t.Work.Errors == 0 && t.Work.Step == state.StepJudge; judgedOut || t.Status == state.Blocked {
			lesson := t.Work.Refusal
			lesson.Reason = "An earlier try at this task was given up, and you start afresh. In the end: " + t.Reason
			if err := r.record(state.TaskReset{Of: state.Of{Task: id}, Reason: "it was " + string(t.Status), Lesson: lesson}); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *run) wanted(id string) bool { return len(r.Only) == 0 || slices.Contains(r.Only, id) }

// open returns the tasks that this run may come to work on.
func (r *run) open() []specs.Task {
	held := r.state.Holders()
	return slices.DeleteFunc(slices.Clone(r.Spec.Tasks), func(task specs.Task) bool {
		t := r.state.Task(task.ID)
		stuck := t.Status == state.Blocked || held[t.ID] != nil && held[t.ID].Status == state.Blocked
		return t.Done() || !r.wanted(t.ID) || stuck && len(r.Only) == 0
	})
}

// needsPerson says why a task cannot start without a person, or returns "".
func (r *run) needsPerson(id string) string {
	if t := r.state.Task(id); t.Displaces != "" && t.Work.Phase == "" && !slices.Contains(r.Only, id) {
		return fmt.Sprintf("%q landed under this id: tick its box if that is the same task, or build it with --only %s", t.Displaces, id)
	}
	return attempt.NeedsPerson(r.tasks[id])
}

func (r *run) rules() judge.Rules {
	return judge.Rules{Document: r.document, Suite: r.Config.Test.Suite, TestFiles: r.Config.Test.Files, Baseline: r.state.Baseline}
}
