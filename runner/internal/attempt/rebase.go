package attempt

import (
	"context"
	"strings"

	"github.com/loop/loop/runner/state"
)

var rebaseStep = step{
	isDue: func(a *attempt) bool { return a.Work.Behind && a.Onto != "" && a.Work.Step != state.StepLand },
	run:   rebase,
}

// rebase merges the work so far into a newer base. Tests and code are then separated
// and judged there as if one turn had written them, which costs no turn.
func rebase(ctx context.Context, a *attempt) error {
	a.heading("moving onto %.10s, which has its sub-tasks", a.Onto)
	tree, conflicts, err := a.Repo.Merge(ctx, a.Work.Head, a.Onto)
	if err != nil {
		return err
	}
	merge, err := a.trees.commitWork(ctx, "merge", tree, a.Work.Head, a.Onto)
	if err != nil {
		return err
	}
	e := state.WorkRebased{Of: a.of, Base: a.Onto, Head: merge, Failing: a.failingAtTip}
	e.Phase, e.Step = a.Opening()
	if len(conflicts) > 0 {
		e.Lesson.Reason = "its sub-tasks were merged in, with conflicts to resolve in " + strings.Join(conflicts, ", ")
	} else if a.Work.Red.Commit != "" {
		e.Step = state.StepJudge
	}
	return a.record(e)
}
