package syntax

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func TestWhatIsOnlyCommentsAndLayout(t *testing.T) {
	for _, c := range []struct {
		notation *Notation
		a, b     string
		same     bool
	}{
		{Go, "func A() int { return 1 } // One.", "// A is one.\nfunc A() int {\n\treturn /* just */ 1\n}\n", true},
		{Go, "x := []int{1, 2}", "x := []int{\n\t1,\n\t2,\n}", true},
		{Go, "x := []int{1, 2, 3}", "x := []int{\n\t1, 2,\n\t3,\n}", true},
		{Go, "x := `a // b`", "x := `a // c`", false},
		{Go, "x := \"a b\"", "x := \"a  b\"", false},
		{Go, "x := '\"' + a // \"", "x := '\"' + b // \"", false},
		{Go, "//go:embed a\nvar x string", "//go:embed b\nvar x string", false},
		{Go, "a := 1\r\nb := `x\r\ny`\r\n", "\ufeffa := 1\nb := `x\ny`\n", true},
		{JavaScript, "const a = f('it\\'s', {b: 1});", "const a = f(\"it's\", {\n  b: 1,\n})\n", true},
		{JavaScript, "a.b().c()", "a\n  .b()\n  .c();", true},
		{JavaScript, "x = /[/*]/; a() /* */", "x = /[/*]/; b() /* */", false},
		{JavaScript, "f(/a b/)", "f(\n  /a b/,\n)", true},
		{JavaScript, "f(/a b/)", "f(/ab/)", false},
		{JavaScript, "<a>http://a</a>", "<a>http://b</a>", false},
		{Braces, "fn a<'a>(x: &'a str) {} // it's", "fn a<'a>(x: &'a str) {} // it is", true},
		{Braces, "fn a() -> u8 { 1 }", "fn a() -> u8 { 1; }", false},
		{Braces, "void a() {\n  b();\n}", "/** A. */\nvoid a()\n{ b(); }", true},
		{Python, "def a():\n  '''Old.'''\n  return f('x', 1)", "def a():\n    \"\"\"New.\"\"\"\n    return f(\n        \"x\",\n        1,\n    )  # Why.", true},
		{Python, "if a:\n  b()\n  c()\n", "if a:\n  b()\nc()\n", false},
		{Python, "x = ['a', 'b']", "x = ['a' 'b']", false},
		{Python, "x = '''a'''", "x = '''b'''", false},
		{Python, "x = {'a': 1, 'b': 2}", "x = {\n  'a': 1,\n  'b': 2,\n}", true},
		{Python, "x = 1 + \\\n  2", "x = 1 + 2", true},
		{Lines, "# Greets.\necho a # now\n", "echo   a\n\n", true},
		{Lines, "echo a\necho b\n", "echo a echo b\n", false},
		{Lines, "x=1", "x = 1", false},
		{Lines, `rm "$d"/tmp`, `rm "$d" /tmp`, false},
		{Lines, "cat <<EOF\n# One\nEOF\n", "cat <<EOF\n# Two\nEOF\n", false},
		{Python, "return (x)", "return (x,)", false},
		{Python, "f(x)", "f(\n  x,\n)", true},
		{Python, "'''One.\n\n>>> a()\n1\n\n'''", "'''Two.\n\n>>> a()\n1\n\n'''", true},
		{Python, "'''One.\n\n>>> a()\n1\n'''", "'''One.\n\n>>> a()\n2\n'''", false},
		{Go, "a()\n// Output:\n// 1\n", "a()\n// Output:\n// 2\n", false},
		{Go, "// int a;\nimport \"C\"", "// long a;\nimport \"C\"", false},
		{Lines, "echo $# a", "echo $# b", false},
		{Lines, "#!/bin/sh\n", "#!/bin/bash\n", false},
	} {
		if got := c.notation.Same(c.a, c.b); got != c.same {
			t.Errorf("%q and %q: the same is %t", c.a, c.b, got)
		}
	}
}

func TestWhatAStatementNames(t *testing.T) {
	for _, c := range []struct {
		notation               *Notation
		src, declares, assigns string
	}{
		{Go, "func (a *A) Sum(n int) int {\n}", "Sum", ""},
		{Go, "got, _, err := f(a)", "", "got err"},
		{Go, "if got := f(); got > 0 {\n}", "", ""},
		{Go, "a.b[0] = 1", "", "a"},
		{Braces, "@Test(timeout = 1)\npublic void sums() throws Exception {\n}", "sums", ""},
		{Braces, "java.util.List<A> all = f();", "", "all"},
		{Braces, "#[test]\nfn sums() {}", "sums", ""},
		{JavaScript, "const {a, b} = f()", "", "a b"},
		{Python, "@mark.slow\ndef test_a(x=1):\n  pass", "test_a", ""},
		{Python, "n: int = 1", "", "n"},
		{Lines, "out=$(f)", "", "out"},
	} {
		all := c.notation.Parse(c.src)
		if len(all) != 1 || all[0].Declares() != c.declares || strings.Join(all[0].Assigns(), " ") != c.assigns {
			t.Errorf("%q is %d statements, and the first declares %q and assigns %q", c.src, len(all), all[0].Declares(), all[0].Assigns())
		}
	}
}

func TestAnyTextIsRead(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	parts := append(strings.Fields(`( ) [ ] { } , ; = : . ' " """ / // /* */ # @ \ a if def é`), "`", "\n", "\n  ", " ", "\xff")
	var visit func(all []Statement, size int)
	visit = func(all []Statement, size int) {
		for _, s := range all {
			if s.Declares() != "" && len(s.Assigns()) > 0 || s.Start > s.End || s.End > size {
				t.Fatalf("%+v", s)
			}
			for _, g := range s.Groups {
				visit(g.Items, size)
			}
		}
	}
	for range 3000 {
		var src strings.Builder
		for range random.IntN(14) {
			src.WriteString(parts[random.IntN(len(parts))])
		}
		for _, n := range []*Notation{Braces, Go, JavaScript, Python, Lines} {
			visit(n.Parse(src.String()), src.Len())
		}
	}
}
