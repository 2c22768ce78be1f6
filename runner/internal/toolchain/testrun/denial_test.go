package testrun

import (
	"io"
	"maps"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/loop/loop/runner/config"
	"github.com/loop/loop/runner/internal/sys/git/gittest"
	"github.com/loop/loop/runner/internal/sys/sandbox"
	"github.com/loop/loop/runner/internal/toolchain/results"
)

// expectDenied runs a command that may not write to $AWAY, and compares what fails; a "!" marks what the sandbox is blamed for.
func expectDenied(t *testing.T, command string, files gittest.Files, want string) results.Reports {
	t.Helper()
	if err := sandbox.Check(); err != nil {
		t.Skipf("there is no sandbox: %v", err)
	}
	dir := t.TempDir()
	away := t.TempDir()
	temp := t.TempDir()
	gittest.Write(t, dir, files)
	writable := []string{dir, temp}
	for _, folder := range sandbox.Writable(config.Sandbox{}, dir, dir) {
		if !strings.HasPrefix(away, folder) {
			writable = append(writable, folder)
		}
	}
	t.Setenv("TMPDIR", temp)
	reports, err := Bench{Dir: dir, Limit: 5 * time.Minute, Log: io.Discard, Env: []string{"AWAY=" + away}, Writable: writable}.Run(t.Context(), []string{command})
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	mark := map[bool]string{true: "!"}
	for _, test := range reports.Tests() {
		if test.Outcome == results.Failed {
			got = append(got, results.ShortName(test.ID)+mark[test.Denied])
		}
	}
	for _, f := range reports[0].Faults {
		got = append(got, kindNames[f.Kind]+mark[f.Denied])
	}
	left, _ := os.ReadDir(away)
	if strings.Join(got, " ") != want || len(left) > 0 || strings.Contains(reports.Hint(), away) != (want != "") {
		t.Errorf("%s: got %q, want %q; it left %v, and hints %q after:\n%s", command, got, want, left, reports.Hint(), reports[0].Output)
	}
	return reports
}

func TestADeniedTestIsToldFromAFailedOne(t *testing.T) {
	files := gittest.Files{"go.mod": "module m\ngo 1.21\n", "a_test.go": `package m
		import ("os"; "testing")
		func TestA(t *testing.T) { t.Run("s", func(t *testing.T) { t.Fatal(os.Mkdir(os.Getenv("AWAY")+"/new", 0o700)) }) }`}
	if !expectDenied(t, "go test .", files, "TestA! TestA/s!").OnlyDenied() {
		t.Error("nothing else failed")
	}
	maps.Copy(files, gittest.Files{"b_test.go": "package m\nimport \"testing\"\nfunc TestB(t *testing.T) { t.Fatal() }"})
	if expectDenied(t, "go test .", files, "TestA! TestA/s! TestB").OnlyDenied() {
		t.Error("TestB failed by itself")
	}
	expectDenied(t, `echo "<testsuite><testcase name='a'><error>$(touch "$AWAY/f" 2>&1)</error></testcase></testsuite>" > "$LOOP_JUNIT"`, nil, "a!")
}

func TestOnlyACommandsLastWordsBlameTheSandbox(t *testing.T) {
	expectDenied(t, `touch "$AWAY/f" || { echo 'make: *** [test] Error 1'; exit 2; }`, nil, "exited!")
	expectDenied(t, `touch "$AWAY/f"; echo 'got 1, want 2'; exit 1`, nil, "exited")
	expectDenied(t, `touch "$AWAY/f"; true`, nil, "")
}
