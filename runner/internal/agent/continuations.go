package agent

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/loop/loop/runner/harness/goal"
	"github.com/loop/loop/runner/internal/store"
	"github.com/loop/loop/runner/internal/sys/secrets"
	"github.com/loop/loop/runner/state"
)

// BeginsWithGoal reports whether an agent is given an active goal. Any other has one only if it writes that itself.
func BeginsWithGoal(a Agent) bool {
	b, ok := a.(builtin)
	return ok && b.toolForFile(store.GoalFile) != "" // Without that tool, the goal could never end.
}

// Continuation returns what is added to a request when its goal is still active.
func Continuation(a Agent, private, objective string) string {
	text := "\n" + goal.Goal{Status: goal.Active, Objective: objective}.Prompt()
	if place := Place(a, private, store.GoalFile); place != "" {
		text += "Write the status to " + place + ".\n"
	}
	return text
}

// MaxUnchangedTurns is how many turns in a row may change nothing before no more are taken.
const MaxUnchangedTurns = 3

// WithContinuations returns an agent whose turn includes the continuations that its goal asks for. It is for turns that no journal
// follows; a task's own continuations are recorded one by one. They end once progress keeps returning the same.
func WithContinuations(a Agent, limit goal.Cap, progress func() string) Agent {
	return continuingAgent{a, limit, progress}
}

type continuingAgent struct {
	Agent
	limit    goal.Cap
	progress func() string
}

func (p continuingAgent) Take(ctx context.Context, first Turn) (Result, error) {
	var total Result
	if err := os.RemoveAll(filepath.Join(first.Private, store.GoalFile)); err != nil {
		return total, err
	}
	t := first
	lastProgress := ""
	unchanged := 0
	for continuations := 0; ; continuations++ {
		before := total.Usage
		if first.Meter != nil {
			t.Meter = func(u state.Usage) { first.Meter(before.Plus(u)) }
		}
		result, err := p.Agent.Take(ctx, t)
		total.Conversation = result.Conversation
		total.Usage = before.Plus(result.Usage)
		total.Denials = state.AddDenials(total.Denials, result.Denials...)
		if err != nil || hasPrivateFile(t, store.Question) {
			return total, err
		}
		g, again, err := p.limit.Settle(t.Private, continuations)
		if !again {
			total.Blocked = whyBlocked(ctx, t, g, err)
			return total, nil
		}
		progress := p.progress() + g.Objective
		if progress == lastProgress {
			unchanged++
		} else {
			lastProgress = progress
			unchanged = 0
		}
		if unchanged == MaxUnchangedTurns {
			return total, nil
		}
		t.Conversation = result.Conversation
		t.Request = first.Request + Continuation(p.Agent, t.Private, g.Objective)
		t.Objective = ""
		t.MaxCost = max(0, first.MaxCost-total.Usage.CostUSD)
		if first.MaxCost > 0 && t.MaxCost == 0 {
			return total, ErrSpent
		}
	}
}

// whyBlocked returns why a goal is blocked or cannot be read, and says so in the turn's activity. Otherwise it returns "".
func whyBlocked(ctx context.Context, t Turn, g goal.Goal, unreadable error) string {
	reason := "the goal is blocked: " + cmp.Or(g.Reason, "no reason was given")
	if unreadable != nil {
		reason = unreadable.Error()
	} else if g.Status != goal.Blocked {
		return ""
	}
	reason = oneLine(secrets.MaskOf(ctx).Text(reason))
	fmt.Fprintln(t.Activity, reason)
	return reason
}

// hasPrivateFile reports whether a file is in a turn's private folder.
func hasPrivateFile(t Turn, file string) bool {
	_, err := os.Lstat(filepath.Join(t.Private, file))
	return err == nil
}
