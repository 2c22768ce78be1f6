package testrun

import (
	"fmt"
	"io"
	"maps"
	"strings"
	"testing"
	"time"

	"github.com/loop/loop/runner/internal/sys/git/gittest"
	"github.com/loop/loop/runner/internal/toolchain/results"
)

var kindNames = map[results.FaultKind]string{
	results.Unbuilt: "unbuilt", results.MissingModule: "module", results.MissingLibrary: "library", results.MissingProgram: "program",
	results.Broken: "broken", results.TimedOut: "timeout", results.NoTests: "none", results.Exited: "exited",
}

type example struct {
	command string
	files   gittest.Files
	// want lists each test and fault.
	want string
	// output is a part of what the command must print.
	output string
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
			if reports[0].OtherFailure != "" {
				got = append(got, "something besides")
			}
			if strings.Join(got, ", ") != e.want || !strings.Contains(reports[0].Output, e.output) {
				t.Errorf("got %q, want %q and %q in:\n%s", got, e.want, e.output, reports[0].Output)
			}
		})
	}
}

// A goSuite is examples for "go test". Each links a test binary, so only
// the quick ones run by default, and the rest under the build tag "real".
type goSuite struct {
	project  gittest.Files
	examples map[string]example
	quick    []string
}

func (s goSuite) runQuick(t *testing.T) {
	t.Helper()
	t.Setenv("GOPROXY", "off")
	chosen := map[string]example{}
	for _, name := range s.quick {
		e, found := s.examples[name]
		if !found {
			t.Fatalf("there is no example %q", name)
		}
		chosen[name] = e
	}
	runExamples(t, s.project, chosen)
}

func TestGoTest(t *testing.T) { goOutcomes().runQuick(t) }

func goOutcomes() goSuite {
	test := func(imports, body string) gittest.Files {
		return gittest.Files{"a/a_test.go": "package a\nimport (\"testing\";" + imports + ")\nfunc TestA(t *testing.T) {" + body + "}\n"}
	}
	const all = "go test ./..."
	project := gittest.Files{"go.mod": "module x.test/m\ngo 1.21\n"}
	examples := map[string]example{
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
	}
	quick := []string{
		"outcomes", "missing symbol", "missing package", "missing library", "missing import", "unused variable", "syntax error",
		"only tests there", "named like a package", "vet", "no folder", "no packages", "fails beforehand",
	}
	return goSuite{project, examples, quick}
}

func TestWhatAFailedGoTestHides(t *testing.T) { hiddenFailures().runQuick(t) }

func hiddenFailures() goSuite {
	const failed = "x.test/m::TestA failed, x.test/m::TestB passed"
	testMain := func(status string) gittest.Files {
		return gittest.Files{"main_test.go": "package a\nimport (\"os\"; \"testing\")\nfunc TestMain(m *testing.M) { os.Exit(max(m.Run(), " + status + ")) }"}
	}
	project := gittest.Files{
		"go.mod":    "module x.test/m\ngo 1.21\n",
		"a_test.go": "package a\nimport \"testing\"\nfunc TestA(t *testing.T) { t.Fail() }\nfunc TestB(t *testing.T) {}",
	}
	examples := map[string]example{
		"the chain stops":                               {"go test && false", nil, failed, ""},
		pastFailures + "a step runs":                    {"go test && echo went on", nil, failed, "went on"},
		pastFailures + "a step fails":                   {"go test && false", nil, failed + ", something besides", ""},
		pastFailures + "TAP comes between":              {"go test && printf '1..1\\nok 1 t\\n' && false", nil, failed + ", tap::t passed, something besides", ""},
		pastFailures + "TAP fails":                      {"go test && printf '1..1\\nnot ok 1 t\\n' && false", nil, failed + ", tap::t failed", ""},
		pastFailures + "no test runs":                   {"go test ./none && true", nil, "none", ""},
		pastFailures + "no test runs, and a step fails": {"go test ./none && false", nil, "none, none", ""},
		pastFailures + "TestMain passes":                {"go test ./...", testMain("0"), failed, ""},
		pastFailures + "TestMain also fails":            {"go test ./...", testMain("1"), failed + ", something besides", ""},
	}
	quick := []string{
		"the chain stops", pastFailures + "TAP comes between",
		pastFailures + "no test runs", pastFailures + "no test runs, and a step fails", pastFailures + "TestMain also fails",
	}
	return goSuite{project, examples, quick}
}

func TestAnyOtherCommand(t *testing.T) {
	runExamples(t, nil, map[string]example{
		"passes":          {`test "$CI" = 1 && ! read -r line`, nil, "", ""},
		"fails":           {"echo why; exit 3", nil, "exited", "why"},
		"missing program": {"no-such-program", nil, "program", ""},
		"missing script":  {"./src/part.sh", nil, "exited", ""},
	})
	reports, err := Bench{Dir: t.TempDir(), Limit: time.Millisecond, Log: io.Discard}.Run(t.Context(), []string{"sleep 3600"})
	if err != nil || reports[0].Faults[0].Kind != results.TimedOut || !reports.ByExitStatus() {
		t.Errorf("a hang: %+v, %v", reports, err)
	}
}
