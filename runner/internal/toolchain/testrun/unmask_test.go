package testrun

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/loop/loop/runner/internal/sys/git/gittest"
	"github.com/loop/loop/runner/internal/toolchain"
	"github.com/loop/loop/runner/internal/toolchain/results"
	"github.com/loop/loop/runner/internal/toolchain/runners"
)

func TestUnmaskedTakesOffWhatOnlyHides(t *testing.T) {
	for command, want := range map[string]string{
		"go test ./... 2>&1 | tee test.log":              "go test ./... 2>&1",
		"npm test | tail -n 20":                          "npm test",
		"pytest -q || true":                              "pytest -q",
		"cd web && make test 2>&1 | tee log | tail || :": "cd web && make test 2>&1",
		`go test ./... | grep -v 'no test files'`:        "go test ./...",
		"./ci.sh && echo ok || echo failed":              "./ci.sh && echo ok",
		"./gradlew test || exit 0":                       "./gradlew test",
		"rm -f db || true && tox | cat":                  "rm -f db || true && tox",
		"bash -lc 'mvn verify | tail'":                   "bash -lc 'mvn verify'",
	} {
		if got := runners.Unmasked(command); got != want {
			t.Errorf("%s\n is run as %s\n and not as %s", command, got, want)
		}
	}
}

func TestUnmaskedLeavesWhatIsMeant(t *testing.T) {
	for _, command := range []string{
		"go test ./...", "cd web && npm test", "! go test ./x | tail", "go test ./... || exit 1", "make test || { cat log; false; }",
		"./greet --bad 2>&1 | grep usage", "./greet --bad 2>&1 | tail -1", "sh greet.sh | grep hello", "go run . --bad 2>&1 | grep -q usage",
		"grep -c TODO main.go || true", "docker compose down || true; pytest", "pkill server; npm test", "npm test; s=$?; rm db; exit $s",
		"for t in tests/*.sh; do sh $t || exit 1; done", "for i in 1 2 3; do npm test && break; done", "if go test ./x; then exit 1; fi",
		"bundle check || bundle install", "sh <<END\nmake test | tail\nEND", "not a ( command",
	} {
		if got := runners.Unmasked(command); got != command {
			t.Errorf("%s\n is run as %s", command, got)
		}
	}
}

func TestNothingHidesAFailedTest(t *testing.T) {
	for _, command := range []string{
		"sh a_test.sh 2>&1 | tee test.log",
		"sh a_test.sh | tee test.log && grep -q output test.log",
		"sh a_test.sh | sed s/o/0/ > report.txt",
		"sh a_test.sh | grep -q output",
		"sh a_test.sh | tail -1 || true",
		"sh a_test.sh; echo done",
		"sh a_test.sh; exit 0",
		"sh a_test.sh # the first\nsh b_test.sh # the second",
		"set -u; sleep 0 & sh a_test.sh; rm -f db",
		"(sh a_test.sh; rm -f db) 2>&1 | tee test.log",
		"{ sh a_test.sh | sort; true; } > out.txt",
		"for t in *_test.sh; do sh $t; done",
		"for t in *_test.sh; do sh $t || echo FAIL $t; done",
		"./ci || true",
		"sh a_test.sh || uname",
		"if sh a_test.sh; then echo ok; else echo FAILED; fi",
		"if ! sh a_test.sh >/dev/null; then echo FAILED; fi; echo done",
		`sh -c "./ci | sort"`,
	} {
		for status, passes := range map[string]bool{"0": true, "1": false} {
			dir := t.TempDir()
			for name, exit := range map[string]string{"a_test.sh": status, "ci": status, "b_test.sh": "0"} {
				if err := os.WriteFile(filepath.Join(dir, name), []byte("#!/bin/sh\necho output\nexit "+exit+"\n"), 0o700); err != nil {
					t.Fatal(err)
				}
			}
			reports, err := Bench{Dir: dir, Limit: time.Minute, Log: io.Discard}.Run(t.Context(), []string{command})
			if err != nil {
				t.Fatal(err)
			}
			if r := reports[0]; r.Passed() != passes || r.Command != command {
				t.Errorf("%s\nwith a test that exits with %s, ran as\n%s\nand gave %v: %s", command, status, runners.Unmasked(command), r.Faults, r.Output)
			}
			if report, err := os.ReadFile(filepath.Join(dir, "report.txt")); err == nil && strings.TrimSpace(string(report)) != "0utput" {
				t.Errorf("%s wrote %q", command, report)
			}
		}
	}
}

