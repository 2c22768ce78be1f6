package testrun

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/loop/loop/runner/internal/sys/git/gittest"
	"github.com/loop/loop/runner/internal/toolchain/runners"
)

func packageWith(test string) gittest.Files {
	return gittest.Files{"package.json": `{"scripts": {"test": "` + test + `", "test:unit": "vitest run"}}`}
}

func TestTypedScripts(t *testing.T) {
	const vitestFiles, jestFiles = "--coverage.enabled=false ./src/a.test.ts", "--coverage=false src/a.test.ts"
	for _, c := range []struct{ script, suite, want string }{
		{"vitest run", "npm run test", "npm run test -- " + vitestFiles},
		{"tsc && cross-env TZ=UTC jest", "pnpm test", "pnpm test " + jestFiles},
		{"vitest run --coverage src", "npm test", "npx vitest run " + vitestFiles},
		{"TZ=UTC jest --watchAll --ci && eslint .", "yarn test", "TZ=UTC yarn jest " + jestFiles + " --ci"},
		{"npm run test:unit", "A=1 npm test -- --silent", "A=1 npx vitest run " + vitestFiles + " --silent"},
		{"", "npx jest --coverage", "npx jest " + jestFiles},
		{"node --test", "npm test", "npm test -- ./src/a.test.ts"},
		{"node --test --test-concurrency 1 --test-coverage-lines=90 src/*.test.ts", "npm test", "node --test --test-concurrency 1 ./src/a.test.ts"},
		{"tsc && node --test dist", "npm test", ""},
		{"mocha --recursive src -r ts-node/register", "npm test", "npx mocha ./src/a.test.ts --recursive -r ts-node/register"},
		{"", "npx mocha --exit", "npx mocha ./src/a.test.ts --exit"},
		{"tape", "npm test", ""},
		{"vitest run && jest", "npm test", ""},
		{"npm test", "npm test", ""},
		{"vitest run", "pnpm -r test", ""},
	} {
		terminal := runners.Terminal{Dir: gittest.New(t, packageWith(c.script))}
		got := terminal.Type(runners.Narrow([]string{c.suite}, []string{"src/a.test.ts"})[0])
		want := runners.Typed{Command: c.want}
		if c.want == "" {
			want = runners.Typed{Command: c.suite, Only: []string{"src/a.test.ts"}}
		}
		if got.Command != want.Command || !slices.Equal(got.Only, want.Only) {
			t.Errorf("%s with %q: got %+v, want %+v", c.suite, c.script, got, want)
		}
	}
}

func TestTypedInASubfolderAndInAMessage(t *testing.T) {
	terminal := runners.Terminal{Dir: gittest.New(t, gittest.Files{"web/package.json": packageWith("jest")["package.json"]})}
	command := runners.Narrow([]string{"cd web && npm test"}, []string{"web/it's (1).test.js"})[0]
	got := terminal.Retype("`" + command + "` ran no tests")
	if want := "`cd web && npm test -- --coverage=false '/it'\\''s \\(1\\)\\.test\\.js'` ran no tests"; got != want {
		t.Errorf("got %s", got)
	}
}

// typeInto runs a command as an agent would, and returns what it prints.
func typeInto(t *testing.T, terminal runners.Terminal, command string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "sh", "-c", terminal.Type(command).Command)
	cmd.Dir = terminal.Dir
	cmd.Env = slices.Concat(os.Environ(), []string{"CI=1", "NO_COLOR=1"}, terminal.Env())
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", cmd.Args[2], err, out)
	}
	return string(out)
}

func TestTypedCommandsHaveAPlaceForTheirReport(t *testing.T) {
	for _, name := range []string{"/junit", "/a report"} {
		terminal := runners.Terminal{Dir: t.TempDir(), JUnit: t.TempDir() + name}
		typeInto(t, terminal, `echo one > "$LOOP_JUNIT" && echo two >> "${LOOP_JUNIT}"`)
		if got, err := os.ReadFile(terminal.JUnit); string(got) != "one\ntwo\n" {
			t.Errorf("%q, %v", got, err)
		}
	}
}

func TestTypedScenarios(t *testing.T) {
	t.Setenv("GOPROXY", "off")
	project := gittest.GodogModule(t, "x.test/m")
	project["features/a.feature"] = "Feature: A\nScenario: It's good (1)\nWhen it works\nScenario: Bad\nWhen it breaks\nScenario: In/out\nWhen it works\n"
	project["a_test.go"] = `package m
import ("errors"; "testing"; "github.com/cucumber/godog")
func TestAll(t *testing.T) {
	godog.TestSuite{Options: &godog.Options{Format: "progress", TestingT: t}, ScenarioInitializer: func(s *godog.ScenarioContext) {
		s.Step("^it works$", func() {})
		s.Step("^it breaks$", func() error { return errors.New("broken") })
	}}.Run()
}`
	terminal := runners.Terminal{Dir: gittest.New(t, project)}
	out := typeInto(t, terminal, runners.Select([]string{"go test -v ."}, []string{"it's good (1)"}, nil)[0])
	if !strings.Contains(out, "--- PASS: TestAll/It's_good_(1)") || strings.Contains(out, "TestAll/Bad") {
		t.Error(out)
	}
	for suite, title := range map[string]string{"go test .": "Not written yet", "go test ./...": "In/out", "make test": "Bad"} {
		got := terminal.Type(runners.Select([]string{suite}, []string{title}, nil)[0])
		if got.Command != suite || !slices.Equal(got.Only, []string{title}) {
			t.Errorf("%s: got %+v", title, got)
		}
	}
}
