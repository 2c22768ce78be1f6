//go:build real

package testrun

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/loop/loop/runner/internal/sys/git/gittest"
)

func TestRealPytest(t *testing.T) {
	t.Setenv("PATH", pinnedPython(t)+string(os.PathListSeparator)+os.Getenv("PATH"))
	test := func(src string) gittest.Files { return gittest.Files{"tests/test_a.py": src} }
	const all, passes = "python -m pytest", "\ndef test_a(): pass\n"
	runExamples(t, gittest.Files{"calc.py": ""}, map[string]example{
		"outcomes": {
			"pytest -x -- tests", test("import pytest\ndef test_a(): assert 1 == 2\ndef test_b(): pytest.skip()\n" +
				"class TestC:\n  @pytest.mark.parametrize('n', [1.5])\n  def test_d(self, n): pass\n"),
			"tests/test_a.py::test_a failed, tests/test_a.py::test_b skipped, tests/test_a.py::TestC::test_d[1.5] passed", "assert 1 == 2",
		},
		"goes on past a bad file": {all, gittest.Files{"test_a.py": "def (", "test_b.py": passes}, "test_b.py::test_a passed, broken", "SyntaxError"},
		"missing name":            {all, test("from calc import double" + passes), "module calc", ""},
		"missing module":          {all + " tests/test_a.py::test_a", test("import shapes.round" + passes), "module shapes", ""},
		"import in a test":        {all, test("def test_a():\n  import shapes\n"), "tests/test_a.py::test_a failed shapes", ""},
		"import in conftest":      {all, gittest.Files{"conftest.py": "import shapes", "test_a.py": passes}, "module shapes", ""},
		"missing fixture":         {all, test("def test_a(nope): pass\n"), "broken", ""},
		"early exit":              {all, test("import os\nos._exit(0)" + passes), "none", ""},
		"no tests":                {all, nil, "none", ""},
		"no file":                 {"pytest tests/test_b.py", nil, "none", ""},
		"no match":                {"pytest -k other", test(passes), "none", ""},
	})
}

// pinnedPython returns the folder of the pytest that "make test-real" installs, and of its Python.
func pinnedPython(t *testing.T) string {
	t.Helper()
	pytest, err := os.Readlink(filepath.Join(os.Getenv("LOOP_TOOLS"), "bin", "pytest"))
	if err != nil {
		t.Fatalf(`use "make test-real": %v`, err)
	}
	return filepath.Dir(pytest)
}
