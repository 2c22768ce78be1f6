package attempt

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/agent"
	"github.com/loop/loop/runner/internal/pool"
	"github.com/loop/loop/runner/internal/proc"
	"github.com/loop/loop/runner/internal/testrun"
	"github.com/loop/loop/runner/state"
)

// turn has the agent work once, and saves whatever it leaves.
func (a *attempt) turn(ctx context.Context) error {
	a.heading("%s turn, attempt %d of %d", a.Work.Phase, a.Work.Failures+1, a.Attempts)
	t, err := a.prepareTurn(ctx)
	if err != nil {
		return err
	}
	if err := a.record(state.TurnStarted{Of: a.of, Worktree: t.Dir}); err != nil {
		return err
	}
	result, turnErr := a.Agent.Take(ctx, t)

	ended := state.TurnEnded{Of: a.of, Conversation: result.Conversation, Usage: result.Usage, TimedOut: errors.Is(turnErr, proc.ErrTimeout)}
	question, _ := os.ReadFile(filepath.Join(t.Private, agent.QuestionFile))
	if asked := strings.TrimSpace(string(question)); turnErr != nil {
		ended.Error = turnErr.Error()
	} else if ended.Read = len(a.steering.Unread); asked != "" {
		a.stop.Question, ended.Error = fmt.Sprintf("%.4000s", asked), "the agent has a question"
	}
	if err := a.record(ended); err != nil {
		return err
	}
	if err := a.save(context.WithoutCancel(ctx)); err != nil {
		return err
	}
	if ended.TimedOut { // it was paid for in full, so it cannot be free to repeat
		return a.refuse(&state.Refusal{Reason: "the turn " + turnErr.Error(), Detail: a.Work.Refusal.Detail})
	}
	return turnErr
}

// prepareTurn puts the work so far into the task's worktree, with the frozen files as they will be judged.
func (a *attempt) prepareTurn(ctx context.Context) (agent.Turn, error) {
	commit := a.Work.Head
	if a.Work.Phase != state.PhaseRed && commit != a.Work.Start {
		c, err := a.candidate(ctx)
		if err != nil {
			return agent.Turn{}, err
		}
		commit = c.commit
	}
	slot := a.Agents.Hold(a.Task.ID, a.Work.Conversation.Worktree)
	// If the agent broke the set-up, it needs the worktree in order to mend it.
	err := slot.Prepare(ctx, commit, a.log)
	if _, setupFails := errors.AsType[*pool.SetupError](err); err != nil && (!setupFails || commit == a.Work.Base) {
		return agent.Turn{}, err
	}
	private := a.Private(a.Task.ID)
	if err := errors.Join(os.RemoveAll(private), os.MkdirAll(private, 0o700)); err != nil {
		return agent.Turn{}, err
	}
	brief, err := a.brief()
	var calls []string
	for _, command := range slices.Concat(a.commands(), a.Rules.Suite) {
		calls = append(calls, testrun.Prefixes(command)...)
	}
	slices.Sort(calls)
	return agent.Turn{
		Task: a.Task.ID, Phase: a.Work.Phase, Attempt: a.Work.Failures + 1, Dir: slot.Dir, Private: private,
		Brief: brief, Request: a.request(), Conversation: a.Work.Conversation, Commands: slices.Compact(calls),
		Model: a.steering.Model, Effort: a.steering.Effort, Limit: a.TurnLimit, Activity: a.log,
	}, err
}

// save turns the worktree of the last turn into a commit under refs/loop.
func (a *attempt) save(ctx context.Context) error {
	tree, err := pool.Snapshot(ctx, a.Repo, a.Work.Unsaved)
	if err != nil {
		return err
	}
	if tree == "" {
		lost := a.Work.Unsaved
		return errors.Join(a.record(state.TurnSaved{Of: a.of}), fmt.Errorf("%w: %s", ErrWorktreeLost, lost))
	}
	commit, err := a.keep(ctx, "turn", tree, a.workMessage(), a.Work.Head)
	if err != nil {
		return err
	}
	return a.record(state.TurnSaved{Of: a.of, Commit: commit})
}

// ErrWorktreeLost says that a turn could not be saved, and will be taken again.
var ErrWorktreeLost = errors.New("the turn's worktree is gone")

// test runs commands on a commit in a worktree that no agent uses.
func (a *attempt) test(ctx context.Context, commit string, commands []string) (testrun.Reports, *state.Refusal, error) {
	return a.Judges.Test(ctx, a.Task.ID, a.Work.Base, commit, commands, a.evidence())
}

// commands returns the task's test, as far as it is known yet.
func (a *attempt) commands() []string {
	if len(a.Work.Red.Commands) > 0 {
		return a.Work.Red.Commands
	}
	if len(a.Work.Green.Commands) > 0 {
		return a.Work.Green.Commands
	}
	return a.Rules.Commands(a.Task, nil)
}
