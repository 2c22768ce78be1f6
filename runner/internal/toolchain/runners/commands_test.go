package runners

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/loop/loop/runner/internal/sys/git/gittest"
	"github.com/loop/loop/runner/internal/toolchain"
	"github.com/loop/loop/runner/internal/toolchain/results"
)

func TestOnlyACommandWithMoreThanOneRunnerCallIsRunAgain(t *testing.T) {
	dir := t.TempDir()
	gittest.Write(t, dir, gittest.Files{
		"Makefile":     "test:\n\t@go test ./...\nall: test\n\tpytest\neach: a b\na b:\n\tgo test ./$@\n",
		"package.json": `{"scripts": {"test": "jest", "test:all": "jest && tsc", "unit": "jest", "postunit": "tsc"}}`,
	})
	for command, want := range map[string]bool{
		"go test ./...": false, "cd a && pytest | tail": false, "make test": false, "npm test": false,
		"pytest && mypy": true, "make all": true, "npm run test:all": true, "npm run unit": true, "npm test --workspaces": true, "python3 runtests.py": true,
		"make each": true, "for m in a b; do go test ./$m || exit 1; done": true, "gradle clean test": false, "./gradlew check": true,
	} {
		got, err := MayHideMore(results.Report{Command: command, Runner: "some", Stopped: true}, toolchain.OnDisk(dir))
		if got != want || err != nil {
			t.Errorf("%s: got %t, %v", command, got, err)
		}
	}
}

func TestRecognise(t *testing.T) {
	for command, want := range map[string]bool{
		"go vet . && go test .": true, "uv run --project cli python -m pytest -q": true, "/usr/bin/python3 -m pytest": true,
		"timeout -k 1 5 env A=b cargo +nightly test && echo ok": true, "pnpm exec vitest": true, "npm --prefix web run test:unit": true,
		"go test $(go list ./... | grep a)": true, `test -n "$(go test .)"`: false, "npm install jest": false, "cargo": false, "env": false,
		"go test . || true": true, "go test . | tee log": true, "! go test .": false, "echo pytest": false, "make test": false,
	} {
		if Known(command) != want {
			t.Errorf("%s: want %t", command, want)
		}
	}
}

func TestNarrow(t *testing.T) {
	for _, c := range [][3]string{
		{"go test -tags x -short ./... -args y", "a/a_test.go a/b_test.go c_test.go", "go test . ./a -tags x -short -args y"},
		{"pytest -o pythonpath=src -q tests", "test_a.py", "pytest -o pythonpath=src -q ./test_a.py"},
		{"go test -short ./... 2>&1 | tail", "a/a_test.go", "go test ./a -short"},
		{"make test", "-x/a_test.go", "go test ./-x"},
		{"cd cli && uv run pytest tests", "cli/tests/test_*.py cli/test_$a.py::t", `cd cli && uv run pytest ./tests/test_*.py './test_$a.py::t'`},
		{"cd cli && pytest", "tests/test_a.py", "cd cli && pytest"},
		{"npm test", "src/a.test.ts b.spec.js", "LOOP_TEST_FILES='src/a.test.ts|b.spec.js' npm test"},
		{"npm run lint", "src/a.test.ts", "npm run lint"},
		{"cd web && npx vitest run --globals src", "web/a.test.ts", "cd web && npx vitest run ./a.test.ts --globals"},
		{"yarn jest --ci", "app/[id].test.js", `yarn jest 'app/\[id\]\.test\.js' --ci`},
		{"cargo test --offline -- --include-ignored", "tests/a.rs", "cargo test --test a --offline -- --include-ignored"},
		{"cargo test", "member/tests/a.rs", "cargo test"},
		{"pytest && timeout 60 go test ./... && go vet ./...", "a/a_test.go", "timeout 60 go test ./a"},
		{"make -C api test", "api/a/a_test.go", "cd api && go test ./a"},
	} {
		if got := Narrow([]string{c[0]}, strings.Fields(c[1])); !slices.Equal(got, c[2:]) {
			t.Errorf("%s with %s: got %q", c[0], c[1], got)
		}
	}
}

