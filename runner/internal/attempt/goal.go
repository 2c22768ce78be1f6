package attempt

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"

	"github.com/loop/loop/runner/harness/goal"
	"github.com/loop/loop/runner/internal/agent"
	"github.com/loop/loop/runner/internal/store"
	"github.com/loop/loop/runner/internal/sys/secrets"
	"github.com/loop/loop/runner/state"
)

// A stage is how the next turn stands to those before it. It follows from the journal alone, and not from GOAL.md as it is now.
type stage struct {
	id      string
	goal    state.Goal
	resumes bool // a turn that was cut off, in its middle
	goesOn  bool // it finds its worktree and its private folder as the last one left them
}

func (a *attempt) stage(p Permit) stage {
	w := a.Work
	s := stage{id: w.Turn, resumes: w.Turn != "" && w.Agent == p.Agent && agent.Resumes(a.taker)}
	if !s.resumes {
		s.id = rand.Text()
	}
	s.goesOn = s.resumes
	if w.Goal.Status == state.GoalActive && w.Agent == p.Agent { // another agent would know nothing of it
		s.goal, s.goesOn = w.Goal, true
	}
	switch g := &s.goal; {
	case len(a.steering.Unread) > 0 || !g.Due && w.Turn == "":
		g.Continuation = 0
	case g.Due:
		g.Continuation++
	}
	if s.goal.Status != "" {
		s.goal.Cap = int(a.Continuations)
		s.goal.Due = false
	}
	return s
}

// goalOf returns the goal that a turn begins with. Whether it is given a new one depends on its tools.
func (a *attempt) goalOf(s stage) state.Goal {
	if s.goal.Status == "" && agent.BeginsWithGoal(a.taker) {
		return state.Goal{Status: state.GoalActive, Objective: a.objective(a.ask()), Cap: int(a.Continuations)}
	}
	return s.goal
}

func (a *attempt) objective(k ask) string { return fmt.Sprintf("%s (%s)", k.now, a.Task.Title) }

// clearPrivate leaves in a task's private folder only what the turn goes on from.
func (s stage) clearPrivate(private string) error {
	var err error
	switch {
	case s.resumes, s.goal.Continuation > 0:
	case s.goesOn:
		err = store.ClearRequests(private)
	default:
		err = os.RemoveAll(private)
	}
	return errors.Join(err, os.MkdirAll(private, 0o700))
}

// longestObjective bounds what a journal keeps of a goal, and so what a continuation is told of it.
const longestObjective = 32_000

// settle reads the goal that a finished turn has left, and decides whether another is due. A person who has
// spoken meanwhile, or is being asked, begins a new allowance, so that the cap does not count.
func (a *attempt) settle(ctx context.Context, private string) (*state.Goal, error) {
	n, limit := a.Work.Goal.Continuation, a.Continuations
	counted := n
	if a.stop.Outcome == Asked {
		limit = goal.Off
	} else if limit != goal.Off && len(a.Steer(a.Task.ID).Unread) > len(a.steering.Unread) {
		limit, counted = 1, 0
	}
	g, due, err := limit.Settle(private, counted)
	if err != nil || g.Status == "" {
		return &state.Goal{}, err
	}
	mask := secrets.MaskOf(ctx)
	return &state.Goal{
		Status: state.GoalStatus(g.Status), Reason: fmt.Sprintf("%.1000s", mask.Text(g.Reason)),
		Objective: fmt.Sprintf("%.*s", longestObjective, mask.Text(g.Objective)), Continuation: n, Cap: int(a.Continuations), Due: due,
	}, nil
}

// goalStops says why the goal allows no further turn, or returns "". A person's message overrules it.
func (a *attempt) goalStops() string {
	switch w := a.Work; {
	case len(a.steering.Unread) > 0 || w.Step != state.StepTurn:
	case w.Goal.Status == state.GoalBlocked:
		return cmp.Or(w.Goal.Reason, "the agent has set its goal to blocked, and gave no reason")
	case w.Goal.Due && w.Stalled >= agent.MostUnchanged:
		return fmt.Sprintf("%d turns in a row changed nothing, and the goal is still active", w.Stalled)
	}
	return ""
}
