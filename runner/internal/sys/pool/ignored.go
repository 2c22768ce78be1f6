package pool

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"slices"

	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/internal/toolchain"
)

// WrittenIgnored returns the files in the worktree at dir that git ignores, and that no tool seems to have made. The tree is its latest snapshot.
func WrittenIgnored(ctx context.Context, repo *git.Repo, dir, tree string) ([]string, error) {
	w, ok := repo.Worktrees.Open(dir)
	if !ok {
		return nil, nil
	}
	ignored, err := w.Ignored(ctx, slices.Concat(toolchain.Leftovers(), toolchain.Dependencies(), toolchain.BuildFolders()))
	if len(ignored) == 0 || err != nil {
		return nil, err
	}
	tracked, err := repo.Paths(tree)
	if err != nil {
		return nil, err
	}
	layout := toolchain.LayoutOf(slices.Concat(tracked, ignored))
	return slices.DeleteFunc(ignored, func(name string) bool {
		if layout.IsGenerated(name, nil) {
			return true
		}
		const maxWrittenBytes = 1 << 20
		info, err := os.Lstat(filepath.Join(dir, name))
		if err != nil || !info.Mode().IsRegular() || info.Size() > maxWrittenBytes {
			return true
		}
		content, _ := os.ReadFile(filepath.Join(dir, name))
		return bytes.ContainsRune(content, 0) || layout.IsGenerated(name, content)
	}), nil
}
