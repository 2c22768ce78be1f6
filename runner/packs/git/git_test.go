package git_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/loop/loop/runner/internal/sys/git/gittest"
	"github.com/loop/loop/runner/packs/git"
	"github.com/loop/loop/runner/packs/internal/packtest"
	"github.com/loop/loop/runner/tool"
)

type (
	args  = packtest.Args
	files = gittest.Files
)

// A scene is an agent in a detached worktree of a user's repository, which has a bare remote.
type scene struct {
	*packtest.Agent
	t            *testing.T
	user, origin string
	start        string // This is the first commit.
}

func newScene(t *testing.T, grants ...string) scene {
	t.Helper()
	user := gittest.New(t, files{"a.txt": "one\n", "dir/b.txt": "bee\n", ".gitignore": "*.log\n"})
	dir := filepath.Join(t.TempDir(), "work")
	origin := t.TempDir()
	gittest.Sh(t, user, "git worktree add -q --detach "+dir+"; git init -q --bare "+origin+"; git remote add origin "+origin)
	s := scene{packtest.New(t, git.Pack(), dir, grants...), t, user, origin, gittest.Sh(t, user, "git rev-parse HEAD")}
	s.Private = t.TempDir()
	return s
}

func (s scene) sh(script string) string {
	s.t.Helper()
	return gittest.Sh(s.t, s.Dir, script)
}

// commit makes a commit behind the tools' back, and returns it.
func (s scene) commit(text string) string {
	s.t.Helper()
	return s.sh("echo " + text + " > a.txt; git commit -qam " + text + "; git rev-parse HEAD")
}

// state is whatever a call that is refused must leave alone.
func (s scene) state() string {
	s.t.Helper()
	return s.sh("git for-each-ref; git worktree list; git status --porcelain; git diff; git -C " + s.user + " status --porcelain; git -C " + s.origin + " for-each-ref")
}

func TestReading(t *testing.T) {
	s := newScene(t)
	packtest.Equal(t, s.OK("git/status", nil), "head: "+s.start+"\nno changes")
	s.OK("git/diff", nil, "no changes")
	second := s.commit("two")
	s.sh("echo three > a.txt; echo new > new.txt; echo x > x.log; touch -t 200001010000 dir/b.txt")

	packtest.Equal(t, s.OK("git/status", nil), "head: "+second+"\n M a.txt\n?? new.txt\n")
	s.OK("git/diff", nil, "-two\n+three", "new.txt")
	packtest.Equal(t, s.OK("git/diff", args{"paths": []string{"dir", "*.txt"}}), "no changes")
	s.OK("git/diff", args{"paths": []string{"."}}, "+three")
	s.OK("git/diff", args{"from": "main", "to": "HEAD"}, "-one\n+two")
	s.OK("git/diff", args{"from": "HEAD~1", "stat": true}, "a.txt | 2", "1 file changed")
	s.OK("git/show", nil, "commit "+second, "-one\n+two")
	packtest.Equal(t, s.OK("git/show", args{"revision": "main", "path": filepath.Join(s.Dir, "a.txt")}), "one\n")
	s.OK("git/show", args{"path": "dir"}, "b.txt")
	s.Fails(tool.Failed, "git/show", args{"path": "absent"}, "does not exist")
	s.OK("git/log", nil, second[:12], "two\n", "(main) start\n")
	s.OK("git/log", args{"limit": 1}, "two\n[there are more")
	if log := s.OK("git/log", args{"paths": []string{"dir"}}, "start"); strings.Contains(log, "two") {
		t.Error(log)
	}
}

func TestLongOutputSaysThatItIsCut(t *testing.T) {
	s := newScene(t)
	s.sh("seq 100000 > a.txt")
	if r := s.Call("git/diff", nil); r.Cut > 0 || !strings.Contains(r.Text, "[cut here") {
		t.Errorf("%.200s", r)
	}
}

func TestReadingRunsNoConfiguredProgram(t *testing.T) {
	s := newScene(t)
	s.commit("two")
	s.sh(`echo three > a.txt; echo '* diff=own' > .gitattributes
		for key in diff.external diff.own.command diff.own.textconv core.pager core.fsmonitor; do git config $key "touch $PWD/ran; cat"; done
		git config color.ui always`)
	t.Setenv("GIT_EXTERNAL_DIFF", "touch "+s.Dir+"/ran; cat")
	s.OK("git/status", nil, "\n M a.txt")
	s.OK("git/diff", nil, "\n+three\n")
	s.OK("git/show", nil, "\n+two\n")
	s.OK("git/log", nil, "(main) start")
	packtest.Equal(t, s.sh("ls"), "a.txt\ndir")
}

