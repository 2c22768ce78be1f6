package landing

import (
	"context"
	"errors"
	"slices"

	"github.com/loop/loop/runner/internal/proof"
	"github.com/loop/loop/runner/state"
)

// magicBytes is how much of a file's start shows whether it is a compiled program.
const magicBytes = 4

// junk returns what a tree has gained since a commit that does not belong in a repository.
func (t trees) junk(since, tree string) ([]proof.JunkGroup, error) {
	changes, errChanges := t.changes(since, tree)
	before, errBefore := t.repo.Paths(since)
	after, errAfter := t.repo.Paths(tree)
	if err := errors.Join(errChanges, errBefore, errAfter); err != nil {
		return nil, err
	}
	var written []proof.WrittenFile
	for _, c := range slices.DeleteFunc(changes, deletes) {
		size, err := t.repo.Size(c.To)
		if err != nil {
			return nil, err
		}
		w := proof.WrittenFile{Path: c.Path, Version: c.To.Blob, Size: size}
		if c.IsNew() && c.To.IsExecutable() && size <= proof.MaxFileBytes {
			content, err := t.repo.Content(c.To)
			if err != nil {
				return nil, err
			}
			w.Start = slices.Clone(content[:min(len(content), magicBytes)])
		}
		written = append(written, w)
	}
	return proof.Junk(written, before, after), nil
}

// junkExceptions looks at the tree that would land, and at the work's red commit, which the branch will have in its history.
func (t trees) junkExceptions(tree string, work state.Work) ([]state.Exception, error) {
	groups, err := t.junk(t.tip, tree)
	if err != nil {
		return nil, err
	}
	if work.Red.Commit != "" {
		inRed, err := t.junk(work.Base, work.Red.Commit)
		if err != nil {
			return nil, err
		}
		groups = append(groups, inRed...)
	}
	var found []state.Exception
	for _, group := range groups {
		found = append(found, group.Exception)
	}
	return found, nil
}

// withoutJunk returns a commit to stand for some work in the branch's history.
// Junk that the next turn removes would otherwise still be pushed.
func (t trees) withoutJunk(ctx context.Context, base, work string) (string, error) {
	groups, err := t.junk(base, work)
	if len(groups) == 0 || err != nil {
		return work, err
	}
	var paths []string
	for _, group := range groups {
		paths = append(paths, group.Files...)
	}
	tree, err := t.restore(ctx, work, base, paths)
	if err != nil {
		return "", err
	}
	parents, err := t.repo.Parents(work)
	if err != nil {
		return "", err
	}
	clean, err := t.commitWork(ctx, tree, parents...)
	if err != nil {
		return "", err
	}
	return clean, t.keep(ctx, "work", clean)
}