func TestASuiteThatLosesItsStatusInAScriptIsRefused(t *testing.T) {
	for _, c := range []struct{ command, file, content, want string }{
		{"make test", "Makefile", "test:\n\t@sh tests/run.sh 2>&1 | tee test.log\n", "sh tests/run.sh 2>&1 | tee test.log"},
		{"make test", "Makefile", "test: unit\nunit:\n\t-bats tests\n", "-bats tests"},
		{"npm test", "package.json", `{"scripts": {"test": "sh tests/run.sh || true"}}`, "sh tests/run.sh || true"},
		{"sh ci.sh", "ci.sh", "set -e\nrspec | tail -5\n", "rspec | tail -5"},
		{"sh ci.sh", "ci.sh", "cd \"$(dirname \"$0\")\" || exit 1\nsh tests/a_test.sh | tee test.log\n", "sh tests/a_test.sh | tee test.log"},
		{"make test", "Makefile", "test:\n\tsh tests/a_test.sh || echo failed\n", "sh tests/a_test.sh || echo failed"},
		{"make test", "Makefile", "test:\n\tfor t in tests/*_test.sh; do sh $$t; done\n", "for t in tests/*_test.sh; do sh $t; done"},
		{"npm test", "package.json", `{"scripts": {"test": "sh tests/a_test.sh; sh tests/z_test.sh"}}`, "sh tests/a_test.sh; sh tests/z_test.sh"},
		{"sh ci.sh", "ci.sh", "cd tests/.. || exit 1\nsh tests/a_test.sh\nsh tests/z_test.sh\n", "ci.sh goes on"},
		{"sh ci.sh", "ci.sh", "trap 'rm -r tmp; exit 1' INT\nsh tests/a_test.sh\nsh tests/z_test.sh\n", "ci.sh goes on"},
		{"sh ci.sh", "ci.sh", "set -eo pipefail\nrspec 2>&1 | tee log || echo failed\n", "rspec 2>&1 | tee log || echo failed"},

		{"sh ci.sh", "ci.sh", "#!/bin/sh -e\nsh tests/a_test.sh\nsh tests/z_test.sh\n", ""},
		{"sh ci.sh", "ci.sh", "set -eu\nfor t in tests/*.sh; do sh $t; done\n", ""},
		{"sh ci.sh", "ci.sh", "for t in tests/*.sh; do\n  sh $t || status=1\ndone\nexit $status\n", ""},
		{"sh ci.sh", "ci.sh", "sh tests/a_test.sh || exit\necho ok\n", ""},
		{"sh ci.sh", "ci.sh", "sh tests/a_test.sh || { cat log; exit 1; }\necho ok\n", ""},
		{"sh ci.sh", "ci.sh", "sh tests/a_test.sh && sh tests/z_test.sh\n", ""},
		{"make test", "Makefile", "test:\n\tfor t in tests/*_test.sh; do sh $$t || exit 1; done\n", ""},
		{"make test", "Makefile", ".SHELLFLAGS = -ec\ntest:\n\tfor t in tests/*_test.sh; do sh $$t; done\n", ""},
		{"make test", "Makefile", "SHELL = bash -o pipefail\ntest:\n\tbats tests | tee log\n", ""},
		{"sh ci.sh", "ci.sh", "set -eo pipefail\nrspec | tail -5\n", ""},
		{"sh ci.sh", "ci.sh", "rspec | tee log\n! grep -q Failures log\n", ""},
		{"make test", "Makefile", "test:\n\t-rm -r tests/tmp\n\tdocker compose down || true\n\tbats tests\nlint:\n\tbats lint || true\n", ""},
		{"sh ci.sh", "ci.sh", "set -Eeuo pipefail\nsh tests/a_test.sh\nsh tests/z_test.sh\n", ""},
		{"sh ci.sh", "ci.sh", "set -o pipefail -e\nsh tests/a_test.sh | tee log || exit 1\nsh tests/z_test.sh\n", ""},
		{"sh ci.sh", "ci.sh", "trap 'exit 1' ERR\nsh tests/a_test.sh\nsh tests/z_test.sh\n", ""},
		{"sh ci.sh", "ci.sh", "if sh tests/a_test.sh; then echo ok; else bad=1; fi\n[ -z \"$bad\" ]\n", ""},
		{"sh ci.sh", "ci.sh", "if ! sh tests/a_test.sh; then echo FAIL; bad=1; fi\n[ -z \"$bad\" ]\n", ""},
		{"sh ci.sh", "ci.sh", "sh tests/a_test.sh || { echo FAIL; bad=1; }\n[ -z \"$bad\" ]\n", ""},
		{"rspec | tail", "Gemfile", "", ""},
	} {
		dir := t.TempDir()
		if err := os.WriteFile(filepath.Join(dir, c.file), []byte(c.content), 0o600); err != nil {
			t.Fatal(err)
		}
		err := runners.CheckSuite(results.Reports{{Command: c.command}}, toolchain.OnDisk(dir))
		if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s with %q: %v", c.command, c.content, err)
		}
		if err := runners.CheckSuite(results.Reports{{Command: c.command, Runner: "TAP"}}, toolchain.OnDisk(dir)); err != nil {
			t.Errorf("a runner that is read shows its failures, yet: %v", err)
		}
	}
}

