package history

import (
	"slices"
	"strings"

	"github.com/loop/loop/runner/state"
)

// Evidence is what the trailers of a landing say was run, and what that showed. Anyone can write a trailer, so it is only a claim.
type Evidence struct {
	Tests       []string // These are the task's own commands.
	HiddenTests []string // These commands run its hidden tests.
	Suite       []string
	SuiteTree   string // In a train, the suite ran on this tree.
	Checks      []string

	Red   string // The task's commands failed on this commit.
	RedBy state.RedBy

	Fails   []string // A check expects these commands to fail.
	FailsOn string   // They failed on this commit.

	Failed, Passed, Excused, Flaky []string // These are the ids of tests.
	Owed, Paid                     []string // These are the paths of test files.

	Exceptions []state.Exception // Each has only its kind and its subject.
	ApprovedBy []string

	Strength state.Strength
}

// Evidence reads the landing's trailers. Its lists of strings share their memory with those.
func (l Landing) Evidence() Evidence {
	t := l.Trailers
	e := Evidence{
		Tests:       t["Test"],
		HiddenTests: t["Hidden-Test"],
		Suite:       t["Suite"],
		SuiteTree:   t.First("Suite-Tree"),
		Checks:      t["Check"],
		Red:         t.First("Red"),
		RedBy:       state.RedBy(t.First("Red-By")),
		Fails:       t["Fails"],
		FailsOn:     t.First("Fails-On"),
		Failed:      t["Failed"],
		Passed:      t["Passed"],
		Excused:     t["Excused"],
		Flaky:       t["Flaky"],
		Owed:        t["Owed"],
		Paid:        t["Paid"],
		ApprovedBy:  t["Approved-By"],
		Strength:    l.Strength(),
	}
	for _, text := range t["Exception"] {
		kind, subject, _ := strings.Cut(text, ": ")
		e.Exceptions = append(e.Exceptions, state.Exception{Kind: state.ExceptionKind(kind), Subject: subject})
	}
	return e
}

// AllTests returns the task's own commands, and then those of its hidden tests.
func (e Evidence) AllTests() []string { return slices.Concat(e.Tests, e.HiddenTests) }

// Retired returns the tests that no longer run under their ids after the landing.
func (l Landing) Retired() []string {
	retired := slices.Clone(l.Trailers["Renamed"])
	for _, e := range l.Evidence().Exceptions {
		if e.Kind == state.ExceptRemoved || e.Kind == state.ExceptSkipped {
			retired = append(retired, e.Subject)
		}
	}
	return retired
}
