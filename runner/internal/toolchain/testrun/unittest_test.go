//go:build real

package testrun

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/loop/loop/runner/internal/sys/git/gittest"
	"github.com/loop/loop/runner/internal/toolchain/runners"
)

func testCase(body string) string {
	return "\nimport unittest\nclass T(unittest.TestCase):\n  " + body + "\n"
}

func TestRealUnittest(t *testing.T) {
	useTools(t)
	t.Setenv("UV_OFFLINE", "1")
	t.Setenv("UV_CACHE_DIR", t.TempDir())
	test := func(src string) gittest.Files { return gittest.Files{"tests/test_a.py": src} }
	const all = "python -m unittest"
	const a, b = "tests/test_a.py::T::test_a ", "tests/test_b.py::T::test_a passed"
	const method = "def test_a(self): pass"
	const skip = "raise unittest.SkipTest('later')"
	const main = "unittest.main()\n"
	passes := testCase(method)
	other := gittest.Files{"tests/test_b.py": passes}
	inSetUp := func(code string) gittest.Files {
		return test(testCase(method + "\n  @classmethod\n  def setUpClass(cls): " + code))
	}
	narrowed := func(suite string) string { return runners.Narrow([]string{suite}, []string{"tests/test_b.py"})[0] }
	runExamples(t, gittest.Files{"calc.py": "", "tests/__init__.py": ""}, map[string]example{
		"outcomes": {
			all + " --failfast --buffer", test(testCase("def test_a(self): self.assertEqual(1, 2)\n  def test_b(self): pass\n  " +
				"@unittest.expectedFailure\n  def test_c(self): 1/0\n  def test_d(self):\n    for n in 0, 1:\n      with self.subTest(n): 1/n")),
			a + "failed, tests/test_a.py::T::test_b passed, tests/test_a.py::T::test_c skipped, tests/test_a.py::T::test_d failed", "1 != 2",
		},
		"a skipped class":         {all, test(strings.Replace(passes, "class", "@unittest.skip('later')\nclass", 1)), a + "skipped", ""},
		"skipped by setUpClass":   {all, with(other, inSetUp(skip)), a + "skipped, " + b, ""},
		"skipped by setUpModule":  {all, with(other, test(passes+"def setUpModule(): "+skip)), a + "skipped, " + b, ""},
		"skipped as it loads":     {all, test(passes + skip), "unittest::unittest.loader.ModuleSkipped.tests.test_a skipped", ""},
		"left out by load_tests":  {all, with(other, test(passes+"def load_tests(*_): return unittest.TestSuite()")), b, ""},
		"setUpClass fails":        {all, inSetUp("import shapes"), a + "failed shapes", ""},
		"goes on past a bad file": {all, with(other, test("def (")), b + ", broken", "SyntaxError"},
		"missing name":            {all, test("from calc import double" + passes), "module calc", ""},
		"missing module":          {all + " tests.test_a", test("import shapes.round" + passes), "module shapes", ""},
		"a named file is bad":     {all + " tests/test_a.py", test("def ("), "broken", ""},
		"a file by itself":        {"python tests/test_a.py", test(passes + main), a + "passed", ""},
		"a bad file by itself":    {"python tests/test_a.py", test("def (" + passes + main), "broken", ""},
		"early exit":              {all, test(testCase(method + "\n  def test_b(self): import os; os._exit(0)")), a + "passed, exited", ""},
		"no tests":                {all, nil, "none", ""},
		"no file":                 {all + " tests.test_c", nil, "none", ""},
		"no folder":               {all + " discover -s other", nil, "none", ""},
		"narrowed":                {narrowed(all + " discover -s tests"), with(other, test(passes)), b, ""},
		"narrowed to a new folder": {
			runners.Narrow([]string{all}, []string{"new/test_c.py"})[0], with(other, gittest.Files{"new/test_c.py": "import calc" + passes}), "new/test_c.py::T::test_a passed", "",
		},
		"narrowed by name":      {narrowed(all + " -v tests.test_a"), with(other, test(passes)), b, ""},
		"behind make":           {"make", with(other, makefile("PYTHONPATH=. "+all)), b, ""},
		"behind uv":             {"uv run --no-project " + all, other, b, ""},
		"the system's Python":   {"/usr/bin/env PATH=/usr/bin:/bin:\"$PATH\" python3 -m unittest", other, b, ""},
		"a test runs unittest":  {all + " tests.test_b", with(test(passes), gittest.Files{"tests/test_b.py": testCase("def test_a(self): import os; os.system('" + all + " tests.test_a')")}), b, ""},
		"another sitecustomize": {"PYTHONPATH=site " + all, with(other, gittest.Files{"site/sitecustomize.py": "print('customised')"}), b, "customised"},
		"stray TAP":             {"make", with(makefile(all), test(testCase("def test_a(self): print('1..2')"))), a + "passed", "1..2"},
	})
}

func TestRealDjango(t *testing.T) {
	python := filepath.Join(os.Getenv("LOOP_TOOLS"), "bin", "django-python")
	bin := t.TempDir()
	if err := os.Symlink(python, filepath.Join(bin, "python3")); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", bin+string(os.PathListSeparator)+os.Getenv("PATH"))
	const all = "python3 manage.py test --noinput"
	const cart, shop = "cart/tests.py::T::test_a failed", "shop/tests.py::T::test_a passed"
	cases := func(body string) string {
		return "from django.test import TestCase\nclass T(TestCase):\n  def test_a(self): " + body + "\n"
	}
	project := gittest.Files{
		"manage.py": "import os, sys\nfrom django.core.management import execute_from_command_line\n" +
			"os.environ['DJANGO_SETTINGS_MODULE'] = 'settings'\nif __name__ == '__main__': execute_from_command_line(sys.argv)",
		"settings.py":      "SECRET_KEY = 'x'\nINSTALLED_APPS = ['shop', 'cart']\nDATABASES = {'default': {'ENGINE': 'django.db.backends.sqlite3', 'NAME': ':memory:'}}",
		"shop/__init__.py": "", "shop/tests.py": cases("pass"), "cart/__init__.py": "", "cart/tests.py": cases("self.fail()"),
	}
	narrowed := runners.Narrow([]string{all}, []string{"shop/tests.py"})[0]
	runExamples(t, project, map[string]example{
		"outcomes":      {all + " --failfast", nil, cart + ", " + shop, ""},
		"narrowed":      {narrowed, nil, shop, ""},
		"missing model": {all, gittest.Files{"cart/tests.py": "from cart.models import Cart"}, shop + ", module cart", ""},
		"a bad model":   {all, gittest.Files{"cart/models.py": "def ("}, "broken", ""},
	})
	t.Run("in parallel", func(t *testing.T) {
		dir := gittest.New(t, with(project, gittest.Files{"cart/tests.py": testCase("def test_a(self): pass"), "shop/tests.py": testCase("def test_a(self): pass")}))
		reports, err := Bench{Dir: dir, Limit: time.Minute, Log: io.Discard}.Run(t.Context(), []string{all + " --parallel 2"})
		if err != nil || len(reports.Tests()) != 2 || !reports[0].Passed() {
			t.Errorf("%+v, %v", reports, err)
		}
	})
	if out := typeInto(t, runners.Terminal{Dir: gittest.New(t, project)}, narrowed); !strings.Contains(out, "Ran 1 test") {
		t.Error(out)
	}
}
