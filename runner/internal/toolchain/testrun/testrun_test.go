package testrun

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/loop/loop/runner/internal/sys/git/gittest"
	"github.com/loop/loop/runner/internal/toolchain"
)

var kindNames = map[FaultKind]string{
	Unbuilt: "unbuilt", MissingModule: "module", MissingLibrary: "library", MissingProgram: "program",
	Broken: "broken", TimedOut: "timeout", NoTests: "none", Exited: "exited",
}

type example struct {
	command string
	files   gittest.Files
	want    string // each test and fault
	output  string // a part of it
}

// pastFailures begins the name of an example that goes on past failed tests.
const pastFailures = "going on, "

func runExamples(t *testing.T, project gittest.Files, examples map[string]example) {
	t.Helper()
	for name, e := range examples {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			files := gittest.Files{}
			maps.Copy(files, project)
			maps.Copy(files, e.files)
			gittest.Write(t, dir, files)
			bench := Bench{Dir: dir, Limit: 5 * time.Minute, Log: io.Discard, Reports: []string{"out/**/*.xml"}, GoOn: strings.HasPrefix(name, pastFailures)}
			reports, err := bench.Run(t.Context(), []string{e.command})
			if err != nil {
				t.Fatal(err)
			}
			var got []string
			for _, test := range reports.Tests() {
				got = append(got, strings.TrimSpace(fmt.Sprintf("%s %s %s", test.ID, test.Outcome, test.Missing)))
			}
			for _, f := range reports[0].Faults {
				got = append(got, strings.TrimSpace(kindNames[f.Kind]+" "+f.Module))
			}
			if reports[0].Besides != "" {
				got = append(got, "something besides")
			}
			if strings.Join(got, ", ") != e.want || !strings.Contains(reports[0].Output, e.output) {
				t.Errorf("got %q, want %q and %q in:\n%s", got, e.want, e.output, reports[0].Output)
			}
		})
	}
}

func TestGoTest(t *testing.T) {
	t.Setenv("GOPROXY", "off")
	test := func(imports, body string) gittest.Files {
		return gittest.Files{"a/a_test.go": "package a\nimport (\"testing\";" + imports + ")\nfunc TestA(t *testing.T) {" + body + "}\n"}
	}
	const all = "go test ./..."
	runExamples(t, gittest.Files{"go.mod": "module x.test/m\ngo 1.21\n"}, map[string]example{
		"outcomes": {
			"go test -failfast ./a", test("", `t.Run("s", func(t *testing.T) { t.Skip() }); t.Error("got 0") }; func TestB(t *testing.T) {`),
			"x.test/m/a::TestA failed, x.test/m/a::TestA/s skipped, x.test/m/a::TestB passed", "got 0",
		},
		"in a subfolder":       {"cd a && A=1 go test . -args", test("", ""), "x.test/m/a::TestA passed", "ok"},
		"panic":                {all, test("", `panic("boom")`), "x.test/m/a::TestA failed", "boom"},
		"exit in a test":       {all, test(`"os"`, "os.Exit(1)"), "x.test/m/a::TestA failed", ""},
		"early exit":           {all, test(`"os"`, "}; func init() { os.Exit(0)"), "none", ""},
		"early failure":        {all, test(`"os"`, "}; func init() { os.Exit(1)"), "exited", ""},
		"missing symbol":       {all, test("", "Double(2)"), "unbuilt", "undefined: Double"},
		"missing package":      {all, test(`"x.test/m/b"`, "b.F()"), "unbuilt", ""},
		"only tests there":     {all, gittest.Files{"a/a_test.go": "package a_test\nimport \"x.test/m/a\"\nvar _ = a.F\n"}, "unbuilt", ""},
		"missing library":      {all, test(`"x.test/other"`, "other.F()"), "library", ""},
		"missing import":       {all, test("", "utf8.RuneLen(Double(2))"), "broken", ""},
		"named like a package": {all, test("", "log(2)"), "unbuilt", ""},
		"unused variable":      {all, test("", "x := 1; Double(2)"), "broken", ""},
		"syntax error":         {all, test("", "if {"), "broken", ""},
		"vet":                  {all, test("", `t.Logf("%d", "a")`), "broken", ""},
		"no match":             {"go test ./a -run Other", test("", ""), "none", ""},
		"no folder":            {"go test ./b/", nil, "none", ""},
		"no packages":          {all, nil, "none", ""},
		"fails beforehand":     {"false && go test ./a", test("", ""), "exited", ""},
		"its own time-out":     {"go test -timeout 10ms ./a", test(`"time"`, "time.Sleep(time.Hour)"), "x.test/m/a::TestA failed, timeout", ""},
	})
}

