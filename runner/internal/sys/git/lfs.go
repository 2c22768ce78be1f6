package git

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// CheckLFS reports whether the user's checkout has files in Git LFS, and what would keep worktrees
// from having their content, or commits from having their pointers.
func (r *Repo) CheckLFS(ctx context.Context) (used bool, err error) {
	out, err := r.git(ctx, "ls-files", "-z", "--", ":(attr:filter=lfs)")
	files := splitNul(out)
	if len(files) == 0 || err != nil {
		return false, err
	}
	_, err = r.git(ctx, "lfs", "version")
	if err == nil {
		_, err = r.git(ctx, "config", "--get-regexp", `^filter\.lfs\.(process|clean)$`)
	}
	if err != nil && ctx.Err() == nil {
		err = fmt.Errorf(`%s is kept in Git LFS, which is not set up here; install git-lfs, and run "git lfs install"`, files[0])
	}
	return true, err
}

// LFSScratch returns the folder in which LFS copies a file that git only compares, as "git status" does. It is "" if there is none.
func (r *Repo) LFSScratch() string {
	if folder := filepath.Join(r.Common, "lfs", "tmp"); exists(folder) {
		return folder
	}
	return ""
}

const maxPointerBytes = 1024

var lfsPointer = regexp.MustCompile(`^version https://git-lfs\S+\noid sha256:([0-9a-f]{64})\nsize \d+\n$`)

// readThroughLFS calls read with a blob, or with the file in a git folder that the blob is a pointer to.
func readThroughLFS(gitDir string, content io.Reader, size int64, read func(io.Reader) error) error {
	if size > maxPointerBytes {
		return read(content)
	}
	text, err := io.ReadAll(content)
	if err != nil {
		return err
	}
	if m := lfsPointer.FindStringSubmatch(string(text)); m != nil {
		id := m[1]
		if file, err := os.Open(filepath.Join(gitDir, "lfs", "objects", id[:2], id[2:4], id)); err == nil {
			defer file.Close()
			return read(file)
		}
	}
	return read(strings.NewReader(string(text)))
}
