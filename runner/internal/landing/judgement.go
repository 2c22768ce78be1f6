package landing

import (
	"context"
	"strings"

	"github.com/loop/loop/runner/state"
)

// A Judgement is how work would fare in a landing.
type Judgement struct {
	// Suite and Checks have the commands that passed. Excused has the checks that fail without the work too.
	Suite, Checks, Excused []string
	Flaky                  []string
	// Refusal is set if the work fails. Then Stage says where, and nothing after that has been tried.
	Refusal state.Refusal
	Stage   Stage
	// Exceptions has all that would need approval.
	Exceptions []state.Exception
}

// A Stage is a part of a landing.
type Stage int

// The stages.
const (
	Preparing Stage = iota
	RunningSuite
	RunningChecks
)

// Judge takes a landing's steps, and makes no commit to land. The work must stand on the tip, and have no hidden tests.
func (l *Landing) Judge(ctx context.Context) (Judgement, error) {
	c := newCandidate(l, l.Tip)
	var j Judgement
	for stage, steps := range [][]step{Preparing: prepareSteps, RunningSuite: suiteSteps, RunningChecks: checkSteps} {
		result, err := c.run(ctx, steps)
		j = Judgement{
			Suite: c.record.Suite, Checks: c.event.ChecksPassed, Excused: c.event.ChecksFailing, Flaky: c.record.Flaky,
			Refusal: result.refusal, Stage: Stage(stage),
		}
		j.Refusal.Reason = strings.TrimPrefix(j.Refusal.Reason, onMergedTree) // Nothing was merged.
		if result.kind != passed || err != nil {
			return j, err
		}
	}
	result, err := requireApprovals(ctx, c)
	j.Exceptions = result.exceptions
	return j, err
}
