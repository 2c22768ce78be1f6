package store

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/loop/loop/runner/internal/branch/history"
	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/specs"
)

// RunName returns the name under which a spec is run. That is its own, except that a task
// document at the root, which is named after the repository's folder, keeps the name of its run when that folder is renamed.
func RunName(repo *git.Repo, spec *specs.Spec) string {
	if repo.Root != filepath.Dir(repo.Common) { // A linked worktree has its own name, and so its own run.
		return spec.Name
	}
	document, err := repo.Path(spec.Path)
	if err != nil || !strings.EqualFold(strings.TrimSuffix(document, filepath.Ext(document)), "tasks") {
		return spec.Name
	}
	names := []string{spec.Name}
	for _, home := range homes(repo) {
		names = append(names, filepath.Base(filepath.Dir(home)))
	}
	for _, name := range names {
		trace, _ := os.ReadFile(filepath.Join(Runs(repo), string(history.SpecNamed(name)), Trace))
		if string(trace) == document {
			return name
		}
	}
	return spec.Name
}
