package shell_test

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/loop/loop/runner/internal/sys/shell"
)

func TestPrograms(t *testing.T) {
	for command, want := range map[string]string{
		`cd ui && A=1 "bun" run test | tee $(mktemp)`: "bun tee mktemp",
		`test -f a && ./check.sh && /opt/lint`:        "/opt/lint",
		`f() { make; }; f; $TOOL`:                     "make",
		`. venv/bin/activate && pytest`:               "",
		`PATH=bin:$PATH tool`:                         "",
	} {
		if got, err := shell.Programs(command); strings.Join(got, " ") != want || err != nil {
			t.Errorf("%s: got %v, %v", command, got, err)
		}
	}
	if _, err := shell.Programs(`go test "a`); err == nil {
		t.Error("an open quote was accepted")
	}
}

func TestQuotedTextStaysText(t *testing.T) {
	for _, text := range []string{"", "a/b.go", "it's $(echo no) `no` *", "a;b", "two\nlines", "~"} {
		out, err := exec.CommandContext(t.Context(), "sh", "-c", "printf %s "+shell.Quote(text)).Output()
		if string(out) != text || err != nil {
			t.Errorf("%q came back as %q, %v", text, out, err)
		}
	}
}

func TestFill(t *testing.T) {
	for command, want := range map[string]string{
		`lint <changed>`:                         `lint ui/a.ts ./-b '$(c) d'`,
		`cd ui && lint "<changed>" -q`:           `cd ui && lint a.ts ../-b '../$(c) d' -q`,
		`for f in <changed>; do lint "$f"; done`: `for f in ui/a.ts ./-b '$(c) d'; do lint "$f"; done`,
		`test -z "$(fmt -l <changed>)"`:          `test -z "$(fmt -l ui/a.ts ./-b '$(c) d')"`,
		`sh -c "lint <changed>"`:                 "",
		`lint --files=<changed>`:                 "",
	} {
		if got, err := shell.Fill(command, "<changed>", []string{"ui/a.ts", "-b", "$(c) d"}); got != want || (err != nil) != (want == "") {
			t.Errorf("%s: got %s, %v", command, got, err)
		}
	}
}