func TestASuiteWhoseOldFailureHidesLaterStepsIsRefused(t *testing.T) {
	for _, c := range []struct {
		command, recipe string
		isRefused       bool
	}{
		{"bats tests && rspec", "", true},
		{"vendor/bin/phpunit && phpstan analyse", "", true},
		{"make test", "\tbats tests\n\t@rspec\n", true},
		{"make test", "\tbats tests\n\tshellcheck bin/tool\n", true},

		{"bats tests", "", false},
		{"composer install && vendor/bin/phpunit && echo done", "", false},
		{"make test", "\tcc -o tool tool.c\n\t$(MAKE) unit-test\nunit-test:\n\tbats tests\n\trm -r tests/tmp\n", false},
	} {
		dir := t.TempDir()
		if err := os.WriteFile(filepath.Join(dir, "Makefile"), []byte("test:\n"+c.recipe), 0o600); err != nil {
			t.Fatal(err)
		}
		err := runners.CheckSuite(results.Reports{{Command: c.command, Runner: "TAP", Tests: []results.Test{{}}, Stopped: true}}, toolchain.OnDisk(dir))
		if (err != nil) != c.isRefused {
			t.Errorf("%s with %q: %v", c.command, c.recipe, err)
		}
	}
}

func TestAStepBesideARunnerThatIsReadMustBeAbleToFail(t *testing.T) {
	for recipe, isRefused := range map[string]bool{"sh tests/smoke.sh | tee log": true, "pytest | tee log": false, "-$(GO) test ./...": false} {
		dir := t.TempDir()
		gittest.Write(t, dir, gittest.Files{"Makefile": "test:\n\tpytest\n\t" + recipe + "\n"})
		err := runners.CheckSuite(results.Reports{{Command: "make test", Runner: "pytest", Hooked: true}}, toolchain.OnDisk(dir))
		if (err != nil) != isRefused {
			t.Errorf("%s: %v", recipe, err)
		}
	}
}

func TestAScriptBesideARunnerThatIsReadMustBeAbleToFail(t *testing.T) {
	for script, isRefused := range map[string]bool{
		"sh tests/a_test.sh\npytest\n": true, "pytest\nsh tests/a_test.sh\n": false, "ruff check .\npytest\ncoverage report\necho done\n": false, "make test\nnpm test\n": false,
	} {
		dir := t.TempDir()
		gittest.Write(t, dir, gittest.Files{"ci.sh": script})
		err := runners.CheckSuite(results.Reports{{Command: "sh ci.sh", Runner: "pytest", Hooked: true}}, toolchain.OnDisk(dir))
		if (err != nil) != isRefused {
			t.Errorf("%q: %v", script, err)
		}
	}
}

func TestCommandsTogetherPassOnlyIfAllDo(t *testing.T) {
	passing := []string{"cd / # away", "exit 0", "(test -f a_test.sh)", "sh a_test.sh | sort", "sh a_test.sh; echo done", "cat <<END\ntext\nEND"}
	for extra, passes := range map[string]bool{"true": true, "false": false, "sh b_test.sh | sort": false, "sh b_test.sh; echo done": false} {
		dir := t.TempDir()
		gittest.Write(t, dir, gittest.Files{"a_test.sh": "exit 0", "b_test.sh": "exit 1"})
		commands := runners.Combine(slices.Concat(passing, []string{extra}, slices.Repeat([]string{"true " + strings.Repeat("x", 1000)}, 20)))
		reports, err := Bench{Dir: dir, Limit: time.Minute, Log: io.Discard}.Run(t.Context(), commands)
		if err != nil || len(reports) != 2 || (len(reports.Failing()) == 0) != passes {
			t.Errorf("with %s: %d commands gave %.300v, %v", extra, len(commands), reports, err)
		}
	}
}
