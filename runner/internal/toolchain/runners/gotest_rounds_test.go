package runners

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/loop/loop/runner/internal/sys/git/gittest"
	"github.com/loop/loop/runner/internal/toolchain/results"
)

func TestOnlyGoPackage(t *testing.T) {
	for args, want := range map[string]string{
		"test -v -tags x ./a/... ./b -run Y": "test -v -tags x p -run Y",
		"-C dir test -count=1 .":             "-C dir test -count=1 p",
		"test -race -json":                   "test -race -json",
		"test a.go a_test.go":                "test a.go a_test.go",
		"test -update":                       "test -update",
	} {
		if got := onlyGoPackage(strings.Fields(args), "p"); !slices.Equal(got, strings.Fields(want)) {
			t.Errorf("%s: got %q", args, got)
		}
	}
}

// The files in testdata/go have what "go test -json" printed, less its stack traces, with a blank line between rounds.
// Package testrun has the same examples for the real program.
func TestRecordedRoundsOfGoTest(t *testing.T) {
	for name, want := range map[string]string{
		"a-panic-and-an-exit":   "TestA passed, TestB failed, TestC failed, TestD failed, TestE passed",
		"in-a-subtest":          "TestA failed, TestA/a passed, TestA/b_(c) failed, TestA/d passed, TestB passed",
		"beside-parallel-tests": "TestA passed, TestB failed, TestC passed, TestD failed",
		"the-rest-cannot-run":   "TestA failed, in `go test`, the tests of m/a stop before their end, and the rest cannot be run",
		"its-own-time-out":      "TestA failed, a test of `go test` timed out",
		"early-failure":         "x.test/m/a fails outside its tests",
		"early-exit":            "",
		"no-match":              "",
	} {
		recorded, err := os.ReadFile(filepath.Join("testdata", "go", name+".jsonl"))
		if err != nil {
			t.Fatal(err)
		}
		c := call{root: t.TempDir(), dir: ".", folder: t.TempDir()}
		rounds := strings.SplitAfter(string(recorded), "\n\n")
		for i, events := range rounds {
			file := "out"
			if i > 0 {
				file = fmt.Sprint(i+1, "/out")
			}
			gittest.Write(t, c.folder, gittest.Files{file: events})
			goesOn := restOfGoTests(c, []string{"test", "./..."}) != nil
			if goesOn != (i < len(rounds)-1) {
				t.Errorf("%s: after round %d of %d, another is asked for: %t", name, i+1, len(rounds), goesOn)
			}
		}
		r := newReport("go test")
		goTest{}.read(c, &r)
		var got []string
		for _, test := range r.Tests {
			got = append(got, results.ShortName(test.ID)+" "+string(test.Outcome))
		}
		for _, f := range r.Faults {
			got = append(got, f.Summary)
		}
		if strings.Join(got, ", ") != want {
			t.Errorf("%s: got %q", name, got)
		}
	}
}
