package pool

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/loop/loop/runner/config"
	"github.com/loop/loop/runner/internal/sys/git"
)

func TestSetupMayFetchWhatGitIgnores(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	if err := exec.CommandContext(t.Context(), "git", "init", "-q", dir).Run(); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(dir, ".gitignore"), []byte(".env\nbin/\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	repo, err := git.Open(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	got, err := RelativeTest(t.Context(), repo, config.Test{
		Setup: []string{"cp " + dir + "/.env . && cp " + dir + "/schema.sql gen/"}, Suite: []string{dir + "/bin/check"}, Checks: []string{},
	})
	want := []string{"cp " + dir + "/.env . && cp ./schema.sql gen/", "./bin/check"}
	if err != nil || !slices.Equal(slices.Concat(got.Setup, got.Suite), want) {
		t.Errorf("got %q and %q (%v)", got.Setup, got.Suite, err)
	}
	if got.Checks == nil || got.Format != nil {
		t.Error("an empty list switches commands off, and a missing one has them detected")
	}
}
