package attempt

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"os"

	"github.com/loop/loop/runner/internal/schedule"

	"github.com/loop/loop/runner/harness/goal"
	"github.com/loop/loop/runner/internal/agent"
	"github.com/loop/loop/runner/internal/store"
	"github.com/loop/loop/runner/internal/sys/secrets"
	"github.com/loop/loop/runner/state"
)

// continuity is how a turn stands to those before it. It follows from the journal alone, and not from GOAL.md as it is now.
type continuity struct {
	// id is that of the last turn if this one resumes it.
	id   string
	goal state.Goal
	// resumes says that the turn takes up one that was cut off in its middle.
	resumes bool
	// goesOn says that the turn finds its worktree and its private folder as the last one left them.
	goesOn bool
	// isFresh says that the turn leaves the conversation and the goal of earlier attempts behind.
	isFresh bool
}

func continuityOf(v *invocation) continuity {
	a := v.a
	if a.needsFreshConversation() {
		return continuity{id: rand.Text(), isFresh: true}
	}
	w := a.Work
	sameAgent := w.Agent == v.permit.Agent // Another agent would know nothing of the last turn.
	wasCutOff := w.Turn != ""
	c := continuity{id: rand.Text()}
	if sameAgent && wasCutOff && agent.Resumes(v.agent) {
		c = continuity{id: w.Turn, resumes: true, goesOn: true}
	}
	if !sameAgent || w.Goal.Status != state.GoalActive {
		return c
	}
	c.goesOn = true
	c.goal = w.Goal
	c.goal.Cap = int(a.Continuations)
	c.goal.Due = false
	switch {
	case len(a.steering().Unread) > 0:
		c.goal.Continuation = 0
	case w.Goal.Due:
		c.goal.Continuation++
	case !wasCutOff:
		c.goal.Continuation = 0
	}
	return c
}

// clearPrivate leaves in a task's private folder only what the turn goes on from.
func (c continuity) clearPrivate(private string) error {
	if !c.goesOn {
		return emptyFolder(private)
	}
	if !c.resumes && c.goal.Continuation == 0 {
		if err := store.ClearRequests(private); err != nil {
			return err
		}
	}
	return os.MkdirAll(private, 0o700)
}

// maxObjectiveRunes bounds what a journal keeps of a goal, and so what a continuation is told of it.
const maxObjectiveRunes = 32_000

// settleGoal reads the goal that a finished turn has left, and decides whether another turn is due. A person who has
// spoken meanwhile, or is being asked, begins a new allowance, so that the cap does not count.
func settleGoal(ctx context.Context, a *attempt, private string) (*state.Goal, error) {
	limit := a.Continuations
	used := a.Work.Goal.Continuation
	if a.out.Outcome == schedule.Asked {
		limit = goal.Off
	} else if limit != goal.Off && len(a.Steer(a.Task.ID).Unread) > len(a.steering().Unread) {
		limit = 1
		used = 0
	}
	g, due, err := limit.Settle(private, used)
	if err != nil || g.Status == "" {
		return &state.Goal{}, err
	}
	mask := secrets.MaskOf(ctx)
	return &state.Goal{
		Status:       state.GoalStatus(g.Status),
		Reason:       fmt.Sprintf("%.1000s", mask.Text(g.Reason)),
		Objective:    fmt.Sprintf("%.*s", maxObjectiveRunes, mask.Text(g.Objective)),
		Continuation: a.Work.Goal.Continuation,
		Cap:          int(a.Continuations),
		Due:          due,
	}, nil
}

// reasonGoalStops says why the goal allows no further turn, or returns "". A person's message overrules the goal.
func reasonGoalStops(a *attempt) string {
	w := a.Work
	switch {
	case len(a.steering().Unread) > 0 || w.Step != state.StepTurn:
		return ""
	case w.Goal.Status == state.GoalBlocked:
		return cmp.Or(w.Goal.Reason, "the agent has set its goal to blocked, and gave no reason")
	case w.Goal.Due && w.Stalled >= agent.MaxUnchangedTurns:
		return fmt.Sprintf("%d turns in a row changed nothing, and the goal is still active", w.Stalled)
	}
	return ""
}
