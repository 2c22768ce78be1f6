package landing

import (
	"context"
	"slices"

	"github.com/loop/loop/runner/state"
)

// A step changes or judges a candidate. An error is a fault of the environment, and never one of the work.
type step func(context.Context, *candidate) (outcome, error)

// prepareSteps make the commit that is to be tested. Whatever rewrites files comes here, so that the tests see the files which land.
var prepareSteps = []step{
	mergeWithTip,
	settleDebts,
	formatFiles,
	passHook,
	planCommands,
	requireProof,
	commitForTests,
	refuseLeaks,
}

// testSteps test that commit. What passes them lands once it has its review and its approvals.
// A [Train] judges its candidates together instead.
var testSteps = slices.Concat(suiteSteps, checkSteps)

var suiteSteps = []step{
	passTests,
	passEarlierTests,
}

var checkSteps = []step{
	passChecks,
	passOwnChecks,
	passHiddenTests,
	recordSuite,
}

// previewSteps find what the merge and the files show, without the hook, the formatters or the suite.
var previewSteps = []step{
	mergeWithTip,
	settleDebts,
	planCommands,
	requireProof,
	foreseeExceptions,
	requireApprovals,
}

// An outcome says how a step ended. The zero outcome has passed.
type outcome struct {
	kind       outcomeKind
	refusal    state.Refusal     // It tells the agent why its work is refused or reopened.
	exceptions []state.Exception // These need approval.
	owed       []state.Debt      // Reopened tests are written again on top of these.
}

type outcomeKind int

const (
	passed        outcomeKind = iota // The next step may run.
	refused                          // The work goes back to its agent, to be fixed.
	needsApproval                    // The work waits for a decision on its exceptions.
	needsReview                      // The work has no exception, and waits for its review.
	reopened                         // The task's tests must be written again.
)

// refuseIf returns the outcome of a judgement, which has passed if there is no refusal.
func refuseIf(refusal *state.Refusal) outcome {
	if refusal == nil {
		return outcome{}
	}
	return outcome{kind: refused, refusal: *refusal}
}

// run takes steps until one does not pass, and returns the outcome of that one.
func (c *candidate) run(ctx context.Context, steps []step) (outcome, error) {
	for _, step := range steps {
		if result, err := step(ctx, c); result.kind != passed || err != nil {
			return result, err
		}
	}
	return outcome{}, nil
}
