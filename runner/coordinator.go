package runner

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"time"

	"github.com/loop/loop/dag"
	"github.com/loop/loop/runner/internal/attempt"
	"github.com/loop/loop/runner/state"
)

const (
	mostErrors = 3 // of the environment in a row, which leave a task waiting
	inboxPace  = 50 * time.Millisecond
)

// A coordinator is the one goroutine that decides. Attempts and landings run
// beside it on copies of what they need, and come back to it as steps.
type coordinator struct {
	*run
	schedule   *dag.Scheduler            // nil once input has changed what is ready
	pace       pace                      // that the schedule goes by
	steps      chan func() error         // each is run by the coordinator
	workers    int                       // goroutines that have yet to come back
	jobs       map[string]job            // by task, from its start until it is settled
	queue      []string                  // tasks that are ready to land
	alone      map[string]bool           // those of them that a train has left behind
	promised   map[string]float64        // what each turn that is under way may cost
	denied     map[string]attempt.Denial // the tasks that wait for an agent or a budget
	asides     map[string]state.Phase    // of the turn that each task last asked for
	considered string                    // the last tip for which a rebuild was started, or found needless
	landing    bool
	passedOver bool // a task that is ready waits for one that names the same file or resource
	untended   bool // input has asked for something in git
}

// A job ends its task's work when it is cancelled.
type job struct {
	context.Context
	cancel context.CancelFunc
}

// newCoordinator returns one that the run's workshop reports to.
func newCoordinator(r *run) *coordinator {
	c := &coordinator{
		run: r, steps: make(chan func() error), jobs: map[string]job{}, alone: map[string]bool{}, untended: true,
		promised: map[string]float64{}, denied: map[string]attempt.Denial{}, asides: map[string]state.Phase{},
	}
	r.workshop.Record = func(e state.TaskEvent) error { return ask(c, func() error { return c.report(e) }) }
	r.workshop.Steer = func(id string) attempt.Steering { return ask(c, func() attempt.Steering { return c.steering(id) }) }
	r.workshop.Permit = func(id string, aside state.Phase) attempt.Permit {
		return ask(c, func() attempt.Permit { return c.grant(id, aside) })
	}
	r.workshop.Overdrawn = func(id string) bool {
		return ask(c, func() bool { return c.overdrawn(c.state.Task(id), time.Now()) != "" })
	}
	return c
}

// report records a worker's event. What tests showed on a full disk is no judgement.
func (c *coordinator) report(e state.TaskEvent) error {
	switch e.(type) {
	case state.TurnEnded:
		delete(c.promised, e.TaskID())
	case state.TurnStarted, state.WorkRefused, state.LandingRefused, state.RedSeen, state.FlakySeen, state.HiddenJudged:
		if err := c.checkDisk(); err != nil {
			return err
		}
	}
	return c.record(e)
}

// coordinate works on tasks until none can go on. After an error, or once ctx
// ends, it still serves the workers until each has saved its turn.
func (r *run) coordinate(ctx context.Context) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	c := newCoordinator(r)
	for _, t := range r.state.Nodes {
		if dir := t.Work.Home(); dir != "" && !t.Finished() && t.Status != state.Blocked {
			r.workshop.Agents.Hold(t.ID, dir) // so that its conversation can go on
		}
	}
	defer func() {
		for _, t := range r.state.Nodes {
			r.workshop.Agents.Release(t.ID)
		}
	}()
	inbox := time.NewTicker(inboxPace)
	defer inbox.Stop()

	var first error
	err := c.rejoin(ctx)
	var looked time.Time // at the state, for whether there is anything left to wait for
	over := func() bool {
		changed := !r.state.Last.Equal(looked)
		looked = r.state.Last
		return !r.Linger || changed && r.outcome() == state.Finished
	}
	for {
		if err == nil && ctx.Err() == nil {
			err = c.advance(ctx)
			c.rest(c.workers == 0 && !c.awaitsAgent())
		}
		if err != nil && first == nil {
			first = err
			stop()
		}
		if c.workers == 0 && (ctx.Err() != nil || r.idle && over()) {
			return first
		}
		select {
		case step := <-c.steps:
			err = step()
		case <-inbox.C:
		}
	}
}

// advance answers input, and starts whatever can start.
func (c *coordinator) advance(ctx context.Context) error {
	if !c.windingDown() {
		if err := c.readInbox(c.heed); err != nil {
			return err
		}
	}
	if c.untended && !c.landing {
		c.untended, c.schedule = false, nil
		if err := c.tend(ctx, c.hasJob); err != nil {
			return err
		}
	}
	if err := errors.Join(c.tick(), c.wake()); err != nil {
		return err
	}
	c.landNext()
	if err := c.startReady(ctx); err != nil {
		return err
	}
	return c.rebuild(ctx)
}

// heed interrupts a task that input has ended or taken. Further input waits until its turn is saved.
func (c *coordinator) heed(id string) bool {
	c.untended, c.schedule = true, nil
	if j, working := c.jobs[id]; working && c.state.Task(id).Status != state.Running {
		j.cancel()
		if i := slices.Index(c.queue, id); i >= 0 {
			c.queue = slices.Delete(c.queue, i, i+1)
			c.release(id)
		}
	}
	return !c.windingDown()
}

func (c *coordinator) hasJob(id string) bool {
	_, has := c.jobs[id]
	return has
}

func (c *coordinator) windingDown() bool {
	for _, j := range c.jobs {
		if j.Err() != nil {
			return true
		}
	}
	return false
}

// spawn runs work on a goroutine of its own, and the step that it returns on the
// coordinator's. A panic stops the run in good order, so that a terminal is restored.
func (c *coordinator) spawn(work func() (then func() error)) {
	c.workers++
	go func() {
		var then func() error
		defer func() {
			if p := recover(); p != nil {
				err := fmt.Errorf("this is a bug in loop: %v\n%s", p, debug.Stack())
				then = func() error { return err }
			}
			c.steps <- func() error {
				c.workers--
				return then()
			}
		}()
		then = work()
	}()
}

// ask has the coordinator run f for a worker.
func ask[T any](c *coordinator, f func() T) T {
	answer := make(chan T, 1)
	c.steps <- func() error { //nolint:unparam // a step's shape
		answer <- f()
		return nil
	}
	return <-answer
}

func (c *coordinator) startReady(ctx context.Context) error {
	if c.schedule == nil {
		graph, err := c.plan.Graph()
		if err != nil {
			return err
		}
		c.pace = c.observePace()
		c.schedule = graph.ScheduleWeighted(
			func(id string) bool { return c.state.Task(id).Done() || !c.wanted(id) },
			func(id string) int { return c.pace.of(c.likeness(c.state.Task(id))) },
		)
	}
	for !c.state.Paused && len(c.jobs) < c.Config.Jobs {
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
