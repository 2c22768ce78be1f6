package pool_test

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/loop/loop/runner/config"
	"github.com/loop/loop/runner/internal/sys/git/gittest"
	"github.com/loop/loop/runner/internal/sys/sandbox"
)

// outside returns a new folder that the sandbox does not allow, as it does any temporary one.
func outside(t *testing.T) string {
	t.Helper()
	if err := sandbox.Check(); err != nil {
		t.Skipf("there is no sandbox: %v", err)
	}
	allowed := sandbox.Writable(config.Sandbox{}, "", t.TempDir())
	for _, parent := range []string{os.Getenv("HOME"), gittest.Sh(t, ".", "pwd")} {
		parent, _ = filepath.EvalSymlinks(parent)
		if slices.ContainsFunc(allowed, func(folder string) bool { return strings.HasPrefix(parent+"/", folder+"/") }) {
			continue
		}
		if dir, err := os.MkdirTemp(parent, ".loop-test-"); err == nil { //nolint:usetesting // The folder must not be a temporary one.
			t.Cleanup(func() { _ = os.RemoveAll(dir) })
			return dir
		}
	}
	t.Skip("there is no place for a folder that is not temporary")
	return ""
}

func TestTestsStayInTheirWorktree(t *testing.T) {
	away := outside(t)
	t.Setenv("AWAY", away)
	p := newProject(t, gittest.Files{"file": "1"})
	gittest.Sh(t, away, "mv '"+p.root+"' checkout; mkdir granted")
	p.root = filepath.Join(away, "checkout")
	p.folder = filepath.Join(away, "cache")
	p.settings.Sandbox.Write = []string{"../granted"}
	p.settings.Test.Setup = []string{`touch "$AWAY/by-set-up"`}
	s := p.at(p.start(), p.commit(""))

	for command, allowed := range map[string]bool{
		`touch "$TMPDIR/a" "$AWAY/granted/a" && ln "$AWAY/granted/a" linked && rm linked`:                             true,
		`touch file && test -z "$(git status --porcelain file)" && git diff --quiet && git describe --always --dirty`: true,
		`cd "$TMPDIR" && git init -q r && cd r && git -c user.name=a -c user.email=a@b commit --allow-empty -m a`:     true,

		`touch ../neighbour`: false, `echo 2 > "$AWAY/checkout/file"`: false, `git -C "$AWAY/checkout" branch stray`: false,
		`echo > "$PWD.loop/index"`: false, `git branch own && git config a.b c && echo 2 > file && git stash && git stash pop && git commit -am own && git gc`: true,
	} {
		reports, err := s.Run(t.Context(), []string{command}, io.Discard)
		p.check(err)
		if (len(reports.Failing()) == 0) != allowed {
			t.Errorf("%s: allowed is to be %t: %s", command, allowed, reports[0].Output)
		}
	}

	p.settings.Sandbox.Off = true
	s = p.at(p.start(), p.commit(""))
	if reports, err := s.Run(t.Context(), []string{"touch ../neighbour"}, io.Discard); err != nil || len(reports.Failing()) > 0 || s.Writable() != nil {
		t.Errorf("with the sandbox off: %+v, %v", reports, err)
	}
}
