package prove

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/attempt"
	"github.com/loop/loop/runner/internal/landing"
	"github.com/loop/loop/runner/internal/report"
	"github.com/loop/loop/runner/internal/schedule"
	"github.com/loop/loop/runner/internal/toolchain/results"
	"github.com/loop/loop/runner/state"
)

// A Report is what became of some work.
type Report struct {
	// Base is the name of what the work is compared with, and MergeBase the commit since which it counts.
	Base, MergeBase string
	// Files counts the files that it changes.
	Files int
	// Proof is "" unless the work's own tests have passed.
	Proof state.Proof
	// Steps has those that were taken, in order. Only the last can have failed.
	Steps    []Step
	Strength state.Strength
	// Exceptions has what a run would have someone approve. It may be incomplete if a step has failed.
	Exceptions []state.Exception
	// Excused has the tests and checks that fail without the work too, and Flaky the tests that failed and then passed.
	Excused, Flaky []string
}

// A Step is one part of a judgement.
type Step struct {
	// Name is "red", "green", "strength", "suite" or "checks".
	Name    string `json:"name"`
	Result  Result `json:"result"`
	Summary string `json:"summary"`
	// Output shows a failure.
	Output string `json:"output,omitempty"`
}

// A Result is how a step came out.
type Result string

// The results.
const (
	Passed Result = "passed"
	Failed Result = "failed"
	// Doubted means that the step has led to an exception.
	Doubted Result = "doubted"
	// Skipped means that the step had nothing to show.
	Skipped Result = "skipped"
)

// Failure returns the step that failed, if one did.
func (r Report) Failure() (Step, bool) {
	i := slices.IndexFunc(r.Steps, func(s Step) bool { return s.Result == Failed })
	if i < 0 {
		return Step{}, false
	}
	return r.Steps[i], true
}

// Holds reports whether the work has passed, and has no exception.
func (r Report) Holds() bool {
	_, failed := r.Failure()
	return !failed && len(r.Exceptions) == 0
}

func (r *Report) add(name string, result Result, summary string) {
	r.Steps = append(r.Steps, Step{Name: name, Result: result, Summary: summary})
}

func (r *Report) fail(name string, why state.Refusal) {
	r.Steps = append(r.Steps, Step{Name: name, Result: Failed, Summary: why.Reason, Output: why.Detail})
}

func (r *Report) addAttempt(out attempt.Output) {
	w := out.Work
	if w.IsFrozen() {
		r.add("red", Passed, "without the source, "+w.Red.Summary)
	}
	if out.Outcome != schedule.Ready {
		// Failing tests that come with nothing else are not refused: an agent would be asked for the code.
		r.fail("green", cmp.Or(w.Refusal, state.Refusal{Reason: cmp.Or(out.Reason, "the work has tests that fail, and no source")}))
		return
	}
	r.Proof = w.Green.Proof
	r.Strength = w.Examined.Strength
	r.Exceptions = w.Examined.Doubts
	if !w.IsFrozen() {
		r.add("red", Skipped, "no test fails without the work")
	}
	switch tests := w.Green.Tests; {
	case len(tests) == 1:
		r.add("green", Passed, results.ShortName(tests[0])+" passes")
	case len(tests) > 1:
		r.add("green", Passed, fmt.Sprintf("its %d tests pass", len(tests)))
	case len(w.Green.Commands) > 0:
		r.add("green", Passed, quote(w.Green.Commands)+" passed, and named no test of the work's")
	default:
		r.add("green", Skipped, "the work has no test of its own")
	}
	r.addStrength()
}

func (r *Report) addStrength() {
	result := Skipped
	summary := "no mutant was tried"
	if tried := len(r.Strength.Mutants); tried > 0 {
		result = Passed
		summary = fmt.Sprintf("its tests kill %d of %d mutants", r.Strength.Killed(), tried)
	}
	if r.raises(state.ExceptWeakTests) {
		result = Doubted
	}
	r.add("strength", result, summary)
}

func (r *Report) raises(kind state.ExceptionKind) bool {
	return slices.ContainsFunc(r.Exceptions, func(e state.Exception) bool { return e.Kind == kind })
}

func (r *Report) addLanding(j landing.Judgement) {
	r.Flaky = j.Flaky
	r.Excused = append(r.Excused, j.Excused...)
	if j.Refusal.Exists() && j.Stage != landing.RunningChecks {
		r.fail("suite", j.Refusal)
		return
	}
	r.addCommands("suite", j.Suite)
	if j.Refusal.Exists() {
		r.fail("checks", j.Refusal)
		return
	}
	r.addCommands("checks", j.Checks)
	r.Exceptions = j.Exceptions
	if r.raises(state.ExceptNoRed) {
		r.Steps[0].Result = Doubted
	}
}

func (r *Report) addCommands(name string, passed []string) {
	if len(passed) == 0 {
		r.add(name, Skipped, "the project has none that hold")
	} else {
		r.add(name, Passed, quote(passed))
	}
}

func quote(commands []string) string { return "`" + strings.Join(commands, "`, `") + "`" }

// WriteJUnit writes a test case for each step, and one that fails for each exception.
func (r Report) WriteJUnit(w io.Writer) error {
	var cases []report.JUnitCase
	for _, s := range r.Steps {
		c := report.JUnitCase{Name: s.Name, Class: name, Status: string(s.Result)}
		switch s.Result {
		case Failed:
			c.Failure = &report.JUnitNote{Message: s.Summary, Text: s.Output}
		case Skipped, Doubted:
			c.Skipped = &report.JUnitNote{Message: s.Summary}
		case Passed:
		}
		cases = append(cases, c)
	}
	for _, e := range r.Exceptions {
		failure := &report.JUnitNote{Message: cmp.Or(e.Detail, e.Subject)}
		cases = append(cases, report.JUnitCase{Name: e.String(), Class: name + ".exceptions", Status: string(Failed), Failure: failure})
	}
	return report.WriteJUnit(w, name, cases)
}