func TestScripts(t *testing.T) {
	for command, want := range map[string]string{
		`sh -e a.sh && grep y README.md && python3 -m tool && cd sub && ./b.sh && pytest -k c c.py::t`: "[a.sh sub/b.sh sub/c.py] [] false",
		`sh check.sh 3 | tee log`: "[check.sh] [] false",
		`python3 greet.py | wc`:   "[] [greet.py] true",
		`./tool --help`:           "[] [tool] true",
		`grep -q a b`:             "[] [] true",
		`npm test`:                "[] [] false",
	} {
		tests, underTest := Scripts(command)
		if got := fmt.Sprint(tests, underTest, SelfContained(command)); got != want {
			t.Errorf("%s: got %s", command, got)
		}
	}
}

func TestARowIsTrimmedToWhatATaskWrote(t *testing.T) {
	for row, want := range map[string]string{
		"go test -race ./a/ ./b/... ./c":                 "go test -race ./b/...",
		"go test ./a/ ./c/":                              "go test ./a/ ./c/",
		"cd b && pytest -c x/p.ini -q x/ test_z.py":      "cd b && pytest -c x/p.ini -q x/",
		"uv run pytest b/x/test_y.py test_z.py -k quick": "uv run pytest b/x/test_y.py -k quick",
		"cargo test --test y --test z && pytest b/x c":   "cargo test --test y --test z && pytest b/x",
		"make a/ b/": "make a/ b/",
	} {
		if got := Trim([]string{row}, []string{"b/x/test_y.py"}); !slices.Equal(got, []string{want}) {
			t.Errorf("%s: got %s", row, strings.Join(got, "; "))
		}
	}
}

func TestEachProjectGetsItsOwnPaths(t *testing.T) {
	got := Narrow([]string{"go test ./...", "cd a && pytest", "cd b && pytest", "cd web && pnpm test"}, []string{"b/tests", "web/x.test.ts", "c/c_test.go"})
	if want := []string{"go test ./c", "cd b && pytest ./tests", "cd web && LOOP_TEST_FILES=web/x.test.ts pnpm test"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestIn(t *testing.T) {
	js := results.Test{Name: "adds 1 and it's 2", Home: "a.test.js", Declaration: byTitle{}}
	rust := results.Test{ID: "c/src/lib.rs::sum::tests::adds", Name: "adds", Home: "c/src/lib.rs", Declaration: byAttribute{}}
	const inline = "mod tests {\n#[test]\n#[should_panic]\nfn adds() {} }"
	for _, c := range []struct {
		test          results.Test
		file, content string
		want          bool
	}{
		{js, "a.test.js", `it('adds 1 and it\'s 2', f)`, true},
		{js, "a.test.js", `test.each([[1, 2]])("adds %i and it's %i", f)`, true},
		{js, "a.test.js", `it("adds 1", f)`, false},
		{js, "b.test.js", `it("adds 1 and it's 2", f)`, false},
		{rust, "c/src/sum.rs", inline, true},
		{rust, "c/src/sum/mod.rs", inline, true},
		{rust, "c/src/sum/tests.rs", "#[tokio::test] async fn adds() {}", true},
		{rust, "c/src/sum.rs", "fn adds() {} mod tests {}", false},
		{rust, "c/src/lib.rs", "mod sum;" + inline, false},
		{rust, "c/src/other.rs", inline, false},
		{results.Test{Name: "adds up", Declaration: byMention{}}, "t/a.bats", `@test "adds up" {`, true},
	} {
		if c.test.In(c.file, []byte(c.content)) != c.want {
			t.Errorf("%s in %s with %q: want %t", c.test.Name, c.file, c.content, c.want)
		}
	}
}
