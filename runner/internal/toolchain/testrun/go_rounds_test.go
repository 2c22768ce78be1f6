package testrun

import (
	"strings"
	"testing"

	"github.com/loop/loop/runner/internal/sys/git/gittest"
	"github.com/loop/loop/runner/internal/toolchain/runners"
)

// goTests returns the package a, with a test for each body: TestA, TestB and so on.
func goTests(bodies ...string) gittest.Files {
	lines := []string{`package a; import ("os"; "testing"); var _ = os.Exit`}
	for i, body := range bodies {
		lines = append(lines, "func Test"+string(rune('A'+i))+"(t *testing.T) {"+body+"}")
	}
	return gittest.Files{"a/a_test.go": strings.Join(lines, "\n")}
}

func TestTheTestsBehindACrashHaveTheirTurn(t *testing.T) { goCrashes().runQuick(t) }

func goCrashes() goSuite {
	const all = "go test ./..."
	const table = `for _, s := range []string{"a", "b (c)", "d"} { t.Run(s, func(t *testing.T) { if len(s) > 1 { panic(s) } }) }`
	const second = `func TestMain(m *testing.M) { if os.Mkdir("ran", 0o700) != nil { os.Exit(1) }; m.Run()`
	project := gittest.Files{
		"go.mod": "module m\ngo 1.21\n",
		"run.sh": "export A=1\ngo test -tags x ./... -skip TestC -args -test.short | cat\n",
	}
	examples := map[string]example{
		"a panic and an exit": {
			all, goTests("", `panic("old")`, "os.Exit(1)", `t.Error("behind")`, ""),
			"m/a::TestA passed, m/a::TestB failed, m/a::TestC failed, m/a::TestD failed, m/a::TestE passed", "behind",
		},
		"in a subtest": {
			all, goTests(table, ""),
			"m/a::TestA failed, m/a::TestA/a passed, m/a::TestA/b_(c) failed, m/a::TestA/d passed, m/a::TestB passed", "",
		},
		"beside parallel tests": {
			all, goTests("t.Parallel()", "t.Parallel(); os.Exit(1)", "t.Parallel()", `panic("old")`),
			"m/a::TestA passed, m/a::TestB failed, m/a::TestC passed, m/a::TestD failed", "",
		},
		"behind a script, with its variables and flags": {
			"sh run.sh", goTests(`panic("old")`, `if os.Getenv("A") != "1" || !testing.Short() { t.Fail() }`, "t.Fail()"),
			"m/a::TestA failed, m/a::TestB passed", "--- PASS: TestB",
		},
		"the rest cannot run": {all, goTests(`panic("old")`, "}\n"+second), "m/a::TestA failed, exited", ""},
	}
	quick := []string{"behind a script, with its variables and flags"}
	return goSuite{project, examples, quick}
}

func TestGoWorkspace(t *testing.T) { goWorkspace().runQuick(t) }

func goWorkspace() goSuite {
	test := func(imports, body string) gittest.Files {
		return gittest.Files{"api/a/a_test.go": "package a\nimport (\"testing\";" + imports + ")\nfunc TestA(t *testing.T) {" + body + "}\n"}
	}
	const all = "go test ./api/... ./lib/..."
	project := gittest.Files{
		"go.work":    "go 1.21\nuse (\n./api\n./lib\n)\n",
		"api/go.mod": "module x.test/api\ngo 1.21\n",
		"lib/go.mod": "module x.test/lib\ngo 1.21\n", "lib/l_test.go": "package l\nimport \"testing\"\nfunc TestL(t *testing.T) {}\n",
	}
	examples := map[string]example{
		"every module":             {all, test("", ""), "x.test/api/a::TestA passed, x.test/lib::TestL passed", ""},
		"narrowed":                 {runners.Narrow([]string{all}, []string{"api/a/a_test.go"})[0], test("", ""), "x.test/api/a::TestA passed", ""},
		"another module's package": {"go test ./api/a", test(`"x.test/lib/b"`, "b.F()"), "unbuilt", ""},
		"a library":                {"go test ./api/a", test(`"x.test/other"`, "other.F()"), "library", ""},
	}
	quick := []string{"another module's package", "a library"}
	return goSuite{project, examples, quick}
}
