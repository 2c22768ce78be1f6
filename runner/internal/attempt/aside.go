package attempt

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"

	"github.com/loop/loop/runner/internal/agent"
	"github.com/loop/loop/runner/internal/sys/disk"
	"github.com/loop/loop/runner/internal/sys/pool"
	"github.com/loop/loop/runner/internal/sys/secrets"
	"github.com/loop/loop/runner/prompt"
	"github.com/loop/loop/runner/state"
)

// An aside describes a turn that is not part of the work. It has a fresh context, and a worktree and a private folder
// of its own, of which nothing is kept.
type aside struct {
	phase  state.Phase
	commit string
	// try, if set, is the number of the attempt that the agent is told, in place of that of the work.
	try int
	// secret keeps what the turn does out of the log and the journal.
	secret bool
	// mayFail says that a turn which fails or times out has merely given no answer, unless the cause is one to wait for.
	mayFail bool
	ask     func(context.Context, prompter) (ask, error)
	// conclude reads what a turn that is over has left. The fault says why the turn came to no end, if it did not.
	conclude func(t agent.Turn, fault string, ended *state.TurnEnded)
}

// takeAside has an agent take a turn aside.
func takeAside(ctx context.Context, a *attempt, s aside) (err error) {
	v, err := newInvocation(a, s.phase)
	if err != nil {
		return err
	}
	owner := a.Task.ID + "." + string(s.phase)
	slot := a.Agents.Hold(owner, "")
	private := a.Aside(a.Task.ID, s.phase)
	defer func() {
		err = errors.Join(err, os.RemoveAll(private))
		if a.Rules.Hidden { // Otherwise the next holder's reset is enough, and spares a set-up.
			err = errors.Join(err, slot.Wipe(context.WithoutCancel(ctx)))
		}
		a.Agents.Release(owner)
	}()
	if err := slot.Prepare(ctx, s.commit, a.log); err != nil {
		return err
	}
	if err := emptyFolder(private); err != nil {
		return err
	}
	v.setUp(slot, private)
	v.turn.Phase = s.phase
	if s.phase == state.PhasePlan {
		v.turn.Task = string(a.Spec)
	}
	v.turn.Attempt = cmp.Or(s.try, v.turn.Attempt)
	v.turn.Unattended = true
	if s.secret {
		v.turn.Activity = io.Discard
	}
	unequip, err := v.equip(ctx, string(s.phase))
	if err != nil {
		return err
	}
	defer unequip()
	if err := s.writePrompt(ctx, v); err != nil {
		return err
	}
	return s.run(ctx, v)
}

func (s aside) writePrompt(ctx context.Context, v *invocation) error {
	p := v.prompter()
	k, err := s.ask(ctx, p)
	if err != nil {
		return err
	}
	v.turn.Request = p.phrase(k, string(s.phase))
	v.turn.Objective = p.objective(k)
	v.turn.Brief, err = p.briefAside()
	return err
}

// run has the agent pursue its goal to the end, as one turn in the journal.
func (s aside) run(ctx context.Context, v *invocation) error {
	a := v.a
	if err := a.record(state.TurnStarted{Of: a.of, Aside: s.phase, Agent: v.permit.Agent, Model: v.permit.Model}); err != nil {
		return err
	}
	v.agent = agent.WithContinuations(v.agent, a.Continuations, func() string {
		tree, _ := pool.Snapshot(ctx, a.Repo, v.turn.Dir) // Without a snapshot, no progress shows.
		return tree
	})
	result, err := v.run(ctx)
	if s.secret {
		for i := range result.Denials {
			result.Denials[i].What = "a call of the turn for hidden tests" // Its words may quote them.
		}
	}
	ended := state.TurnEnded{Of: a.of, Aside: s.phase, Usage: result.Usage, Denials: result.Denials}
	if err != nil {
		ended.Error = secrets.MaskOf(ctx).Text(err.Error())
	}
	switch {
	case err != nil && s.mayFail && isAgentsOwnFailure(ctx, err):
		s.conclude(v.turn, "failed: "+ended.Error, &ended)
		err = nil
	case err != nil:
	case result.Blocked != "":
		s.conclude(v.turn, "came to no end: "+result.Blocked, &ended)
	default:
		s.conclude(v.turn, "", &ended)
	}
	return errors.Join(err, a.record(ended))
}

// isAgentsOwnFailure reports whether a turn's error is not that of a pause, a budget, the disk, the prompts or a stop.
func isAgentsOwnFailure(ctx context.Context, err error) bool {
	_, isUnavailable := errors.AsType[*agent.Unavailable](err)
	_, isOfPrompts := errors.AsType[prompt.Failure](err)
	isOfMeans := errors.Is(err, agent.ErrSpent) || errors.Is(err, disk.ErrFull)
	return ctx.Err() == nil && !isUnavailable && !isOfPrompts && !isOfMeans
}

func emptyFolder(dir string) error {
	if err := os.RemoveAll(dir); err != nil {
		return err
	}
	return os.MkdirAll(dir, 0o700)
}
