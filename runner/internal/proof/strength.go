package proof

import (
	"regexp"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/proof/lines"
	"github.com/loop/loop/runner/internal/proof/mutate"
	"github.com/loop/loop/runner/internal/toolchain/results"
	"github.com/loop/loop/runner/state"
)

// A Fate is what became of a mutant.
type Fate string

// The fates.
const (
	Killed   Fate = "killed"
	Survived Fate = "survived"
	// Void means that the mutant shows nothing of the tests, as when it does not build.
	Void Fate = "not built"
	// Foreign means that loop makes no such mutant, and that the tests kill none that it does make of the line.
	Foreign Fate = "not one of loop's"
)

// buildError matches what the compilers print. It is all there is to go by where a command gives only its exit status.
var buildError = regexp.MustCompile(`(?m)^\S+\.go:\d+:\d+: |\.java:(?:\d+: error|\[\d+)|^error(?:\[E\d+\]|: could not compile)|\berror TS\d+` +
	`|^\s*\^+\s*\n(?:E +)?(?:Syntax|Indentation)Error: |: (?:line )?\d+: (?:\S+: )?[sS]yntax error`)

// FateOf compares what the same commands showed without a mutant and with it. A test that is known to be flaky kills none.
func FateOf(unmutated, mutated results.Reports, flaky []string) Fate {
	if len(mutated) != len(unmutated) { // Set-up has failed on one of them.
		return Void
	}
	passing := PassedIn(unmutated)
	fate := Survived
	for i, report := range mutated {
		before := unmutated[i]
		for _, f := range report.Faults {
			endedBadly := f.Kind == results.TimedOut || f.Kind == results.OutOfMemory || f.Kind == results.Exited
			failedToBuild := buildError.MatchString(report.Output) && !buildError.MatchString(before.Output)
			switch {
			case slices.Contains(before.Failing(), f.ID) || slices.Contains(flaky, f.ID):
			case !endedBadly || failedToBuild:
				return Void
			default:
				fate = Killed
			}
		}
		failing := Without(results.Reports{report}.Failing(), slices.Sorted(slices.Values(flaky)))
		if len(Among(failing, passing)) > 0 {
			fate = Killed
		}
	}
	if fate == Survived && len(Without(mutated.Failing(), MergeFlaky(unmutated.Failing(), flaky))) > 0 {
		return Void // What fails is nothing that passed, but a whole file that did not load.
	}
	return fate
}

// PassedIn returns, sorted, the ids of the tests that passed. A command that names no tests stands for them.
func PassedIn(reports results.Reports) []string {
	var passed []string
	for _, report := range reports {
		if report.Runner == "" && report.Passed() {
			passed = append(passed, report.Command)
		}
		for _, t := range report.Tests {
			if t.Outcome == results.Passed {
				passed = append(passed, t.ID)
			}
		}
	}
	slices.Sort(passed)
	return slices.Compact(passed)
}

// WeakTests returns the exception for tests that have killed no mutant, if they have not. Where there was no mutant at all,
// it goes by the change: code that only gains lines, of which none can be made wrong, may well do nothing.
func (w Written) WeakTests(s state.Strength) []state.Exception {
	if s.Killed() > 0 {
		return nil
	}
	var files, survivors []string
	for _, m := range s.Mutants {
		files = append(files, m.File)
		survivors = append(survivors, short(m.String()))
	}
	detail := "the tests still pass with " + strings.Join(survivors[:min(len(survivors), maxSigns)], ", and with ")
	if len(s.Mutants) == 0 {
		files = w.onlyExtended()
		detail = "no fault that builds can be put into the added lines, so no test is seen to check them"
	}
	if len(files) == 0 {
		return nil
	}
	slices.Sort(files)
	return []state.Exception{{Kind: state.ExceptWeakTests, Subject: short(strings.Join(slices.Compact(files), ", ")), Detail: detail}}
}

var (
	// wiring matches a line that only passes a name on from one module to another.
	wiring = regexp.MustCompile(`^(?:import\b|from \S+ import\b|__all__\b|export (?:\*|(?:type )?\{)|(?:pub(?:\(\w+\))? )?(?:use |mod \w+;)|[)\]}])` +
		`|^(?:module\.)?exports\S* = (?:\{[\w, ]*\}?|[\w.]+);? *$|= require\(`)
	function = regexp.MustCompile(`\b(?:func|def|fn|function|lambda)\b|=>|\)[^()]*\{`)
)

// defines reports whether a line begins something that could be a stub: a function, or whatever else stands by itself.
// A new field, entry or import cannot be one, and the red has shown all that a test can show of it.
func defines(l *lines.Line) bool {
	standsAlone := l.Parent == nil && !l.IsBlank() && !wiring.MatchString(l.Code)
	return standsAlone || function.MatchString(l.Code)
}

// onlyExtended returns the files that gain a definition or nothing but comments, if none loses a line, and all can be mutated.
func (w Written) onlyExtended() []string {
	var files []string
	for _, f := range w.Code {
		if len(f.Removed) > 0 || !mutate.Knows(f) {
			return nil
		}
		added := f.Added()
		gainsCode := slices.ContainsFunc(added, func(l *lines.Line) bool { return !l.IsBlank() })
		if slices.ContainsFunc(added, defines) || len(added) > 0 && !gainsCode {
			files = append(files, f.Path)
		}
	}
	return files
}
