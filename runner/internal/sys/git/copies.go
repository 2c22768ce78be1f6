package git

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

// CopyInto copies files of the user's checkout, given in order, into a worktree that is at commit. No snapshot will
// have them, whatever becomes of .gitignore or their names. Where the commit has something of its own in the way, that stays.
func (w Worktree) CopyInto(commit string, paths []string) error {
	var copied []string
	for _, path := range paths {
		own, err := w.repo.File(commit, path)
		if err != nil {
			return err
		}
		if own == (File{}) && hasOnlyFolders(w.Dir, filepath.Dir(path)) {
			copied = append(copied, path)
		}
	}
	if err := w.setList(copiedList, copied); err != nil {
		return err
	}
	all := contents{}
	for _, path := range copied {
		if err := copyFile(filepath.Join(w.repo.Root, path), filepath.Join(w.Dir, path)); err != nil {
			return fmt.Errorf("cannot copy %s into a worktree: %w", path, err)
		}
		all.add(filepath.Join(w.Dir, path))
	}
	return w.SaveState(contentsName, all)
}

// contents knows files by their bytes, before any filter of git's. It has their hashes by size, so that few others need be read.
type contents map[int64][]string

const contentsName = "contents"

// add passes over an empty file, which gives nothing away and is like many others.
func (c contents) add(file string) {
	if size := sizeOf(file); size > 0 {
		c[size] = append(c[size], hashOf(file))
	}
}

func (c contents) has(file string) bool {
	hashes := c[sizeOf(file)]
	return len(hashes) > 0 && slices.Contains(hashes, hashOf(file))
}

// sizeOf returns the size of a regular file, and 0 for anything else.
func sizeOf(file string) int64 {
	if info, err := os.Lstat(file); err == nil && info.Mode().IsRegular() {
		return info.Size()
	}
	return 0
}

func hashOf(file string) string {
	content, _ := os.ReadFile(file)
	return fmt.Sprintf("%x", sha256.Sum256(content))
}
