package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"github.com/loop/loop/runner/internal/fleet"
	"github.com/loop/loop/runner/internal/schedule"
	"github.com/loop/loop/runner/state"
)

const (
	// inboxInterval is how often the inbox is looked at.
	inboxInterval = 50 * time.Millisecond
	// clockInterval is how often the scheduler is asked when nothing has happened, since a pause may be over.
	clockInterval = 250 * time.Millisecond
)

// An executor feeds the scheduler and performs its actions. It decides nothing itself.
//
// It runs on the run's goroutine. Attempts and landings run beside it, on copies of what they need, and come back as calls.
type executor struct {
	run       *run
	scheduler *schedule.Scheduler

	calls      chan func() error
	background int // how many goroutines have yet to come back
	jobs       map[string]jobContext
	rehearsal  rehearsal
}

// A jobContext ends a task's attempt or landing when it is cancelled.
type jobContext struct {
	context.Context
	cancel context.CancelFunc
}

func newExecutor(r *run) *executor {
	return &executor{run: r, scheduler: schedule.New(r.tasks), calls: make(chan func() error), jobs: map[string]jobContext{}}
}

// serve works on tasks until none can go on. After an error, or once ctx
// ends, it still answers the attempts until each has saved its turn.
func (e *executor) serve(ctx context.Context) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	e.connect(ctx)
	release := e.holdConversations()
	defer release()

	err := e.step(ctx, schedule.Rejoin{})
	if err == nil {
		err = e.work(ctx)
	}
	stop()
	for e.background > 0 {
		call := <-e.calls
		err = cmp.Or(err, call())
	}
	return err
}

// work goes on until the run is over, ctx ends, or there is an error.
func (e *executor) work(ctx context.Context) error {
	inbox := time.NewTicker(inboxInterval)
	defer inbox.Stop()
	clock := time.NewTicker(clockInterval)
	defer clock.Stop()

	for ctx.Err() == nil {
		if err := e.advance(ctx); err != nil {
			return err
		}
		if e.isOver() {
			return nil
		}
		if err := e.wait(ctx, inbox.C, clock.C); err != nil {
			return err
		}
	}
	return nil
}

// advance answers input, and starts whatever can start.
func (e *executor) advance(ctx context.Context) error {
	if err := e.run.events.recordSuspensions(); err != nil {
		return err
	}
	if _, err := e.answerInput(ctx); err != nil {
		return err
	}
	if err := e.step(ctx, schedule.Heartbeat{}); err != nil {
		return err
	}
	if err := e.repeat(ctx, schedule.Advance{}); err != nil {
		return err
	}
	if ctx.Err() == nil {
		e.run.alerts.setIdle(e.scheduler.IsIdle())
	}
	return nil
}

func (e *executor) isOver() bool {
	tasks := e.run.tasks
	return e.scheduler.IsIdle() && (!tasks.Linger || tasks.Outcome() == state.Finished)
}

// wait returns once there may be something new to decide.
func (e *executor) wait(ctx context.Context, inbox, clock <-chan time.Time) error {
	for {
		select {
		case call := <-e.calls:
			// Time that was spent suspended must not count in the answer to a call.
			return errors.Join(e.run.events.recordSuspensions(), call())
		case <-inbox:
			if answered, err := e.answerInput(ctx); answered || err != nil {
				return err
			}
		case <-clock:
			return nil
		case <-ctx.Done():
			return nil
		}
	}
}

func (e *executor) answerInput(ctx context.Context) (answered bool, err error) {
	if !e.scheduler.AcceptsInput() {
		return false, nil
	}
	return e.run.readInbox(func(task string) (bool, error) {
		err := e.step(ctx, schedule.InputAnswered{Task: task})
		return e.scheduler.AcceptsInput(), err
	})
}

// step gives the scheduler an input, and does what it says.
func (e *executor) step(ctx context.Context, input schedule.Input) error {
	if ctx.Err() != nil {
		e.scheduler.Step(schedule.Interrupted{}, time.Now())
	}
	return e.apply(ctx, e.scheduler.Step(input, time.Now()))
}

