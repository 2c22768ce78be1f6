package history_test

import (
	"testing"

	"github.com/loop/loop/runner/internal/branch/history"
	"github.com/loop/loop/runner/state"
)

// An audit compares an exception's subject with a path, so each must be read back whole.
func TestExceptionsAreReadAsTheFirstReleaseWroteThem(t *testing.T) {
	for trailer, want := range map[string]state.Exception{
		"settings: Makefile":             {Kind: state.ExceptSettings, Subject: "Makefile"},
		"amended: tests/a b.py":          {Kind: state.ExceptAmended, Subject: "tests/a b.py"},
		"snapshot: testdata/a: b.golden": {Kind: state.ExceptSnapshot, Subject: "testdata/a: b.golden"},
		`"rewritten: tests/a\tb.sh"`:     {Kind: state.ExceptRewritten, Subject: "tests/a\tb.sh"},
		"removed: calc::TestAdd":         {Kind: state.ExceptRemoved, Subject: "calc::TestAdd"},
	} {
		message := "Task 1: Add\n\nLoop-Kind: task\nLoop-Spec: calc\nLoop-Task: 1\nLoop-Exception: " + trailer + "\n"
		landing, _ := history.Spec("calc").Landing(message)
		if got := landing.Evidence().Exceptions; len(got) != 1 || got[0] != want {
			t.Errorf("%s is read as %v, want %v", trailer, got, want)
		}
	}
}
