package proof

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/toolchain"
	"github.com/loop/loop/runner/internal/toolchain/results"
	"github.com/loop/loop/runner/internal/toolchain/runners"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

// A RedClaim is a task's tests on its base, and what they showed.
type RedClaim struct {
	Task        specs.Task
	Files       []File   // that the turn wrote
	Named       []File   // that the task's test names
	Paths       []string // of all in the turn's tree, with the code that was set aside
	Reports     results.Reports
	Unseparated bool
}

// Red judges whether tests fail for the right reason: a failed assertion, or
// something of the project's that does not exist yet.
func (r Rules) Red(c RedClaim) (state.Red, *state.Refusal) {
	var red state.Red
	var denied results.Reports
	byExit, undefined := "", false
	for _, report := range c.Reports {
		if refusal := r.readFaults(c, report, &red); refusal != nil {
			return red, refusal
		}
		failed, refusal := r.ownFailures(c, report)
		if refusal != nil {
			return red, refusal
		}
		for _, t := range failed {
			if t.Denied && !c.quotesDenial() {
				denied = append(denied, report)
			} else {
				red.Tests = append(red.Tests, t.ID)
				undefined = undefined || t.Undefined
			}
		}
		switch {
		case report.Runner != "" || len(report.Faults) == 0 || slices.Contains(r.Baseline.Flaky, report.ID()):
		case report.Faults[0].Denied && !c.quotesDenial():
			denied = append(denied, report)
		default:
			byExit = report.Faults[0].Summary
		}
	}
	slices.Sort(red.Tests)
	red.Tests = slices.Compact(red.Tests)
	readable := slices.ContainsFunc(c.Reports, func(r results.Report) bool { return r.Runner != "" })
	unseen := slices.DeleteFunc(c.Reports.Expected(), func(id string) bool {
		return slices.ContainsFunc(c.Reports.Tests(), func(t results.Test) bool { return t.ID == id })
	})
	switch {
	case red.By.IsUnnamed():
	case len(unseen) > 0:
		return red, refuse(c.Reports[0], "no godog suite ran %s", results.ShortName(unseen[0]))
	case undefined:
		red.By, red.Summary = state.ByUndefinedStep, results.Failure(red.Tests)
	case len(red.Tests) > 0:
		red.By, red.Summary = state.ByAssertion, results.Failure(red.Tests)
	case byExit != "" && !readable && (len(c.Files)+len(c.Named) > 0 || slices.ContainsFunc(ownCommands(c.Task), runners.SelfContained)):
		red.By = state.ByExitStatus
		red.Summary = byExit
	case len(denied) > 0:
		return red, refuse(denied[0], onlyDenied)
	case len(c.Files) == 0:
		return red, NoTests()
	case slices.ContainsFunc(c.Reports.Failing(), func(id string) bool { return slices.Contains(r.Baseline.Flaky, id) }):
		return red, &state.Refusal{Code: state.RefusedOnlyFlaky, Reason: onlyFlaky, Detail: "A test that has been made to fail every time needs a new name.\n" + transcript(c.Reports[0])}
	default:
		return red, &state.Refusal{Code: state.RefusedPassesAlready, Reason: passesAlready, Detail: transcript(c.Reports[0])}
	}
	return red, nil
}

const (
	passesAlready = "the tests pass without the change, so they prove nothing"
	onlyFlaky     = "what fails has been flaky before, and a flaky test is no red"
	onlyDenied    = "the tests fail only over where they write, which proves nothing"
)

// ownFailures returns the task's tests that failed, and refuses one that no code could mend.
func (r Rules) ownFailures(c RedClaim, report results.Report) (failed []results.Test, _ *state.Refusal) {
	for _, t := range report.Tests {
		switch {
		case t.Outcome != results.Failed || slices.Contains(r.Baseline.Flaky, t.ID) || !r.belongs(c, report, t):
		case t.Missing != "" && !c.owns(t.Missing):
			return nil, refuse(report, missingLibrary, t.Missing)
		case t.Skeleton:
			return nil, refuse(report, "%s is only a skeleton; write its steps", results.ShortName(t.ID))
		default:
			failed = append(failed, t)
		}
	}
	return failed, nil
}

var denialWords = regexp.MustCompile(`(?i)permission denied|\bEACCES\b`)

// quotesDenial reports whether the tests have the words of a denial in their own text, and so may print them as what they expect.
func (c RedClaim) quotesDenial() bool {
	return slices.ContainsFunc(slices.Concat(c.Files, c.Named), func(f File) bool { return denialWords.Match(f.After) })
}

// ShowsNothing reports whether a refusal of red is for the lack of a failing test, and not for a fault in one.
func ShowsNothing(r *state.Refusal) bool {
	return r.Code == state.RefusedPassesAlready || r.Code == state.RefusedOnlyFlaky || r.Code == state.RefusedNoTests
}