func TestWhatAFailedGoTestHides(t *testing.T) {
	t.Setenv("GOPROXY", "off")
	const failed = "x.test/m::TestA failed, x.test/m::TestB passed"
	testMain := func(status string) gittest.Files {
		return gittest.Files{"main_test.go": "package a\nimport (\"os\"; \"testing\")\nfunc TestMain(m *testing.M) { os.Exit(max(m.Run(), " + status + ")) }"}
	}
	runExamples(t, gittest.Files{
		"go.mod":    "module x.test/m\ngo 1.21\n",
		"a_test.go": "package a\nimport \"testing\"\nfunc TestA(t *testing.T) { t.Fail() }\nfunc TestB(t *testing.T) {}",
	}, map[string]example{
		"the chain stops":                               {"go test && false", nil, failed, ""},
		pastFailures + "a step runs":                    {"go test && echo went on", nil, failed, "went on"},
		pastFailures + "a step fails":                   {"go test && false", nil, failed + ", something besides", ""},
		pastFailures + "TAP comes between":              {"go test && printf '1..1\\nok 1 t\\n' && false", nil, failed + ", tap::t passed, something besides", ""},
		pastFailures + "TAP fails":                      {"go test && printf '1..1\\nnot ok 1 t\\n' && false", nil, failed + ", tap::t failed", ""},
		pastFailures + "no test runs":                   {"go test ./none && true", nil, "none", ""},
		pastFailures + "no test runs, and a step fails": {"go test ./none && false", nil, "none, none", ""},
		pastFailures + "TestMain passes":                {"go test ./...", testMain("0"), failed, ""},
		pastFailures + "TestMain also fails":            {"go test ./...", testMain("1"), failed + ", something besides", ""},
	})
}

func TestOnlyACommandWithMoreThanOneRunnerCallIsRunAgain(t *testing.T) {
	dir := t.TempDir()
	gittest.Write(t, dir, gittest.Files{
		"Makefile":     "test:\n\t@go test ./...\nall: test\n\tpytest\neach: a b\na b:\n\tgo test ./$@\n",
		"package.json": `{"scripts": {"test": "jest", "test:all": "jest && tsc", "unit": "jest", "postunit": "tsc"}}`,
	})
	for command, want := range map[string]bool{
		"go test ./...": false, "cd a && pytest | tail": false, "make test": false, "npm test": false,
		"pytest && mypy": true, "make all": true, "npm run test:all": true, "npm run unit": true, "npm test --workspaces": true, "python3 runtests.py": true,
		"make each": true, "for m in a b; do go test ./$m || exit 1; done": true, "gradle clean test": false, "./gradlew check": true,
	} {
		got, err := Report{Command: command, Runner: "some", stopped: true}.MayHideMore(toolchain.OnDisk(dir))
		if got != want || err != nil {
			t.Errorf("%s: got %t, %v", command, got, err)
		}
	}
}

