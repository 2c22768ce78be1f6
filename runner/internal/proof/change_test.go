package proof

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/loop/loop/runner/internal/toolchain"
	"github.com/loop/loop/specs"
)

func diffOf(t *testing.T, before, after map[string]string) Diff {
	t.Helper()
	write := func(files ...map[string]string) toolchain.Tree {
		dir := t.TempDir()
		for _, some := range files {
			for name, content := range some {
				name = filepath.Join(dir, name)
				if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, []byte(content), 0o600)); err != nil {
					t.Fatal(err)
				}
			}
		}
		return toolchain.OnDisk(dir)
	}
	return Diff{Before: write(before), After: write(before, after), Paths: slices.Sorted(maps.Keys(after))}
}

func TestWhatIsSource(t *testing.T) {
	const inline = "fn a() {}\n#[cfg(test)]\nmod tests {}\nfn b() {}\n"
	d := diffOf(t, map[string]string{"comment.go": "package a\n", "code.go": "package a\n", "tested.rs": inline, "below.rs": inline}, map[string]string{
		"comment.go": "// A is it.\npackage a\n", "code.go": "package a\nvar A int\n", "new.dart": "main() {}", "bin/tool": "#!/bin/sh\ntrue\n",
		"tested.rs": strings.Replace(inline, "tests {}", "tests { fn c() {} }", 1), "below.rs": strings.Replace(inline, "fn b", "fn c", 1),
		"src/app.config.ts": "a()", "vite.config.ts": "a()", "a/__init__.py": "", "a_test.go": "package a", "README.md": "a", "Makefile": "a:",
		"docs/conf.py": "a = 1", ".github/x.sh": "true", ".gitignore": "a", "logo.xcf": "\x00", "go.mod": "module a", "build.gradle": "a",
	})
	change, err := Rules{}.Sort(specs.Task{}, d)
	if got, want := NoRed(change.Source).Subject, "below.rs, bin/tool, code.go, new.dart, src/app.config.ts"; got != want || err != nil {
		t.Errorf("got %s (%v), want %s", got, err, want)
	}
}

func TestANameAloneMakesNoTest(t *testing.T) {
	old := map[string]string{
		"tests/test_a.py": "load('fixtures/old.json', 'shown.json', 'a_test.txt')", "lib/a.test.js": "it('a', () => all('./fixtures'))",
		"fixtures/old.json": "", "shop/fixtures/prices.json": "",
	}
	changed := map[string]string{
		"fixtures/old.json": "test", "lib/fixtures/new.json": "test", "tests/fixtures/a.json": "test", "a_test.txt": "test",
		"src/b_test.py": "def test_b(): pass", "helper_test.go": "test", "c_test.sh": "test",
		"app/fixtures/countries.json": "", "app/fixtures/shown.json": "", "shop/fixtures/prices.json": "[]",
		"docker-compose.test.yml": "a: 1", "src/ab_test.py": "def split(): pass", "app/main.py": "open('shown.json')",
	}
	rules, err := Rules{}.ForChange(diffOf(t, old, changed))
	for file, content := range changed {
		if want := strings.Contains(content, "test"); rules.IsTestFile(specs.Task{}, file) != want || err != nil {
			t.Errorf("%s: want %t (%v)", file, want, err)
		}
	}
}
