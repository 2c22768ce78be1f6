package git

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
)

// A fileCondition is how a tracked file compares with its entry in the index.
type fileCondition int

const (
	fileUnchanged fileCondition = iota
	fileEdited                  // It may differ.
	fileGone
)

// filesPerGoroutine spreads the look at a large worktree over the cores, as git does.
const filesPerGoroutine = 1000

// edited returns the tracked files that may differ from their entries. It is not ok if one of them is gone, or lies behind a link.
func (x *plainIndex) edited() (names []string, ok bool) {
	for folder := range x.folders {
		if !isFolder(filepath.Join(x.w.Dir, folder)) {
			return nil, false
		}
	}
	top, err := os.Open(x.w.Dir)
	if err != nil {
		return nil, false
	}
	defer top.Close()
	conditions := make([]fileCondition, len(x.names))
	var looking sync.WaitGroup
	for first := 0; first < len(x.names); first += filesPerGoroutine {
		looking.Go(func() {
			for i := first; i < min(first+filesPerGoroutine, len(x.names)); i++ {
				conditions[i] = x.conditionOf(top, x.names[i])
			}
		})
	}
	looking.Wait()
	for i, condition := range conditions {
		if condition == fileEdited {
			names = append(names, x.names[i])
		}
	}
	return names, !slices.Contains(conditions, fileGone)
}

func (x *plainIndex) conditionOf(top *os.File, name string) fileCondition {
	is, found := statIn(top, name)
	if !found {
		return fileGone
	}
	entry := x.entries[name]
	was := entry.stat()
	was.Device = is.Device // Git does not compare it either, since it may change with each mount.
	// A file that is no older than the index may have been written again within one tick of the clock.
	isRacy := max(is.Changed, is.Modified) >= x.written
	if is != was || isRacy && !holds(filepath.Join(x.w.Dir, name), is.Mode, entry.blob()) {
		return fileEdited
	}
	return fileUnchanged
}

// holds reports whether a file or a link has exactly the bytes of a blob.
func holds(file string, mode filemode.FileMode, blob plumbing.Hash) bool {
	if mode == filemode.Symlink {
		target, err := os.Readlink(file)
		return err == nil && plumbing.ComputeHash(plumbing.BlobObject, []byte(target)) == blob
	}
	content, err := os.Open(file)
	if err != nil {
		return false
	}
	hasher := plumbing.NewHasher(plumbing.BlobObject, sizeOf(file))
	_, err = io.Copy(hasher, content)
	return errors.Join(err, content.Close()) == nil && hasher.Sum() == blob
}
