package pool

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/internal/toolchain"
)

// IgnoredWork returns the files in a worktree that git ignores, and that look like work: source or a document that no
// tool has made, or any text or asset for which isNamed reports true. The tree is the worktree's latest snapshot.
func IgnoredWork(ctx context.Context, repo *git.Repo, w git.Worktree, tree string, isNamed func(file string) bool) ([]string, error) {
	tracked, err := repo.Paths(tree)
	if err != nil {
		return nil, err
	}
	ignored, err := w.Ignored(ctx, toolchain.ToolFolders(tracked))
	if len(ignored) == 0 || err != nil {
		return nil, err
	}
	layout := toolchain.LayoutOf(slices.Concat(tracked, ignored))
	return slices.DeleteFunc(ignored, func(name string) bool {
		const maxBytes = 10 << 20
		info, err := os.Lstat(filepath.Join(w.Dir, name))
		isSmallFile := err == nil && info.Mode().IsRegular() && info.Size() <= maxBytes
		if !isSmallFile || layout.IsOutput(name) {
			return true
		}
		content, _ := os.ReadFile(filepath.Join(w.Dir, name))
		isWork := layout.IsWrittenByHand(name, content) || toolchain.MayBeResource(name, content) && isNamed(name)
		return !isWork
	}), nil
}
