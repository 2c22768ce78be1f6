package git_test

import (
	"io"
	"strings"
	"testing"

	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/internal/sys/git/gittest"
)

func TestMergingAnAncestorNeedsNoProcess(t *testing.T) {
	repo, head := open(t, nil)
	tip := commitText(t, repo, commitText(t, repo, head, "one"), "two")
	started := trace(t)
	for _, sides := range [][2]string{{tip, head}, {head, tip}, {tip, tip}} {
		tree, conflicts, err := repo.Merge(t.Context(), sides[0], sides[1])
		if err != nil || len(conflicts) > 0 || tree != must(repo.Tree(tip)) {
			t.Errorf("%v: got %s, %v, %v", sides, tree, conflicts, err)
		}
	}
	if got := started(); got != "" {
		t.Errorf("started %s", got)
	}
}

func TestARefIsFoundLooseOrPacked(t *testing.T) {
	repo, head := open(t, nil)
	next := commitText(t, repo, head, "one")
	started := trace(t)
	for _, c := range []struct{ script, expected, want, started string }{
		{":", "", "", "rev-parse"},
		{"git branch b", head, head, ""},
		{"git pack-refs --all", head, head, "rev-parse"},
		{"git branch -f b " + next, head, next, "rev-parse"},
		{"git branch -D b", next, "", "rev-parse"},
	} {
		gittest.Sh(t, repo.Root, c.script)
		started()
		got := must(repo.Refs.Read(t.Context(), "refs/heads/b", c.expected))
		if commands := started(); got != c.want || commands != c.started {
			t.Errorf("after %s: got %q, and started %q", c.script, got, commands)
		}
	}
}

func TestARefIsSetWithoutAProcess(t *testing.T) {
	repo, head := open(t, nil)
	next := commitText(t, repo, head, "one")
	started := trace(t)
	for _, c := range []struct{ script, ref, commit, want, started string }{
		{":", "refs/loop/a/b", head, head, ""},
		{"git pack-refs --all", "refs/loop/a/b", next, next, ""},
		{":", "refs/loop/a/b", strings.Repeat("1", 40), next, "update-ref"},
		{":", "refs/loop/a/../b", head, "", "update-ref"},
		{"touch .git/refs/loop/a/b.lock", "refs/loop/a/b", head, next, "update-ref"},
	} {
		gittest.Sh(t, repo.Root, c.script)
		started()
		err := repo.Refs.Set(t.Context(), c.ref, c.commit)
		commands := started()
		got := must(repo.Resolve(t.Context(), c.ref))
		if got != c.want || commands != c.started || (err == nil) != (c.want == c.commit) {
			t.Errorf("%+v: got %q, and started %q: %v", c, got, commands, err)
		}
	}
}

func TestChangesAreCarriedAsGitMergesThem(t *testing.T) {
	for name, c := range map[string]struct {
		ours, theirs string
		needsGit     bool
	}{
		"other files":           {"echo 1 >>d/a; echo 1 >d/new", "echo 2 >>b; chmod +x b; echo 2 >d/other", false},
		"one file":              {"sed -i.bak 1s/1/x/ d/a; rm d/a.bak", "echo 2 >>d/a", true},
		"a file and a folder":   {"echo 1 >c", "mkdir c; echo 2 >c/x", true},
		"a folder and a file":   {"mkdir c; echo 2 >c/x", "echo 1 >c", true},
		"a folder that's moved": {"echo 1 >d/new", "mv d e", true},
	} {
		t.Run(name, func(t *testing.T) {
			repo, _ := open(t, nil)
			commit := func(script string) string {
				return gittest.Sh(t, repo.Root, script+"; git add -A; git commit -qm change; git rev-parse HEAD")
			}
			from := commit("mkdir d; seq 9 >d/a; echo b >b")
			ours := commit(c.ours)
			theirs := commit("git checkout -q " + from + "; " + c.theirs)
			want, wantConflicts, _ := repo.Merge(t.Context(), ours, theirs)
			started := trace(t)
			got, conflicts, err := repo.Carry(t.Context(), from, ours, theirs)
			if err != nil || len(conflicts) != len(wantConflicts) || len(conflicts) == 0 && got != want {
				t.Errorf("got %s and %v, want %s and %v: %v", got, conflicts, want, wantConflicts, err)
			}
			if commands := started(); strings.Contains(commands, "merge-tree") != c.needsGit {
				t.Errorf("started %q", commands)
			}
		})
	}
}

func TestAShortPatchNeedsOneProcess(t *testing.T) {
	repo, head := open(t, nil)
	next := commitText(t, repo, head, "one\n")
	started := trace(t)
	patch := must(repo.Diff(t.Context(), head, next, "", 2000))
	if got := started(); got != "diff-tree" || !strings.Contains(patch, "1 file changed") || !strings.HasSuffix(patch, "+one\n") {
		t.Errorf("started %s for:\n%s", got, patch)
	}
}

func TestOnlyLargeBlobsAreStreamedByGit(t *testing.T) {
	repo, _ := open(t, nil)
	started := trace(t)
	for text, want := range map[string]string{"small": "", strings.Repeat("large", 1<<20): "cat-file"} {
		blob := must(repo.WriteBlob(t.Context(), []byte(text), git.File{})).Blob
		started()
		var got strings.Builder
		err := repo.StreamBlobs(t.Context(), []string{blob, blob}, func(_ string, content io.Reader) error {
			_, err := io.Copy(&got, content)
			return err
		})
		if commands := started(); err != nil || got.String() != text+text || commands != want {
			t.Errorf("%.5s: read %d bytes, and started %q: %v", text, got.Len(), commands, err)
		}
	}
}
