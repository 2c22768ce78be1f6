package mutate

import (
	"fmt"
	"go/parser"
	"go/token"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/loop/loop/runner/internal/proof/lines"
)

func mutantsOf(file, source string) []string {
	var texts []string
	for _, m := range Candidates([]lines.File{lines.Read(file, "", source)}) {
		texts = append(texts, m.Text)
	}
	return texts
}

func TestOperators(t *testing.T) {
	const pkg = "package p\n"
	for _, c := range []struct {
		file, source string
		want         []string
	}{
		{"a.go", pkg + "func F(n int) int { return n * 2 }", []string{
			"func F(n int) int { if true { return 0 }; return n * 2 }", "func F(n int) int { return n / 2 }", "func F(n int) int { return n * (2 + 1) }",
		}},
		{"a.go", pkg + "func F() (a, b T, err error) {\n\treturn g(\n\t)\n}", []string{"if true { return *new(T), *new(T), nil }; return g("}},
		{"a.go", pkg + "func F() {\n\tif v := g(); v < w {\n\t\th(v) // fixes #1\n\t}\n}", []string{
			"if v := g(); !(v < w) {", "if v := g(); v >= w {", "if false { h(v) }",
		}},
		{"a.go", pkg + "var s = `a` + t", []string{"var s = `aX` + t"}},
		{"a.go", pkg + "func F() {\n\tswitch {\n\tcase a.ok:\n\t}\n\tswitch k {\n\tcase b:\n\t}\n}", []string{"case !(a.ok):"}},
		{"a.py", "def f(n, k=2): return n", []string{"def f(n, k=2): return None"}},
		{"a.py", "if a is None and b:  # a < b\n    self.items.append(a)", []string{
			"if not (a is None and b):", "if a is not None and b:", "if a is None or b:", "pass",
		}},
		{"a.py", "def f():\n    return g(\n        a\n    )", []string{"return None if True else g("}},
		{"a.py", "LIMIT = 10\nNAME = f'a{b}'", []string{"LIMIT = 11", "NAME = f'aX{b}'"}},
		{"a.js", "exports.f = (a, b) => a * b", []string{"exports.f = (a, b) => null", "exports.f = (a, b) => a / b"}},
		{"a.mjs", "if (a === b) return true", []string{"if (!(a === b)) return true", "if (a !== b) return true", "if (a === b) return false"}},
		{"a.js", "function f() {\n  return g()\n    .then(h)\n}", []string{"return true ? null : g()"}},
		{"a.js", "const word = /a<b/", []string{"const word = /aX<b/"}},
		{"a.ts", "export function f(g: (n: number) => string, k = 5): Map<A, B> {\n  total += k;\n  return g(k);\n}", []string{
			"return null as never;", "total -= k;", "void 0;",
		}},
		{"a.rs", "pub fn f(n: i32) -> i32 { n }", []string{"pub fn f(n: i32) -> i32 { Default::default() }"}},
		{"a.rs", "fn f<'a>(v: &'a mut Vec<u8>) -> Result<u8> {\n    if v.is_empty() {\n        v.push(k);\n    }\n    Ok(g(v))\n}", []string{
			"if !(v.is_empty()) {", "Ok(Default::default())", "();",
		}},
		{"A.java", "class A {\n  public int f(List<B> b) {\n    return b.size();\n  }\n}", []string{"return 0;"}},
		{"A.java", "class A {\n  boolean f() {\n    this.n = k;\n    return g();\n  }\n}", []string{"return !(g());", ";"}},
		{"a.sh", "echo $(($1 * 2))", []string{"echo $(($1 / 2))", ":", "echo $(($1 * 3))"}},
		{"a.sh", "f() { got=$((n)); }", []string{"f() { got=0; }"}},
		{"bin/a", "#!/bin/sh\nif [ $a -gt $b ]; then\n  rm -f x\nfi", []string{"if ! [ $a -gt $b ]; then", "if [ $a -le $b ]; then", ":"}},
	} {
		if diff := cmp.Diff(c.want, mutantsOf(c.file, c.source+"\n")); diff != "" {
			t.Errorf("%s\n%s", c.source, diff)
		}
	}
}

