package attempt

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/loop/loop/runner/internal/schedule"

	"github.com/loop/loop/runner/internal/agent"
	"github.com/loop/loop/runner/prompt"
	"github.com/loop/loop/runner/state"
)

// A step is one thing that an attempt can do next.
type step struct {
	// isDue goes by the work as it is recorded, and changes nothing.
	isDue func(a *attempt) bool
	// run must record an event that moves the work on, or give the attempt its outcome. Otherwise the step would be due for ever.
	run func(ctx context.Context, a *attempt) error
}

// steps has every step, in order of priority: the first that is due is taken. To add one, write it in a file of its own and list it here.
var steps = []step{
	// These need no agent, so they are taken even if the task is told to hold.
	saveStep,    // Commit what the last turn left in its worktree.
	moveStep,    // Move the work onto a base that has what the task needs.
	needsStep,   // Give the task up for now, if its agent needs one that its base lacks.
	giveUpStep,  // Block the task if its attempts are used up, or its turns change nothing.
	verdictStep, // Act on the verdict of a review turn.
	judgeStep,   // Run the tests on the saved turn, and accept or refuse it.
	owedStep,    // Skip the red phase if an earlier task's tests cover this one.

	holdStep,     // Yield, because of a pause, or to wait for a better base.
	planningStep, // Have an agent find out what each task of the spec needs.
	personStep,   // Ask a person for the step that was left to them, if the work fails without it.
	goalStep,     // Block the task if its agent's goal allows no further turn.
	hiddenStep,   // Have another turn write tests that the task's agent does not see.
	turnStep,     // Have the agent work.
	messageStep,  // Add a turn for a message that the agent has not had.
	examineStep,  // Try the tests on mutants, and look for other signs that green work is not done.
	decisionStep, // Have a review decide on the task's criteria and exceptions, or a person on the latter.
	readyStep,    // Hand the work over for landing.
}

// takeStep takes the first step that is due.
func (a *attempt) takeStep(ctx context.Context) error {
	next := slices.IndexFunc(steps, func(s step) bool { return s.isDue(a) })
	err := steps[next].run(ctx, a)
	if errors.Is(err, errDenied) || errors.Is(err, agent.ErrSpent) {
		return nil // A permit says how to go on.
	}
	if failure, ok := errors.AsType[prompt.Failure](err); ok {
		a.block(failure.Error()) // The prompts would only fail again.
		return nil
	}
	return err
}

var holdStep = step{
	isDue: func(a *attempt) bool { return a.steering().Hold },
	run:   endWith(schedule.Yielded),
}

var messageStep = step{
	isDue: func(a *attempt) bool { return len(a.steering().Unread) > 0 },
	run:   func(_ context.Context, a *attempt) error { return a.record(state.TurnAdded{Of: a.of}) },
}

// readyStep is always due, so it must be the last.
var readyStep = step{
	isDue: func(*attempt) bool { return true },
	run:   endWith(schedule.Ready),
}

var (
	giveUpStep = blockWhen(reasonToGiveUp)
	goalStep   = blockWhen(reasonGoalStops)
)

func endWith(outcome schedule.Outcome) func(context.Context, *attempt) error {
	return func(_ context.Context, a *attempt) error {
		a.out = Output{Outcome: outcome}
		return nil
	}
}

// blockWhen returns a step that blocks the task as soon as there is a reason to.
func blockWhen(reason func(*attempt) string) step {
	return step{
		isDue: func(a *attempt) bool { return reason(a) != "" },
		run: func(_ context.Context, a *attempt) error {
			a.block(reason(a))
			return nil
		},
	}
}

// reasonToGiveUp says why the turn that the work needs is not worth taking, or returns "".
func reasonToGiveUp(a *attempt) string {
	w := a.Work
	switch {
	case w.Step != state.StepTurn:
		return ""
	case w.Failures >= a.Attempts:
		return fmt.Sprintf("%s (after %s)", w.Refusal.Reason, countAttempts(w.Failures))
	case w.Unchanged >= agent.MaxUnchangedTurns:
		return fmt.Sprintf("%d turns in a row changed nothing: %s", w.Unchanged, w.Refusal.Reason)
	}
	return ""
}

func countAttempts(n int) string {
	if n == 1 {
		return "1 attempt"
	}
	return fmt.Sprintf("%d attempts", n)
}
