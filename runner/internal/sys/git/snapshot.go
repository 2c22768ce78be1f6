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

// The lists of paths that are no part of a snapshot. They are on disk, because that may be left to a later process.
const (
	disownedList = "loop-disowned"
	copiedList   = "loop-copied"
	marksList    = "loop-marks" // of the disowned files, in place of their paths
)

// addedLinksList has the submodules that a snapshot has added to the index.
const addedLinksList = "loop-added-links"

func (w Worktree) list(name string) []string {
	list, _ := os.ReadFile(filepath.Join(w.state, name))
	return fields(string(list))
}

func (w Worktree) setList(name string, sorted []string) error {
	if slices.Equal(sorted, w.list(name)) {
		return nil
	}
	return replaceFile(filepath.Join(w.state, name), []byte(strings.Join(sorted, "\x00")))
}

// Disown keeps all that git does not track now, ignored or not, out of the next snapshots. A folder that a pattern
// in skip matches is kept out whole. It returns how many of the files a snapshot would have added.
func (w Worktree) Disown(ctx context.Context, skip []string) (int, error) {
	visible, errVisible := w.others(ctx, append(excluding(skip), "--exclude-standard")...)
	paths, err := w.others(ctx, excluding(skip)...)
	if len(skip) > 0 {
		skipped, errSkipped := w.others(ctx, append(excluding(skip), "--ignored", "--directory")...)
		paths = append(paths, skipped...)
		err = errors.Join(err, errSkipped)
	}
	if err := errors.Join(errVisible, err); err != nil {
		return 0, err
	}
	var marks []string
	for _, name := range paths {
		if mark := w.mark(name); mark != "" {
			marks = append(marks, mark)
		}
	}
	slices.Sort(marks)
	count, err := len(visible), errors.Join(w.setList(disownedList, innermost(paths)), w.setList(marksList, marks))
	for _, m := range w.submodules() {
		inner, errInner := w.inside(m).Disown(ctx, skip)
		count = count + inner
		err = errors.Join(err, errInner)
	}
	return count, err
}

// mark returns what a regular file keeps when it moves to another folder, or "". Its content
// would not do: a build's output is large, and a test's fixture may well be the same.
func (w Worktree) mark(file string) string {
	info, err := os.Lstat(filepath.Join(w.Dir, file))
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

// Snapshot returns the tree of the files as they are, less what git ignores, what is disowned, what was copied in (under any
// name), and the new files that a pattern in skip matches. Edits inside submodules are in it as the file [SubmoduleEdits].
func (w Worktree) Snapshot(ctx context.Context, skip []string) (string, error) {
	return w.snapshot(ctx, skip, nil, nil)
}

// snapshot takes the paths in untracked for new files, and adds those in forced although git ignores them. After a failure
// it starts again from a new index, since the old one may be damaged, or name objects that the user's "git gc" has pruned.
func (w Worktree) snapshot(ctx context.Context, skip, untracked, forced []string) (string, error) {
	tree, err := w.writeTree(ctx, skip, untracked, forced)
	if !isRefusal(err) {
		return tree, err
	}
	if err := removeIfThere(w.index()); err != nil {
		return "", err
	}
	if _, err := w.call("").run(ctx, "read-tree", w.base()); err != nil {
		return "", err
	}
	return w.writeTree(ctx, skip, untracked, forced)
}

func (w Worktree) writeTree(ctx context.Context, skip, untracked, forced []string) (string, error) {
	noLongerForced := without(w.list(forcedList), forced)
	if err := w.updateIndex(ctx, slices.Concat(untracked, noLongerForced), "--force-remove"); err != nil {
		return "", err
	}
	if err := w.setList(forcedList, forced); err != nil {
		return "", err
	}
	if err := w.updateIndex(ctx, forced, "--add", "--replace"); err != nil {
		return "", err
	}
	if err := w.stage(ctx, skip, false); err != nil {
		return "", err
	}
	if err := w.stageSubmodules(ctx, skip, untracked); err != nil {
		return "", err
	}
	return w.call("").run(ctx, "write-tree")
}

// stage brings the index up to date with the files. With trackedOnly it adds none.
func (w Worktree) stage(ctx context.Context, skip []string, trackedOnly bool) error {
	update := []string{"add", "--update", "--"}
	for _, path := range append(w.submodulePaths(), w.list(addedLinksList)...) { // git would run "git status" in each, with the holder's settings
		if isFolder(filepath.Join(w.Dir, path)) {
			update = append(update, ":(exclude,literal)"+path)
		}
	}
	if _, err := w.call("").run(ctx, update...); err != nil {
		return err
	}
	if !trackedOnly {
		if err := w.stageNew(ctx, skip); err != nil {
			return err
		}
	}
	return w.unstageForeign(ctx)
}

// unstageForeign takes the new files that are nobody's work out of the index, whoever has added them.
func (w Worktree) unstageForeign(ctx context.Context) error {
	disowned := w.list(disownedList)
	marks := w.list(marksList)
	copied := w.list(copiedList)
	contents := w.copiedContents()
	if len(disowned)+len(copied) == 0 {
		return nil
	}
	out, err := w.call("").raw(ctx, "diff-index", "--cached", "-z", "--diff-filter=A", w.base(), "--")
	if err != nil {
		return err
	}
	var foreign []string
	for entry := range slices.Chunk(fields(out), 2) {
		blob := strings.Fields(entry[0])[3]
		file := entry[1]
		if _, moved := slices.BinarySearch(marks, w.mark(file)); moved || covers(disowned, file) || covers(copied, file) {
			foreign = append(foreign, file)
		} else if contents.has(filepath.Join(w.Dir, file)) {
			known, err := w.call("").raw(ctx, "ls-tree", "-r", "--object-only", w.base())
			if err != nil {
				return err
			}
			if !strings.Contains(known, blob) {
				foreign = append(foreign, file)
			}
		}
	}
	return w.updateIndex(ctx, foreign, "--force-remove")
}

func (w Worktree) updateIndex(ctx context.Context, paths []string, options ...string) error {
	if len(paths) == 0 {
		return nil
	}
	_, err := w.call(strings.Join(paths, "\x00")+"\x00").run(ctx, slices.Concat([]string{"update-index"}, options, []string{"-z", "--stdin"})...)
	return err
}
