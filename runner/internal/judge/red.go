package judge

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/testrun"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

// A RedClaim is a task's tests on its base, and what they showed.
type RedClaim struct {
	Task    specs.Task
	Files   []TestFile // that the turn wrote
	Paths   []string   // of all in the turn's tree, with the code that was set aside
	Reports testrun.Reports
}

// Red judges whether tests fail for the right reason: a failed assertion, or
// something of the project's that does not exist yet.
func (r Rules) Red(c RedClaim) (state.Red, *state.Refusal) {
	var red state.Red
	byExit := ""
	for _, report := range c.Reports {
		if refusal := r.readFaults(c, report, &red); refusal != nil {
			return red, refusal
		}
		for _, t := range report.Tests {
			if t.Outcome != testrun.Failed || !r.belongs(c, t) {
				continue
			}
			if t.Missing != "" && !c.owns(t.Missing) {
				return red, refuse(report, missingLibrary, t.Missing)
			}
			red.Tests = append(red.Tests, t.ID)
		}
		if report.Runner == "" && len(report.Faults) > 0 {
			byExit = report.Faults[0].Summary
		}
	}
	slices.Sort(red.Tests)
	red.Tests = slices.Compact(red.Tests)
	readable := slices.ContainsFunc(c.Reports, func(r testrun.Report) bool { return r.Runner != "" })
	switch {
	case red.By == state.ByBuild:
	case len(red.Tests) > 0:
		red.By, red.Summary = state.ByAssertion, fail(red.Tests)
	case byExit != "" && !readable && (len(c.Files) > 0 || c.hasNamedFiles()):
		red.By, red.Summary = state.ByExitStatus, byExit
	case len(c.Files) == 0:
		return red, NoTests()
	default:
		return red, refuse(c.Reports[0], "the tests pass without the change, so they prove nothing")
	}
	return red, nil
}

// NoTests refuses a turn that was asked for tests and left none.
func NoTests() *state.Refusal {
	return &state.Refusal{
		Reason: "no test was written",
		Detail: "Only test files count: those named as the test runner expects, and those under test/, tests/ or testdata/.",
	}
}

const missingLibrary = "the tests import %s, which is neither installed nor a part of the project"

// readFaults notes a build that is red, and refuses a fault that no code could mend.
func (r Rules) readFaults(c RedClaim, report testrun.Report, red *state.Red) *state.Refusal {
	for _, f := range report.Faults {
		written := slices.ContainsFunc(c.Files, func(file TestFile) bool { return strings.Contains(f.Detail, path.Base(file.Path)) })
		switch {
		case f.Kind == testrun.Exited && report.Runner == "":
			if missing := c.missingScript(report.Command); missing != "" {
				return refuse(report, "%s, which the task's test runs, was not written", missing)
			}
		case r.failedBefore(f.ID) && !written && f.Kind != testrun.NoTests && !c.namesFileIn(f.Detail):
		case f.Kind == testrun.MissingModule && !c.owns(f.Module):
			return refuse(report, missingLibrary, f.Module)
		case f.Kind == testrun.Unbuilt, f.Kind == testrun.MissingModule:
			red.By, red.Summary = state.ByBuild, cmp.Or(red.Summary, f.Summary)
		case len(c.Files) == 0:
			return NoTests()
		default:
			return refuse(report, "that is no failing test: %s", f.Summary)
		}
	}
	return nil
}

// belongs reports whether a failed test is this task's. One that failed at the
// baseline is only if the task names it.
func (r Rules) belongs(c RedClaim, t testrun.Test) bool {
	if r.failedBefore(t.ID) {
		return mentions(c.Task.Text, t.Name)
	}
	return len(c.Files) > 0 || mentions(c.Task.Text, t.Name)
}

// owns tells a module that the project has, or is about to have, from a library.
func (c RedClaim) owns(module string) bool {
	return mentions(c.Task.Text, module) || hasModule(c.Paths, module) || hasModule(c.Paths, "test_"+module)
}

func hasModule(paths []string, module string) bool {
	return slices.ContainsFunc(paths, func(p string) bool { return strings.TrimSuffix(path.Base(p), ".py") == module })
}

func (c RedClaim) missingScript(command string) string {
	for _, script := range testrun.Scripts(command) {
		if !slices.ContainsFunc(c.Paths, func(p string) bool { return matchesAny([]string{script}, p) }) {
			return script
		}
	}
	return ""
}

// hasNamedFiles reports whether the task names a test that is there already.
func (c RedClaim) hasNamedFiles() bool {
	return slices.ContainsFunc(namedFiles(c.Task), func(file string) bool { return slices.Contains(c.Paths, file) })
}

func (c RedClaim) namesFileIn(output string) bool {
	return slices.ContainsFunc(namedFiles(c.Task), func(file string) bool { return strings.Contains(output, file) })
}

func mentions(text, word string) bool {
	found, _ := regexp.MatchString(`\b`+regexp.QuoteMeta(word)+`\b`, text)
	return found
}
