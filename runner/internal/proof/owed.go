package proof

import (
	"slices"

	"github.com/loop/loop/runner/internal/toolchain/testrun"
	"github.com/loop/loop/specs"
)

// MayFallShort reports whether all that fails of owed tests may be for other tasks to mend.
func (r Rules) MayFallShort(task specs.Task, reports testrun.Reports) bool {
	for _, report := range reports {
		for _, t := range report.Tests {
			own := t.Selected || namesTest(task.Text, t) || selectsTests.MatchString(report.Command) && slices.Contains(task.Test.Commands, report.Command)
			if t.Outcome != testrun.Passed && own {
				return false
			}
		}
		for _, f := range report.Faults {
			if f.Kind != testrun.Unbuilt && f.Kind != testrun.MissingModule && (f.Kind != testrun.Exited || report.Runner != "") && !r.failedBefore(f.ID) {
				return false
			}
		}
	}
	return true
}

// NotFailing says why reports do not show tests that fail, or returns "".
func NotFailing(reports testrun.Reports) string {
	for _, report := range reports {
		for _, f := range report.Faults {
			if !slices.Contains([]testrun.FaultKind{testrun.Unbuilt, testrun.MissingModule, testrun.Exited, testrun.OutOfMemory}, f.Kind) {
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