func TestEachChangeIsItsOwnCapability(t *testing.T) {
	for grant, want := range map[string]string{
		"git/read": "git/diff git/log git/show git/status", "git/branch": "git/branch", "git/worktree": "git/worktree",
		"git/apply": "git/apply", "git/commit": "git/commit", "git/fetch": "git/fetch", "git/push": "git/push",
	} {
		var ids []string
		for _, granted := range packtest.New(t, git.Pack(), "", grant).Set.Tools() {
			ids = append(ids, granted.ID)
		}
		packtest.Equal(t, strings.Join(ids, " "), want)
	}
	s := newScene(t, "git/read")
	s.Fails(tool.Denied, "git/branch", args{"name": "x", "expected_head": "none"})
}

func TestMalformedInput(t *testing.T) {
	s := newScene(t)
	before := s.state()
	for _, bad := range []string{"--output=written", "-p", "absent", "HEAD..main", "^HEAD", "HEAD:a.txt", "a\x00b", "HEAD\nmain"} {
		s.Fails(tool.Invalid, "git/diff", args{"from": bad})
		s.Fails(tool.Invalid, "git/diff", args{"to": bad})
		s.Fails(tool.Invalid, "git/show", args{"revision": bad})
		s.Fails(tool.Invalid, "git/log", args{"revision": bad})
		s.Fails(tool.Invalid, "git/branch", args{"name": "x", "revision": bad, "expected_head": "none"})
		s.Fails(tool.Invalid, "git/push", args{"remote": "origin", "branch": "x", "revision": bad, "expected_head": "none"})
	}
	for _, bad := range []string{"", "-D", "--force", "+x", "a b", "a..b", "x:y", "x*", "@", "@{-1}", "HEAD", "refs/loop/x", "heads/main", "a\x00", s.start} {
		s.Fails(tool.Invalid, "git/branch", args{"name": bad, "expected_head": "none"})
		s.Fails(tool.Invalid, "git/fetch", args{"remote": "origin", "branch": bad, "expected_head": "none"})
		s.Fails(tool.Invalid, "git/push", args{"remote": "origin", "branch": bad, "expected_head": "none"})
	}
	for _, bad := range []string{"", "HEAD", "main", "abc", "--all"} {
		s.Fails(tool.Invalid, "git/commit", args{"message": "m", "expected_head": bad})
		s.Fails(tool.Invalid, "git/push", args{"remote": "origin", "branch": "x", "expected_head": bad})
	}
	s.Fails(tool.Invalid, "git/commit", args{"message": " ", "expected_head": s.start})
	s.Fails(tool.Invalid, "git/commit", args{"message": "m"})
	s.Fails(tool.Invalid, "git/push", args{"remote": "origin", "branch": "x", "expected_head": "none", "force": true})
	s.Fails(tool.Invalid, "git/log", args{"limit": -1})
	s.OK("git/diff", args{"paths": []string{"--output=written", ":(bad)"}}, "no changes")
	s.Fails(tool.Denied, "git/diff", args{"paths": []string{s.user + "/a.txt", "a.txt"}})
	s.Fails(tool.Denied, "git/show", args{"path": "../a.txt"})
	packtest.Equal(t, s.state(), before)
}

func TestAWorktreeThatLostItsLinkReachesNoOther(t *testing.T) {
	s := newScene(t)
	s.sh("git worktree add -q --detach ../other; git -C " + s.user + " checkout -q --detach; echo two > a.txt")
	for _, link := range []string{s.user + "/.git", s.user + "/.git/worktrees/other"} {
		s.sh("echo gitdir: " + link + " > .git")
		s.Fails(tool.Denied, "git/commit", args{"message": "m", "expected_head": s.start}, "another checkout")
		s.Fails(tool.Denied, "git/fetch", topic("none"), "another checkout")
	}
	s.Dir = filepath.Join(s.user, "dir")
	s.Fails(tool.Failed, "git/status", nil, "not the top")
	s.Dir = t.TempDir()
	s.Fails(tool.Failed, "git/status", nil, "not the top")
}
