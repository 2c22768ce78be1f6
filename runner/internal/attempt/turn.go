package attempt

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/loop/loop/runner/internal/agent"
	"github.com/loop/loop/runner/internal/branch"
	"github.com/loop/loop/runner/internal/proof"
	"github.com/loop/loop/runner/internal/store"
	"github.com/loop/loop/runner/internal/sys/pool"
	"github.com/loop/loop/runner/internal/sys/proc"
	"github.com/loop/loop/runner/internal/sys/secrets"
	"github.com/loop/loop/runner/internal/toolchain"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

// turn has the agent work once, and saves whatever it leaves.
func (a *attempt) turn(ctx context.Context) error {
	p, err := a.permit("")
	if err != nil {
		return err
	}
	s := a.stage(p)
	if n := s.goal.Continuation; n > 0 {
		a.heading("%s turn, attempt %d of %d, continuation %d", a.Work.Phase, a.Work.Failures+1, a.Attempts, n)
	} else {
		a.heading("%s turn, attempt %d of %d", a.Work.Phase, a.Work.Failures+1, a.Attempts)
	}
	t, err := a.prepareTurn(ctx, p, s)
	if err != nil {
		return err
	}
	unequip, err := a.equip(ctx, t, a.sections()...)
	if err != nil {
		return err
	}
	defer unequip()
	s.goal = a.goalOf(s)
	t, err = a.prompted(t, s.goal)
	if err != nil {
		return err
	}
	if err := a.record(state.TurnStarted{Of: a.of, Worktree: t.Dir, Agent: p.Agent, Model: p.Model, Turn: s.id, Goal: s.goal}); err != nil {
		return err
	}
	result, turnErr := a.take(ctx, a.taker, t)
	ended, errGoal := a.ending(ctx, t, result, turnErr)
	if err := a.record(ended); err != nil {
		return err
	}
	switch refused, err := a.save(context.WithoutCancel(ctx)); {
	case err != nil:
		return err
	case refused && (ended.TimedOut || errGoal != nil): // one turn uses one attempt
		return nil
	case ended.TimedOut: // it was paid for in full, so it cannot be free to repeat
		return a.refuse(&state.Refusal{Reason: "the turn " + turnErr.Error(), Detail: a.Work.Refusal.Detail})
	case errGoal != nil && a.stop.Outcome != Asked:
		return a.refuse(&state.Refusal{Reason: secrets.MaskOf(ctx).Text(errGoal.Error()), Detail: a.Work.Refusal.Detail})
	}
	return turnErr
}

// ending gathers what a turn has left in its private folder. The error is for a goal that cannot be read.
func (a *attempt) ending(ctx context.Context, t agent.Turn, result agent.Result, turnErr error) (ended state.TurnEnded, errGoal error) {
	ended = state.TurnEnded{
		Of: a.of, Conversation: result.Conversation, Usage: result.Usage, TimedOut: errors.Is(turnErr, proc.ErrTimeout), Plea: readPlea(ctx, t),
		Denials: result.Denials,
	}
	if turnErr != nil {
		ended.Error = secrets.MaskOf(ctx).Text(turnErr.Error())
	} else {
		question, _ := os.ReadFile(filepath.Join(t.Private, store.Question))
		if asked := strings.TrimSpace(secrets.MaskOf(ctx).Text(string(question))); asked != "" {
			a.stop = Output{Outcome: Asked, Reason: fmt.Sprintf("%.4000s", asked)}
			ended.Error = "the agent has a question"
			fmt.Fprintf(a.log, "the agent asks: %s\n", a.stop.Reason)
		}
		ended.Read = len(a.steering.Unread)
		ended.Goal, errGoal = a.settle(ctx, t.Private)
	}
	if t.Phase != state.PhaseReview {
		return ended, errGoal
	}
	ended.Verdict = new(readVerdict(ctx, t))
	goesOn := a.Work.Goal.Status == state.GoalActive && !ended.TimedOut
	if ended.Goal != nil {
		goesOn = ended.Goal.Due
	}
	if !goesOn { // each review has a fresh context
		ended.Conversation = state.Conversation{}
	}
	return ended, errGoal
}

