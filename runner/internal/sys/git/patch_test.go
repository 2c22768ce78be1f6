package git_test

import (
	"strings"
	"testing"

	"github.com/loop/loop/runner/internal/sys/git/gittest"
)

func TestALargeFileDoesNotPushOthersOutOfAPatch(t *testing.T) {
	t.Parallel()
	repo, head := open(t, gittest.Files{"tasks.md": ""})
	gittest.Sh(t, repo.Root, "seq 5000 > 'a [lock].json'; mkdir src; echo works > src/app; echo tick > tasks.md; git add -A; git commit -qm app")
	patch := must(repo.Diff(t.Context(), head, "HEAD", "tasks.md", 2000))
	for _, want := range []string{"2 files changed", "+works\n", "+1\n+2\n", "the rest is left out"} {
		if !strings.Contains(patch, want) {
			t.Errorf("no %q in:\n%s", want, patch)
		}
	}
	if strings.Contains(patch, "tasks.md") {
		t.Errorf("the file to leave out is in:\n%s", patch)
	}
}
