package git

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/filemode"
)

// Ignored returns the untracked files that git ignores, apart from those that are excluded or copied in, and those that
// a pattern in skip matches. It must follow a snapshot, which adds all other files to the index.
func (w Worktree) Ignored(ctx context.Context, skip []string) ([]string, error) {
	if names, ok := strays(w); ok && patterns(skip).matchAll(without(names, w.list(copiedList))) {
		return nil, nil
	}
	paths, err := w.listUntracked(ctx, excluding(skip)...)
	excluded := w.list(excludedList)
	return slices.DeleteFunc(paths, func(name string) bool { return covers(excluded, name) || strings.HasSuffix(name, "/") }), err
}

// IgnoredAmong returns those of some tracked files that git would ignore if they were new.
func (w Worktree) IgnoredAmong(ctx context.Context, paths []string) ([]string, error) {
	if len(paths) == 0 {
		return nil, nil
	}
	out, err := w.call("").raw(ctx, "ls-files", "-z", "--cached", "--ignored", "--exclude-standard")
	return slices.DeleteFunc(splitNul(out), func(name string) bool { return !slices.Contains(paths, name) }), err
}

// Store writes a regular file of the worktree into the repository, as "git add" would, but leaves the index alone.
// It returns the zero File for a copy of a file that was copied in, since that may be a secret.
func (w Worktree) Store(ctx context.Context, name string) (File, error) {
	info, err := os.Lstat(filepath.Join(w.Dir, name))
	var copied contents
	w.LoadState(contentsName, &copied)
	if err != nil || !info.Mode().IsRegular() || copied.has(filepath.Join(w.Dir, name)) {
		return File{}, err
	}
	file := File{Mode: filemode.Regular}
	if info.Mode()&0o100 != 0 {
		file.Mode = filemode.Executable
	}
	file.Blob, err = w.call("").run(ctx, "hash-object", "-w", "--", name)
	return file, err
}
