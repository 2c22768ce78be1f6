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
