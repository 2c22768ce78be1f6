package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/loop/loop/runner/internal/agent"
	"github.com/loop/loop/runner/internal/attempt"
	"github.com/loop/loop/runner/internal/fleet"
	"github.com/loop/loop/runner/state"
)

// A Fleet is the workers on which a run's turns are taken. Each of them calls [Work].
//
// Where the settings name no agent, each worker uses its own. None need be installed where the run is.
type Fleet struct {
	Server fleet.Server // from remote.Temporal
	Remote string       // the git remote that commits travel through; "" is origin, or the only one
	Label  string       // that a worker must have; "" takes any
	// Patience is how long a worker may be silent before its attempts move to others. 0 is a minute.
	Patience time.Duration
}

// enlist reaches the fleet, in place of choosing agents.
func (r *run) enlist(ctx context.Context) (err error) {
	s := fleet.Settings{Server: r.Fleet.Server, Remote: r.Fleet.Remote, Label: r.Fleet.Label, Patience: cmp.Or(r.Fleet.Patience, time.Minute), Folder: r.folder}
	switch {
	case s.Server.Dial == nil:
		return errors.New("a Fleet needs a Server")
	case s.Patience < time.Second:
		return fmt.Errorf("a worker cannot be given up after %s; allow at least 1s", s.Patience)
	}
	r.workshop.Crew = map[string]agent.Agent{}
	r.dispatcher, err = fleet.Dial(ctx, s, &r.workshop)
	return err
}

// staff finds whoever is to take the turns, and returns the commands of agents that would run here.
func (r *run) staff(ctx context.Context) ([]string, error) {
	if r.Fleet != nil {
		return nil, r.enlist(ctx)
	}
	return r.chooseAgents()
}

// ownAgent is the run's agent as far as a task goes: the one that is named, or else that of the task's last worker.
func (r *run) ownAgent(id string) string {
	if t := r.state.Task(id); t != nil {
		return cmp.Or(r.Config.Agent, t.Posting.Agent)
	}
	return r.Config.Agent
}

func (r *run) standing(id string) fleet.Standing {
	t := r.state.Task(id)
	return fleet.Standing{Work: t.Work, Posting: t.Posting, Tip: r.state.Tip}
}

// recall ends the postings that cannot go on, or else all, and clears their refs away.
func (r *run) recall(ctx context.Context, all bool) error {
	for _, t := range r.state.Nodes {
		if t.Posting.ID == "" || t.Posting.Open() && !t.Finished() && !all {
			continue
		}
		if r.dispatcher != nil {
			r.dispatcher.Recall(ctx, t.Posting.ID)
		}
		if err := r.record(fleet.Closing(t.ID, r.standing(t.ID))...); err != nil {
			return err
		}
	}
	if _, err := (fleet.Sweep{Repo: r.repo, Folder: r.folder, Keep: fleet.Open(r.state)}).Do(ctx); err != nil {
		return r.note("%v", err)
	}
	return nil
}

// buildWithFleet is build, between clearing up after the last run's postings and after its own.
func (r *run) buildWithFleet(ctx context.Context) error {
	d := r.dispatcher
	if d == nil {
		if err := r.recall(ctx, r.hasWork()); err != nil {
			return err
		}
		return r.build(ctx)
	}
	err := r.recall(ctx, d.Moved())
	if err == nil {
		err = d.Begin()
	}
	if err == nil {
		err = r.build(ctx)
	}
	d.Settle()
	last, cancel := context.WithTimeout(context.WithoutCancel(ctx), fleet.LastWords)
	defer cancel()
	return errors.Join(err, r.recall(last, false))
}

func (r *run) hangUp() {
	if r.dispatcher != nil {
		r.dispatcher.Close()
	}
}

// rejoin lets the dispatcher ask the coordinator, and takes up the attempts that outlived the last run.
// That comes before any other start, and heeds no limit, since they hold the slots that other tasks would wait for.
func (c *coordinator) rejoin(ctx context.Context) error {
	if c.dispatcher == nil {
		return nil
	}
	c.dispatcher.Desk = fleet.Desk{
		Standing: func(id string) fleet.Standing { return ask(c, func() fleet.Standing { return c.standing(id) }) },
		Record:   func(events ...state.Event) error { return ask(c, func() error { return c.relay(events) }) },
		Denied: func(id string, aside state.Phase) attempt.Denial {
			return ask(c, func() attempt.Denial {
				c.asides[id] = aside
				return c.permit(c.state.Task(id), aside).Denied
			})
		},
	}
	for _, t := range c.state.Nodes {
		if !t.Posting.Open() {
			continue
		}
		if t.Status == state.Pending && c.wanted(t.ID) { // any other is only heard out, and then held
			if err := c.record(c.opening(t.ID)); err != nil {
				return err
			}
		}
		if t.Posting.Turn != 0 {
			c.grant(t.ID, "")
		}
		ctx, cancel := context.WithCancel(ctx)
		c.jobs[t.ID] = job{ctx, cancel}
		c.attempt(t.ID, 0)
	}
	return nil
}

// relay journals what comes from a worker. A turn that has ended, or is given up, has no more claim on the budget.
func (c *coordinator) relay(events []state.Event) error {
	for _, event := range events {
		if e, ok := event.(state.AttemptPosted); ok && e.Posting.Turn == 0 {
			delete(c.promised, e.Task)
		}
	}
	return c.record(events...)
}

// runAttempt has an attempt's turns taken here, or by the fleet.
func (c *coordinator) runAttempt(ctx context.Context, in attempt.Input) (attempt.Output, error) {
	if c.dispatcher != nil {
		return c.dispatcher.Attempt(ctx, in)
	}
	return c.workshop.Run(ctx, in)
}