// NoTests refuses a turn that was asked for tests and left none.
func NoTests() *state.Refusal {
	return &state.Refusal{
		Code:   state.RefusedNoTests,
		Reason: "no test was written",
		Detail: "Only test files count: those named as the test runner expects, and those under test/, tests/ or testdata/.",
	}
}

// NoRunner refuses tests that no command runs.
func NoRunner() *state.Refusal {
	return &state.Refusal{Reason: "the project has no test runner for these tests", Detail: toolchain.HowFound}
}

const missingLibrary = "the tests import %s, which is neither installed nor a part of the project"

// readFaults notes a build that is red, or tests that ran out of memory, and refuses a fault that no code could mend.
func (r Rules) readFaults(c RedClaim, report results.Report, red *state.Red) *state.Refusal {
	for _, f := range report.Faults {
		switch {
		case (f.Kind == results.Exited || f.Kind == results.OutOfMemory) && report.Runner == "":
			if missing := c.missingScript(report.Command); missing != "" {
				return refuse(report, "%s, which the task's test runs, was not written", missing)
			}
		case r.failedBefore(f.ID) && !c.concerns(f): // neither red nor the task's fault
		case f.Kind == results.MissingModule && !c.owns(f.Module):
			return refuse(report, missingLibrary, f.Module)
		case f.Kind == results.Unbuilt, f.Kind == results.MissingModule:
			red.By, red.Summary = state.ByBuild, cmp.Or(red.Summary, f.Summary)
		case f.Kind == results.OutOfMemory && len(c.Files)+len(c.Named) > 0:
			red.By, red.Summary = cmp.Or(red.By, state.ByMemory), cmp.Or(red.Summary, f.Summary)
		case len(c.Files) == 0 && len(report.Expected) == 0:
			return NoTests()
		default:
			return refuse(report, "that is no failing test: %s", f.Summary)
		}
	}
	return nil
}

// concerns reports whether a fault is about the task's own tests.
func (c RedClaim) concerns(f results.Fault) bool {
	return f.Kind == results.NoTests ||
		slices.ContainsFunc(slices.Concat(c.Files, c.Named), func(file File) bool { return strings.Contains(f.Detail, path.Base(file.Path)) })
}

var selectsTests = regexp.MustCompile(`\s(?:-run|-k|-t|--testNamePattern)[\s=]|::`)

// belongs reports whether a failed test is this task's. One that failed without
// the turn's doing is only if the task names it, or singles it out and adds none.
func (r Rules) belongs(c RedClaim, report results.Report, t results.Test) bool {
	switch {
	case t.Selected, !t.Scenario && namesTest(c.Task.Text, t):
		return true
	case t.Scenario && r.failedBefore(t.ID): // it was written ahead, and the testing plan may give it to this task
		return slices.ContainsFunc(c.Task.Cited, func(e specs.Excerpt) bool {
			return strings.Contains(specs.ScenarioKey(e.Text)+" ", "scenario "+specs.ScenarioKey(t.Name)+" ")
		})
	case c.Unseparated: // or breaking the code would do
		return slices.ContainsFunc(c.Files, func(f File) bool { return t.In(f.Path, f.After) && !t.In(f.Path, f.Before) })
	case len(c.Files) > 0:
		return !r.failedBefore(t.ID)
	}
	return selectsTests.MatchString(report.Command) && !slices.Contains(r.Suite, report.Command) ||
		slices.ContainsFunc(c.Named, func(f File) bool { return t.In(f.Path, f.After) })
}

// owns tells a module that the project has, or is about to have, from a library.
func (c RedClaim) owns(module string) bool {
	return mentions(c.Task.Text, module) || hasModule(c.Paths, module) || hasModule(c.Paths, "test_"+module)
}

func hasModule(paths []string, module string) bool {
	return slices.ContainsFunc(paths, func(p string) bool { return toolchain.IsModule(p, module) })
}

func (c RedClaim) missingScript(command string) string {
	tests, _ := runners.Scripts(command)
	for _, script := range tests {
		if !slices.ContainsFunc(c.Paths, func(p string) bool { return matchesAny([]string{script}, p) }) {
			return script
		}
	}
	return ""
}

func mentions(text, word string) bool {
	found, _ := regexp.MatchString(`\b`+regexp.QuoteMeta(word)+`\b`, text)
	return found
}

// namesTest reports whether a text names a test. A title that is one plain word, such as "works", would be in any.
func namesTest(text string, t results.Test) bool {
	return mentions(text, t.Name) && (strings.ContainsAny(t.Name, " _") || strings.ToLower(t.Name) != t.Name)
}
