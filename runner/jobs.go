package runner

import (
	"context"
	"fmt"
	"time"

	"github.com/loop/loop/runner/internal/attempt"
	"github.com/loop/loop/runner/state"
)

// start begins or resumes a task. One that cannot is never finished in the schedule, and so holds its descendants.
func (c *coordinator) start(ctx context.Context, id string) error {
	if t := c.state.Task(id); t.Status != state.Pending || t.Attested || c.hasJob(id) {
		return nil
	}
	if reason := c.needsPerson(id); reason != "" {
		return c.record(state.TaskWaiting{Of: state.Of{Task: id}, Reason: reason})
	}
	if err := c.record(c.opening(c.task(id))); err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	c.jobs[id] = job{ctx, cancel}
	c.attempt(id, 0)
	return nil
}

func (c *coordinator) attempt(id string, delay time.Duration) {
	t, j := c.state.Task(id), c.jobs[id]
	in := attempt.Input{
		Spec: c.name, Task: c.task(id), Work: t.Work, Rules: c.rules(),
		Attempts: c.Config.Attempts, TurnLimit: c.Config.Timeouts.Turn,
	}
	if t.Work.Behind && len(c.state.Unmet(t)) == 0 {
		in.Onto = c.state.Tip
	}
	for _, dep := range t.DependsOn {
		if d := c.state.Task(dep); d.Status == state.Landed || d.Status == state.Ticked {
			in.Dependencies = append(in.Dependencies, attempt.Dependency{ID: d.ID, Title: d.Title, Commit: d.Commit})
		}
	}
	c.spawn(func() func() error {
		select {
		case <-time.After(delay):
		case <-j.Done():
		}
		out, err := c.workshop.Run(j, in)
		return func() error { return c.attempted(id, out, err) }
	})
}

func (c *coordinator) attempted(id string, out attempt.Output, err error) error {
	switch of := (state.Of{Task: id}); {
	case c.state.Task(id).Status != state.Running, err != nil && c.jobs[id].Err() != nil:
		c.release(id) // a person has ended it, or the whole run
	case err != nil:
		return c.stumble(id, err)
	case out.Blocked != "":
		return c.settle(state.TaskBlocked{Of: of, Reason: out.Blocked})
	case out.Waiting != "":
		return c.settle(state.TaskWaiting{Of: of, Reason: out.Waiting})
	case out.Question != "":
		return c.settle(state.TaskWaiting{Of: of, Reason: out.Question, Awaiting: state.AwaitingAnswer})
	case out.Yielded:
		return c.settle(state.TaskYielded{Of: of})
	default:
		c.queue = append(c.queue, id)
	}
	return nil
}

// stumble tries a task again after an error of the environment, a little later each time.
func (c *coordinator) stumble(id string, cause error) error {
	of := state.Of{Task: id}
	if err := c.record(state.TaskStumbled{Of: of, Error: cause.Error()}); err != nil {
		return err
	}
	errs := c.state.Task(id).Work.Errors
	if errs >= mostErrors {
		return c.settle(state.TaskWaiting{Of: of, Reason: fmt.Sprintf("%v (%d errors in a row; mend that, and retry)", cause, errs)})
	}
	c.attempt(id, time.Duration(errs)*time.Second)
	return nil
}

// settle records why a task stops, and frees its job.
func (c *coordinator) settle(e state.TaskEvent) error {
	err := c.record(e)
	c.release(e.TaskID())
	return err
}

// release frees a task's job, and its worktree unless its conversation will go on there.
func (c *coordinator) release(id string) {
	c.jobs[id].cancel()
	delete(c.jobs, id)
	t := c.state.Task(id)
	if t.Work.Conversation.ID == "" || t.Finished() || t.Status == state.Blocked {
		c.workshop.Agents.Release(id)
	}
	if t.Status == state.Landed && c.schedule != nil {
		c.schedule.Finish(id)
	} else {
		c.schedule, c.untended = nil, true
	}
}

// landNext tries the first task in the queue. Landings go one at a time, so each is tested on the true tip.
func (c *coordinator) landNext() {
	if len(c.queue) == 0 || c.landing {
		return
	}
	id := c.queue[0]
	c.queue, c.landing = c.queue[1:], true
	l, j := c.run.landing(id), c.jobs[id]
	c.spawn(func() func() error {
		verdict, err := l.Try(j)
		return func() error {
			c.landing = false
			return c.tried(id, verdict, err)
		}
	})
}

func (c *coordinator) tried(id string, verdict state.TaskEvent, err error) error {
	t := c.state.Task(id)
	if err != nil || t.Status != state.Running {
		return c.attempted(id, attempt.Output{}, err)
	}
	landed, passed := verdict.(state.TaskLanded)
	switch {
	case !passed:
		err = c.record(verdict)
		c.attempt(id, 0)
	case len(c.state.OpenSubTasks(id)) > 0, len(t.Unread) > 0: // input came while it was being tested
		c.attempt(id, 0)
	default:
		err = c.land(c.jobs[id], landed)
		c.release(id)
	}
	return err
}
