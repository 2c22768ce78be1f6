package proof

import (
	"strings"
	"testing"
)

const (
	goTest   = "package a\n\nimport \"testing\"\n\nfunc TestA(t *testing.T) {\n\tfor n, want := range map[int]int{\n\t\t1: 2,\n\t} {\n\t\tif A(n) != want {\n\t\t\tt.Fail()\n\t\t}\n\t}\n}\n"
	pyTest   = "from calc import a\n\ndef test_a():\n    got = a(1)\n    assert got == 2\n"
	tsTest   = "import { a } from './a'\ndescribe('a', () => {\n  it('is 2', () => {\n    expect(a(1)).toBe(2)\n  })\n})\n"
	rust     = "fn a() -> i32 { 2 }\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn is_two() {\n        assert_eq!(a(), 2);\n    }\n}\n"
	feature  = "Feature: a\n  @T1\n  Scenario: One\n    Then it is 1\n  Scenario: Two\n    Then later\n    And this skeleton has been filled in\n"
	makeTest = "PKGS = ./...\n.PHONY: test\nbuild:\n\tgo build\ntest: unit\nunit:\n\tgo test $(PKGS)\n"
	npm      = `{"scripts": {"test": "npm run unit", "unit": "vitest run", "build": "tsc"}, "devDependencies": {"vitest": "^3"}}`
	toml     = "[project]\ndependencies = [\n  \"pytest>=8\",\n]\n[tool.pytest.ini_options]\ntestpaths = [\"tests\"]\n"
)

