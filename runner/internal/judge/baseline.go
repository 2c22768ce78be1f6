package judge

import (
	"github.com/loop/loop/runner/internal/testrun"
	"github.com/loop/loop/runner/state"
)

// Baseline reads the suite's first run. Failed tests are recorded. A suite that
// fails with no test to show for it is refused, because no later run of it
// could tell a task's failure from the environment's.
func Baseline(suite testrun.Reports) (state.Baseline, *state.Refusal) {
	b := state.Baseline{Failing: suite.Failing(), ByExitStatus: suite.ByExitStatus()}
	for _, report := range suite {
		for _, t := range report.Tests {
			if t.Outcome == testrun.Passed {
				b.Passed++
			}
		}
		for _, f := range report.Faults {
			wholeCommand := f.ID == "$ "+report.Command
			nothingLoads := len(report.Tests) == 0 && (f.Kind == testrun.MissingLibrary || f.Kind == testrun.MissingModule)
			if wholeCommand || nothingLoads {
				return b, refuse(report, "%s", f.Summary)
			}
		}
	}
	return b, nil
}
