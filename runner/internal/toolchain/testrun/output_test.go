package testrun

import (
	"io"
	"strings"
	"testing"
	"time"

	"github.com/loop/loop/runner/internal/sys/git/gittest"
)

func TestTAPThatATestPrintsMeansNothing(t *testing.T) { goPrintingTAP().runQuick(t) }

func goPrintingTAP() goSuite {
	const a = "x.test/m::TestA passed"
	script := func(src string) gittest.Files { return gittest.Files{"t.sh": src} }
	project := gittest.Files{
		"go.mod":    "module x.test/m\ngo 1.21\n",
		"a_test.go": "package a\nimport (\"fmt\"; \"testing\")\nfunc TestA(t *testing.T) { fmt.Println(\"TAP version 13\\nnot ok 1 - noise\") }\n",
	}
	examples := map[string]example{
		"behind a script":      {"sh t.sh", script("go test -v"), a, "not ok 1 - noise"},
		"through a pipe":       {"sh t.sh", script("go test -v | cat"), a, "not ok 1 - noise"},
		"with its start cut":   {"sh t.sh", script("go test -v 2>&1 | sed 1d"), a, "not ok 1 - noise"},
		"beside another's TAP": {"sh t.sh", script("echo 1..2; echo ok 1 b; go test -v; echo not ok 2 c"), a + ", tap::b passed, tap::c failed", ""},
	}
	quick := []string{"beside another's TAP"}
	return goSuite{project, examples, quick}
}

func TestHooksKeepTheGivenPaths(t *testing.T) {
	bench := Bench{Dir: t.TempDir(), Limit: time.Minute, Log: io.Discard, Env: []string{"PYTHONPATH=/given", "NODE_OPTIONS=--given"}}
	reports, err := bench.Run(t.Context(), []string{`echo "$PYTHONPATH" && echo "$NODE_OPTIONS"`})
	if err != nil || !strings.Contains(reports[0].Output, "/given") || !strings.Contains(reports[0].Output, "--given ") {
		t.Errorf("%+v, %v", reports, err)
	}
}
