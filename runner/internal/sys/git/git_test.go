package git_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/internal/sys/git/gittest"
)

func TestMain(m *testing.M) {
	gittest.Isolate()
	m.Run()
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func open(t *testing.T, files gittest.Files) (repo *git.Repo, head string) {
	t.Helper()
	repo = must(git.Open(t.Context(), gittest.New(t, files)))
	return repo, must(repo.Resolve(t.Context(), "HEAD"))
}

func changed(repo *git.Repo, from, to string) string {
	var paths []string
	for _, c := range must(repo.Changes(from, to)) {
		paths = append(paths, c.Path)
	}
	slices.Sort(paths)
	return strings.Join(paths, "|")
}

func TestSnapshotTakesWhateverAnAgentLeft(t *testing.T) {
	t.Parallel()
	repo, head := open(t, gittest.Files{".gitignore": "*.log\n", "gone": "", "edited": "", "file": "", "dir/a": "", "vendor/kept": ""})
	w := must(repo.Worktrees.Add(t.Context(), filepath.Join(t.TempDir(), "w")))
	if err := errors.Join(w.Checkout(t.Context(), head, nil), w.Lend(t.Context(), git.Loan{})); err != nil {
		t.Fatal(err)
	}
	gittest.Sh(t, w.Dir, "touch made")
	must(w.ExcludeUntracked(t.Context(), nil))
	gittest.Sh(t, w.Dir, `git checkout -qb mine; echo 1 > committed; git add committed; git commit -qm mine
		rm -r gone file dir; mkdir file; touch file/b dir ' odd "name' a.log vendor/new; echo 1 | tee edited vendor/kept
		git init -q nested; rm -rf .git`)
	tree := must(w.Snapshot(t.Context(), []string{"vendor/"}))
	if got, want := changed(repo, head, tree), ` odd "name|committed|dir|dir/a|edited|file|file/b|gone|vendor/kept`; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	if status := gittest.Sh(t, repo.Root, "git status --porcelain"); status != "" {
		t.Errorf("the user's checkout changed: %s", status)
	}
}

func TestCleaningKeepsOnlyWhatItIsToldTo(t *testing.T) {
	t.Parallel()
	repo, head := open(t, gittest.Files{".gitignore": "*.log\ndeps*\n"})
	dir := filepath.Join(t.TempDir(), "w")
	must(repo.Worktrees.Add(t.Context(), dir))
	if err := os.RemoveAll(dir); err != nil {
		t.Fatal(err)
	}
	w := must(repo.Worktrees.Add(t.Context(), dir)) // It replaces one that is gone.
	// One at a time, since any of them would have all the rest removed too.
	for _, stray := range []string{"mkdir modules; touch modules/a", "touch a.log", "touch stray", "mkdir empty", "mkdir vendor; touch vendor/a", "mkdir cache; touch cache/a", "git init -q nested", "mkdir deps; touch deps/a"} {
		gittest.Sh(t, dir, stray)
		if err := w.Renew(t.Context(), head, []string{"modules/", "cache/"}, []string{"modules/", "deps/", "vendor/"}); err != nil {
			t.Fatal(err)
		}
		if got := gittest.Sh(t, dir, "ls"); got != "modules" && !strings.Contains(stray, "deps") {
			t.Errorf("left after %s: %q", stray, got)
		}
	}
	gittest.Sh(t, dir, "test -f deps/a")
}

func TestMergeNamesConflicts(t *testing.T) {
	t.Parallel()
	repo, head := open(t, gittest.Files{"a b": "base\n", "gone": "x"})
	side := func(text string) string {
		files := map[string]git.File{"a b": must(repo.WriteBlob(t.Context(), []byte(text), git.File{})), "gone": {}}
		return must(repo.Commit(t.Context(), must(repo.Overlay(t.Context(), head, files)), text, head))
	}
	tree, conflicts, err := repo.Merge(t.Context(), side("one\n"), side("two\n"))
	if err != nil || !slices.Equal(conflicts, []string{"a b"}) || changed(repo, head, tree) != "a b|gone" {
		t.Fatalf("%v, %v", conflicts, err)
	}
	if merged := must(repo.Read(tree, "a b")); !strings.Contains(string(merged), "one\n=======\ntwo") {
		t.Errorf("merged: %s", merged)
	}
}

func TestReadsSurviveRepackingAndOddClones(t *testing.T) {
	t.Parallel()
	repo, head := open(t, gittest.Files{"dir/a": "one"})
	must(repo.Read(head, "dir/a"))
	next := gittest.Sh(t, repo.Root, "printf two > dir/a; git commit -qam two; git gc -q; git rev-parse HEAD")
	clone := filepath.Join(t.TempDir(), "clone")
	gittest.Sh(t, repo.Root, "git clone -q --shared --sparse . "+clone)
	for _, r := range []*git.Repo{repo, must(git.Open(t.Context(), clone))} {
		if got := string(must(r.Read(next, "dir/a"))); got != "two" {
			t.Errorf("%s: got %q", r.Root, got)
		}
		for _, path := range []string{"none", "none/a", "dir", "dir/a/b", "dir/a/b/c", "../a", "/a"} {
			if got, err := r.Read(next, path); got != nil || err != nil {
				t.Errorf("%s: got %q, %v", path, got, err)
			}
		}
	}
}

func TestObjectsAreReadThroughAChainOfStores(t *testing.T) {
	t.Parallel()
	first, head := open(t, gittest.Files{"packed": "one"})
	folder := t.TempDir()
	tip := gittest.Sh(t, folder, `git -C `+first.Root+` gc -q; git clone -q --shared `+first.Root+` 0
		cd 0; printf two > loose; git add loose; git -c user.name=A -c user.email=a@example.com commit -qm loose; cd ..
		for n in 1 2 3 4 5; do
			git clone -q --shared $((n-1)) $n
			printf '# a comment\n"../../../%s/.git/objects"\n' $((n-1)) > $n/.git/objects/info/alternates
		done
		git -C 5 rev-parse HEAD`)
	repo := must(git.Open(t.Context(), filepath.Join(folder, "5")))
	if got := string(must(repo.Read(head, "packed"))) + string(must(repo.Read(tip, "loose"))); got != "onetwo" {
		t.Errorf("got %q", got)
	}
	w := must(repo.Worktrees.Add(t.Context(), filepath.Join(folder, "w")))
	if err := errors.Join(w.Checkout(t.Context(), tip, nil), w.Lend(t.Context(), git.Loan{Agent: true})); err != nil {
		t.Fatal(err)
	}
	if got := gittest.Sh(t, w.Dir, "git status --short; git show HEAD^:packed"); got != "one" {
		t.Errorf("its holder got %q", got)
	}
}

func TestSwapRefRefusesARefThatMoved(t *testing.T) {
	t.Parallel()
	repo, head := open(t, nil)
	next := must(repo.Commit(t.Context(), head+"^{tree}", "next", head))
	if err := repo.Refs.Swap(t.Context(), "refs/heads/b", head, "", "make"); err != nil {
		t.Fatal(err)
	}
	for _, old := range []string{"", next} {
		if repo.Refs.Swap(t.Context(), "refs/heads/b", next, old, "move") == nil {
			t.Errorf("swapped from %q", old)
		}
	}
}

func TestARejectedPushSaysWhy(t *testing.T) {
	t.Parallel()
	repo, head := open(t, nil)
	gittest.Sh(t, repo.Root, "git init -q --bare forge.git; git -C forge.git config receive.hideRefs refs/heads/kept; git remote add origin forge.git")
	err := must(repo.Remote(t.Context(), "")).Push(t.Context(), head, "refs/heads/kept")
	if err == nil || !strings.Contains(err.Error(), "refs/heads/kept: [remote rejected] (deny updating a hidden ref)") {
		t.Errorf("got %v", err)
	}
}
