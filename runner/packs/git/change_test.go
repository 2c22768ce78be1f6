package git_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/loop/loop/runner/internal/sys/git/gittest"
	"github.com/loop/loop/runner/packs/git"
	"github.com/loop/loop/runner/packs/internal/packtest"
	"github.com/loop/loop/runner/tool"
)

const absentCommit = "0123456789012345678901234567890123456789"

func TestCommit(t *testing.T) {
	s := newScene(t)
	s.Fails(tool.Failed, "git/commit", args{"message": "m", "expected_head": s.start}, "nothing to commit")
	s.sh("echo two > a.txt; git add a.txt; rm dir/b.txt; echo new > new.txt; echo x > x.log")
	before := s.state()
	s.Fails(tool.Conflict, "git/commit", args{"message": "m", "expected_head": absentCommit}, s.start)
	s.Fails(tool.Conflict, "git/commit", args{"message": "m", "expected_head": "none"})
	s.Fails(tool.Failed, "git/commit", args{"message": "m", "expected_head": s.start, "paths": []string{"absent"}})
	packtest.Equal(t, s.state(), before)

	text := s.OK("git/commit", args{"message": "--amend", "expected_head": s.start[:7], "paths": []string{"new.txt"}})
	second := s.sh("git rev-parse HEAD")
	packtest.Equal(t, text, "committed; the head is now "+second)
	packtest.Equal(t, s.sh("git show --name-status --format='%s %P'; git status --short"), "--amend "+s.start+"\n\nA\tnew.txt\nM  a.txt\n D dir/b.txt")
	s.OK("git/commit", args{"message": "rest", "expected_head": second})
	packtest.Equal(t, s.sh("git show --name-status --format=; git status --short; git rev-parse main"), "M\ta.txt\nD\tdir/b.txt\n"+s.start)
}

func TestCommitSignsAsTheUserDoesAndRunsNoHook(t *testing.T) {
	s := newScene(t)
	gittest.Write(t, s.user, files{
		".git/hooks/reference-transaction": "#!/bin/sh\nexit 1",
		".git/signer":                      "#!/bin/sh\ncat >/dev/null; printf '\\n[GNUPG:] SIG_CREATED \\n' >&2; echo signed",
	})
	s.sh("echo two > a.txt; git config commit.gpgSign true; git config gpg.program false; cd " + s.user + "/.git; chmod +x signer hooks/*")
	s.Fails(tool.Failed, "git/commit", args{"message": "m", "expected_head": s.start}, "sign")
	s.sh("git config gpg.program " + s.user + "/.git/signer")
	s.OK("git/commit", args{"message": "m", "expected_head": s.start})
	packtest.Equal(t, s.sh("git cat-file -p HEAD | grep gpgsig"), "gpgsig signed")
}

func TestCommitMovesNoBranchAndDropsNoMerge(t *testing.T) {
	s := newScene(t)
	side := s.commit("side")
	s.sh("git checkout -q --detach main; git merge -q --no-ff --no-commit " + side)
	s.Fails(tool.Denied, "git/commit", args{"message": "m", "expected_head": s.start}, "merge")
	s.sh("git merge --abort; git checkout -qb loop/spec; echo two > a.txt; echo two > " + s.user + "/a.txt")
	before := s.state()
	for _, s.Dir = range []string{s.user, s.Dir} {
		s.Fails(tool.Denied, "git/commit", args{"message": "m", "expected_head": s.start}, "branch")
	}
	packtest.Equal(t, s.state(), before)
}

func TestOneOfRacingChangesWins(t *testing.T) {
	const n = 6
	s := newScene(t)
	var commits []string
	for i := range n {
		commits = append(commits, s.sh(fmt.Sprintf("echo x > f%d; git commit-tree -p HEAD -m %[1]d HEAD^{tree}", i)))
	}
	for _, race := range []struct {
		id   string
		args func(i int) args
	}{
		{"git/branch", func(i int) args { return args{"name": "x", "revision": commits[i], "expected_head": "none"} }},
		{"git/push", func(i int) args {
			return args{"remote": "origin", "branch": "x", "revision": commits[i], "expected_head": "none"}
		}},
		{"git/worktree", func(int) args { return args{"path": "x", "private": true, "expected_head": s.start} }},
		{"git/commit", func(i int) args {
			return args{"message": "m", "paths": []string{fmt.Sprint("f", i)}, "expected_head": s.start}
		}},
	} {
		if counts := s.Race(n, race.id, race.args); counts[""] != 1 || counts[tool.Conflict] != n-1 {
			t.Errorf("%s: %v", race.id, counts)
		}
	}
	packtest.Equal(t, s.sh("git rev-list --count HEAD"), "2")
}

func TestAHeadThatMovesDuringACommitIsKept(t *testing.T) {
	s := newScene(t)
	other := s.sh("git commit-tree -p HEAD -m other HEAD^{tree}")
	s.sh("echo 'new filter=move' > .gitattributes; echo x > new; git config filter.move.clean 'git update-ref HEAD " + other + "; cat'")
	s.Fails(tool.Conflict, "git/commit", args{"message": "m", "expected_head": s.start}, other)
	packtest.Equal(t, s.sh("git rev-parse HEAD; git diff --cached"), other)
}