func TestAnyOtherCommand(t *testing.T) {
	runExamples(t, nil, map[string]example{
		"passes":          {`test "$CI" = 1 && ! read -r line`, nil, "", ""},
		"fails":           {"echo why; exit 3", nil, "exited", "why"},
		"missing program": {"no-such-program", nil, "program", ""},
		"missing script":  {"./src/part.sh", nil, "exited", ""},
	})
	reports, err := Bench{Dir: t.TempDir(), Limit: time.Millisecond, Log: io.Discard}.Run(t.Context(), []string{"sleep 3600"})
	if err != nil || reports[0].Faults[0].Kind != TimedOut || !reports.ByExitStatus() {
		t.Errorf("a hang: %+v, %v", reports, err)
	}
}

func TestRecognise(t *testing.T) {
	for command, want := range map[string]bool{
		"go vet . && go test .": true, "uv run --project cli python -m pytest -q": true, "/usr/bin/python3 -m pytest": true,
		"timeout -k 1 5 env A=b cargo +nightly test && echo ok": true, "pnpm exec vitest": true, "npm --prefix web run test:unit": true,
		"go test $(go list ./... | grep a)": true, `test -n "$(go test .)"`: false, "npm install jest": false, "cargo": false, "env": false,
		"go test . || true": true, "go test . | tee log": true, "! go test .": false, "echo pytest": false, "make test": false,
	} {
		if Known(command) != want {
			t.Errorf("%s: want %t", command, want)
		}
	}
}

func TestNarrow(t *testing.T) {
	for _, c := range [][3]string{
		{"go test -tags x -short ./... -args y", "a/a_test.go a/b_test.go c_test.go", "go test . ./a -tags x -short -args y"},
		{"pytest -o pythonpath=src -q tests", "test_a.py", "pytest -o pythonpath=src -q ./test_a.py"},
		{"go test -short ./... 2>&1 | tail", "a/a_test.go", "go test ./a -short"},
		{"make test", "-x/a_test.go", "go test ./-x"},
		{"cd cli && uv run pytest tests", "cli/tests/test_*.py cli/test_$a.py::t", `cd cli && uv run pytest ./tests/test_*.py './test_$a.py::t'`},
		{"cd cli && pytest", "tests/test_a.py", "cd cli && pytest"},
		{"npm test", "src/a.test.ts b.spec.js", "LOOP_TEST_FILES='src/a.test.ts|b.spec.js' npm test"},
		{"npm run lint", "src/a.test.ts", "npm run lint"},
		{"cd web && npx vitest run --globals src", "web/a.test.ts", "cd web && npx vitest run ./a.test.ts --globals"},
		{"yarn jest --ci", "app/[id].test.js", `yarn jest 'app/\[id\]\.test\.js' --ci`},
		{"cargo test --offline -- --include-ignored", "tests/a.rs", "cargo test --test a --offline -- --include-ignored"},
		{"cargo test", "member/tests/a.rs", "cargo test"},
		{"pytest && timeout 60 go test ./... && go vet ./...", "a/a_test.go", "timeout 60 go test ./a"},
		{"make -C api test", "api/a/a_test.go", "cd api && go test ./a"},
	} {
		if got := Narrow([]string{c[0]}, strings.Fields(c[1])); !slices.Equal(got, c[2:]) {
			t.Errorf("%s with %s: got %q", c[0], c[1], got)
		}
	}
}

func TestScripts(t *testing.T) {
	for command, want := range map[string]string{
		`sh -e a.sh && grep y README.md && python3 -m tool && cd sub && ./b.sh && pytest -k c c.py::t`: "[a.sh sub/b.sh sub/c.py] [] false",
		`sh check.sh 3 | tee log`: "[check.sh] [] false",
		`python3 greet.py | wc`:   "[] [greet.py] true",
		`./tool --help`:           "[] [tool] true",
		`grep -q a b`:             "[] [] true",
		`npm test`:                "[] [] false",
	} {
		tests, underTest := Scripts(command)
		if got := fmt.Sprint(tests, underTest, SelfContained(command)); got != want {
			t.Errorf("%s: got %s", command, got)
		}
	}
}
