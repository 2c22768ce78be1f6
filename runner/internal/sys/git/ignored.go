package git

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// IgnoredFiles returns, in order, the ignored files of the user's checkout that patterns match. Those are as in
// .gitignore, and a later one overrides an earlier. Repositories within the checkout are not looked into.
func (c Checkout) IgnoredFiles(ctx context.Context, patterns []string) ([]string, error) {
	if len(patterns) == 0 {
		return nil, nil
	}
	matched, err := c.repo.git(ctx, append([]string{"ls-files", "-z", "--others", "--ignored"}, excluding(patterns)...)...)
	if matched == "" || err != nil {
		return nil, err
	}
	ignored, err := call{dir: c.repo.Root, stdin: matched}.run(ctx, "check-ignore", "-z", "--stdin")
	if saysNo(err) {
		return nil, nil
	}
	return slices.DeleteFunc(slices.Sorted(slices.Values(fields(ignored))), func(path string) bool { return strings.HasSuffix(path, "/") }), err
}

// CopyInto copies files of the user's checkout, given in order, into a worktree that is at commit. No snapshot will
// have them, whatever becomes of .gitignore or their names. Where the commit has something of its own in the way, that stays.
func (r *Repo) CopyInto(w Worktree, commit string, paths []string) error {
	var copied []string
	for _, path := range paths {
		own, err := r.File(commit, path)
		if err != nil {
			return err
		}
		if own == (File{}) && isPlainWay(w.Dir, filepath.Dir(path)) {
			copied = append(copied, path)
		}
	}
	if err := w.setList(copiedList, copied); err != nil {
		return err
	}
	all := contents{}
	for _, path := range copied {
		if err := copyFile(filepath.Join(r.Root, path), filepath.Join(w.Dir, path)); err != nil {
			return fmt.Errorf("cannot copy %s into a worktree: %w", path, err)
		}
		all.add(filepath.Join(w.Dir, path))
	}
	return w.Remember(contentsName, all)
}

// contents knows files by their bytes, before any filter of git's. It has their hashes by size, so that few others need be read.
type contents map[int64][]string

const contentsName = "contents"

func (w Worktree) copiedContents() (c contents) {
	w.Recall(contentsName, &c)
	return c
}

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

// sizeOf is 0 for all but a regular file.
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

// isPlainWay reports whether all that exists of a path below root is folders, and so no link leads elsewhere.
func isPlainWay(root, path string) bool {
	for ; path != "."; path = filepath.Dir(path) {
		if info, err := os.Lstat(filepath.Join(root, path)); err == nil && !info.IsDir() {
			return false
		}
	}
	return true
}

// copyFile copies a regular file, or the one that a link leads to. Anything else, or nothing, is passed over.
func copyFile(from, to string) error {
	info, err := os.Stat(from)
	if errors.Is(err, fs.ErrNotExist) || err == nil && !info.Mode().IsRegular() {
		return nil
	}
	err = errors.Join(err, os.RemoveAll(to), os.MkdirAll(filepath.Dir(to), 0o777))
	if err != nil {
		return err
	}
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	// A child that inherited the file while it is open for writing would keep it from being run.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	target, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm())
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Close())
}