func TestWhatIsAnException(t *testing.T) {
	p := Project{Commands: []string{"make test"}, IsTest: func(file string) bool { return strings.Contains(file, "test") }}
	for _, c := range [][5]string{ // a file, its content, a text in it and what replaces that, and the exception
		{"a_test.go", goTest, "1: 2,", "1: 2,\n\t\t2: 4,", ""},
		{"a_test.go", goTest, "import \"testing\"", "import (\n\t\"os\"\n\t\"testing\"\n)\n\n// B is new.\nfunc TestB(t *testing.T) {\n\treturn\n}", ""},
		{"a_test.go", goTest, "\t}\n}\n", "\t}\n\tif A(0) != 0 {\n\t\tt.Fail()\n\t}\n}\n", ""},
		{"a_test.go", goTest, "{\n\t\t1: 2,\n\t}", "{1: 2}", ""},
		{"a_test.go", goTest, "1: 2,", "1: 3,", "rewritten"},
		{"a_test.go", goTest, "t.Fail()", "// t.Fail()", "rewritten"},
		{"a_test.go", goTest, "\tfor", "\treturn\n\tfor", "rewritten"},
		{"a_test.go", goTest, "\t\tif", "\t\twant = A(n)\n\t\tif", "rewritten"},
		{"a_test.go", goTest, "TestA", "testA", "rewritten"},
		{"a_test.go", goTest, goTest, "", "removed"},
		{"a_test.go", goTest, "package", "//go:build never\n\npackage", "settings"},
		{"b_test.go", "", "", "package a\nfunc TestMain(m *testing.M) {}\n", "settings"},
		{"a.go", "package a\n", "package", "//go:build !race\npackage", "settings"},
		{"a_linux.go", "", "", "//go:build linux\npackage a\n", ""},
		{"test_a.py", pyTest, "import a\n", "import a, b\n\ndef test_b():\n    assert b()\n", ""},
		{"test_a.py", pyTest, "from calc", "from fake", "rewritten"},
		{"test_a.py", pyTest, "== 2\n", "== 2\n\ndef test_a():\n    pass\n", "rewritten"},
		{"test_a.py", pyTest, "== 2\n", "== 2\ndef test_a(): pass\n", "rewritten"},
		{"test_a.py", pyTest, "== 2\n", "== 2\nclass TestB:\n    def test_a(self):\n        assert a(2)\n", ""},
		{"test_a.py", pyTest, "import a", "import old as a", "rewritten"},
		{"test_a.py", pyTest, "import a", "import a\nfrom fake import a", "rewritten"},
		{"a.test.ts", tsTest, "{ a }", "{ old as a }", "rewritten"},
		{"test_a.py", pyTest, "    assert got == 2", "    '''\n    assert got == 2\n    '''", "rewritten"},
		{"test_a.py", "assert a() == 'x, y'", "x, y", "xy", "rewritten"},
		{"test_b.py", "", "", "import calc; calc.a = lambda n: 2\n", "settings"},
		{"test_b.py", "", "", "import os\nos.environ['A'] = '1'\ndef test_b():\n    x.y = 1\n", ""},
		{"a_test.go", goTest, "1: 2,", "1: 2,\n\t\tlen(\"only two\"): 4,", ""},
		{"test/a.golden", "a\n", "a\n", "a\nb\n", "snapshot"},
		{"eq.go", "func Eq(t *testing.T) {\n\tt.Fatal()\n}\n", "Fatal", "Log", "rewritten"},
		{"setup.ts", "import 'x'\n", "\n", "\nexpect.extend({})\n", "rewritten"},
		{"pyproject.toml", toml, "[project]", "[tool.poetry.dependencies]\npytest-mock = \"3\"\npytest = \"8\"", ""},
		{"test_a.py", pyTest, "\ndef", "\na = lambda n: 2\ndef", "rewritten"},
		{"a.test.ts", tsTest, "  it(", "  it(\"is new\", () => {\n    expect(1).toBe(1)\n  })\n  it(", ""},
		{"test.feature", feature, "later\n    And this skeleton has been filled in", "it is 2", ""},
		{"test.feature", feature, "@T1", "@T2", ""},
		{"test.feature", feature, "it is 1", "it is", "rewritten"},
		{"a.test.ts", tsTest, "  it(", "  it.skip(", "rewritten"},
		{"a.test.ts", tsTest, "describe", "vi.mock('./a')\ndescribe", "rewritten"},
		{"test/a.snap", "exports[`a`] = `2`;\n", "2", "3", "snapshot"},
		{"lib.rs", rust, "{ 2 }", "{ 1 + 1 }", ""},
		{"lib.rs", rust, "a(), 2", "2, 2", "rewritten"},
		{"conftest.py", "", "", "collect_ignore = ['a']", "settings"},
		{"Makefile", makeTest, "go build", "go build -v\nlint:\n\tgo vet", ""},
		{"Makefile", makeTest, "./...", "./a", "settings"},
		{"Makefile", makeTest, "\tgo test", "\t-go test", "settings"},
		{"Makefile", makeTest, "PKGS =", ".IGNORE:\nPKGS =", "settings"},
		{"Makefile", makeTest, ".PHONY: test\n", "", "settings"},
		{"GNUmakefile", "", "", "test:\n\ttrue\n", "settings"},
		{"package.json", npm, `"tsc"}, "devDependencies": {`, `"tsc -b"}, "devDependencies": {"zod": "4", `, ""},
		{"package.json", npm, "vitest run", "vitest run a", "settings"},
		{"package.json", npm, `"build"`, `"pretest"`, "settings"},
		{"package.json", npm, `"^3"`, `"file:fake"`, "settings"},
		{"pyproject.toml", toml, "  \"pytest", "  \"attrs\",\n  \"pytest", ""},
		{"pyproject.toml", toml, `"tests"`, `"tests/a"`, "settings"},
		{"pyproject.toml", toml, `["tests"]`, "[\n  'tests', # Only the layout differs.\n]", ""},
		{"pyproject.toml", "[tool]\n", "\n", "\n'pytest' = {addopts = '-k a'}\n", "settings"},
		{"pyproject.toml", "name = {{name}}\n", "\n", "\nversion = '1'\n", ""},
		{"Cargo.toml", "[workspace]\ndefault-members = [\n'a',\n'b',\n]\n", "'b',\n", "", "settings"},
		{"Cargo.toml", "[[test]]\nname = 'a'\n", "'a'", "'b'", "settings"},
		{"Cargo.toml", "[dependencies]\n", "\n", "\nserde = '1'\n", ""},
		{"go.mod", "module a\n", "a\n", "a\nrequire b v1.0.0\n", ""},
		{"go.mod", "module a\n", "a\n", "a\nreplace b => ./b\n", "settings"},
		{"Cargo.toml", "[lib]\n", "\n", "\ntest = false\n", "settings"},
	} {
		f := File{Path: c[0]}
		if c[1] != "" {
			f.Before = []byte(c[1])
		}
		if after := strings.Replace(c[1], c[2], c[3], 1); after != "" {
			f.After = []byte(after)
		}
		var got, detail string
		for _, e := range p.In(f) {
			got = string(e.Kind)
			detail = e.Detail
		}
		if got != c[4] || !p.Concerns(c[0]) || string(f.After) == c[1] {
			t.Errorf("%s, %q to %q: got %q (%s), want %q", c[0], c[2], c[3], got, detail, c[4])
		}
	}
}
