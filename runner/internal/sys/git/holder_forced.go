package git

import (
	"context"
	"os"
	"path/filepath"
	"slices"
)

// forced returns, in order, the new files that git ignores and that the holder has added all the same, as "git add -f" does.
// It leaves out set-up's output, the copied files, and those that a pattern in skip matches.
func (h holder) forced(ctx context.Context, skip []string) ([]string, error) {
	if !h.hasOwnIndex() || !h.mayHaveAdded() {
		return nil, nil
	}
	rules := "--exclude-standard"
	if h.isReinitialized() { // Such a repository lacks the user's own excludes, so it takes no force to add what those match.
		rules = "--exclude-per-directory=.gitignore"
	}
	ignored, err := h.trackedMatches(ctx, rules)
	if err != nil {
		return nil, err
	}
	excluded := h.w.list(excludedList)
	copied := h.w.list(copiedList)
	var forced []string
	for _, path := range ignored {
		given, err := h.w.repo.File(h.w.base(), path)
		if err != nil {
			return nil, err
		}
		isForeign := covers(excluded, path) || covers(copied, path)
		if given == (File{}) && isFileIn(h.w.Dir, path) && !isForeign {
			forced = append(forced, path)
		}
	}
	if len(forced) == 0 || len(skip) == 0 {
		return forced, nil
	}
	skipped, err := h.trackedMatches(ctx, excluding(skip)...)
	return without(forced, skipped), err
}

// mayHaveAdded reports whether the holder's index may have a file that the given commit lacks.
func (h holder) mayHaveAdded() bool {
	index := h.plainIndex()
	if index == nil {
		return true
	}
	changes, err := index.changesFrom(h.w.base())
	return err != nil || slices.ContainsFunc(changes, Change.IsNew)
}

// trackedMatches returns, in order, the paths of the holder's index that some options of "git ls-files" exclude.
func (h holder) trackedMatches(ctx context.Context, excludes ...string) ([]string, error) {
	out, err := h.call("").raw(ctx, append([]string{"ls-files", "-z", "--cached", "--ignored"}, excludes...)...)
	if isGitFailure(err) { // The index is damaged.
		return nil, nil
	}
	return slices.Compact(splitNul(out)), err
}

// isFileIn reports whether a path is a file or a link below root, with no link on the way to it.
func isFileIn(root, path string) bool {
	if !filepath.IsLocal(path) || !hasOnlyFolders(root, filepath.Dir(path)) {
		return false
	}
	info, err := os.Lstat(filepath.Join(root, path))
	return err == nil && (info.Mode().IsRegular() || info.Mode().Type() == os.ModeSymlink)
}
