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
	Task specs.Task
	// Files are the test files that the turn wrote.
	Files []File
	// Named are the files that the task's test names.
	Named []File
	// Paths are all the paths in the turn's tree, including the code that was set aside.
	Paths   []string
	Reports results.Reports
	// Unseparated is set if some of the Files hold code as well as tests.
	Unseparated bool
}

func (c RedClaim) testFiles() []File { return slices.Concat(c.Files, c.Named) }

// redEvidence is what the reports of a [RedClaim] show.
type redEvidence struct {
	red state.Red
	// undefinedStep is set if a scenario failed over a step that has no definition.
	undefinedStep bool
	// exitSummary describes the last command that failed with nothing to show but its exit status.
	exitSummary string
	// denied has the reports in which something failed over a write that the sandbox denied.
	denied results.Reports
}

// Red judges whether tests fail for the right reason: a failed assertion, or
// something of the project's that does not exist yet.
func (r Rules) Red(c RedClaim) (state.Red, *state.Refusal) {
	var seen redEvidence
	for _, report := range c.Reports {
		if refusal := r.readReport(c, report, &seen); refusal != nil {
			return seen.red, refusal
		}
	}
	red := seen.red
	slices.Sort(red.Tests)
	red.Tests = slices.Compact(red.Tests)
	switch unseen := unseenScenarios(c.Reports); {
	case red.By.IsUnnamed():
	case len(unseen) > 0:
		return red, refuse(c.Reports[0], "no godog suite ran %s", results.ShortName(unseen[0]))
	case seen.undefinedStep:
		red.By = state.ByUndefinedStep
		red.Summary = results.Failure(red.Tests)
	case len(red.Tests) > 0:
		red.By = state.ByAssertion
		red.Summary = results.Failure(red.Tests)
	case seen.exitSummary != "" && c.mayGoByExitStatus():
		red.By = state.ByExitStatus
		red.Summary = seen.exitSummary
	default:
		return red, r.whyNotRed(c, seen)
	}
	return red, nil
}

// readReport adds a report to the evidence. It refuses a failure that no code could mend.
func (r Rules) readReport(c RedClaim, report results.Report, seen *redEvidence) *state.Refusal {
	if refusal := r.readFaults(c, report, &seen.red); refusal != nil {
		return refusal
	}
	failed, refusal := r.ownFailures(c, report)
	if refusal != nil {
		return refusal
	}
	for _, t := range failed {
		if t.Denied && !c.quotesDenial() {
			seen.denied = append(seen.denied, report)
			continue
		}
		seen.red.Tests = append(seen.red.Tests, t.ID)
		seen.undefinedStep = seen.undefinedStep || t.Undefined
	}
	switch {
	case report.Runner != "" || len(report.Faults) == 0 || r.wasFlaky(report.ID()):
	case report.Faults[0].Denied && !c.quotesDenial():
		seen.denied = append(seen.denied, report)
	default:
		seen.exitSummary = report.Faults[0].Summary
	}
	return nil
}

// unseenScenarios returns the scenarios that the commands name, and that none of them ran.
func unseenScenarios(reports results.Reports) []string {
	return slices.DeleteFunc(reports.Expected(), func(id string) bool {
		return slices.ContainsFunc(reports.Tests(), func(t results.Test) bool { return t.ID == id })
	})
}

// mayGoByExitStatus reports whether a command's status can stand for the tests: no runner was read, and there is a test behind it.
func (c RedClaim) mayGoByExitStatus() bool {
	if slices.ContainsFunc(c.Reports, func(r results.Report) bool { return r.Runner != "" }) {
		return false
	}
	return len(c.testFiles()) > 0 || slices.ContainsFunc(ownCommands(c.Task), runners.SelfContained)
}

// whyNotRed refuses a claim in which nothing of the task's fails for the right reason.
func (r Rules) whyNotRed(c RedClaim, seen redEvidence) *state.Refusal {
	switch {
	case len(seen.denied) > 0:
		return refuse(seen.denied[0], onlyDenied)
	case len(c.Files) == 0:
		return NoTests()
	case slices.ContainsFunc(c.Reports.Failing(), r.wasFlaky):
		detail := "A test that has been made to fail every time needs a new name.\n" + transcript(c.Reports[0])
		return &state.Refusal{Code: state.RefusedOnlyFlaky, Reason: onlyFlaky, Detail: detail}
	}
	return &state.Refusal{Code: state.RefusedPassesAlready, Reason: passesAlready, Detail: transcript(c.Reports[0])}
}

