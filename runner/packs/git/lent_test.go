package git_test

import (
	"path/filepath"
	"testing"

	repository "github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/internal/sys/git/gittest"
	"github.com/loop/loop/runner/packs/git"
	"github.com/loop/loop/runner/packs/internal/packtest"
	"github.com/loop/loop/runner/tool"
)

// newLentScene is newScene for an agent in a run, which has a repository of its own.
func newLentScene(t *testing.T) scene {
	t.Helper()
	s := newScene(t)
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	repo, err := repository.Open(t.Context(), s.user)
	check(err)
	w, err := repo.Worktrees.Add(t.Context(), filepath.Join(t.TempDir(), "agent-1"))
	check(err)
	check(w.Checkout(t.Context(), s.start, nil))
	check(w.Lend(t.Context(), repository.Loan{Agent: true}))
	s.Agent = packtest.New(t, git.Pack(), w.Dir)
	s.Private = t.TempDir()
	return s
}

func TestOnlyTransfersLeaveAnAgentsOwnRepository(t *testing.T) {
	s := newLentScene(t)
	const users = "git for-each-ref; git worktree list; git config --list"
	before := gittest.Sh(t, s.user, users)
	packtest.Equal(t, s.sh("git remote; echo two > a.txt"), "")

	s.OK("git/commit", args{"message": "two", "expected_head": s.start})
	second := s.sh("git rev-parse HEAD")
	s.OK("git/branch", args{"name": "mine", "expected_head": "none"}, second)
	s.OK("git/worktree", args{"path": "old", "revision": "main", "expected_head": s.start})
	packtest.Equal(t, s.sh("cat old/a.txt"), "one")
	s.OK("git/push", topic("none"), second)
	packtest.Equal(t, s.remote("git rev-parse topic"), second)
	s.sh("git update-ref -d refs/remotes/origin/topic")
	s.OK("git/fetch", topic("none"), second)
	packtest.Equal(t, gittest.Sh(t, s.user, users), before)

	gittest.Sh(t, s.user, `git remote set-url origin "$PWD"`)
	s.Fails(tool.Denied, "git/push", topic("none"), "this repository")
}