// prepareTurn puts the work so far into the task's worktree.
func (a *attempt) prepareTurn(ctx context.Context, p Permit, s stage) (agent.Turn, error) {
	commit, err := a.toHand(ctx, s)
	if err != nil {
		return agent.Turn{}, err
	}
	slot := a.Agents.Hold(a.Task.ID, a.Work.Home())
	if s.goesOn {
		slot.Reclaim()
	}
	// If the agent broke the set-up, it needs the worktree in order to mend it.
	err = slot.Prepare(ctx, commit, a.log)
	if _, setupFails := errors.AsType[*pool.SetupError](err); err != nil && (!setupFails || a.Work.Head == a.Work.Base) {
		return agent.Turn{}, err
	}
	private := a.Private(a.Task.ID)
	if err := s.clearPrivate(private); err != nil {
		return agent.Turn{}, err
	}
	t := a.turnIn(slot, private, p)
	a.handed = commit
	t.Conversation = a.Work.Conversation
	t.ID = s.id
	t.Messages = len(a.steering.Unread)
	t.Memory = a.Memory(a.Task.ID)
	if a.Work.Phase == state.PhaseReview {
		return t, a.writeChanges(ctx, private)
	}
	return t, nil
}

// prompted returns a turn with what its agent is told.
func (a *attempt) prompted(t agent.Turn, g state.Goal) (_ agent.Turn, err error) {
	t.Request, err = a.request(t)
	if err != nil {
		return t, err
	}
	if g.Continuation == 0 {
		t.Objective = g.Objective
	} else {
		t.Request += agent.Continuation(a.taker, t.Private, g.Objective)
	}
	t.Brief, err = a.brief(t)
	return t, err
}

// toHand returns the commit that a turn is given. Unless it goes on from the last, that has the frozen files as they will be judged.
func (a *attempt) toHand(ctx context.Context, s stage) (string, error) {
	if a.Work.Phase == state.PhaseRed || a.Work.Head == a.Work.Start || s.goesOn {
		return a.withOwed(ctx, a.Work.Head)
	}
	if setAside, err := a.Repo.Changes(a.Work.Start, a.Work.Head); err != nil {
		return "", err
	} else if len(setAside) == 0 {
		return a.withOwed(ctx, a.Work.Start)
	}
	c, err := a.candidate(ctx, func(file string) bool { return a.stepsAreOpen() && toolchain.MayHoldSteps(file) })
	if err != nil {
		return "", err
	}
	return a.withOwed(ctx, c.commit)
}

// test runs commands on a commit in a worktree that no agent uses. What fails is tried again, unless it is the task's own.
func (a *attempt) test(ctx context.Context, commit string, commands []string, own ...string) (pool.Result, error) {
	return a.try(ctx, commit, commands, a.Rules.TaskRetries(a.Task, own))
}

// confirm is test for a run that should fail: what does is tried once more, since a flaky failure is no red.
func (a *attempt) confirm(ctx context.Context, commit string, commands []string) (pool.Result, error) {
	return a.try(ctx, commit, commands, proof.RetryOnce)
}

func (a *attempt) try(ctx context.Context, commit string, commands []string, doubt func(string) int) (pool.Result, error) {
	r, err := a.Judges.Try(ctx, pool.Trial{
		Owner: a.Task.ID, Base: a.Work.Base, Commit: commit, Commands: commands, Log: a.evidence(), Doubt: doubt,
		Excused: a.Rules.Excused(a.Work.Red.Tests),
		Afresh:  a.Work.Refusal.Reason != "", // a pass may be what was refused, as when a test did not run
	})
	if len(r.Flaky) > 0 && err == nil {
		err = a.record(state.FlakySeen{Of: a.of, Tests: r.Flaky})
	}
	return r, err
}

// commands returns the task's test, as far as it is known yet.
func (a *attempt) commands() []string {
	if len(a.Work.Red.Commands) > 0 {
		return a.Work.Red.Commands
	}
	if len(a.Work.Green.Commands) > 0 {
		return a.Work.Green.Commands
	}
	commands := a.Rules.Commands(a.Task, nil)
	if len(commands) == 0 && a.Task.Kind == specs.Check && a.Role != state.RoleReview {
		return branch.OwedCommands(a.Work.Owed)
	}
	return commands
}
