package proof

import (
	"slices"

	"github.com/loop/loop/runner/internal/toolchain/results"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

// A test is flaky if it fails and then passes on one tree. Its failure is then held against no task,
// but it is never a red, and a task's own test must pass every time. This file has the whole of that rule.

const (
	// maxRetries is enough to see most flaky tests pass.
	maxRetries = 2
	// maxRetriesOfFlaky is for a test that is known to be flaky.
	maxRetriesOfFlaky = 5
)

// Retries says how often the failure with some id is tried again. A nil Retries tries nothing again.
type Retries func(id string) int

// RetryOnce is the [Retries] of a run whose failures must be seen twice to count, such as a red or the baseline.
func RetryOnce(string) int { return 1 }

// Retries returns the retries of a run in which tests should pass.
// It retries neither what the baseline excuses nor a task's own tests, which must pass at once.
func (r Rules) Retries(own []string) Retries {
	return func(id string) int {
		switch {
		case r.failedBefore(id) || slices.Contains(own, id):
			return 0
		case r.wasFlaky(id):
			return maxRetriesOfFlaky
		}
		return maxRetries
	}
}

// TaskRetries returns the retries of a run of a task's own commands. Unless the task is a check, whatever
// the baseline does not know is the task's own too: a new test, or a command that is not the suite's.
func (r Rules) TaskRetries(task specs.Task, own []string) Retries {
	retries := r.Retries(own)
	return func(id string) int {
		_, isOldTest := slices.BinarySearch(r.Baseline.Tests, id)
		isSuite := slices.Contains(r.Suite, results.CommandOf(id))
		if task.Kind == specs.Check || isOldTest || isSuite {
			return retries(id)
		}
		return 0
	}
}

// Excused says whether a failure is the baseline's, and not among those that a task is to mend.
func (r Rules) Excused(own []string) func(id string) bool {
	return func(id string) bool { return r.failedBefore(id) && !slices.Contains(own, id) }
}

func (r Rules) wasFlaky(id string) bool { return slices.Contains(r.Baseline.Flaky, id) }

// Retry has rerun run a report's command again for as long as one of its failures has retries left.
// What passes then counts as passed in the report, and is returned as flaky. Rerun returns no report if the command could not be run.
func Retry(report *results.Report, retries Retries, rerun func(command string) (results.Reports, error)) ([]string, error) {
	if retries == nil {
		return nil, nil
	}
	var flaky []string
	for tries := 0; hasRetriesLeft(*report, retries, tries); tries++ {
		again, err := rerun(report.Command)
		if len(again) > 0 {
			flaky = MergeFlaky(flaky, takePasses(report, again[0]))
		}
		if err != nil {
			return flaky, err
		}
	}
	return flaky, nil
}

// hasRetriesLeft counts only the failures that another run might not have. What does not build never will.
func hasRetriesLeft(report results.Report, retries Retries, tries int) bool {
	report.Faults = slices.DeleteFunc(slices.Clone(report.Faults), func(f results.Fault) bool { return f.Kind != results.Exited })
	return slices.ContainsFunc(report.Failing(), func(id string) bool { return retries(id) > tries })
}

// takePasses takes into a report what passed in another run of its command, and returns the failures that this undoes.
func takePasses(report *results.Report, again results.Report) (flaky []string) {
	recurs := map[string]bool{}
	for _, t := range again.Tests {
		recurs[t.ID] = true
	}
	// A subtest that does not recur has a time or a random number in its name.
	report.Tests = slices.DeleteFunc(report.Tests, func(t results.Test) bool { return t.IsSubtest() && !recurs[t.ID] })
	index := make(map[string]int, len(report.Tests))
	for i, t := range report.Tests {
		index[t.ID] = i
	}
	for _, t := range again.Tests {
		i, seen := index[t.ID]
		switch {
		case !seen && !t.IsSubtest(): // A crash may have kept it from running.
			report.Tests = append(report.Tests, t)
		case seen && report.Tests[i].Outcome == results.Failed && t.Outcome == results.Passed:
			report.Tests[i] = t
			flaky = append(flaky, t.ID)
		}
	}
	if again.Passed() {
		isExit := func(f results.Fault) bool { return f.Kind == results.Exited }
		for _, f := range report.Faults {
			if isExit(f) {
				flaky = append(flaky, f.ID)
			}
		}
		report.Faults = slices.DeleteFunc(report.Faults, isExit)
	}
	if again.OtherFailure == "" && !again.Has(results.Exited) {
		report.OtherFailure = ""
	}
	return flaky
}

// MergeFlaky returns the ids in several lists of flaky tests, sorted and each once.
func MergeFlaky(lists ...[]string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(lists...))))
}

// OwnFlaky refuses a task if one of its own tests or commands is among the flaky. Otherwise it returns nil.
func OwnFlaky(flaky, tests, commands []string) *state.Refusal {
	own := slices.Clone(tests)
	for _, command := range commands {
		own = append(own, results.CommandID(command))
	}
	for _, id := range flaky {
		if slices.Contains(own, id) {
			return &state.Refusal{Reason: id + " is flaky, and a task's own test must pass every time"}
		}
	}
	return nil
}

// FlakyRed is the refusal of a red that did not hold, if tests in its run were flaky.
func FlakyRed(flaky []string) *state.Refusal {
	return &state.Refusal{Reason: flaky[0] + " failed and then passed: a flaky test does not count as red"}
}
