package leak

import (
	"context"
	"io"
	"slices"

	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/internal/sys/secrets"
)

// Conceal returns a tree with placeholders for the secrets that it adds to base. So a turn can
// be saved, and sent to another machine, without them. [InChanges] finds the placeholders.
func Conceal(ctx context.Context, repo *git.Repo, base, tree string) (string, error) {
	mask := secrets.MaskOf(ctx)
	if mask.IsEmpty() {
		return tree, nil
	}
	changes, err := repo.Changes(base, tree)
	if err != nil {
		return "", err
	}
	leaks, err := search(ctx, repo, mask, changes)
	if err != nil {
		return "", err
	}
	leaks, err = leaks.notIn(ctx, repo, base)
	if len(leaks) == 0 || err != nil {
		return tree, err
	}
	files := map[string]git.File{}
	for _, c := range changes {
		name := mask.Named(c.Path)
		file := c.To
		if slices.ContainsFunc(leaks, func(l leak) bool { return l.place == name }) {
			file, err = concealIn(ctx, repo, mask, c.To)
			if err != nil {
				return "", err
			}
			files[c.Path] = file
		}
		if c.IsNew() && name != c.Path {
			files[c.Path] = git.File{}
			files[name] = file
		}
	}
	return repo.Overlay(ctx, tree, files)
}

func concealIn(ctx context.Context, repo *git.Repo, mask secrets.Mask, file git.File) (git.File, error) {
	var content []byte
	err := repo.StreamBlobs(ctx, []string{file.Blob}, func(_ string, r io.Reader) (err error) {
		content, err = io.ReadAll(r)
		return err
	})
	if err != nil {
		return git.File{}, err
	}
	stored, err := repo.WriteBlob(ctx, []byte(mask.Named(string(content))), file)
	return git.File{Blob: stored.Blob, Mode: file.Mode}, err
}
