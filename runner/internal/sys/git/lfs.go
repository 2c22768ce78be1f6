package git

import (
	"context"
	"fmt"
	"path/filepath"
)

// CheckLFS reports whether the user's checkout has files in Git LFS, and what would keep worktrees
// from having their content, or commits from having their pointers.
func (r *Repo) CheckLFS(ctx context.Context) (used bool, err error) {
	out, err := r.git(ctx, "ls-files", "-z", "--", ":(attr:filter=lfs)")
	files := fields(out)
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
