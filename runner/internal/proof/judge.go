package proof

// This file decides what test reports prove.
//
// It runs nothing and changes nothing, and it never hears from an agent.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/toolchain"
	"github.com/loop/loop/runner/internal/toolchain/results"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

// Rules is what every judgement of a run goes by.
type Rules struct {
	Document    string          `json:"document"` // the task document, which no agent may change
	TestingPlan string          `json:"testing_plan,omitempty"`
	Given       toolchain.Given `json:"given"`                // what the settings say of the project's commands
	Suite       []string        `json:"suite"`                // on the tree at hand; see [Rules.For]
	Checks      []string        `json:"checks,omitempty"`     // on that tree too
	TestFiles   []string        `json:"test_files,omitempty"` // globs, beyond the usual ones
	Rows        []specs.Row     `json:"rows,omitempty"`       // of the testing plan, that apply
	Each        []string        `json:"each,omitempty"`       // the commands of the checkpoints after each task
	Strict      bool            `json:"strict,omitempty"`     // a code task must be red-green
	Hidden      bool            `json:"hidden,omitempty"`     // and have hidden tests
	Baseline    state.Baseline  `json:"baseline"`
}

// For returns the rules for a tree, given the project that it holds.
func (r Rules) For(p toolchain.Project) Rules {
	r.Suite = p.Suite.Texts()
	r.Checks = p.Checks.Texts()
	return r
}

func (r Rules) failedBefore(id string) bool { return slices.Contains(r.Baseline.Failing, id) }

// Passing refuses any failure that the baseline did not have, and any wanted
// test that was not seen to pass. It returns nil if all is well.
func (r Rules) Passing(reports results.Reports, wanted []string) *state.Refusal {
	outcomes := map[string]results.Outcome{}
	wanted = slices.Concat(reports.Current(wanted), reports.Expected())
	r.Baseline.Failing = reports.Current(r.Baseline.Failing)
	for _, report := range reports {
		var failed []string
		for _, t := range report.Tests {
			if outcomes[t.ID] != results.Passed {
				outcomes[t.ID] = t.Outcome
			}
			if t.Outcome == results.Failed && (!r.failedBefore(t.ID) || slices.Contains(wanted, t.ID)) {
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
		if report.Besides != "" && !r.failedBefore(report.ID()) {
			return refuse(report, "%s", report.Besides)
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

// Green judges a task's own tests on its work, and returns those that passed.
// The tests that were red must pass by name. If unnamed is set, there were
// tests that could not be named yet, so those in the files stand for them.
func (r Rules) Green(reports results.Reports, red []string, files []File, unnamed bool) ([]string, *state.Refusal) {
	if refusal := r.Passing(reports, red); refusal != nil {
		return nil, refusal
	}
	passed := slices.Concat(red, reports.Expected())
	old := []string(nil)
	for _, report := range reports {
		for _, t := range report.Tests {
			i := slices.IndexFunc(files, func(f File) bool { return t.In(f.Path, f.After) })
			switch {
			case i < 0, t.IsSubtest() && t.Outcome == results.Passed: // its name may be another in the next run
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
	if len(passed) == 0 { // it only changed tests; else the old ones are other tasks' to rename
		passed = old
	}
	if unnamed && len(passed) == 0 {
		return nil, refuse(reports[0], "none of the task's tests ran")
	}
	slices.Sort(passed)
	return slices.Compact(passed), nil
}

// Checked refuses a task without a red that leans on the baseline's excuse: its
// own command shows nothing but old failures, or one that the task is about.
func (r Rules) Checked(task specs.Task, reports results.Reports) *state.Refusal {
	for _, report := range reports {
		passes := slices.ContainsFunc(report.Tests, func(t results.Test) bool { return t.Outcome == results.Passed })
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

// Mended returns the baseline's failures that a run of the suite shows to be over.
func (r Rules) Mended(suite results.Reports) []string {
	failing := suite.Failing()
	passed := map[string]bool{}
	for _, t := range suite.Tests() {
		passed[t.ID] = t.Outcome == results.Passed
	}
	return slices.DeleteFunc(slices.Clone(r.Baseline.Failing), func(id string) bool {
		return slices.Contains(failing, id) || results.IsTest(id) && !passed[id]
	})
}

// FailedChecks refuses work over the reports of checks that fail. With none, it returns nil.
func FailedChecks(failed results.Reports) *state.Refusal {
	if len(failed) == 0 {
		return nil
	}
	var commands, outputs []string
	for _, report := range failed {
		commands = append(commands, "`"+report.Command+"`")
		outputs = append(outputs, transcript(report))
	}
	reason := "the project's check " + commands[0] + " fails"
	if len(commands) > 1 {
		reason = "the project's checks " + strings.Join(commands, " and ") + " fail"
	}
	return &state.Refusal{Reason: failed.Hinted(reason), Detail: strings.Join(outputs, "\n\n")}
}

func refuse(report results.Report, format string, args ...any) *state.Refusal {
	return &state.Refusal{Reason: results.Reports{report}.Hinted(fmt.Sprintf(format, args...)), Detail: transcript(report)}
}

func transcript(report results.Report) string {
	return strings.TrimSpace("$ " + report.Command + "\n" + report.Output)
}
