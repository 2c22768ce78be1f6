package attempt

import (
	"context"
	"errors"
	"fmt"

	"github.com/loop/loop/runner/internal/schedule"

	"github.com/loop/loop/runner/internal/agent"
	"github.com/loop/loop/runner/internal/sys/pool"
	"github.com/loop/loop/runner/internal/sys/proc"
	"github.com/loop/loop/runner/internal/sys/secrets"
	"github.com/loop/loop/runner/state"
)

var turnStep = step{
	isDue: func(a *attempt) bool { return a.Work.Step == state.StepTurn },
	run:   takeTurn,
}

// A workTurn is a turn in the task's own worktree, whose changes are saved.
type workTurn struct {
	*invocation
	continuity
	// given is the commit that the worktree began on.
	given string
	// inheritedNotes has what a turn that was cut off has left.
	inheritedNotes []string
}

// takeTurn has the agent work once, and saves whatever it leaves.
func takeTurn(ctx context.Context, a *attempt) error {
	v, err := newInvocation(a, "")
	if err != nil {
		return err
	}
	t := &workTurn{invocation: v, continuity: continuityOf(v)}
	heading := fmt.Sprintf("%s turn, attempt %d of %d", a.Work.Phase, a.Work.Failures+1, a.Attempts)
	if n := t.goal.Continuation; n > 0 {
		heading += fmt.Sprintf(", continuation %d", n)
	}
	if t.isFresh {
		heading += ", in a fresh conversation"
	}
	a.heading("%s", heading)
	if err := t.prepare(ctx); err != nil {
		return err
	}
	unequip, err := t.equip(ctx, a.promptSections()...)
	if err != nil {
		return err
	}
	defer unequip()
	if err := t.writePrompt(); err != nil {
		return err
	}
	started := state.TurnStarted{Of: a.of, Worktree: t.turn.Dir, Agent: t.permit.Agent, Model: t.permit.Model, Turn: t.id, Goal: t.goal, Fresh: t.isFresh}
	if err := a.record(started); err != nil {
		return err
	}
	result, turnErr := t.run(ctx)
	return t.finish(ctx, result, turnErr)
}

// prepare puts the work so far into the task's worktree.
func (t *workTurn) prepare(ctx context.Context) error {
	a := t.a
	given, err := a.trees.forTurn(ctx, t.goesOn)
	if err != nil {
		return err
	}
	t.given = given
	slot := a.Agents.Hold(a.Task.ID, a.Work.Home())
	if t.goesOn {
		slot.Reclaim()
	}
	err = slot.Prepare(ctx, given, a.log)
	// If the agent broke the set-up, it needs the worktree in order to fix it.
	_, isSetupError := errors.AsType[*pool.SetupError](err)
	brokenByAgent := isSetupError && a.Work.Head != a.Work.Base
	if err != nil && !brokenByAgent {
		return err
	}
	private := a.Private(a.Task.ID)
	t.inheritedNotes = notesOfCutOffTurn(ctx, a)
	if err := t.clearPrivate(private); err != nil {
		return err
	}
	t.setUp(slot, private)
	t.turn.Conversation = t.conversation(a.Work)
	t.turn.ID = t.id
	t.turn.Messages = len(a.steering().Unread)
	t.turn.Memory = a.Memory(a.Task.ID)
	if a.Work.Phase != state.PhaseReview {
		return nil
	}
	patches, err := dependencyPatches(ctx, a)
	if err != nil {
		return err
	}
	return writeChanges(private, patches)
}

// writePrompt fills in what the agent is told. A turn without a goal is given one if its agent has the tools for that.
func (t *workTurn) writePrompt() error {
	p := t.prompter()
	if t.goal.Status == "" && agent.BeginsWithGoal(t.agent) {
		t.goal = state.Goal{Status: state.GoalActive, Objective: p.objective(p.ask()), Cap: int(t.a.Continuations)}
	}
	request, err := p.request()
	if err != nil {
		return err
	}
	t.turn.Request = request
	if t.goal.Continuation == 0 {
		t.turn.Objective = t.goal.Objective
	} else {
		t.turn.Request += agent.Continuation(t.agent, t.turn.Private, t.goal.Objective)
	}
	t.turn.Brief, err = p.brief()
	return err
}

// finish records the end of the turn and saves its files. It refuses a turn that timed out, or that left a goal which cannot be read.
func (t *workTurn) finish(ctx context.Context, result agent.Result, turnErr error) error {
	a := t.a
	ended, goalErr := t.ending(ctx, result, turnErr)
	if err := a.record(ended); err != nil {
		return err
	}
	t.removeNotes()
	refused, err := saver{a: a, given: t.given}.save(context.WithoutCancel(ctx))
	failed := ended.TimedOut || goalErr != nil
	switch {
	case err != nil:
		return err
	case refused && failed: // One turn uses only one attempt.
		return nil
	case ended.TimedOut: // It was paid for in full, so it cannot be free to repeat.
		return a.refuse(&state.Refusal{Reason: "the turn " + turnErr.Error(), Detail: a.Work.Refusal.Detail})
	case goalErr != nil && a.out.Outcome != schedule.Asked:
		return a.refuse(&state.Refusal{Reason: secrets.MaskOf(ctx).Text(goalErr.Error()), Detail: a.Work.Refusal.Detail})
	}
	return turnErr
}

// ending gathers what the turn has left in its private folder. A question ends the attempt.
func (t *workTurn) ending(ctx context.Context, result agent.Result, turnErr error) (ended state.TurnEnded, goalErr error) {
	a := t.a
	ended = state.TurnEnded{
		Of: a.of, Conversation: result.Conversation, Usage: result.Usage, Denials: result.Denials,
		TimedOut: errors.Is(turnErr, proc.ErrTimeout), Plea: readPlea(ctx, t.turn), Notes: t.collectNotes(ctx),
	}
	if turnErr != nil {
		ended.Error = secrets.MaskOf(ctx).Text(turnErr.Error())
	} else {
		if question := readQuestion(ctx, t.turn); question != "" {
			a.out = Output{Outcome: schedule.Asked, Reason: question}
			a.logf("the agent asks: %s", question)
			ended.Error = "the agent has a question"
		}
		ended.Read = len(a.steering().Unread)
		ended.Goal, goalErr = settleGoal(ctx, a, t.turn.Private)
	}
	if t.turn.Phase != state.PhaseReview {
		return ended, goalErr
	}
	ended.Verdict = new(readVerdict(ctx, t.turn))
	continues := a.Work.Goal.Status == state.GoalActive && !ended.TimedOut
	if ended.Goal != nil {
		continues = ended.Goal.Due
	}
	if !continues { // Each review has a fresh context.
		ended.Conversation = state.Conversation{}
	}
	return ended, goalErr
}
