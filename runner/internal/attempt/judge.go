package attempt

import (
	"context"
	"fmt"

	"github.com/loop/loop/runner/internal/sys/leak"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

var judgeStep = step{
	isDue: func(a *attempt) bool { return a.Work.Step == state.StepJudge },
	run:   judge,
}

// A guard looks at a saved turn before any test runs. It reports true if it has settled what becomes of the work.
type guard func(ctx context.Context, a *attempt) (settled bool, err error)

// guards has the guards in the order in which they are asked.
var guards = []guard{refuseIgnored, refuseEscapes, refuseLeaks, handOver}

func judge(ctx context.Context, a *attempt) error {
	for _, guard := range guards {
		settled, err := guard(ctx, a)
		if settled || err != nil {
			return err
		}
	}
	// Frozen tests may still turn out to be the whole task, if their agent says so.
	isSettled := a.Work.IsFrozen() && (a.Work.Plea == nil || !a.isOnlyTests() || a.Work.Phase == state.PhaseFix)
	if isSettled || a.Task.Kind == specs.Check || a.Rework {
		return judgeGreen(ctx, a)
	}
	return judgeChange(ctx, a)
}

// refuseEscapes sends back work that names a path which no clone of it would have.
func refuseEscapes(_ context.Context, a *attempt) (bool, error) {
	changes, err := a.trees.agentChanges(a.Work.Head)
	if err != nil {
		return false, err
	}
	refusal, err := a.Judges.Escape(a.Work.Head, changes, a.Task.Text)
	if err != nil || refusal == nil {
		return false, err
	}
	return true, a.refuse(refusal)
}

// refuseLeaks sends back work that has a secret in it.
func refuseLeaks(ctx context.Context, a *attempt) (bool, error) {
	ground := a.Work.Ground()
	for _, parent := range a.Work.Parents {
		leaks, err := leak.Since(ctx, a.Repo, ground, parent)
		if err != nil {
			return false, err
		}
		if len(leaks) > 0 {
			return true, startOver(a, *leaks.Refusal())
		}
	}
	changes, err := a.trees.agentChanges(a.Work.Head)
	if err != nil {
		return false, err
	}
	leaks, err := leak.InChanges(ctx, a.Repo, ground, changes)
	if err != nil || len(leaks) == 0 {
		return false, err
	}
	return true, a.refuse(leaks.Refusal())
}

// startOver handles a secret in a commit that would land beneath the work, such as the frozen tests. No later turn
// could take it out of that commit. This happens when the secret was not yet known as the commit was judged.
func startOver(a *attempt, lesson state.Refusal) error {
	w := a.Work
	a.logf("refused: %s", lesson.Reason)
	lesson.Detail += fmt.Sprintf("\n\nThe worktree now has none of your work, which is in commit %.12s.", w.Head)
	switch {
	case !w.IsFrozen():
		phase, _ := a.Opening()
		return a.record(state.WorkRebased{
			Of: a.of, Base: w.Ground(), Head: w.Ground(), Failing: w.Failing, Phase: phase, Step: state.StepTurn, Lesson: lesson,
		})
	case w.Reopened: // Beginning again would only lead back here.
		a.block(lesson.Reason)
		return nil
	}
	return a.record(state.TestsReopened{Of: a.of, Base: w.Ground(), Lesson: lesson, Former: w.Head})
}
