package proof

import (
	"slices"

	"github.com/loop/loop/runner/internal/toolchain/results"
	"github.com/loop/loop/specs"
)

// MayFallShort reports whether all that fails of owed tests may be for other tasks to mend.
func (r Rules) MayFallShort(task specs.Task, reports results.Reports) bool {
	for _, report := range reports {
		for _, t := range report.Tests {
			own := t.Selected || namesTest(task.Text, t) || selectsTests.MatchString(report.Command) && slices.Contains(task.Test.Commands, report.Command)
			if t.Outcome != results.Passed && own {
				return false
			}
		}
		for _, f := range report.Faults {
			if f.Kind != results.Unbuilt && f.Kind != results.MissingModule && (f.Kind != results.Exited || report.Runner != "") && !r.failedBefore(f.ID) {
				return false
			}
		}
	}
	return true
}

// NotFailing says why reports do not show tests that fail, or returns "".
func NotFailing(reports results.Reports) string {
	for _, report := range reports {
		for _, f := range report.Faults {
			if !slices.Contains([]results.FaultKind{results.Unbuilt, results.MissingModule, results.Exited, results.OutOfMemory}, f.Kind) {
				return "that is no failing test: " + f.Summary
			}
		}
	}
	if len(reports.Failing()) == 0 {
		return "they pass"
	}
	if reports.OnlyDenied() {
		return reports.Hinted(onlyDenied)
	}
	return ""
}