func TestBranch(t *testing.T) {
	s := newScene(t)
	second := s.commit("two")
	s.OK("git/branch", args{"name": "topic/x", "revision": "main", "expected_head": "none"}, s.start)
	s.Fails(tool.Conflict, "git/branch", args{"name": "topic/x", "expected_head": "none"}, s.start)
	s.Fails(tool.Conflict, "git/branch", args{"name": "topic/x", "expected_head": second})
	s.Fails(tool.Conflict, "git/branch", args{"name": "absent", "expected_head": second}, "none")
	s.Fails(tool.Failed, "git/branch", args{"name": "topic", "expected_head": "none"}, "topic/x")
	s.OK("git/branch", args{"name": "topic/x", "expected_head": s.start})
	packtest.Equal(t, s.sh("git rev-parse topic/x"), second)
}

func TestBranchesInUseStay(t *testing.T) {
	s := newScene(t)
	s.sh(`git branch loop/spec; git symbolic-ref refs/heads/alias refs/heads/main; git worktree add -qb other ../other
		git worktree add -qb rebased ../rebased; (cd ../rebased; GIT_SEQUENCE_EDITOR='echo break >' git rebase -qi HEAD)
		git worktree add -q --detach ../unborn; git -C ../unborn checkout -q --orphan unborn`)
	s.commit("two")
	before := s.state()
	for _, name := range []string{"main", "MAIN", "alias", "other", "rebased", "unborn", "loop/spec", "Loop/new", "loop"} {
		s.Fails(tool.Denied, "git/branch", args{"name": name, "expected_head": s.start})
	}
	packtest.Equal(t, s.state(), before)
}

func TestWorktree(t *testing.T) {
	s := newScene(t)
	s.sh("ln -s " + s.user + " out")
	second := s.commit("two")
	before := s.state()
	s.Fails(tool.Conflict, "git/worktree", args{"path": "x", "expected_head": s.start})
	for _, taken := range []string{".", "dir", "out"} {
		s.Fails(tool.Conflict, "git/worktree", args{"path": taken, "expected_head": second}, "exists")
	}
	for _, path := range []string{"../x", s.user + "/x", "out/x", ".git/x"} {
		s.Fails(tool.Denied, "git/worktree", args{"path": path, "expected_head": second})
	}
	s.Fails(tool.Denied, "git/worktree", args{"path": "../GOAL.md", "private": true, "expected_head": second})
	packtest.Equal(t, s.state(), before)

	s.OK("git/worktree", args{"path": "-b/old", "revision": "main", "expected_head": s.start})
	s.OK("git/worktree", args{"path": "new", "private": true, "expected_head": second})
	packtest.Equal(t, s.sh("cat ./-b/old/a.txt "+s.Private+"/worktrees/new/a.txt; git branch --format='%(refname)' --list '[a-z]*'"), "one\ntwo\nrefs/heads/main")
	s.OK("git/commit", args{"message": "without the worktree", "expected_head": second})
	packtest.Equal(t, s.sh("git show --name-only --format="), "out")
	s.Private = ""
	s.Fails(tool.Invalid, "git/worktree", args{"path": "x", "private": true, "revision": "main", "expected_head": s.start})
}

func TestApply(t *testing.T) {
	const patch = "--- a/a.txt\n+++ b/a.txt\n@@ -1 +1 @@\n-one\n+two"
	s := newScene(t)
	s.Fails(tool.Conflict, "git/apply", args{"patch": patch, "expected_head": absentCommit})
	s.Fails(tool.Invalid, "git/apply", args{"patch": "words", "expected_head": s.start})
	s.Fails(tool.Conflict, "git/apply", args{"patch": patch + "\n" + strings.ReplaceAll(patch, "a.txt", "dir/b.txt"), "expected_head": s.start})
	packtest.Equal(t, s.sh("git status --short"), "")
	s.OK("git/apply", args{"patch": patch, "expected_head": s.start}, "a.txt")
	packtest.Equal(t, s.sh("cat a.txt; git rev-parse HEAD"), "two\n"+s.start)
}

func TestApplyStaysInsideTheWorktree(t *testing.T) {
	s := newScene(t)
	s.sh("echo secret > ../secret; ln -s .. up")
	before := s.state()
	for _, path := range []string{"../secret", "up/secret", ".git", "dir/.GIT/config"} {
		for _, patch := range []string{
			"--- /dev/null\n+++ b/%[1]s\n@@ -0,0 +1 @@\n+x\n",
			"--- a/%[1]s\n+++ /dev/null\n@@ -1 +0,0 @@\n-secret\n",
			"diff --git a/%[1]s b/copy\ncopy from %[1]s\ncopy to copy\n",
			"diff --git a/a.txt b/%[1]s\nrename from a.txt\nrename to %[1]s\n",
		} {
			s.Fails(tool.Denied, "git/apply", args{"patch": fmt.Sprintf(patch, path), "expected_head": s.start})
		}
	}
	const throughNewLink = "diff --git a/link b/link\nnew file mode 120000\n--- /dev/null\n+++ b/link\n@@ -0,0 +1 @@\n+..\n\\ No newline at end of file\n" +
		"diff --git a/link/x b/link/x\nnew file mode 100644\n--- /dev/null\n+++ b/link/x\n@@ -0,0 +1 @@\n+x\n"
	s.Fails(tool.Conflict, "git/apply", args{"patch": throughNewLink, "expected_head": s.start})
	packtest.Equal(t, s.state(), before)
	packtest.Equal(t, s.sh("ls ..; cat ../secret"), "secret\nwork\nsecret")
}

func TestARepositoryWithoutCommits(t *testing.T) {
	a := packtest.New(t, git.Pack(), t.TempDir())
	gittest.Sh(t, a.Dir, "git init -q")
	a.OK("git/status", nil, "head: none")
	a.Fails(tool.Invalid, "git/log", nil, "is not a commit")
}
