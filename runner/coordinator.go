package runner

import (
	"context"
	"fmt"
	"time"

	"github.com/loop/loop/dag"
	"github.com/loop/loop/runner/internal/attempt"
	"github.com/loop/loop/runner/internal/landing"
	"github.com/loop/loop/runner/state"
)

// mostErrors is how many errors of the environment in a row leave a task waiting.
const mostErrors = 3

// A coordinator is the one goroutine that decides. Attempts and landings run
// beside it on copies of what they need, and come back to it as steps.
type coordinator struct {
	*run
	schedule *dag.Scheduler
	steps    chan func() error // each is run by the coordinator
	workers  int               // goroutines that have yet to come back
	active   int               // tasks that hold a job, from their start until they are settled
	queue    []string          // tasks that are ready to land; the first is landing
}

// coordinate works on tasks until none can go on. After an error, or once ctx
// ends, it still serves the workers until each has saved its turn.
func (r *run) coordinate(ctx context.Context) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	c := &coordinator{run: r, steps: make(chan func() error)}
	c.schedule = r.graph.Schedule(func(id string) bool { return r.state.Task(id).Done() || !r.wanted(id) })
	r.workshop.Record = c.recordForWorker
	for _, t := range r.state.Tasks {
		if dir := t.Work.Conversation.Worktree; dir != "" && t.Status == state.Pending {
			r.workshop.Agents.Hold(t.ID, dir) // so that its conversation can go on
		}
	}

	var first error
	for err := c.startReady(ctx); ; err = c.advance(ctx) {
		if err != nil && first == nil {
			first = err
			stop()
		}
		if c.workers == 0 {
			return first
		}
	}
}

// advance runs one step that a worker has sent, and starts what that made ready.
func (c *coordinator) advance(ctx context.Context) error {
	if err := (<-c.steps)(); err != nil {
		return err
	}
	return c.startReady(ctx)
}

// spawn runs work on a goroutine of its own, and the step that it returns on the coordinator's.
func (c *coordinator) spawn(work func() (then func() error)) {
	c.workers++
	go func() {
		then := work()
		c.steps <- func() error {
			c.workers--
			return then()
		}
	}()
}

func (c *coordinator) recordForWorker(e state.TaskEvent) error {
	recorded := make(chan error, 1)
	c.steps <- func() error {
		err := c.record(e)
		recorded <- err
		return err
	}
	return <-recorded
}

func (c *coordinator) startReady(ctx context.Context) error {
	for ctx.Err() == nil && c.active < c.Config.Jobs {
		id, ok := c.schedule.Next()
		if !ok {
			break
		}
		if err := c.start(ctx, id); err != nil {
			return err
		}
	}
	return nil
}

// start begins or resumes a task. One that cannot is never finished in the schedule, and so holds its descendants.
func (c *coordinator) start(ctx context.Context, id string) error {
	of := state.Of{Task: id}
	if c.state.Task(id).Status == state.Blocked {
		return nil
	}
	if reason := c.needsPerson(id); reason != "" {
		return c.record(state.TaskWaiting{Of: of, Reason: reason})
	}
	phase, step := attempt.Opening(c.tasks[id].Kind)
	if err := c.record(state.TaskStarted{Of: of, Base: c.state.Tip, Phase: phase, Step: step, Failing: c.state.Baseline.Failing}); err != nil {
		return err
	}
	c.active++
	c.attempt(ctx, id, 0)
	return nil
}

func (c *coordinator) attempt(ctx context.Context, id string, delay time.Duration) {
	t := c.state.Task(id)
	in := attempt.Input{
		Spec: c.name, Task: c.tasks[id], Work: t.Work, Rules: c.rules(),
		Attempts: c.Config.Attempts, TurnLimit: c.Config.Timeouts.Turn,
	}
	for _, dep := range t.DependsOn {
		d := c.state.Task(dep)
		in.Dependencies = append(in.Dependencies, attempt.Dependency{ID: d.ID, Title: d.Title, Commit: d.Commit})
	}
	c.spawn(func() func() error {
		select {
		case <-time.After(delay):
		case <-ctx.Done():
		}
		out, err := c.workshop.Run(ctx, in)
		return func() error { return c.attempted(ctx, id, out, err) }
	})
}

func (c *coordinator) attempted(ctx context.Context, id string, out attempt.Output, err error) error {
	switch of := (state.Of{Task: id}); {
	case err != nil:
		return c.stumble(ctx, id, err)
	case out.Blocked != "":
		return c.settle(state.TaskBlocked{Of: of, Reason: out.Blocked})
	case out.Waiting != "":
		return c.settle(state.TaskWaiting{Of: of, Reason: out.Waiting})
	}
	if c.queue = append(c.queue, id); len(c.queue) == 1 {
		c.landNext(ctx)
	}
	return nil
}

// stumble tries a task again after an error of the environment, a little later each time.
func (c *coordinator) stumble(ctx context.Context, id string, cause error) error {
	if ctx.Err() != nil {
		return nil //nolint:nilerr // the cause is the run's own end
	}
	of := state.Of{Task: id}
	if err := c.record(state.TaskStumbled{Of: of, Error: cause.Error()}); err != nil {
		return err
	}
	errs := c.state.Task(id).Work.Errors
	if errs >= mostErrors {
		return c.settle(state.TaskWaiting{Of: of, Reason: fmt.Sprintf("%v (%d errors in a row; mend that, and run again)", cause, errs)})
	}
	c.attempt(ctx, id, time.Duration(errs)*time.Second)
	return nil
}

// settle records how a task ends for this run, and frees its job.
func (c *coordinator) settle(e state.TaskEvent) error {
	c.active--
	c.workshop.Agents.Release(e.TaskID())
	return c.record(e)
}

// landNext tries the first task in the queue. Landings go one at a time, so each is tested on the true tip.
func (c *coordinator) landNext(ctx context.Context) {
	if len(c.queue) == 0 || ctx.Err() != nil {
		return
	}
	id := c.queue[0]
	l := landing.Landing{
		Repo: c.repo, Judges: c.workshop.Judges, Log: c.workshop.Log(id), Spec: c.name, Rules: c.rules(),
		Task: c.tasks[id], Work: c.state.Task(id).Work, Tip: c.state.Tip,
	}
	c.spawn(func() func() error {
		verdict, err := l.Try(ctx)
		return func() error {
			if err := c.tried(ctx, id, verdict, err); err != nil {
				return err
			}
			c.queue = c.queue[1:]
			c.landNext(ctx)
			return nil
		}
	})
}

func (c *coordinator) tried(ctx context.Context, id string, verdict state.TaskEvent, err error) error {
	if err != nil {
		return c.stumble(ctx, id, err)
	}
	landed, passed := verdict.(state.TaskLanded)
	if !passed {
		if err := c.record(verdict); err != nil {
			return err
		}
		c.attempt(ctx, id, 0)
		return nil
	}
	if err := c.record(state.LandingBegun{Of: landed.Of, Commit: landed.Commit}); err != nil {
		return err
	}
	if err := c.moveBranch(context.WithoutCancel(ctx), c.state.Tip, landed.Commit, "land task "+id); err != nil {
		return err
	}
	c.schedule.Finish(id)
	return c.settle(landed)
}