// ownFailures returns the task's tests that failed, and refuses one that no code could mend.
func (r Rules) ownFailures(c RedClaim, report results.Report) ([]results.Test, *state.Refusal) {
	var failed []results.Test
	for _, t := range report.Tests {
		switch {
		case t.Outcome != results.Failed || r.wasFlaky(t.ID) || !r.belongs(c, report, t):
		case t.Missing != "" && !c.ownsModule(t.Missing):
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
	return slices.ContainsFunc(c.testFiles(), func(f File) bool { return denialWords.Match(f.After) })
}

// readFaults notes a build that is red, or tests that ran out of memory, and refuses a fault that no code could mend.
func (r Rules) readFaults(c RedClaim, report results.Report, red *state.Red) *state.Refusal {
	for _, f := range report.Faults {
		switch {
		case (f.Kind == results.Exited || f.Kind == results.OutOfMemory) && report.Runner == "":
			if missing := c.missingScript(report.Command); missing != "" {
				return refuse(report, "%s, which the task's test runs, was not written", missing)
			}
		case r.failedBefore(f.ID) && !c.concerns(f): // An old fault is not the task's doing, and does not count as red.
		case f.Kind == results.MissingModule && !c.ownsModule(f.Module):
			return refuse(report, missingLibrary, f.Module)
		case f.Kind == results.Unbuilt, f.Kind == results.MissingModule:
			red.By = state.ByBuild
			red.Summary = cmp.Or(red.Summary, f.Summary)
		case f.Kind == results.OutOfMemory && len(c.testFiles()) > 0:
			red.By = cmp.Or(red.By, state.ByMemory)
			red.Summary = cmp.Or(red.Summary, f.Summary)
		case len(c.Files) == 0 && len(report.Expected) == 0:
			return NoTests()
		default:
			refusal := refuse(report, "that is not a failing test: %s", f.Summary)
			if f.Kind == results.NoTests {
				refusal.Code = state.RefusedNoneRan
			}
			return refusal
		}
	}
	return nil
}

// concerns reports whether a fault is about the task's own tests.
func (c RedClaim) concerns(f results.Fault) bool {
	return f.Kind == results.NoTests ||
		slices.ContainsFunc(c.testFiles(), func(file File) bool { return strings.Contains(f.Detail, path.Base(file.Path)) })
}

var selectsTests = regexp.MustCompile(`\s(?:-run|-k|-t|--testNamePattern)[\s=]|::`)

// belongs reports whether a failed test is this task's. A test that failed before the turn
// counts only if the task names it, or if the task singles it out and adds no test.
func (r Rules) belongs(c RedClaim, report results.Report, t results.Test) bool {
	switch {
	case t.Selected, !t.Scenario && namesTest(c.Task.Text, t):
		return true
	case t.Scenario && r.failedBefore(t.ID): // It was written ahead, and the testing plan may give it to this task.
		return slices.ContainsFunc(c.Task.Cited, func(e specs.Excerpt) bool {
			return strings.Contains(specs.ScenarioKey(e.Text)+" ", "scenario "+specs.ScenarioKey(t.Name)+" ")
		})
	case c.Unseparated: // Only a new test counts, since breaking the code would make an old one fail.
		return slices.ContainsFunc(c.Files, func(f File) bool { return t.In(f.Path, f.After) && !t.In(f.Path, f.Before) })
	case len(c.Files) > 0:
		return !r.failedBefore(t.ID)
	}
	isSingledOut := selectsTests.MatchString(report.Command) && !slices.Contains(r.Suite, report.Command)
	return isSingledOut || slices.ContainsFunc(c.Named, func(f File) bool { return t.In(f.Path, f.After) })
}

// ownsModule reports whether the project has a module, or is about to have it. Any other is a library.
func (c RedClaim) ownsModule(module string) bool {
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
