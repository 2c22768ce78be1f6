package git

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
)

// WriteBlob writes content as a file with the mode of like, or as a plain file if like is none.
func (r *Repo) WriteBlob(ctx context.Context, content []byte, like File) (File, error) {
	blob, err := writeObject(ctx, r, plumbing.BlobObject, content)
	if like.Mode != filemode.Executable {
		like.Mode = filemode.Regular
	}
	return File{blob, like.Mode}, err
}

// Merge merges two commits without a checkout. The tree has conflict markers
// in those files in conflicts that can hold them.
func (r *Repo) Merge(ctx context.Context, ours, theirs string) (tree string, conflicts []string, err error) {
	switch {
	case r.History.IsNearAncestor(theirs, ours):
		tree, err = r.Tree(ours)
	case r.History.IsNearAncestor(ours, theirs):
		tree, err = r.Tree(theirs)
	default:
		return r.merge(ctx, ours, theirs)
	}
	return tree, nil, err
}

func (r *Repo) merge(ctx context.Context, args ...string) (tree string, conflicts []string, err error) {
	out, err := r.git(ctx, append([]string{"merge-tree", "--write-tree", "--name-only", "--no-messages", "-z"}, args...)...)
	parts := splitNul(out)
	if len(parts) == 0 || err != nil && !isExitOne(err) {
		return "", nil, err
	}
	return parts[0], slices.Compact(parts[1:]), nil
}

// Union merges two versions of a file. Where they conflict, it keeps the lines of both.
func (r *Repo) Union(ctx context.Context, base, ours, theirs File) (File, error) {
	folder, err := os.MkdirTemp("", "loop-merge-")
	if err != nil {
		return File{}, err
	}
	defer os.RemoveAll(folder)
	args := []string{"merge-file", "--union", "--stdout"}
	for i, file := range []File{ours, base, theirs} {
		args = append(args, filepath.Join(folder, fmt.Sprint(i)))
		content, err := r.Content(file)
		err = errors.Join(err, os.WriteFile(args[len(args)-1], content, 0o600))
		if err != nil {
			return File{}, err
		}
	}
	merged, err := call{dir: r.Root}.raw(ctx, args...)
	if _, refused := errors.AsType[*exitError](err); refused { // The file is not text.
		return theirs, nil
	}
	if err != nil {
		return File{}, err
	}
	return r.WriteBlob(ctx, []byte(merged), theirs)
}

// CommitFile makes a commit whose tree has only one file. It is never signed.
func (r *Repo) CommitFile(ctx context.Context, name string, content []byte, message string, parents ...string) (string, error) {
	file, err := r.WriteBlob(ctx, content, File{})
	if err != nil {
		return "", err
	}
	tree, err := call{dir: r.Root, stdin: "100644 blob " + file.Blob + "\t" + name + "\n"}.run(ctx, "mktree")
	if err != nil {
		return "", err
	}
	args := []string{"commit-tree", "--no-gpg-sign", "-m", message, tree}
	for _, parent := range parents {
		args = append(args, "-p", parent)
	}
	return r.git(ctx, args...)
}
