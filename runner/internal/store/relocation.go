package store

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/sys/git"
)

// homesFile has a line for each path that the repository's git folder has had.
// A cache folder is named after that path, so after a move nothing else would find it.
func homesFile(repo *git.Repo) string { return filepath.Join(repo.Common, "loop", "homes") }

func notedHomes(repo *git.Repo) []string {
	text, _ := os.ReadFile(homesFile(repo))
	return strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' })
}

// homes returns every path that the git folder is known to have had. The first release noted none, but its worktrees show one.
func homes(repo *git.Repo) []string {
	all := slices.Concat(notedHomes(repo), repo.Worktrees.FormerHomes(), []string{repo.Common})
	slices.Sort(all)
	return slices.Compact(all)
}

// NoteHome records where the repository's git folder is now, and where it has been.
func NoteHome(repo *git.Repo) error {
	all := homes(repo)
	if slices.Equal(all, notedHomes(repo)) {
		return nil
	}
	return os.WriteFile(homesFile(repo), []byte(strings.Join(all, "\n")+"\n"), 0o600)
}

// FormerCaches returns the folders that [Cache] gave before the repository was moved.
// Those of a path at which loop still has a repository are that one's, as after a copy.
func FormerCaches(cache string, repo *git.Repo) (folders []string) {
	for _, home := range homes(repo) {
		if _, err := os.Stat(filepath.Join(home, "loop")); err != nil && home != repo.Common {
			folders = append(folders, cachesOf(cache, home)...)
		}
	}
	return folders
}
