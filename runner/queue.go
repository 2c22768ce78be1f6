package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/loop/loop/runner/internal/attempt"
	"github.com/loop/loop/runner/internal/landing"
	"github.com/loop/loop/runner/internal/schedule"
	"github.com/loop/loop/runner/state"
)

// landNext tries the first task in the queue, with all that can join it in a train. Only
// one landing or train is under way at a time, so that each is tested on the true tip.
func (c *coordinator) landNext() {
	if len(c.queue) == 0 || c.landing {
		return
	}
	train := c.nextTrain()
	c.queue = slices.DeleteFunc(c.queue, func(id string) bool {
		return slices.ContainsFunc(train, func(l *landing.Landing) bool { return l.Task.ID == id })
	})
	c.landing = true
	if len(train) > 1 {
		c.dispatch(train)
		return
	}
	id := train[0].Task.ID
	j := c.jobs[id]
	delete(c.alone, id)
	c.spawn(func() func() error {
		verdict, err := train[0].Try(j)
		return func() error {
			c.landing = false
			return c.tried(id, verdict, err)
		}
	})
}

func (c *coordinator) nextTrain() (train landing.Train) {
	for _, id := range c.queue {
		l := c.run.landing(id)
		switch couples := l.Couples() && !c.alone[id]; {
		case !couples && len(train) == 0:
			return landing.Train{l}
		case couples && len(train) < cmp.Or(c.Config.Test.SuiteEvery, len(c.queue)):
			train = append(train, l)
		}
	}
	return train
}

func (c *coordinator) tried(id string, verdict state.TaskEvent, err error) error {
	if err != nil || c.state.Task(id).Status != state.Running {
		return c.attempted(id, attempt.Output{}, err)
	}
	switch {
	case commitOf(verdict) == "":
		err = c.report(verdict)
		if err == nil {
			c.attempt(id, 0)
		}
	case c.hasInput(id):
		c.attempt(id, 0)
	default:
		err = c.land(c.jobs[id], verdict)
		c.release(id)
	}
	return err
}

// hasInput reports whether a task was given more to do while it was being tested.
func (c *coordinator) hasInput(id string) bool {
	return len(c.state.OpenSubTasks(id))+len(c.state.Task(id).Unread) > 0
}

// dispatch tries a train, until the job of any of its tasks ends.
func (c *coordinator) dispatch(train landing.Train) {
	ctx, stop := context.WithCancel(c.jobs[train[0].Task.ID])
	var ids []string
	for _, l := range train {
		ids = append(ids, l.Task.ID)
		context.AfterFunc(c.jobs[l.Task.ID], stop) // every job ends
	}
	c.spawn(func() func() error {
		defer stop()
		arrival, err := train.Try(ctx)
		if err != nil && ctx.Err() == nil { // whichever task meets it again will be told
			fmt.Fprintf(train[0].Log, "the train has failed: %v\n", err)
			arrival.Alone = ids
		}
		return func() error {
			c.landing = false
			return c.arrived(ids, arrival)
		}
	})
}

// arrived lands a train, unless a person has had a say in one of its tasks. What does not land goes to the front of the queue.
func (c *coordinator) arrived(ids []string, a landing.Arrival) (err error) {
	ended := func(id string) bool { return c.state.Task(id).Status != state.Running || c.jobs[id].Err() != nil }
	var landed []state.TaskEvent
	for _, e := range a.Landed {
		landed = append(landed, e)
		if ended(e.Task) || c.hasInput(e.Task) {
			landed = nil
			break
		}
	}
	if len(landed) > 0 {
		err = c.land(c.jobs[landed[0].TaskID()], landed...)
	}
	var again []string
	for _, id := range ids {
		switch {
		case err != nil || ended(id):
			c.release(id)
		case c.hasInput(id):
			c.attempt(id, 0)
		default:
			again = append(again, id)
			c.alone[id] = slices.Contains(a.Alone, id)
		}
	}
	c.queue = append(again, c.queue...)
	return err
}

// commitOf returns where a verdict would have the branch, or "" if it is no landing.
func commitOf(verdict state.TaskEvent) string {
	switch e := verdict.(type) {
	case state.TaskLanded:
		return e.Commit
	case state.ReworkLanded:
		return e.Commit
	}
	return ""
}

// land journals the intents, moves the branch to the last of the landings, and journals those.
func (r *run) land(ctx context.Context, landings ...state.TaskEvent) error {
	var begun, done []state.Event
	for _, e := range landings {
		begun = append(begun, state.LandingBegun{Of: state.Of{Task: e.TaskID()}, Commit: commitOf(e)})
		done = append(done, e)
	}
	if err := r.record(begun...); err != nil {
		return err
	}
	last := landings[len(landings)-1]
	why := "land " + r.state.Task(last.TaskID()).Name()
	if len(landings) > 1 {
		why += fmt.Sprintf(" and %d before it", len(landings)-1)
	}
	if err := r.moveBranch(context.WithoutCancel(ctx), r.state.Tip, commitOf(last), why); err != nil {
		return err
	}
	project, err := r.projectAt(commitOf(last))
	if err != nil {
		return err
	}
	r.project = project
	if err := r.record(done...); err != nil || len(r.state.Debts) == 0 || r.plan.Node(schedule.Debt) != nil {
		return err
	}
	planned, err := r.replan(r.spec) // a task that was planned as another kind has left tests owed
	return errors.Join(err, r.record(planned))
}
