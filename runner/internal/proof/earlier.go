package proof

import (
	"slices"

	"github.com/loop/loop/runner/internal/toolchain/results"
	"github.com/loop/loop/runner/state"
)

// PassedOutsideSuite returns the tests that passed in a task's own commands, and that the suite does not run.
// It leaves out subtests, since a subtest may have another name next time.
func (r Rules) PassedOutsideSuite(own, suite results.Reports) []string {
	var passed []string
	for _, t := range own.Tests() {
		if t.Outcome == results.Passed && !t.IsSubtest() {
			passed = append(passed, t.ID)
		}
	}
	return Without(Without(passed, Inventory(suite)), r.Baseline.Tests)
}

// Uncovered returns what a run of the suite leaves to be run of earlier tasks' tests, and the commands for that, each once.
// A test that the baseline's inventory has is the suite's to watch. Nothing shows whether a suite runs a command that names no tests.
func (r Rules) Uncovered(earlier []state.TaskTest, suite results.Reports) (tests []state.TaskTest, commands []string) {
	inventory := Inventory(suite)
	isBroken := func(command string) bool { return slices.Contains(r.Baseline.Broken, command) }
	listed := map[string]bool{}
	for _, test := range earlier {
		test.Tests = Without(Without(suite.Current(test.Tests), inventory), r.Baseline.Tests)
		if len(test.Tests) == 0 {
			test.Commands = slices.DeleteFunc(slices.Clone(test.Commands), func(command string) bool {
				return !test.ByExitStatus || slices.ContainsFunc(suite, func(ran results.Report) bool { return ran.Command == command })
			})
		}
		if len(test.Commands) == 0 || slices.ContainsFunc(test.Commands, isBroken) {
			continue
		}
		tests = append(tests, test)
		for _, command := range test.Commands {
			if !listed[command] {
				listed[command] = true
				commands = append(commands, command)
			}
		}
	}
	return tests, commands
}

// A Regression is an earlier task's test that no longer passes.
type Regression struct {
	Test    state.TaskTest
	Refusal *state.Refusal
	// TestFails is set if a test fails by name, and not only a command or a package.
	TestFails bool
	// Failing has those of the test's commands that fail.
	Failing []string
	// Lost has an exception for each test that no longer runs.
	Lost []state.Exception
}

// Regressions judges the tests from [Rules.Uncovered] by the reports of their commands.
func (r Rules) Regressions(tests []state.TaskTest, reports results.Reports) []Regression {
	byCommand := map[string]results.Report{}
	for _, report := range reports {
		byCommand[report.Command] = report
	}
	var regressions []Regression
	for _, test := range tests {
		var own results.Reports
		for _, command := range test.Commands {
			own = append(own, byCommand[command])
		}
		refusal := r.Passing(own, test.Tests)
		if refusal == nil {
			continue
		}
		refusal.Reason = "the test of task " + test.Task + " no longer passes: " + refusal.Reason
		regression := Regression{Test: test, Refusal: refusal, Lost: Lost(Without(own.Current(test.Tests), Inventory(own)), own)}
		regression.TestFails = slices.ContainsFunc(own.Failing(), func(id string) bool {
			return results.IsTest(id) && (!r.failedBefore(id) || slices.Contains(test.Tests, id))
		})
		for _, report := range own {
			if r.Passing(results.Reports{report}, nil) != nil {
				regression.Failing = append(regression.Failing, report.Command)
			}
		}
		regressions = append(regressions, regression)
	}
	return regressions
}
