package store

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/loop/loop/runner/internal/sys/git"
)

// NestDepth is how many folders above a worktree are there only to hold links to the folders beside the user's checkout.
const NestDepth = 4

var nesting = strings.Repeat(string(filepath.Separator)+"_", NestDepth)

// Nest returns where a folder's worktrees are made.
func Nest(folder string) string { return folder + nesting }

// IsNested reports whether a worktree is where [Nest] puts it. The first release made worktrees directly in their folder.
func IsNested(worktree string) bool { return strings.HasSuffix(filepath.Dir(worktree), nesting) }

// FolderOf returns the folder that a worktree was made for. It undoes [Nest].
func FolderOf(worktree string) string { return strings.TrimSuffix(filepath.Dir(worktree), nesting) }

// Worktrees returns the worktrees of a folder whose names begin with a prefix, sound or not. A link is never among them.
func Worktrees(folder, prefix string) (dirs []string) {
	for _, parent := range []string{folder, Nest(folder)} {
		entries, _ := os.ReadDir(parent)
		for _, entry := range entries {
			name := entry.Name()
			isWorktree := entry.IsDir() && name != "_" && !strings.HasSuffix(name, git.StateSuffix)
			if isWorktree && strings.HasPrefix(name, prefix) {
				dirs = append(dirs, filepath.Join(parent, name))
			}
		}
	}
	return dirs
}

// SiblingLinks returns the links through which a worktree reaches folders beside the user's checkout.
func SiblingLinks(worktree string) []string {
	if !IsNested(worktree) {
		return nil
	}
	var links []string
	_ = filepath.WalkDir(filepath.Join(FolderOf(worktree), "_"), func(path string, entry fs.DirEntry, _ error) error {
		switch {
		case entry == nil: // What cannot be read has no link to follow.
		case entry.Type() == fs.ModeSymlink:
			links = append(links, path)
		case entry.IsDir() && IsNested(path):
			return fs.SkipDir
		}
		return nil
	})
	return links
}
