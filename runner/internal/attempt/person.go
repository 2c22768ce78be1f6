package attempt

import (
	"context"
	"fmt"

	"github.com/loop/loop/runner/internal/schedule"
	"github.com/loop/loop/runner/state"
)

// handOver leaves a task to a person if its agent has done nothing but say that it is theirs. Any work is judged as usual, and then waits.
func handOver(ctx context.Context, a *attempt) (bool, error) {
	mayHandOverAll := a.role().mayHandOver && !a.isStrict() && len(a.Work.Batch) == 0
	if a.Work.ManualStep == "" || !mayHandOverAll {
		return false, nil
	}
	changes, err := a.trees.agentChanges(a.Work.Head)
	if len(changes) > 0 || err != nil {
		return false, err
	}
	c, err := a.trees.candidate(ctx)
	if err != nil {
		return false, err
	}
	return true, a.record(state.GreenSeen{Of: a.of, Green: state.Green{Commit: c.commit, Proof: state.Attested}})
}

// personStep has a person do the step that was left to them, if the work cannot pass as it is. That step may be what it lacks.
var personStep = step{
	isDue: func(a *attempt) bool { return a.Work.MayLackManualStep() },
	run: func(_ context.Context, a *attempt) error {
		question := fmt.Sprintf("This step is for you: %s\nSo far, %s. Say when it is done.", a.Work.ManualStep, a.Work.Refusal.Reason)
		a.out = Output{Outcome: schedule.Asked, Reason: question}
		return nil
	},
}
