// Package proof has the rules that say what test results prove: which files are tests, what counts as red and
// as green, what is flaky, which changes need an exception, which tests are still owed, and what is a sign that a task is not done.
//
// The rules are pure. They are handed reports and the contents of files, and must not know of git, the disk,
// the clock, processes or agents.
package proof

import (
	"regexp"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/toolchain"
	"github.com/loop/loop/runner/internal/toolchain/results"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

// Rules is what every judgement of a run goes by.
type Rules struct {
	// Document is the task document, which no agent may change.
	Document    string `json:"document"`
	TestingPlan string `json:"testing_plan,omitempty"`
	// Given is what the settings say of the project's commands.
	Given toolchain.Given `json:"given"`
	// Suite and Checks are the commands for the tree at hand. See [Rules.For].
	Suite  []string `json:"suite"`
	Checks []string `json:"checks,omitempty"`
	// TestFiles has globs of test files beyond the usual ones.
	TestFiles []string `json:"test_files,omitempty"`
	// Rows are the rows of the testing plan that apply.
	Rows []specs.Row `json:"rows,omitempty"`
	// Each has the commands of the checkpoints that follow each task.
	Each []string `json:"each,omitempty"`
	// Strict requires a red and a green of every code task.
	Strict bool `json:"strict,omitempty"`
	// Hidden requires hidden tests of every code task.
	Hidden bool `json:"hidden,omitempty"`
	// Mutants is how many mutants a task's tests are tried on.
	Mutants int `json:"mutants,omitempty"`
	// Review has each task's work reviewed, and not only its exceptions.
	Review bool `json:"review,omitempty"`

	Baseline state.Baseline `json:"baseline"`

	// namesakes has the files that are only named like tests. See [Rules.ForChange].
	namesakes []string
}

// For returns the rules for a tree, given the project that it holds.
func (r Rules) For(p toolchain.Project) Rules {
	r.Suite = p.Suite.Texts()
	r.Checks = p.Checks.Texts()
	return r
}

func (r Rules) failedBefore(id string) bool { return slices.Contains(r.Baseline.Failing, id) }

func mentions(text, word string) bool {
	found, _ := regexp.MatchString(`\b`+regexp.QuoteMeta(word)+`\b`, text)
	return found
}

// namesTest reports whether a text names a test. A title that is one plain word, such as "works", would be in any.
func namesTest(text string, t results.Test) bool {
	return mentions(text, t.Name) && (strings.ContainsAny(t.Name, " _") || strings.ToLower(t.Name) != t.Name)
}
