package fs_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/loop/loop/runner/internal/sys/git/gittest"
	"github.com/loop/loop/runner/packs/internal/packtest"
	"github.com/loop/loop/runner/tool"
)

func TestNoToolLeavesTheWorktreeOrEntersGit(t *testing.T) {
	a := agentWith(t, files{"a": "a"})
	outside := t.TempDir()
	gittest.Write(t, outside, files{"secret": "secret"})
	gittest.Write(t, a.Dir, files{"module/.git": "gitdir: secret", "nested/.git/config": "secret"})
	up := "../" + filepath.Base(outside)
	gittest.Sh(t, a.Dir, "ln -s "+outside+" out; ln -s "+up+" up; ln -s .git g; ln -s g chain; ln -s $PWD/.git absolute; ln -s . self")
	const everything = "find . .. -type f -exec cksum {} + | sort"
	before := gittest.Sh(t, a.Dir, everything)

	for _, path := range []string{
		"..", up + "/secret", "absent/../" + up + "/secret", "self/../x", outside + "/secret", a.Dir + "-next/x", a.Dir + "/../x",
		"out/secret", "out/new/x", "up/secret", ".git", ".git/config", ".GIT/config", "new/.Git/x", ".git./config", "GIT~1/config",
		".g\u200cit/config", a.Dir + "/.git/config", "module/.git", "nested/.git/config", "g/config", "chain/config", "absolute/config",
	} {
		a.Fails(tool.Denied, "fs/read", args{"path": path})
		a.Fails(tool.Denied, "fs/list", args{"path": path})
		a.Fails(tool.Denied, "fs/search", args{"path": path, "pattern": "."})
		a.Fails(tool.Denied, "fs/write", args{"path": path, "content": "x"})
		a.Fails(tool.Denied, "fs/edit", args{"path": path, "old_text": "secret", "new_text": "x"})
		a.Fails(tool.Denied, "fs/delete", args{"path": path, "recursive": true})
		a.Fails(tool.Denied, "fs/move", args{"from": path, "to": "taken"})
		a.Fails(tool.Denied, "fs/move", args{"from": "a", "to": path})
	}
	for _, holder := range []string{"module", "nested"} {
		a.Fails(tool.Denied, "fs/delete", args{"path": holder, "recursive": true}, ".git")
		a.Fails(tool.Denied, "fs/move", args{"from": holder, "to": "taken"}, ".git")
	}
	a.OK("fs/search", args{"pattern": "secret"}, "no match")
	if listed := a.OK("fs/list", args{"depth": 9}); strings.Contains(listed, "secret") || strings.Contains(listed, "config") {
		t.Errorf("listed:\n%s", listed)
	}
	packtest.Equal(t, gittest.Sh(t, a.Dir, everything), before)
}

func TestALinkIsFollowedForContentButDeletedItself(t *testing.T) {
	a := agentWith(t, files{"dir/a": "a", ".github/x": "x"})
	outside := t.TempDir()
	gittest.Write(t, outside, files{"secret": "secret"})
	gittest.Sh(t, a.Dir, "ln -s $PWD/dir in; ln -s "+outside+" out; ln -s "+outside+"/new dangling; ln -s .git/config g; ln -s round round")
	packtest.Equal(t, a.OK("fs/read", args{"path": "in/a"}), "a")
	packtest.Equal(t, a.OK("fs/read", args{"path": "dir/../.github/x"}), "x")
	a.Fails(tool.Denied, "fs/write", args{"path": "dangling", "content": "x"})
	a.Fails(tool.Denied, "fs/read", args{"path": "g"})
	a.Fails(tool.Failed, "fs/read", args{"path": "round"}, "loop of links")
	a.OK("fs/delete", args{"path": "out", "recursive": true})
	packtest.Equal(t, gittest.Sh(t, outside, "ls"), "secret")
}

func TestAWorktreeBehindALinkIsKnownByBothNames(t *testing.T) {
	a := agentWith(t, files{"a": "a"})
	direct := a.Dir
	alias := filepath.Join(t.TempDir(), "alias")
	gittest.Sh(t, a.Dir, "ln -s $PWD "+alias)
	a.Dir = alias
	packtest.Equal(t, a.OK("fs/read", args{"path": direct + "/a"}), "a")
	packtest.Equal(t, a.OK("fs/read", args{"path": alias + "/a"}), "a")
}

func TestPipesAndHugeFilesAreNotSwallowed(t *testing.T) {
	a := agentWith(t, nil)
	gittest.Sh(t, a.Dir, "mkfifo pipe")
	gittest.Write(t, a.Dir, files{"huge": strings.Repeat("text\n", 10_000), "small": strings.Repeat("a", 100_000)})
	if err := os.Truncate(filepath.Join(a.Dir, "huge"), 64<<30); err != nil {
		t.Fatal(err)
	}
	a.Fails(tool.Failed, "fs/read", args{"path": "pipe"}, "not a regular file")
	a.Fails(tool.Failed, "fs/write", args{"path": "pipe", "content": ""}, "not a regular file")
	a.Fails(tool.Failed, "fs/edit", args{"path": "pipe", "old_text": "a", "new_text": "b"}, "not a regular file")
	a.Fails(tool.Failed, "fs/list", args{"path": "pipe"}, "not a folder")
	a.OK("fs/read", args{"path": "huge"}, "[cut here")
	a.Fails(tool.Failed, "fs/edit", args{"path": "huge", "old_text": "a", "new_text": "b"}, "too large")
	a.Fails(tool.Failed, "fs/edit", args{"path": "small", "old_text": "a", "new_text": strings.Repeat("b", 1<<20), "all": true}, "too large")
	a.OK("fs/search", args{"pattern": "text"}, "no match", "not searched: 1")
}