func TestWhatIsSpared(t *testing.T) {
	for file, source := range map[string]string{
		"a.go":   "package p\n\nimport (\n\t\"fmt\"\n)\n\n// if a < b\ntype T struct {\n\tA [2]int `json:\"a\"`\n}\n\nfunc F() error { return nil }\n",
		"a.py":   "from a import (\n    b,\n)\n__all__ = [\n    'b',\n]\n\n@cache(size=1)\ndef f(k=1):\n    \"\"\"Is a < b?\n\n    return 1\n    \"\"\"\n    s = g\n",
		"a.js":   "'use strict'\nconst a = require('a')\n/*\nif (a) return 1\n*/\nexports.f = s => null\nmodule.exports = { a }\n",
		"a.ts":   "import {\n  a,\n} from 'a'\nexport interface I {\n  kind: 'a' | 1\n}\ntype F = (a: 1) => true\n",
		"a.rs":   "use a::{\n    b,\n};\n#[cfg(feature = \"a\")]\npub struct S {\n    a: [u8; 2],\n}\n",
		"A.java": "package a;\nimport b.C;\n@Tag(\"a\")\ninterface A<T> {\n  List<T> all();\n}\n",
		"a.sh":   "#!/bin/sh\nset -eu\n. ./lib.sh\n# echo 1\n",
		"a.c":    "int f(int n) { return n * 2; }\n",
	} {
		if got := mutantsOf(file, source); len(got) > 0 {
			t.Errorf("%s has the mutants %q", file, got)
		}
	}
}

func TestOnlyAddedLinesAreMutated(t *testing.T) {
	before := "def f(a):\n    return a\n"
	after := "def f(a):\n    with lock:\n        return a\n\ndef g(a):\n    return b\n"
	all := Candidates([]lines.File{lines.Read("a.py", before, after)})
	if len(all) != 1 || all[0].String() != "a.py:6: return None" || all[0].Was != "return b" {
		t.Errorf("got %v", all)
	}
}

func TestOperatorsTakeTurnsOverAllFiles(t *testing.T) {
	var files []lines.File
	for _, name := range []string{"a.py", "b.py"} {
		var source strings.Builder
		for i := range 20 {
			fmt.Fprintf(&source, "def f%d(a):\n    if a:\n        g(a)\n    return a\n", i)
		}
		files = append(files, lines.Read(name, "", source.String()))
	}
	var texts, names []string
	for _, m := range Candidates(files)[:6] {
		texts = append(texts, m.Text)
		names = append(names, m.File)
	}
	if !slices.Equal(texts, slices.Repeat([]string{"if not (a):", "return None", "pass"}, 2)) || !slices.Contains(names, "a.py") || !slices.Contains(names, "b.py") {
		t.Errorf("got %q in %q", texts, names)
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	for file, clean := range map[string]string{
		"a.go":   "package p\n\n// é\nfunc F(n int) int {\n\treturn n + 1\n}\n",
		"a.py":   "# é\ndef f(n):\n    return n + 1\n",
		"A.java": "// é\nclass A {\n  int f(int n) {\n    return n + 1;\n  }\n}\n",
	} {
		want := mutantsOf(file, clean)
		forms := []string{"\ufeff" + clean, strings.ReplaceAll(clean, "\n", "\r\n"), strings.TrimSuffix(clean, "\n")}
		if file != "a.go" { // Go is always UTF-8.
			forms = append(forms, strings.ReplaceAll(clean, "é", "\xe9"))
		}
		for _, saved := range forms {
			if got := mutantsOf(file, saved); len(want) != 3 || !slices.Equal(got, want) {
				t.Errorf("%q has the mutants %q, want %q", saved, got, want)
			}
		}
	}
}

func TestAnyTextCanBeMutated(t *testing.T) {
	words := strings.Fields("if ( ) { } [ ] return => -> = == < + \" ' ` # // /* */ ; : , 1 a é \xe9 def fn function public Ok( $(( )) \\ \ufeff true")
	words = append(words, " ", " ", " ", "\n", "\n  ", "\r\n", "func F() int {")
	for seed := range 300 {
		source := strings.Join(rapid.SliceOfN(rapid.SampledFrom(words), 5, 40).Example(seed), "")
		for _, file := range []string{"a.go", "a.py", "a.js", "a.ts", "a.rs", "A.java", "a.sh"} {
			for _, m := range Candidates([]lines.File{lines.Read(file, "", source)}) {
				if mutated, ok := lines.Replace(source, m.Line, m.Text); !ok || mutated == source {
					t.Fatalf("%s does not change %q", m, source)
				}
			}
		}
	}
}

func TestGoMutantsParse(t *testing.T) {
	const source = "package p\n\nfunc F(m map[string]*T, c chan int) (T, error) {\n\tdefer close(c)\n\tfor i := 0; i < 3; i++ {\n" +
		"\t\tswitch {\n\t\tcase m[\"a\"] == nil && i%2 == 0:\n\t\t\tc <- -i\n\t\t}\n\t}\n\tif (T{}) == *m[\"b\"] {\n\t\treturn T{}, g(0x1f, 1e3)\n\t}\n\treturn h()\n}\n"
	all := Candidates([]lines.File{lines.Read("a.go", "", source)})
	if len(all) < 15 {
		t.Fatalf("got only %v", all)
	}
	for _, m := range all {
		mutated, _ := lines.Replace(source, m.Line, m.Text)
		if _, err := parser.ParseFile(token.NewFileSet(), "a.go", mutated, 0); err != nil {
			t.Errorf("%s: %v", m, err)
		}
	}
}
