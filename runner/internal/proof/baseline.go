package proof

import (
	"errors"
	"path"
	"regexp"
	"slices"

	"github.com/loop/loop/runner/internal/toolchain"
	"github.com/loop/loop/runner/internal/toolchain/results"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

// Baseline reads the suite's first run, on a tree with the given paths. Failed
// tests are recorded. A command that fails with no test to show for it is refused,
// because no later run of it could tell a task's failure from the environment's.
func Baseline(suite results.Reports, tasks []specs.Task, paths []string) (state.Baseline, *state.Refusal) {
	b := state.Baseline{Tests: Inventory(suite), Failing: suite.Failing(), ByExitStatus: suite.ByExitStatus()}
	for _, report := range suite {
		if report.OtherFailure != "" {
			return b, refuse(report, "%s", report.OtherFailure)
		}
		if NamesWrongPath(report, tasks, paths) {
			return b, refuse(report, "`%s` cannot run its tests, because %s is not there", report.Command, report.MissingPath)
		}
		for _, t := range report.Tests {
			if t.Outcome == results.Passed {
				b.Passed++
			}
		}
		for _, f := range report.Faults {
			if f.ID == report.ID() || len(report.Tests) == 0 && !awaitsCode(f, tasks, paths) {
				return b, refuse(report, "%s", f.Summary)
			}
		}
	}
	return b, nil
}

// NamesWrongPath reports whether a command looks for tests where there are none, though the project has some and no task is to put any there.
func NamesWrongPath(report results.Report, tasks []specs.Task, paths []string) bool {
	if report.MissingPath == "" || !report.Has(results.NoTests) {
		return false
	}
	name := path.Base(report.MissingPath) // The rest depends on where the runner was started.
	isToCome := slices.ContainsFunc(tasks, func(t specs.Task) bool { return mentionsAsPath(t.Text, name) })
	return !isToCome && slices.ContainsFunc(paths, toolchain.IsTestFile)
}

// mentionsAsPath reports whether a text has a name as that of a file or a folder. A bare word, such as "test", is in any spec.
func mentionsAsPath(text, name string) bool {
	if path.Ext(name) != "" {
		return mentions(text, name)
	}
	quoted := regexp.QuoteMeta(name)
	found, _ := regexp.MatchString(`\b`+quoted+`/|/`+quoted+`\b`, text)
	return found
}

// awaitsCode reports whether a fault says only that the project has yet to be written.
func awaitsCode(f results.Fault, tasks []specs.Task, paths []string) bool {
	if f.Kind != results.MissingModule {
		return f.Kind == results.NoTests || f.Kind == results.Unbuilt
	}
	if hasModule(paths, f.Module) { // The project's own module either lacks a part, or is not installed.
		return !f.WholeModule
	}
	return isPlanned(tasks, f.Module)
}

func isPlanned(tasks []specs.Task, word string) bool {
	return slices.ContainsFunc(tasks, func(t specs.Task) bool { return mentions(t.Text, word) })
}

// Trees are a project as a commit has it, and as the user's checkout does.
type Trees struct{ Commit, Checkout toolchain.Tree }

// SplitAbsent takes out the reports of commands that fail only because what they need is yet to be written. That is so if the
// user does not have it either, and the project has no tests at all or a task names it. Anything else is a mistake in the command.
func SplitAbsent(reports results.Reports, tasks []specs.Task, trees Trees) (ran results.Reports, absent []string, err error) {
	for _, report := range reports {
		isAbsent, err := trees.isYetToBeWritten(report, tasks)
		if err != nil {
			return nil, nil, err
		}
		if isAbsent {
			absent = append(absent, report.Command)
		} else {
			ran = append(ran, report)
		}
	}
	return ran, absent, nil
}

func (t Trees) isYetToBeWritten(report results.Report, tasks []specs.Task) (bool, error) {
	if report.Passed() || len(report.Tests) > 0 {
		return false, nil
	}
	missing, errCommit := toolchain.Missing(t.Commit, report.Command)
	missingInCheckout, errCheckout := toolchain.Missing(t.Checkout, report.Command)
	if err := errors.Join(errCommit, errCheckout); err != nil {
		return false, err
	}
	if missing == "" || missingInCheckout == "" {
		return false, nil
	}
	tested, err := toolchain.HasTests(t.Commit)
	return !tested || isPlanned(tasks, missing), err
}
