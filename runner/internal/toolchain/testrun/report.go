// Package testrun runs a test command and reports what happened: test by test
// for the runners that it knows, and by exit status for any other.
//
// It says what it saw. What that proves is for package judge to say.
package testrun

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// An Outcome is how a test ended. A test that was not reported has none.
type Outcome string

// The outcomes of a test.
const (
	Passed  Outcome = "passed"
	Failed  Outcome = "failed"
	Skipped Outcome = "skipped"
)

// A Test is one reported test.
type Test struct {
	ID      string // "package::TestName" or "file::name", from the root: the same in every run
	Name    string // the function or the title, without its class, groups, subtest or parameters
	Outcome Outcome
	Missing string // the module that it could not import, if that is why it failed
	Denied  bool   // it failed over a write that the sandbox denied
	why     string // what it said as it failed, until that has been read
	home    string // its file or its package's folder, from the root; "" if not known

	declared declaration
	title    string // as JUnit or TAP gave it

	Scenario  bool   // of godog's: its ID is "file.feature::title", and its Name the title
	Selected  bool   // the command names it
	Undefined bool   // it failed over a step that is undefined or pending
	Skeleton  bool   // it failed because it is only that
	suite     string // the folder of the package that ran it
}

// IsSubtest reports whether a Go test is run by another, which is reported too.
func (t Test) IsSubtest() bool { return !t.Scenario && strings.Contains(t.ID, "::"+t.Name+"/") }

// A FaultKind is a way in which a command fails other than by a failed test.
type FaultKind int

// The kinds of fault.
const (
	Unbuilt        FaultKind = iota // the tests use something of the project's that is not there
	MissingModule                   // the tests import a module that is not there, and it may be anyone's
	MissingLibrary                  // the tests import something of someone else's
	MissingProgram
	Broken // a syntax error or the like
	TimedOut
	OutOfMemory
	NoTests
	Exited // a failure that no test accounts for; all that an unknown runner can show
)

// A Fault is a failure of a package, a file or the whole command.
type Fault struct {
	Kind    FaultKind
	ID      string // the same in every run
	Summary string // one line
	Module  string // of MissingModule
	Detail  string
	Denied  bool // it is over a write that the sandbox denied
}

// A Report is what one command showed.
type Report struct {
	Command  string
	Dir      string // that it ran in
	Runner   string // as "go test" or "pytest, TAP"; "" where there is only the exit status
	Tests    []Test
	Faults   []Fault
	Expected []string // the ids of the scenarios that the command names
	Output   string   // the part that a person would read
	Hint     string   // how to allow a write, if it failed and the sandbox seems to have denied one

	// Besides says what else went wrong in a command whose tests fail. Where those tests are excused, it is not.
	Besides string

	stopped    bool              // The failure of a runner may have ended the command.
	hooked     bool              // The hooks saw every runner to its end.
	othersFail bool              // TAP or JUnit shows a failure that the hooks did not see.
	hasGoMain  bool              // A Go package with a failed test has a TestMain, which may fail too.
	currentIDs map[string]string // by the ids that JUnit or TAP gave the same tests
}

// How the ids of faults begin that belong to no test or package. Journals hold them.
const commandID, noTestsID = "$ ", "no tests: "

// ID is that of a fault of the command as a whole.
func (r Report) ID() string { return commandID + r.Command }

// NoTestsID is the id of the fault that a command ran no tests.
func NoTestsID(command string) string { return noTestsID + command }

// Has reports whether the command had a fault of some kind.
func (r Report) Has(kind FaultKind) bool {
	return slices.ContainsFunc(r.Faults, func(f Fault) bool { return f.Kind == kind })
}

// Passed reports whether nothing failed.
func (r Report) Passed() bool { return len(Reports{r}.Failing()) == 0 }

// noteBesides adds a failure that the command's failed tests would otherwise hide.
func (r *Report) noteBesides(what string) {
	if !r.Passed() {
		r.Besides = fmt.Sprintf("in `%s`, %s, besides the tests that fail", r.Command, what)
	}
}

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

// IsTest reports whether an id from [Reports.Failing] is a test's, and not a package's or a command's.
func IsTest(id string) bool {
	return strings.Contains(id, "::") && !strings.HasPrefix(id, commandID) && !strings.HasPrefix(id, noTestsID)
}

// ByExitStatus reports whether any of the commands showed nothing but its exit status.
func (rs Reports) ByExitStatus() bool {
	return slices.ContainsFunc(rs, func(r Report) bool { return r.Runner == "" })
}

// ShortName returns a test's id without its package or file, and any other id as code.
func ShortName(id string) string {
	if !IsTest(id) {
		return "`" + strings.TrimPrefix(id, commandID) + "`"
	}
	_, name, _ := strings.Cut(id, "::")
	if strings.Contains(id, ".feature::") {
		return "the scenario " + strconv.Quote(name)
	}
	return name
}

// Failure says "TestA fails", "TestA and TestB fail" or "TestA and 2 more tests fail".
func Failure(ids []string) string {
	switch first := ShortName(ids[0]); len(ids) {
	case 1:
		return first + " fails"
	case 2:
		return first + " and " + ShortName(ids[1]) + " fail"
	default:
		return fmt.Sprintf("%s and %d more tests fail", first, len(ids)-1)
	}
}
