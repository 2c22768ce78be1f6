package proof

import (
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/toolchain/results"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

// Passing refuses any failure that the baseline did not have, and any wanted
// test that was not seen to pass. It returns nil if all is well.
func (r Rules) Passing(reports results.Reports, wanted []string) *state.Refusal {
	wanted = slices.Concat(reports.Current(wanted), reports.Expected())
	r.Baseline.Failing = reports.Current(r.Baseline.Failing)
	for _, report := range reports {
		if refusal := r.unexcusedFailure(report, wanted); refusal != nil {
			return refusal
		}
	}
	outcomes := map[string]results.Outcome{}
	for _, t := range reports.Tests() {
		if outcomes[t.ID] != results.Passed {
			outcomes[t.ID] = t.Outcome
		}
	}
	for _, id := range wanted {
		switch outcomes[id] {
		case results.Passed:
		case results.Skipped:
			return refuse(reports[0], "%s is skipped, and must pass", results.ShortName(id))
		default:
			return refuse(reports[0], "%s did not run, and must pass", results.ShortName(id))
		}
	}
	return nil
}

// unexcusedFailure refuses a report in which a wanted test fails, or anything that did not fail at the baseline.
func (r Rules) unexcusedFailure(report results.Report, wanted []string) *state.Refusal {
	isExcused := r.Excused(wanted)
	var failed []string
	for _, t := range report.Tests {
		if t.Outcome == results.Failed && !isExcused(t.ID) {
			failed = append(failed, t.ID)
		}
	}
	if len(failed) > 0 {
		return refuse(report, "%s", results.Failure(failed))
	}
	for _, f := range report.Faults {
		if !r.failedBefore(f.ID) {
			return refuse(report, "%s", f.Summary)
		}
	}
	if report.OtherFailure != "" && !r.failedBefore(report.ID()) {
		return refuse(report, "%s", report.OtherFailure)
	}
	return nil
}

// Green judges a task's own tests on its work, and returns those that passed.
// The tests that were red must pass by name. If unnamed is set, there were
// tests that could not be named yet, so those in the files stand for them.
func (r Rules) Green(reports results.Reports, red []string, files []File, unnamed bool) ([]string, *state.Refusal) {
	if refusal := r.Passing(reports, red); refusal != nil {
		return nil, refusal
	}
	passed := slices.Concat(red, reports.Expected())
	var old []string
	for _, report := range reports {
		for _, t := range report.Tests {
			i := slices.IndexFunc(files, func(f File) bool { return t.In(f.Path, f.After) })
			switch {
			case i < 0:
			case t.IsSubtest() && t.Outcome == results.Passed: // A subtest may have another name in the next run.
			case t.In(files[i].Path, files[i].Before):
				if t.Outcome == results.Passed {
					old = append(old, t.ID)
				}
			case t.Outcome == results.Passed:
				passed = append(passed, t.ID)
			case t.Outcome == results.Skipped && unnamed:
				return nil, refuse(report, "%s is skipped, and must pass", results.ShortName(t.ID))
			}
		}
	}
	// Old tests stand for a task only if it added none. Otherwise they are left for other tasks to rename.
	if len(passed) == 0 {
		passed = old
	}
	if unnamed && len(passed) == 0 {
		return nil, NoneRan(reports)
	}
	slices.Sort(passed)
	return slices.Compact(passed), nil
}

// Checked refuses a task without a red that leans on the baseline's excuse: its
// own command shows nothing but old failures, or one that the task is about, as it is about all of a command in its title.
func (r Rules) Checked(task specs.Task, reports results.Reports) *state.Refusal {
	for _, report := range reports {
		isThePoint := task.Kind != specs.Check && strings.Contains(task.Title, "`"+report.Command+"`")
		passes := !isThePoint && slices.ContainsFunc(report.Tests, func(t results.Test) bool { return t.Outcome == results.Passed })
		for _, t := range report.Tests {
			if t.Outcome == results.Failed && (!passes || namesTest(task.Text, t)) {
				return refuse(report, "%s", results.Failure([]string{t.ID}))
			}
		}
		if !passes && len(report.Faults) > 0 && !slices.Contains(r.Suite, report.Command) {
			return refuse(report, "%s", report.Faults[0].Summary)
		}
	}
	return nil
}

// FixedFailures returns the baseline's failures that a run of the suite shows to be over.
func (r Rules) FixedFailures(suite results.Reports) []string {
	failing := suite.Failing()
	passed := map[string]bool{}
	for _, t := range suite.Tests() {
		passed[t.ID] = t.Outcome == results.Passed
	}
	return slices.DeleteFunc(slices.Clone(r.Baseline.Failing), func(id string) bool {
		return slices.Contains(failing, id) || results.IsTest(id) && !passed[id]
	})
}
