package proof

import (
	"fmt"
	"strings"

	"github.com/loop/loop/runner/internal/toolchain"
	"github.com/loop/loop/runner/internal/toolchain/results"
	"github.com/loop/loop/runner/state"
)

const (
	passesAlready  = "the tests pass without the change, so they prove nothing"
	onlyFlaky      = "what fails has been flaky before, and a flaky test does not count as red"
	onlyDenied     = "the tests fail only over where they write, which proves nothing"
	missingLibrary = "the tests import %s, which is neither installed nor a part of the project"
)

// LacksFailingTest reports whether a refusal of red is for the lack of a failing test, and not for a fault in one.
func LacksFailingTest(r *state.Refusal) bool {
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

// NoneRan refuses tests that their commands did not run.
func NoneRan(reports results.Reports) *state.Refusal {
	if len(reports) == 0 {
		return NoRunner()
	}
	return refuse(reports[0], "none of the task's tests ran")
}

// NoRunner refuses tests that no command runs.
func NoRunner() *state.Refusal {
	return &state.Refusal{Reason: "the project has no test runner for these tests", Detail: toolchain.SuiteDetectionHelp}
}

func refuse(report results.Report, format string, args ...any) *state.Refusal {
	return &state.Refusal{Reason: results.Reports{report}.Hinted(fmt.Sprintf(format, args...)), Detail: transcript(report)}
}

func transcript(report results.Report) string {
	return strings.TrimSpace("$ " + report.Command + "\n" + report.Output)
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

// maxQuoteRunes limits how much of a file's text an exception quotes.
const maxQuoteRunes = 160

// short returns text on one line, and cut if it is long.
func short(text string) string {
	text = strings.Join(strings.Fields(text), " ")
	if runes := []rune(text); len(runes) > maxQuoteRunes {
		return string(runes[:maxQuoteRunes]) + "…"
	}
	return text
}
