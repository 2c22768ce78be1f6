package git

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// These lists have the paths that are left out of a snapshot. They are on disk, because the snapshot may be left to a later process.
const (
	excludedList = "loop-disowned"
	copiedList   = "loop-copied"
	marksList    = "loop-marks" // It has the [moveMark] of each excluded file, in place of its path.
)

// addedLinksList has the submodules that a snapshot has added to the index.
const addedLinksList = "loop-added-links"

func (w Worktree) list(name string) []string {
	list, _ := os.ReadFile(filepath.Join(w.state, name))
	return splitNul(string(list))
}

func (w Worktree) setList(name string, sorted []string) error {
	if slices.Equal(sorted, w.list(name)) {
		return nil
	}
	return replaceFile(filepath.Join(w.state, name), []byte(strings.Join(sorted, "\x00")))
}

// ExcludeUntracked keeps all that git does not track now, ignored or not, out of the next snapshots. A folder that a pattern
// in skip matches is kept out whole. It returns how many of the files a snapshot would have added.
func (w Worktree) ExcludeUntracked(ctx context.Context, skip []string) (int, error) {
	visible, errVisible := w.listUntracked(ctx, append(excluding(skip), "--exclude-standard")...)
	paths, err := w.listUntracked(ctx, excluding(skip)...)
	if len(skip) > 0 {
		skipped, errSkipped := w.listUntracked(ctx, append(excluding(skip), "--ignored", "--directory")...)
		paths = append(paths, skipped...)
		err = errors.Join(err, errSkipped)
	}
	if err := errors.Join(errVisible, err); err != nil {
		return 0, err
	}
	var marks []string
	for _, name := range paths {
		if mark := moveMark(filepath.Join(w.Dir, name)); mark != "" {
			marks = append(marks, mark)
		}
	}
	slices.Sort(marks)
	count := len(visible)
	err = errors.Join(w.setList(excludedList, innermost(paths)), w.setList(marksList, marks))
	for _, m := range w.submodules() {
		inner, errInner := w.inside(m).ExcludeUntracked(ctx, skip)
		count += inner
		err = errors.Join(err, errInner)
	}
	return count, err
}

// moveMark returns what a regular file keeps when it moves to another folder, or "" for any other file.
// Its content would not do: a build's output is large, and a test's fixture may well be the same.
func moveMark(file string) string {
	info, err := os.Lstat(file)
	if err != nil || !info.Mode().IsRegular() {
		return ""
	}
	return fmt.Sprint(info.Name(), " ", info.Size(), info.ModTime().UnixNano())
}

// innermost sorts paths, and drops the folders that git lists only because of what is in them.
func innermost(paths []string) (kept []string) {
	slices.Sort(paths)
	for i, name := range paths {
		if !strings.HasSuffix(name, "/") || i+1 == len(paths) || !strings.HasPrefix(paths[i+1], name) {
			kept = append(kept, name)
		}
	}
	return kept
}

// covers reports whether a sorted list has a file, or a folder above it.
func covers(sorted []string, file string) bool {
	_, found := slices.BinarySearch(sorted, file)
	for dir := file; !found && dir != "."; dir = path.Dir(dir) {
		_, found = slices.BinarySearch(sorted, dir+"/")
	}
	return found
}

// Snapshot returns the tree of the files as they are, less what git ignores, what is excluded, what was copied in (under any
// name), and the new files that a pattern in skip matches. Edits inside submodules are in it as the file [SubmoduleEdits].
func (w Worktree) Snapshot(ctx context.Context, skip []string) (string, error) {
	return stagerOf(w).snapshot(ctx, skip, nil)
}
