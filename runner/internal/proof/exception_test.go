package proof

import (
	"strings"
	"testing"

	"github.com/loop/loop/specs"
)

const (
	goTest  = "package a\n\nimport \"testing\"\n\nfunc TestA(t *testing.T) {\n\tfor n, want := range map[int]int{\n\t\t1: 2,\n\t} {\n\t\tif A(n) != want {\n\t\t\tt.Fail()\n\t\t}\n\t}\n}\n"
	goTable = "package a\n\nfunc TestA(t *testing.T) {\n\tcases := []row{\n\t\t{\n\t\t\tin: 1,\n\t\t\twant: []int{\n\t\t\t\t2,\n\t\t\t},\n\t\t},\n\t}\n" +
		"\tfor _, c := range cases {\n\t\tgot, err := A(c.in)\n\t\tif err != nil || !equal(got, c.want) {\n\t\t\tt.Fatal(got)\n\t\t}\n\t}\n}\n"
	pyRows    = "@pytest.mark.parametrize('n, want', [\n    (1, 2),\n])\ndef test_a(n, want):\n    assert a(n) == want\n"
	javaTest  = "class ATest {\n  @Test\n  void two() {\n    assertEquals(2, a(1));\n  }\n}\n"
	shellTest = "out=$(sh a 1)\n[ \"$out\" = 2 ] || exit 1\n"
	pyTest    = "from calc import a\n\ndef test_a():\n    got = a(1)\n    assert got == 2\n"
	tsTest    = "import { a } from './a'\ndescribe('a', () => {\n  it('is 2', () => {\n    expect(a(1)).toBe(2)\n  })\n})\n"
	rust      = "fn a() -> i32 { 2 }\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn is_two() {\n        assert_eq!(a(), 2);\n    }\n}\n"
	feature   = "Feature: a\n  @T1\n  Scenario: One\n    Then it is 1\n  Scenario: Two\n    Then later\n    And this skeleton has been filled in\n"
	makeTest  = "PKGS = ./...\n.PHONY: test\nbuild:\n\tgo build\ntest: unit\nunit:\n\tgo test $(PKGS)\n"
	npm       = `{"scripts": {"test": "npm run unit", "unit": "vitest run", "build": "tsc"}, "devDependencies": {"vitest": "^3"}}`
	toml      = "[project]\ndependencies = [\n  \"pytest>=8\",\n]\n[tool.pytest.ini_options]\ntestpaths = [\"tests\"]\n"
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
		{"fuzz_test.go", "", "", "//go:build go1.18\npackage a\n", ""},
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
		{"test/a.golden", "a\n", "a\n", "a\nb\n", ""},
		{"test/a.golden", "a\nb\n", "a\n", "", "snapshot"},
		{"test/a.json", "[\n  1\n]\n", "1", "1,\n  2", ""},
		{"test/a.json", "[\n  1\n]\n", "1", "2", "rewritten"},
		{"a_test.go", goTable, "\t\t{\n", "\t\t{\n\t\t\tin: 0,\n\t\t\twant: []int{\n\t\t\t\t0,\n\t\t\t},\n\t\t},\n\t\t{\n", ""},
		{"a_test.go", goTable, "in: 1,", "in: 1,\n\t\t\twantErr: true,", "rewritten"},
		{"a_test.go", goTable, "\t\t\t\t2,", "\t\t\t\t2,\n\t\t\t\t3,", "rewritten"},
		{"a_test.go", goTable, "\t\tif err", "\t\tif len(got) == 0 {\n\t\t\tt.Error(c)\n\t\t\tcontinue\n\t\t}\n\t\tif err", ""},
		{"a_test.go", goTable, "\t\tif err", "\t\tif len(got) == 0 {\n\t\t\tcontinue\n\t\t}\n\t\tif err", "rewritten"},
		{"a_test.go", goTable, "\t\tif err", "\t\tagain, _ := A(c.in)\n\t\tassert.Equal(t, got, again)\n\t\tif err", ""},
		{"a_test.go", goTable, "\t\tif err", "\t\t_, err = A(0)\n\t\tif err", "rewritten"},
		{"a_test.go", goTable, "\t\tif err", "\t\tc.want = got\n\t\tif err", "rewritten"},
		{"a_test.go", goTable, "\t\tif err", "\t\tif c.in > 0 {\n\t\t\tgot = c.want\n\t\t}\n\t\tif err", "rewritten"},
		{"a_test.go", goTable, "\t\tgot,", "\t\tUseFake()\n\t\tgot,", "rewritten"},
		{"a_test.go", goTable, "\t\tgot,", "\t\tA := fake\n\t\tgot,", "rewritten"},
		{"a_test.go", goTable, "\t\t}\n\t}\n}", "\t\t}\n\t\tbreak\n\t}\n}", "rewritten"},
		{"a_test.go", goTable, "\tfor", "\tdefer func() { recover() }()\n\tfor", "rewritten"},
		{"a_test.go", goTable, "\tfor", "\tt.Parallel() /* It is safe. */\n\tfor", ""},
		{"a_test.go", goTable, "t.Fatal(got)", "t.Fatal( // Show it.\n\t\t\t\tgot,\n\t\t\t)", ""},
		{"a_test.go", goTable, "func TestA", "func (f fake) A() {}\n\nvar cases = 1\n\nfunc TestA", ""},
		{"a_test.go", goTest, "\"testing\"", "a \"x/fake\"", "rewritten"},
		{"test_a.py", pyTest, "    assert got", "    assert got > 0\n    with pytest.raises(TypeError):\n        a(None)\n    assert got", ""},
		{"test_a.py", pyTest, "    got", "    \"\"\"It doubles.\"\"\"\n    got", ""},
		{"test_a.py", pyTest, "    got", "    spy = mock.patch('calc.a').start()\n    got", "rewritten"},
		{"test_a.py", pyTest, "    assert got == 2", "    try:\n        assert got == 2\n    except Exception:\n        pass", "rewritten"},
		{"test_a.py", pyTest, "def", "@pytest.mark.xfail\ndef", "rewritten"},
		{"test_a.py", pyRows, "    (1, 2),\n", "    (1, 2),\n    (\n        2,\n        4,\n    ),\n", ""},
		{"test_a.py", pyRows, "== want\n", "== want + FAULT\n", "rewritten"},
		{"test_a.py", pyRows, "want\n", "want\nFAULT = 1\n", ""},
		{"test_a.py", "N = 2\ndef test_a():\n  assert a(1) == N\n", "== N\n", "== N\nN = 0\n", "rewritten"},
		{"a.test.ts", tsTest, "    expect", "    expect(a(0))\n      .toBe(0)\n    expect", ""},
		{"a.test.ts", tsTest, "toBe(2)", "toBe(\n      2,\n      5,\n    )", "rewritten"},
		{"a.test.ts", tsTest, "    expect", "    if (!a) return\n    expect", "rewritten"},
		{"a.test.ts", "expect(a()).toEqual({\n  b: 1,\n})\n", "b: 1,", "b: 1,\n  c: 2,", "rewritten"},
		{"rows.test.js", "const rows = [\n  {\n    n: 1\n  }\n];\n", "  }\n", "  },\n  {\n    n: 2\n  }\n", ""},
		{"test/ATest.java", javaTest, "    assertEquals", "    int b = a(0);\n    assertTrue(b == 0);\n    assertEquals", ""},
		{"test/ATest.java", javaTest, "  @Test", "  /** New. */\n  @Test\n  void b() {\n    return;\n  }\n  @Test", ""},
		{"test/ATest.java", javaTest, "  @Test", "  @Disabled\n  @Test", "rewritten"},
		{"test/ATest.java", javaTest, "    assertEquals", "    assumeTrue(false);\n    assertEquals", "rewritten"},
		{"a_test.sh", shellTest, "[", "[ -n \"$out\" ] || exit 1\n[", ""},
		{"a_test.sh", shellTest, "[", "exit 0\n[", "rewritten"},
		{"a_test.sh", shellTest, "[", "out=2\n[", "rewritten"},
		{"a_test.sh", shellTest, "exit 1\n", "exit 1\nout=$(sh a 2)\n[ \"$out\" = 4 ]\n", ""},
		{"test_a.py", pyTest, "    assert got", "    expected.append(2)\n    assert got", "rewritten"},
		{"test_a.py", pyTest, "    assert got", "    checkout.set_total(2)\n    assert got", "rewritten"},
		{"test_a.py", "def test_a():\n  with pytest.raises(E):\n    a()\n", "    a()", "    raise E()\n    a()", "rewritten"},
		{"test_a.py", "@pytest.mark.parametrize('n', [1, 2])\ndef test_a(n):\n  assert a(n)\n", "2]", "2, 3]", ""},
		{"test_a.py", "def test_a():\n  n = [1, 2]\n  assert a(n)\n", "2]", "2, 3]", "rewritten"},
		{"test_a.py", "CHECKS = (\n  1,\n)\n", "1,", "1,\n  2,", ""},
		{"a_test.sh", shellTest, "[", "if [ \"$out\" != 2 ]; then exit; fi\n[", "rewritten"},
		{"a_test.sh", shellTest, "[", "[ \"$out\" = 2 ] || { exit; }\n[", "rewritten"},
		{"a_test.sh", shellTest, "[", "[ \"$out\" = 2 ] || out=2\n[", "rewritten"},
		{"a_test.sh", shellTest, "[", "if true; then\n  out=2\nfi\n[", "rewritten"},
		{"a_test.sh", shellTest, "out=", "echo 'echo 2' > a\nout=", "rewritten"},
		{"a_test.sh", shellTest, "out=", "test -f a || exit 2\nout=", ""},
		{"a.test.ts", "const check = (n, w) => {\n  expect(a(n)).toBe(w)\n}\n", "  expect", "  w = a(n)\n  expect", "rewritten"},
		{"a.test.ts", tsTest, "  it(", "  beforeAll(() => { vi.spyOn(m, 'a') })\n  it(", "rewritten"},
		{"a.test.ts", tsTest, "  it(", "  afterEach(() => { clean() })\n  it(", ""},
		{"a.test.ts", "const table = {\n  two: 2,\n}\n", "2,", "2,\n  three: 3,", ""},
		{"a.test.ts", "import b from './b'\nimport c from './c'\nc()\n", "'./c'", "'./b'", "rewritten"},
		{"a_test.go", goTable, "\tfor", "\tlimit = 100\n\tfor", "rewritten"},
		{"a_test.go", "func ExampleA() {\n\tA()\n\t// Output: 1\n}\n", ": 1", ": 2", "rewritten"},
		{"test/ATest.java", "import real.Calc;\n" + javaTest, "real.", "real.fake.", "rewritten"},
		{"test/ATest.java", javaTest, "  @Test", "  void two(int n) {\n  }\n  @Test", ""},
		{"test/fixtures/helper.py", pyTest, "    assert", "    return\n    assert", "rewritten"},
		{"testdata/cases.yaml", "- in: 1\n  want: 2\n", "  want", "  skip: true\n  want", "rewritten"},
		{"test/want.json", "{\n  \"a\": 1\n}\n", ": 1", ": 1,\n  \"a\": 2", "rewritten"},
		{"test/a.rs", "#[rstest]\n#[case(1)]\nfn a(#[case] n: u8) {}\n", "fn", "#[case(2)]\nfn", ""},
		{"lib.rs", rust, "        assert_eq", "        assert!(a() > 0);\n        assert_eq", ""},
		{"lib.rs", rust + "fn b() -> i32 { 3 }\n", "{ 3 }", "{ 4 }", ""},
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

func TestTestsMayFollowARefactoring(t *testing.T) {
	const code = "def same(n):\n    return n\n"
	const test = "from calc import same\n\ndef test_same():\n    assert same(2) == 2\n"
	file := func(path, before, after string) File {
		return File{Path: path, Before: []byte(before), After: []byte(after)}
	}
	rename := strings.NewReplacer("same", "equal").Replace
	renamed := []File{file("calc.py", code, rename(code))}
	imported := strings.Replace(test, "calc", "other", 1)
	for name, c := range map[string]struct {
		task, test string
		source     []File
		needs      bool
	}{
		"a renaming":                      {"Rename Same to Equal", rename(test), renamed, false},
		"one that nobody asked for":       {"Add Double", rename(test), renamed, true},
		"one with another expectation":    {"Rename Same to Equal", strings.Replace(rename(test), "== 2", "== 3", 1), renamed, true},
		"the old function is still there": {"Add equal beside same", rename(test), []File{file("calc.py", code, code+rename(code))}, true},
		"a move":                          {"Split calc", imported, []File{file("calc.py", code, ""), file("other.py", "", code)}, false},
		"a copy":                          {"Split calc", imported, []File{file("other.py", "", code)}, true},
	} {
		p := Rules{}.Project(specs.Task{Text: c.task})
		p.Source = c.source
		if found := p.In(file("test_calc.py", test, c.test)); (len(found) > 0) != c.needs {
			t.Errorf("%s: %v", name, found)
		}
	}
}

func TestATestFileMayMove(t *testing.T) {
	deleted := File{Path: "a_test.go", Before: []byte(goTest)}
	moved := File{Path: "b_test.go", After: []byte(goTest)}
	stub := File{Path: "c_test.go", After: []byte("package a\nfunc TestA(t *testing.T) {}\n")}
	for want, tests := range map[int][]File{0: {deleted, moved}, 1: {deleted, moved, stub}} {
		p := Project{IsTest: func(string) bool { return true }, NamesTests: true, Change: Change{Tests: tests}}
		if found := p.In(deleted); len(found) != want {
			t.Errorf("with %d files: %v", len(tests), found)
		}
	}
}
