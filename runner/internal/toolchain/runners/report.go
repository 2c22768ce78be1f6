package runners

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/toolchain/results"
)

// A report is the result of a command while it is being read.
type report struct {
	results.Report
	// othersFail is set if TAP or JUnit shows a failure that the hooks did not see.
	othersFail bool
}

func newReport(command string) report { return report{Report: results.Report{Command: command}} }

// noteOtherFailure adds a failure that the command's failed tests would otherwise hide.
func (r *report) noteOtherFailure(what string) {
	if !r.Passed() {
		r.OtherFailure = fmt.Sprintf("in `%s`, %s, besides the tests that fail", r.Command, what)
	}
}

// readCalls adds the results of every call. A runner must have run a test in one of its
// calls, but need not in each: a Makefile may try every module.
func (r *report) readCalls(calls []call, timedOut bool) {
	r.Runner = runnersOf(calls)
	showed := map[runner]bool{}
	for _, c := range calls {
		part := newReport(r.Command)
		c.runner.read(c, &part)
		wasCutShort := !c.ended && len(part.Tests) > 0
		endedBadly := c.status != 0 || wasCutShort
		if endedBadly && part.Passed() && !timedOut {
			part.Faults = append(part.Faults, r.exitFault(fmt.Sprintf("%s fails outside its tests in `%s`", c.runner.name(), r.Command)))
		}
		part.Faults = slices.DeleteFunc(part.Faults, func(f results.Fault) bool { return f.Kind == results.NoTests })
		showed[c.runner] = showed[c.runner] || !part.isEmpty()
		r.addTests(part.Tests...)
		r.addFaults(part.Faults...)
		r.Expected = append(r.Expected, part.Expected...)
		r.MayFailAfterTests = r.MayFailAfterTests || part.MayFailAfterTests
		r.OtherFailure = cmp.Or(r.OtherFailure, part.OtherFailure)
		r.MissingPath = cmp.Or(r.MissingPath, part.MissingPath)
	}
	someIdle := slices.Contains(slices.Collect(maps.Values(showed)), false)
	// The files that a command is narrowed to may all be another runner's.
	othersHaveThem := strings.Contains(r.Command, fileSelector+"=") && !r.isEmpty()
	if someIdle && !othersHaveThem && !timedOut {
		r.addFaults(r.noTestsFault())
	}
}

func runnersOf(calls []call) string {
	var names []string
	for _, c := range calls {
		if !slices.Contains(names, c.runner.name()) {
			names = append(names, c.runner.name())
		}
	}
	return strings.Join(names, ", ")
}

// addTests keeps one result for each id. Of several runs of a test, a failure stands, and then a pass.
func (r *report) addTests(tests ...results.Test) {
	at := make(map[string]int, len(r.Tests))
	for i, t := range r.Tests {
		at[t.ID] = i
	}
	for _, t := range tests {
		i, seen := at[t.ID]
		if !seen {
			at[t.ID] = len(r.Tests)
			r.Tests = append(r.Tests, t)
		} else if r.Tests[i].Outcome != results.Failed && t.Outcome != results.Skipped {
			r.Tests[i] = t
		}
	}
}

func (r *report) addFaults(faults ...results.Fault) {
	for _, f := range faults {
		if !slices.Contains(r.Faults, f) {
			r.Faults = append(r.Faults, f)
		}
	}
}

// addUnseen adds what a report in JUnit or TAP says, less the tests that were already read in a better way.
func (r *report) addUnseen(other report) {
	if other.Runner == "" {
		return
	}
	r.noteFormerIDs(other.Tests)
	type result struct {
		name    string
		outcome results.Outcome
	}
	seen := map[result]bool{}
	for _, t := range r.Tests {
		name := results.ShortName(t.ID)
		for _, form := range []string{t.Name, name, strings.ReplaceAll(name, titleSeparator, " "), t.ID[strings.LastIndex(t.ID, ":")+1:]} {
			seen[result{form, t.Outcome}] = true
		}
	}
	tests := slices.DeleteFunc(other.Tests, func(t results.Test) bool { return seen[result{t.Title, t.Outcome}] })
	faults := slices.DeleteFunc(other.Faults, func(f results.Fault) bool {
		return slices.ContainsFunc(r.Faults, func(known results.Fault) bool { return known.ID == f.ID })
	})
	if r.Runner == "" || len(tests) > 0 || len(faults) > 0 {
		r.Runner = strings.TrimPrefix(r.Runner+", "+other.Runner, ", ")
		r.addTests(tests...)
		r.addFaults(faults...)
	}
}

// titleSeparator stands between a test's title and those of the groups around it.
const titleSeparator = " > "

// numberDuplicates tells tests with one id apart by their order.
func numberDuplicates(tests []results.Test) []results.Test {
	count := map[string]int{}
	for i, t := range tests {
		count[t.ID]++
		if count[t.ID] > 1 {
			tests[i].ID = fmt.Sprintf("%s #%d", t.ID, count[t.ID])
		}
	}
	return tests
}

func (r *report) noTestsFault() results.Fault {
	return results.Fault{Kind: results.NoTests, ID: results.NoTestsID(r.Command), Summary: fmt.Sprintf("`%s` ran no tests", r.Command)}
}

// exitFault returns a fault of the command as a whole that no test accounts for.
func (r *report) exitFault(summary string) results.Fault {
	return results.Fault{Kind: results.Exited, ID: r.ID(), Summary: summary}
}

// isEmpty reports whether there is neither a test nor a fault.
func (r *report) isEmpty() bool { return len(r.Tests) == 0 && len(r.Faults) == 0 }
