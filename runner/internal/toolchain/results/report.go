// Package results holds what a test command showed: its tests, their outcomes, and its other failures.
//
// It is plain data. It must not know how a command is run, which runners there are, or what a result proves.
package results

import (
	"slices"
	"time"
)

// A FaultKind is a way in which a command fails other than by a failed test.
type FaultKind int

// The kinds of fault.
const (
	// Unbuilt means that the tests use something of the project's that is not there.
	Unbuilt FaultKind = iota
	// MissingModule means that the tests import a module that is not there, which may be the project's or a library.
	MissingModule
	// MissingLibrary means that the tests import a library that is not there.
	MissingLibrary
	MissingProgram
	// Broken means a syntax error or the like.
	Broken
	TimedOut
	OutOfMemory
	NoTests
	// Exited means a failure that no test accounts for. It is all that an unknown runner can show.
	Exited
)

// A Fault is a failure of a package, a file or the whole command.
type Fault struct {
	Kind FaultKind
	// ID is the same in every run.
	ID string
	// Summary is one line.
	Summary string
	Detail  string
	// Module is what a fault of the kind [MissingModule] could not import.
	Module string
	// WholeModule is set if that module is missing altogether, and not only a part of it.
	WholeModule bool
	// Denied is set if the fault is over a write that the sandbox denied.
	Denied bool
}

// A Report is what one command showed.
type Report struct {
	Command string
	// Dir is the folder in which the command ran.
	Dir string
	// Took is how long it ran.
	Took time.Duration
	// Runner names what reported the tests, as "go test" or "pytest, TAP". It is "" if there is only the exit status.
	Runner string
	Tests  []Test
	Faults []Fault
	// Expected has the ids of the scenarios that the command names.
	Expected []string
	// Output is the part of the output that a person would read.
	Output string
	// Hint says how to allow a write, if the command failed and the sandbox seems to have denied one.
	Hint string
	// OtherFailure says what else went wrong in a command whose tests fail. It is not excused along with those tests.
	OtherFailure string
	// MissingPath is a file or a folder that a runner was told to test and did not find, and so ran nothing.
	MissingPath string

	// Stopped is set if the failure of a runner may have ended the command.
	Stopped bool
	// Hooked is set if the hooks saw every runner to its end.
	Hooked bool
	// MayFailAfterTests is set if failed tests may hide a later failure within their runner, such as that of Go's TestMain.
	MayFailAfterTests bool
	// CurrentIDs has the ids of the tests by the ids that JUnit or TAP gave them.
	CurrentIDs map[string]string
}

// ID returns the id of a fault of the command as a whole.
func (r Report) ID() string { return CommandID(r.Command) }

// Has reports whether the command had a fault of some kind.
func (r Report) Has(kind FaultKind) bool {
	return slices.ContainsFunc(r.Faults, func(f Fault) bool { return f.Kind == kind })
}

// Failing returns the ids of the failed tests and of the faults.
func (r Report) Failing() []string { return Reports{r}.Failing() }

// Passed reports whether nothing failed.
func (r Report) Passed() bool { return len(r.Failing()) == 0 }

// Reports are those of several commands on one tree.
type Reports []Report

// Tests returns every reported test.
func (rs Reports) Tests() []Test {
	var tests []Test
	for _, r := range rs {
		tests = append(tests, r.Tests...)
	}
	return tests
}

// Expected returns the ids of the scenarios that the commands name. Any one of them may have run each.
func (rs Reports) Expected() []string {
	var ids []string
	for _, r := range rs {
		ids = append(ids, r.Expected...)
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// Failing returns the ids of the failed tests and of the faults.
func (rs Reports) Failing() []string {
	var ids []string
	for _, r := range rs {
		for _, t := range r.Tests {
			if t.Outcome == Failed {
				ids = append(ids, t.ID)
			}
		}
		for _, f := range r.Faults {
			ids = append(ids, f.ID)
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// ByExitStatus reports whether any of the commands showed nothing but its exit status.
func (rs Reports) ByExitStatus() bool {
	return slices.ContainsFunc(rs, func(r Report) bool { return r.Runner == "" })
}

// Hint returns the first hint in the reports, or "".
func (rs Reports) Hint() string {
	for _, r := range rs {
		if r.Hint != "" {
			return r.Hint
		}
	}
	return ""
}

// OnlyDenied reports whether something failed, and all of it over a write that the sandbox denied.
func (rs Reports) OnlyDenied() bool {
	return len(rs.Failing()) > 0 && !slices.ContainsFunc(rs, func(r Report) bool {
		return slices.ContainsFunc(r.Tests, func(t Test) bool { return t.Outcome == Failed && !t.Denied }) ||
			slices.ContainsFunc(r.Faults, func(f Fault) bool { return !f.Denied })
	})
}

// Hinted returns a reason for a failure, followed by the hint if there is one.
func (rs Reports) Hinted(reason string) string {
	if hint := rs.Hint(); hint != "" {
		return reason + "; " + hint
	}
	return reason
}
