package proof

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/toolchain/results"
	"github.com/loop/loop/specs"
)

// MayStayOwed reports whether all that fails of owed tests may be for other tasks to mend.
func (r Rules) MayStayOwed(task specs.Task, reports results.Reports) bool {
	for _, report := range reports {
		singlesOut := selectsTests.MatchString(report.Command) && slices.Contains(task.Test.Commands, report.Command)
		for _, t := range report.Tests {
			isOwn := singlesOut || t.Selected || namesTest(task.Text, t)
			if isOwn && t.Outcome != results.Passed {
				return false
			}
		}
		for _, f := range report.Faults {
			lacksCode := f.Kind == results.Unbuilt || f.Kind == results.MissingModule
			isOnlyStatus := f.Kind == results.Exited && report.Runner == ""
			if !lacksCode && !isOnlyStatus && !r.failedBefore(f.ID) {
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
			switch f.Kind {
			case results.Unbuilt, results.MissingModule, results.Exited, results.OutOfMemory:
			default:
				return "that is not a failing test: " + f.Summary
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

var (
	complaint  = regexp.MustCompile(`(?im)^.*(?:error|undefined|cannot|not found|no such|not defined|unresolved|fail).*$`)
	suggestion = regexp.MustCompile(`(?i)did you mean.*`)
)

// complaints returns the lines of output that say what is wrong, without the code that is quoted around them or the names that they suggest.
func complaints(reports results.Reports) string {
	var lines []string
	for _, r := range reports {
		if !r.Passed() {
			lines = append(lines, complaint.FindAllString(r.Output, -1)...)
		}
	}
	return suggestion.ReplaceAllString(strings.Join(lines, "\n"), "")
}

// Advances reports whether owed tests that still fail as a whole do better with some source than without:
// one of them passes now, or they no longer miss a name that the source brings.
func Advances(without, with results.Reports, source []File) bool {
	passing := func(reports results.Reports) []string {
		return Without(Inventory(reports), slices.Sorted(slices.Values(reports.Failing())))
	}
	isNewlyPassing := func(id string) bool { return slices.Contains(without.Failing(), id) || len(without.Tests()) == 0 }
	if slices.ContainsFunc(passing(with), isNewlyPassing) {
		return true
	}
	before, after := complaints(without), complaints(with)
	names := refactoringIn(source, func(string) bool { return true }).brought
	for _, f := range source {
		if f.Before == nil {
			names = append(names, strings.TrimSuffix(path.Base(f.Path), path.Ext(f.Path)))
		}
	}
	return slices.ContainsFunc(names, func(name string) bool { return mentions(before, name) && !mentions(after, name) })
}
