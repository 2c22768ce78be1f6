package results

import (
	"path"
	"regexp"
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
