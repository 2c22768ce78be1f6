package pool_test

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/loop/loop/runner/internal/store"
	"github.com/loop/loop/runner/internal/sys/git/gittest"
	"github.com/loop/loop/runner/internal/sys/pool"
)

// shows checks what a command prints, or that it fails, as a judged test in a slot.
func (p *project) shows(s *pool.Slot, command, want string) {
	p.Helper()
	reports, err := s.Run(p.Context(), []string{command}, io.Discard)
	p.check(err)
	got := strings.Join(strings.Fields(reports[0].Output), " ")
	if failed := len(reports.Failing()) > 0; failed != (want == "fails") || !failed && got != want {
		p.Errorf("%s\n got: %s\nwant: %s", command, reports[0].Output, want)
	}
}

// aside commits what a script changes, and leaves the user's checkout as it was.
func (p *project) aside(script string) string {
	p.Helper()
	commit := p.commit(script)
	p.sh(p.root, "git reset -q --hard HEAD^")
	return commit
}

func TestVariablesThatLeadIntoTheCheckoutLeadIntoTheWorktree(t *testing.T) {
	p := newProject(t, gittest.Files{".gitignore": "node_modules\ndata\n", "lib/a": "", ".tool/settings": "", "data/a": "", "node_modules/a": ""})
	alias := filepath.Join(t.TempDir(), "alias")
	p.check(os.Symlink(p.root, alias))
	variables := map[string][2]string{
		"NODE_PATH":       {"<root>/lib:/usr/lib:<root>/node_modules", "<slot>/lib:/usr/lib:<slot>/node_modules:<root>/node_modules"},
		"RUBYLIB":         {alias + "/lib", "<slot>/lib"},
		"LD_LIBRARY_PATH": {"<root>/build/lib", "<slot>/build/lib"},
		"PROJECT_ROOT":    {"<root>/", "<slot>/"},
		"CFLAGS":          {"-O2 -I<root>/lib", "-O2 -I<slot>/lib"},
		"DATA":            {"<root>/data", ""},
		"TOOL_HOME":       {"<root>/.tool", ""},
		"OTHER":           {"<root>-other/lib", ""},
		"OLDPWD":          {"<root>", ""},
	}
	for name, values := range variables {
		t.Setenv(name, strings.ReplaceAll(values[0], "<root>", p.root))
	}
	head := p.commit("")
	for _, kind := range []string{store.Agents, store.Judges} {
		s := p.at(p.startNamed(kind), head)
		for name, values := range variables {
			want := strings.NewReplacer("<root>", p.root, "<slot>", s.Dir).Replace(values[1])
			if got := variable(s, name); got != want {
				t.Errorf("%s has %s=%s, want %s", kind, name, got, want)
			}
		}
	}
}

func TestProgramsOnPathAreTheWorktrees(t *testing.T) {
	script := func(word string) string { return "#!/bin/sh\necho " + word + "\n" }
	p := newProject(t, gittest.Files{".gitignore": "bin/tool\n", "bin/calc": script("old"), "bin/gone": script("old"), "bin/tool": script("tool"), "cli": script("old")})
	elsewhere := t.TempDir()
	p.commit("chmod +x bin/* cli; ln -s \"$PWD/cli\" " + elsewhere + "/linked")
	t.Setenv("PATH", strings.Join([]string{filepath.Join(p.root, "bin"), elsewhere, os.Getenv("PATH")}, ":"))
	s := p.at(p.start(), p.aside("git rm -q bin/gone; for f in bin/calc cli; do echo 'echo new' >> $f; done"))
	p.shows(s, "calc; linked; tool", "old new old new tool")
	p.shows(s, "gone", "fails")
}

func TestACommittedLinkIntoTheCheckoutIsJudgedInTheWorktree(t *testing.T) {
	t.Parallel()
	p := newProject(t, gittest.Files{"src/a": "old"})
	p.commit(`ln -s "$PWD/src" lib`)
	for _, word := range []string{"new", "newer"} {
		p.shows(p.at(p.start(), p.aside("echo "+word+" > src/a")), "cat lib/a", word)
	}
}

func TestAnAgentGetsNoSecretForItsHavingAPathInIt(t *testing.T) {
	p := newProject(t, gittest.Files{"ca.pem": ""})
	t.Setenv("DB_OPTIONS", "--url=postgres://ann:dummyPassword0123@db/calc --ca="+p.root+"/ca.pem")
	if got := variable(p.at(p.startNamed(store.Agents), p.commit("")), "DB_OPTIONS"); got != "" {
		t.Error(got)
	}
}

func TestMavensOutputDoesNotOutliveItsCommit(t *testing.T) {
	t.Parallel()
	p := newProject(t, gittest.Files{".gitignore": "target\n", "api/pom.xml": "", "resource": ""})
	worktrees := p.start()
	p.sh(p.at(worktrees, p.commit("")).Dir, "mkdir api/target; cp resource api/target")
	p.prints(p.at(worktrees, p.commit("git rm -q resource")).Dir, "ls api", "pom.xml")
}
