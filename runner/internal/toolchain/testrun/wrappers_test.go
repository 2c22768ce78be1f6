//go:build real

package testrun

import (
	"strings"
	"testing"

	"github.com/loop/loop/runner/internal/sys/git/gittest"
	"github.com/loop/loop/runner/internal/toolchain/runners"
)

func makefile(steps ...string) gittest.Files {
	return gittest.Files{"Makefile": "test:\n\t" + strings.Join(steps, "\n\t") + "\n"}
}

func TestRealWrappers(t *testing.T) {
	link := useTools(t)
	t.Setenv("UV_OFFLINE", "1")
	t.Setenv("UV_CACHE_DIR", t.TempDir())
	const py, uv = "py/tests/test_a.py::test_a passed", "uv run --no-project "
	runExamples(t, gittest.Files{
		"py/pytest.ini": "", "py/tests/test_a.py": "def test_a(): pass", "py/other/test_b.py": "def test_b(): assert 0\ndef test_c(): pass",
		"go/go.mod": "module x.test/m\ngo 1.21\n", "go/a_test.go": "package a\nimport \"testing\"\nfunc TestA(t *testing.T) {}\n",
		"rs/Cargo.toml": crate("c"), "rs/src/lib.rs": "#[test] fn a() {}",
		"web/package.json": scripts("jest")["package.json"], "web/a.test.js": "test('a', () => {})",
	}, map[string]example{
		"four languages": {
			link + "make", makefile("cd go && go test ./...", "cd py && PYTHONPATH=. pytest tests", "npm --prefix web test", "cd rs && cargo test --offline"),
			"x.test/m::TestA passed, " + py + ", web/a.test.js::a passed, rs/src/lib.rs::a passed", "",
		},
		"one runner twice": {
			"make", makefile("pytest py/tests", "python -m pytest -x py/other"),
			py + ", py/other/test_b.py::test_b failed, py/other/test_b.py::test_c passed", "",
		},
		"another step fails": {"make", makefile("pytest py/tests", "false"), py + ", exited", ""},
		"stray TAP": {
			"make", with(makefile("pytest -s test_n.py", "@echo 1..1; echo ok 1 own"), gittest.Files{"test_n.py": "def test_n(): print('\\n1..2\\nnot ok 1')"}),
			"test_n.py::test_n passed, tap::own passed", "not ok 1",
		},
		"a missing program":  {"make", makefile("no-such-program"), "program", ""},
		"a wrong option":     {"make", makefile("pytest --no-such-option"), "exited", ""},
		"uv":                 {"cd py && " + uv + "pytest tests && echo done", nil, py, "done"},
		"a project of uv's":  {"cd py && uv run pytest tests", gittest.Files{"py/pyproject.toml": "[project]\nname = 'p'\nversion = '0'\n"}, py, ".venv"},
		"uv behind make":     {"timeout 200 make", makefile("PYTHONPATH=. " + uv + "python -m pytest py/tests"), py, ""},
		"make behind uv":     {uv + "make", makefile("cd go && go test"), "x.test/m::TestA passed", ""},
		"pytest behind npm":  {"npm test", scripts("pytest py/tests"), py, ""},
		"no plugins":         {"PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 pytest py/tests", nil, py, ""},
		"with JUnit's too":   {"pytest py/tests --junitxml=out/a.xml", nil, py, ""},
		"a test runs pytest": {"pytest test_n.py", gittest.Files{"test_n.py": "import os\ndef test_n(): assert os.system('pytest py/other')"}, "test_n.py::test_n passed", ""},
		"an inherited test": {
			"python -m pytest test_i.py",
			gittest.Files{"base.py": "class B:\n  def test_b(self): pass", "test_i.py": "import base\nclass TestI(base.B): pass"},
			"test_i.TestI::test_b passed", "",
		},
	})
}

func TestRealGodogBehindMake(t *testing.T) {
	t.Setenv("GOPROXY", "off")
	project := with(gittest.GodogModule(t, "x.test/m"), makefile("go test ./..."), gittest.Files{
		"features/a.feature": "Feature: A\nScenario: A\nWhen nobody knows\nScenario: B\nWhen nobody knows",
		"a_test.go":          "package a\nimport (\"testing\"; \"github.com/cucumber/godog\")\nfunc TestAll(t *testing.T) { godog.TestSuite{Options: &godog.Options{Format: \"pretty\", TestingT: t}}.Run() }",
	})
	runExamples(t, project, map[string]example{
		"all":   {"make", nil, "features/a.feature::A failed, features/a.feature::B failed", "is undefined"},
		"named": {runners.Select([]string{"make"}, []string{"B"}, nil)[0], nil, "features/a.feature::B failed", ""},
	})
}

func TestRealStepsRunAfterFailedTests(t *testing.T) {
	link := useTools(t)
	const failsInJS = "('a', () => { throw new Error('old') })"
	runners := map[string]example{
		"pytest":   {command: "pytest test_a.py", want: "test_a.py::A::test_a failed"},
		"unittest": {command: "python3 -m unittest test_a", want: "test_a.py::A::test_a failed"},
		"jest":     {command: "jest j.test.js", want: "j.test.js::a failed"},
		"vitest":   {command: "vitest run --globals j.test.js", want: "j.test.js::a failed"},
		"mocha":    {command: "mocha m.js", want: "m.js::a failed"},
		"node":     {command: "node --test n.js", want: "n.js::a failed"},
		"cargo":    {command: "cargo test --offline", want: "src/lib.rs::a failed"},
	}
	const script = "import unittest\nresult = unittest.main('test_a', exit=False).result\nraise SystemExit(not result.wasSuccessful())"
	examples := map[string]example{
		pastFailures + "a script's own exit": {"python3 run.py", gittest.Files{"run.py": script}, "test_a.py::A::test_a failed", "AssertionError"},
		"an unhandled error": {
			link + "vitest run --globals j.test.js u.test.js",
			gittest.Files{"u.test.js": "test('u', async () => { Promise.reject(new Error('new')); await new Promise((r) => setTimeout(r, 20)) })"},
			"j.test.js::a failed, u.test.js::u passed, something besides", "",
		},
		"a root hook": {
			link + "mocha --require ./hooks.js m.js",
			gittest.Files{"hooks.js": "exports.mochaHooks = { afterAll() { throw new Error('new') } }"},
			"m.js::a failed, something besides", "",
		},
	}
	for name, e := range runners {
		examples[pastFailures+name] = example{link + "make", makefile(e.command, "@echo went on"), e.want, "went on"}
		examples[pastFailures+name+" and a failed step"] = example{link + "make", makefile(e.command, "false"), e.want + ", something besides", ""}
	}
	runExamples(t, gittest.Files{
		"test_a.py":    "import unittest\nclass A(unittest.TestCase):\n  def test_a(self): assert 0",
		"package.json": "{}", "j.test.js": "test" + failsInJS, "m.js": "it" + failsInJS, "n.js": "require('node:test')" + failsInJS,
		"Cargo.toml": crate("c"), "src/lib.rs": "#[test] fn a() { panic!() }",
	}, examples)
}
