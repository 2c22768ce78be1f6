// Package results holds what a test command showed: its tests, their outcomes, and its other failures.
//
// It is plain data. It must not know how a command is run, which runners there are, or what a result proves.
package results

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/loop/loop/runner/state"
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
	// ID is "package::TestName" or "file::name", with paths from the root. It is the same in every run.
	ID string
	// Name is the function or the title, without its class, groups, subtest or parameters.
	Name    string
	Outcome Outcome
	// Missing is the module that the test could not import, if that is why it failed.
	Missing string
	// Denied is set if the test failed over a write that the sandbox denied.
	Denied bool
	// Message is what the test said as it failed. It is dropped from a finished report.
	Message string
	// Title is the test's name as JUnit or TAP gave it.
	Title string

	// Home is the test's file or its package's folder, from the root, or "" if that is not known.
	Home string
	// Declaration finds the test in a source file. If it is nil, the test is a function of that name in its Home.
	Declaration Declaration

	// Scenario is set for a Gherkin scenario. Its ID is "file.feature::title", and its Name is the title.
	Scenario bool
	// Selected is set if the command names the scenario.
	Selected bool
	// Undefined is set if the scenario failed over a step that is undefined or pending.
	Undefined bool
	// Skeleton is set if the scenario failed because it is only a skeleton.
	Skeleton bool
}

// A Declaration is the way in which the tests of some runner are written in their files.
type Declaration interface {
	Declares(t Test, file string, content []byte) bool
}

// In reports whether a test is one of those in a file with the given content.
func (t Test) In(file string, content []byte) bool {
	if t.Declaration != nil {
		return t.Declaration.Declares(t, file, content)
	}
	if !t.MayBeIn(file) {
		return false
	}
	declared, _ := regexp.Match(`\b(func|def)\s+`+regexp.QuoteMeta(t.Name)+`\s*\(`, content)
	return declared
}

// MayBeIn reports whether a file's path agrees with what is known of the test's Home.
func (t Test) MayBeIn(file string) bool {
	if t.Home == "" {
		return true
	}
	return t.Home == file || t.Home == path.Dir(file) || strings.HasSuffix(file, "/"+t.Home)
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
	// Besides says what else went wrong in a command whose tests fail. It is not excused along with those tests.
	Besides string

	// Stopped is set if the failure of a runner may have ended the command.
	Stopped bool
	// Hooked is set if the hooks saw every runner to its end.
	Hooked bool
	// MayFailAfterTests is set if failed tests may hide a later failure within their runner, such as that of Go's TestMain.
	MayFailAfterTests bool
	// CurrentIDs has the ids of the tests by the ids that JUnit or TAP gave them.
	CurrentIDs map[string]string
}

// How the ids of faults begin that belong to no test or package. Journals hold them.
const (
	commandPrefix = "$ "
	noTestsPrefix = state.NoTestsPrefix
)

// ID is that of a fault of the command as a whole.
func (r Report) ID() string { return commandPrefix + r.Command }

// NoTestsID is the id of the fault that a command ran no tests.
func NoTestsID(command string) string { return noTestsPrefix + command }

// Has reports whether the command had a fault of some kind.
func (r Report) Has(kind FaultKind) bool {
	return slices.ContainsFunc(r.Faults, func(f Fault) bool { return f.Kind == kind })
}

// Passed reports whether nothing failed.
func (r Report) Passed() bool { return len(Reports{r}.Failing()) == 0 }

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
	return strings.Contains(id, "::") && !strings.HasPrefix(id, commandPrefix) && !strings.HasPrefix(id, noTestsPrefix)
}

// ByExitStatus reports whether any of the commands showed nothing but its exit status.
func (rs Reports) ByExitStatus() bool {
	return slices.ContainsFunc(rs, func(r Report) bool { return r.Runner == "" })
}

// ShortName returns a test's id without its package or file, and any other id as code.
func ShortName(id string) string {
	if !IsTest(id) {
		return "`" + strings.TrimPrefix(id, commandPrefix) + "`"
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

// CommandID is the id of a fault of a command as a whole.
func CommandID(command string) string { return commandPrefix + command }

// CommandOf returns the command of an id from [CommandID], and any other id as it is.
func CommandOf(id string) string { return strings.TrimPrefix(id, commandPrefix) }

var ordinal = regexp.MustCompile(` #\d+$`)

// WithoutOrdinal returns an id or a name without the number that tells tests of one title apart.
func WithoutOrdinal(id string) string { return ordinal.ReplaceAllString(id, "") }

// Current returns stored ids, with the present id in the place of each that an earlier release gave to one of these tests.
func (rs Reports) Current(stored []string) []string {
	ids := slices.Clone(stored)
	for _, r := range rs {
		if len(r.CurrentIDs) == 0 {
			continue
		}
		reported := map[string]bool{}
		for _, t := range r.Tests {
			reported[t.ID] = true
		}
		for i, id := range ids {
			current, known := r.CurrentIDs[id]
			if !known { // The run that gave it its number had more files.
				current, known = r.CurrentIDs[WithoutOrdinal(id)]
			}
			if known && !reported[id] && reported[current] {
				ids[i] = current
			}
		}
	}
	return ids
}

// Hint returns the first report's that has one.
func (rs Reports) Hint() (hint string) {
	for _, r := range rs {
		hint = cmp.Or(hint, r.Hint)
	}
	return hint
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

// Failing returns the ids of the failed tests and of the faults.
func (r Report) Failing() []string { return Reports{r}.Failing() }