// repeat gives the scheduler an input until it has nothing more to say to it, or ctx ends.
func (e *executor) repeat(ctx context.Context, input schedule.Input) error {
	for ctx.Err() == nil {
		out := e.scheduler.Step(input, time.Now())
		if out.IsEmpty() {
			break
		}
		if err := e.apply(ctx, out); err != nil {
			return err
		}
	}
	return nil
}

func (e *executor) apply(ctx context.Context, out schedule.Output) error {
	if err := e.run.events.record(out.Events...); err != nil {
		return err
	}
	for _, action := range out.Actions {
		if err := e.perform(ctx, action); err != nil {
			return err
		}
	}
	return nil
}

// spawn runs work on a goroutine of its own, and the call that it returns on
// the run's. A panic stops the run in good order, so that a terminal is restored.
func (e *executor) spawn(work func() (then func() error)) {
	e.background++
	go func() {
		var then func() error
		defer func() {
			if p := recover(); p != nil {
				err := fmt.Errorf("this is a bug in loop: %v\n%s", p, debug.Stack())
				then = func() error { return err }
			}
			e.calls <- func() error {
				e.background--
				return then()
			}
		}()
		then = work()
	}()
}

// ask has f run on the run's goroutine, for work in the background.
func ask[T any](e *executor, f func() T) T {
	answer := make(chan T, 1)
	e.calls <- func() error { //nolint:unparam // Every call has this shape.
		answer <- f()
		return nil
	}
	return <-answer
}

// connect lets attempts and landings reach the scheduler, from here or through the dispatcher.
func (e *executor) connect(ctx context.Context) {
	s, env := e.scheduler, e.run.env
	env.Record = func(event state.TaskEvent) error {
		return ask(e, func() error {
			if err := e.checkDiskFor(event); err != nil {
				return err
			}
			return e.step(ctx, schedule.Reported{Events: []state.Event{event}})
		})
	}
	env.Steer = func(task string) schedule.Steering {
		return ask(e, func() schedule.Steering { return s.Steering(task) })
	}
	env.Permit = func(task string, aside state.Phase) schedule.Permit {
		return ask(e, func() schedule.Permit { return s.GrantTurn(task, aside, time.Now()) })
	}
	env.Overdrawn = func(task string) bool {
		return ask(e, func() bool { return s.IsOverdrawn(task, time.Now()) })
	}
	if e.run.dispatcher == nil {
		return
	}
	e.run.dispatcher.Callbacks = fleet.Callbacks{
		TaskState: func(task string) fleet.TaskState {
			return ask(e, func() fleet.TaskState { return taskStateOf(s.State, task) })
		},
		Record: func(events ...state.Event) error {
			return ask(e, func() error { return e.step(ctx, schedule.Reported{Events: events}) })
		},
		Denied: func(task string, aside state.Phase) schedule.Denial {
			return ask(e, func() schedule.Denial { return s.PreviewTurn(task, aside, time.Now()).Denied })
		},
	}
}

// checkDiskFor keeps a turn from starting on a full disk, and what tests showed there from counting as a judgement.
func (e *executor) checkDiskFor(event state.TaskEvent) error {
	switch event.(type) {
	case state.TurnStarted, state.WorkRefused, state.LandingRefused, state.RedSeen, state.FlakySeen, state.HiddenJudged, state.WorkExamined, state.WorkMoved:
		return e.run.checkDisk()
	}
	return nil
}

// holdConversations reserves the worktrees in which agents' conversations can go on, until release is called.
func (e *executor) holdConversations() (release func()) {
	fold, agents := e.run.tasks.State, e.run.env.Agents
	for _, t := range fold.Nodes {
		if dir := t.Work.Home(); dir != "" && mayGoOn(t) {
			agents.Hold(t.ID, dir)
		}
	}
	return func() {
		for _, t := range fold.Nodes {
			agents.Release(t.ID)
		}
	}
}

func mayGoOn(t *state.Task) bool { return !t.Finished() && t.Status != state.Blocked }
