package testrun

import (
	"io"
	"strings"
	"testing"
	"time"

	"github.com/loop/loop/runner/internal/sys/git/gittest"
)

func TestGoTestBehindOtherPrograms(t *testing.T) { goBehindOtherPrograms().runQuick(t) }

func goBehindOtherPrograms() goSuite {
	const a, b = "x.test/m/a::TestA passed", "x.test/m/b::TestB failed"
	script := func(src string) gittest.Files { return gittest.Files{"t.sh": src} }
	project := gittest.Files{
		"api/go.mod":      "module x.test/m\ngo 1.21\n",
		"api/a/a_test.go": "package a\nimport \"testing\"\nfunc TestA(t *testing.T) {}\n",
		"api/b/b_test.go": "package b\nimport \"testing\"\nfunc TestB(t *testing.T) { t.Error(`got <0>`) }\n",
		"api/c/c.go":      "package c\n",
		"api/d/d_test.go": "package d\nimport (\"testing\"; \"os/exec\")\nfunc TestD(t *testing.T) { exec.Command(`go`, `test`, `../b`).Run() }\n",
	}
	examples := map[string]example{
		"in a chain":           {"cd api && go test ./a && go test ./c && go test ./b && echo done", nil, a + ", " + b, "got <0>"},
		"by its path":          {`cd api && PATH="$(go env GOROOT)/bin:$PATH" go test ./a`, nil, a, "ok"},
		"a narrow PATH":        {`mkdir bin && ln -s "$(go env GOROOT)/bin/go" /bin/sh /bin/mkdir bin && export PATH="$PWD/bin" && cd api && go test ./b`, nil, b, "got <0>"},
		"a later step fails":   {"cd api && go test ./a && false", nil, a + ", exited", ""},
		"no tests, then fails": {"cd api && go test ./c && false", nil, "none, exited", ""},
		"a script hides it":    {"sh t.sh", script("go -C api test ./b || true"), b, ""},
		"a script reads it":    {"sh t.sh", script("cd api; go test ./a | grep '^ok'"), a, "ok  \tx.test/m/a"},
		"a version manager hands it back": {`chmod +x vm/go && export PATH="${PATH%%:*}:$PWD/vm:${PATH#*:}" && sh t.sh`, gittest.Files{
			"vm/go": "#!/bin/sh\nPATH=$(echo \"$PATH\" | sed 's|[^:]*/vm:||') exec go \"$@\"", "t.sh": "go version",
		}, "", "go version go"},
		"a script only builds":  {"sh t.sh", script("cd api; go test -c -o /dev/null ./a"), "", ""},
		"failure is wanted":     {"cd api && ! go test ./b", nil, "", ""},
		"a test runs go itself": {"cd api && go test ./d", nil, "x.test/m/d::TestD passed", ""},
	}
	quick := []string{"a script hides it", "a later step fails", "no tests, then fails", "a version manager hands it back"}
	return goSuite{project, examples, quick}
}

func TestTAP(t *testing.T) {
	prints := func(lines ...string) gittest.Files { return gittest.Files{"tap": strings.Join(lines, "\n")} }
	runExamples(t, nil, map[string]example{
		"outcomes": {
			"cat tap", prints("1..5", "ok 1 a", "not ok 2 - b \\# c", "  ---", "  ok 9 quoted", "  ...", "ok 3 d # SKIP why", "not ok 4 e # TODO", "ok 5 a"),
			"tap::a passed, tap::b # c failed, tap::d skipped, tap::e skipped, tap::a #2 passed", "",
		},
		"ends early":  {"cat tap", prints("1..2", "ok 1 a"), "tap::a passed, exited", ""},
		"has no plan": {"cat tap", prints("TAP version 14", "ok 1 a"), "tap::a passed, exited", ""},
		"bails out":   {"cat tap", prints("1..1", "Bail out! no database"), "exited", ""},
		"no tests":    {"cat tap", prints("1..0"), "none", ""},
		"then fails":  {"cat tap && false", prints("ok 1 a", "1..1"), "tap::a passed, exited", ""},
		"just a word": {"cat tap", prints("ok", "not ok"), "", ""},
	})
}

func TestJUnit(t *testing.T) {
	const report = `<?xml version="1.0" encoding="ISO-8859-1"?><testsuite name="s"><testcase classname="x.A" name="a"/>
		<testcase classname="x.A" name="b"><error/></testcase><testcase file="t/c.rb" name="c"><skipped/></testcase></testsuite>`
	const all = "x.A::a passed, x.A::b failed, t/c.rb::s > c skipped"
	runExamples(t, gittest.Files{"made": report, "out/stale.xml": `<testsuite><testcase name="stale"/></testsuite>`}, map[string]example{
		"at loop's path": {`cat made > "$LOOP_JUNIT"`, nil, all, ""},
		"in a folder":    {`mkdir "$LOOP_JUNIT" && cp made "$LOOP_JUNIT/a.xml"`, nil, all, ""},
		"by a glob":      {"mkdir out/a && cp made out/a/new.xml", nil, all, ""},
		"written over":   {"cp made out/stale.xml", nil, all, ""},
		"not written":    {"true", nil, "", ""},
		"no tests":       {"echo '<testsuites/>' > out/a.xml", nil, "none", ""},
		"cut short":      {"echo '<testsuites>' > out/a.xml", nil, "broken", ""},
	})
}

func TestOnlyWhatWasReadHasARunner(t *testing.T) {
	reports, err := Bench{Dir: t.TempDir(), Limit: time.Minute, Log: io.Discard}.Run(t.Context(), []string{"go version", "echo 1..0"})
	if err != nil || reports[0].Runner != "" || reports[1].Runner != "TAP" {
		t.Errorf("%+v, %v", reports, err)
	}
}
