package toolchain

import "testing"

func suiteOf(p Project) []string { return p.Suite.Texts() }

func TestUnittestIsDetected(t *testing.T) {
	t.Setenv("PATH", "")
	const cases, all, pytest = "class T(unittest.TestCase): pass", "python3 -m unittest", "python3 -m pytest"
	expectEach(t, suiteOf, []example{
		{all, files{"test.py": cases}},
		{all, files{"tests/__init__.py": "", "tests/test_a.py": cases + "\ndef test_suite():\n  return load()"}},
		{all, files{"shop/__init__.py": "", "shop/tests.py": cases, "shop/testimonials.py": "def testimonial(n): pass"}},
		{all + " discover -s tests", files{"tests/test_a.py": cases}},
		{all + " discover -s tests && " + all + " discover -s tests/slow -p '*_test.py'", files{"tests/test_a.py": cases, "tests/slow/b_test.py": cases}},
		{"uv run python -m unittest discover -s src", files{"pyproject.toml": "", "uv.lock": "", "src/a/__init__.py": "", "src/a/test_a.py": cases}},
		{"cd site && python3 manage.py test --noinput", files{"requirements.txt": "Django", "site/manage.py": "import django", "site/shop/tests.py": cases}},
		{pytest, files{"manage.py": "import django", "requirements.txt": "pytest-django"}},
		{pytest, files{"tests/test_a.py": cases, "tests/test_b.py": "def test_b(): pass"}},
		{pytest, files{"tests/test_a.py": cases, "tox.ini": "commands = pytest"}},
		{"make test", files{"Makefile": "test:", "site/manage.py": "import django"}},
		{"", files{"setup.py": "", "testimonials.py": ""}},
		{"go test ./...", files{"go.mod": "", "scripts/test_a.py": cases}},
	})
}

func TestRunnerOfAPackageWithoutATestScript(t *testing.T) {
	const nodeTest = "import test from 'node:test'"
	needs := func(runner string) string { return `{"devDependencies": {"` + runner + `": "1"}}` }
	expectEach(t, suiteOf, []example{
		{"npx --no-install mocha", files{"package.json": needs("mocha"), "test/a.js": ""}},
		{"npx --no-install jest", files{"package.json": needs("jest"), "src/a.test.ts": ""}},
		{"node --test", files{"package.json": "{}", "test/a.mjs": nodeTest}},
		{"node --test", files{"a.test.mjs": nodeTest}},
		{"", files{"package.json": needs("mocha")}},
		{"make test", files{"Makefile": "test:", "a.test.mjs": nodeTest}},
		{"cd web && npm run test", files{"package.json": needs("jest"), "web/package.json": vitest, "web/a.test.js": ""}},
	})
}

func TestFilesOfDjangoAndMocha(t *testing.T) {
	for file, want := range map[string]bool{
		"shop/tests.py": true, "shop/tests_views.py": true, "testCalc.py": true, "shop/testimonials.py": false, "shop/testing.py": false,
	} {
		if IsTestFile(file) != want {
			t.Errorf("%s: want %t", file, want)
		}
	}
	for file, src := range map[string]string{".mocharc.yml": "grep: a", "test/mocha.opts": "--grep a", "package.json": `{"mocha": {"grep": "a"}}`} {
		if read := SettingsOf(file); read == nil || len(read(nil, []byte(src))) == 0 {
			t.Errorf("%s has no settings", file)
		}
	}
}
