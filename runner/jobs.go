package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"time"

	"github.com/loop/loop/runner/internal/agent"
	"github.com/loop/loop/runner/internal/attempt"
	"github.com/loop/loop/runner/internal/report"
	"github.com/loop/loop/runner/internal/sys/disk"
	"github.com/loop/loop/runner/state"
)

// start begins or resumes a task. One that cannot is never finished in the schedule, and so holds its descendants.
func (c *coordinator) start(ctx context.Context, id string) error {
	if t := c.state.Task(id); t.Status != state.Pending || t.Attested || c.hasJob(id) || c.isCarried(t) {
		return nil
	}
	if reason := c.needsPerson(id); reason != "" {
		e := state.TaskWaiting{Of: state.Of{Task: id}, Reason: reason}
		if t := c.state.Task(id); t.NeedsApproval() && t.Displaces == "" {
			e.Awaiting = state.AwaitingApproval
		}
		return c.record(e)
	}
	if c.contends(id) {
		c.passedOver = true
		return nil
	}
	opening := c.opening(id)
	if t := c.state.Task(id); cmp.Or(t.Work.Step, opening.Step) == state.StepTurn && t.Work.Unsaved == "" {
		if d := c.permit(t, "").Denied; d != (attempt.Denial{}) { // before it takes a base, which would only grow old
			c.asides[id] = ""
			return c.deny(id, d)
		}
	}
	opening.Batch = c.batchBehind(c.state.Task(id))
	if err := c.record(opening); err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	c.jobs[id] = job{ctx, cancel}
	c.attempt(id, 0)
	return nil
}

func (c *coordinator) attempt(id string, delay time.Duration) {
	t, j := c.state.Task(id), c.jobs[id]
	in := c.input(id)
	if t.Work.Behind && len(c.state.Unmet(t)) == 0 {
		in.Onto = c.state.Tip
	}
	before := t.DependsOn
	switch t.Role {
	case state.RoleVerification, state.RoleDebt:
		before = nil
		in.Verified = c.state.Verification
	case state.RoleReview:
		before = nil
		for _, task := range c.state.Tasks {
			before = append(before, task.ID)
		}
	case state.RoleGate:
		before = t.Covers
	}
	for _, dep := range before {
		if d := c.state.Task(dep); d.Role == "" && (d.Status == state.Landed || d.Status == state.Ticked) {
			in.Dependencies = append(in.Dependencies, attempt.Dependency{ID: d.ID, Title: d.Title, Commit: d.Commit})
		}
	}
	spec := c.spec
	c.spawn(func() func() error {
		if in.Role == "" { // this reads the design, which the coordinator must not wait for
			in.Task.Cited = spec.Excerpts(in.Task)
		}
		select {
		case <-time.After(delay):
		case <-j.Done():
		}
		out, err := c.runAttempt(j, in)
		return func() error { return c.attempted(id, out, err) }
	})
}

func (c *coordinator) attempted(id string, out attempt.Output, err error) error {
	if err := c.checkBranch(context.WithoutCancel(c.jobs[id]), c.state.Tip); err != nil {
		c.release(id)
		return err
	}
	delete(c.promised, id)
	if v := c.state.Verification; v.By == id {
		_ = report.LastOf(c.repo, c.name).Write(v) // only "loop scenarios" would miss it
	}
	switch of := (state.Of{Task: id}); {
	case c.state.Task(id).Status != state.Running, err != nil && c.jobs[id].Err() != nil:
		c.release(id) // a person has ended it, or the whole run
	case err != nil:
		return c.stumble(id, err)
	case out.Outcome == attempt.Denied:
		defer c.release(id)
		return c.deny(id, out.Denial)
	case out.Outcome == attempt.Blocked:
		return c.settle(state.TaskBlocked{Of: of, Reason: out.Reason})
	case out.Outcome == attempt.Asked:
		return c.settle(state.TaskWaiting{Of: of, Reason: out.Reason, Awaiting: state.AwaitingAnswer})
	case out.Outcome == attempt.Reviewed:
		events, err := c.takeFindings(c.state.Task(id), out.Findings)
		if err == nil {
			err = c.record(events...)
		}
		c.release(id)
		return err
	case out.Outcome == attempt.NeedsApproval:
		return c.settle(state.TaskWaiting{Of: of, Reason: out.Reason, Awaiting: state.AwaitingApproval})
	case out.Outcome == attempt.Idle:
		return c.settle(state.TaskDropped{Of: of, Status: state.Skipped, By: "loop, which knows of no files that its tasks changed", Cause: state.DroppedAsIdle})
	case out.Outcome == attempt.Yielded:
		return c.settle(state.TaskYielded{Of: of})
	case out.Outcome == attempt.Ready:
		c.queue = append(c.queue, id)
	}
	return nil
}

// stumble tries a task again after an error of the environment, a little later each time.
func (c *coordinator) stumble(id string, cause error) error {
	if u, refused := errors.AsType[*agent.Unavailable](cause); refused {
		u.Detail = c.mask.Text(u.Detail)
		return c.refused(id, u)
	}
	if err := c.checkDisk(); err != nil || errors.Is(cause, disk.ErrFull) { // no other task would fare better
		c.release(id)
		return cmp.Or(err, cause)
	}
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
	delete(c.alone, id)
	t := c.state.Task(id)
	if t.Work.Conversation.ID == "" || t.Finished() || t.Status == state.Blocked {
		c.workshop.Agents.Release(id)
	}
	// Where there are checkpoints, a landing may send one that had passed back to be run.
	if t.Status == state.Landed && c.schedule != nil && len(c.state.Nodes) == len(c.state.Tasks) && !c.passedOver && len(t.Work.Batch) == 0 {
		c.schedule.Finish(id)
		if !maps.Equal(c.pace, c.observePace()) {
			c.schedule = nil
		}
	} else {
		c.schedule, c.passedOver, c.untended = nil, false, c.untended || t.Status != state.Landed || len(t.Work.Batch) > 0
	}
}
