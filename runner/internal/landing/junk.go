package landing

import (
	"context"
	"errors"
	"slices"

	"github.com/loop/loop/runner/internal/proof"
	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/state"
)

// junk returns what a tree has gained since a commit that does not belong in a repository.
func (l *Landing) junk(since, tree string) ([]proof.Pile, error) {
	changes, errChanges := l.changes(since, tree)
	before, errBefore := l.Repo.Paths(since)
	after, errAfter := l.Repo.Paths(tree)
	if err := errors.Join(errChanges, errBefore, errAfter); err != nil {
		return nil, err
	}
	var written []proof.Written
	for _, c := range changes {
		if c.To == (git.File{}) {
			continue
		}
		size, err := l.Repo.Size(c.To)
		if err != nil {
			return nil, err
		}
		w := proof.Written{Path: c.Path, Version: c.To.Blob, Size: size}
		if c.IsNew() && c.To.IsExecutable() && size <= proof.MaxFileBytes {
			content, err := l.Repo.Content(c.To)
			if err != nil {
				return nil, err
			}
			w.Start = slices.Clone(content[:min(len(content), 4)])
		}
		written = append(written, w)
	}
	return proof.Junk(written, before, after), nil
}

// junkExceptions looks at the red commit too, since the branch will have that in its history.
func (l *Landing) junkExceptions(tree string) ([]state.Exception, error) {
	piles, err := l.junk(l.Tip, tree)
	if err != nil {
		return nil, err
	}
	if red := l.Work.Red.Commit; red != "" {
		inRed, err := l.junk(l.Work.Base, red)
		if err != nil {
			return nil, err
		}
		piles = append(piles, inRed...)
	}
	var found []state.Exception
	for _, pile := range piles {
		found = append(found, pile.Exception)
	}
	return found, nil
}

// withoutJunk returns a commit to stand for the work in the branch's history. Junk that the next turn removes would otherwise still be pushed.
func (l *Landing) withoutJunk(ctx context.Context, work string) (string, error) {
	piles, err := l.junk(l.Work.Ground(), work)
	if len(piles) == 0 || err != nil {
		return work, err
	}
	files := map[string]git.File{}
	for _, pile := range piles {
		for _, name := range pile.Files {
			files[name], err = l.Repo.File(l.Work.Ground(), name)
			if err != nil {
				return "", err
			}
		}
	}
	tree, errTree := l.Repo.Overlay(ctx, work, files)
	parents, errParents := l.Repo.Parents(work)
	if err := errors.Join(errTree, errParents); err != nil {
		return "", err
	}
	clean, err := l.Repo.Commit(ctx, tree, l.Spec.WorkMessage(l.Task.ID, l.Task.Title, state.PhaseGreen), parents...)
	if err != nil {
		return "", err
	}
	return clean, l.Repo.Refs.Set(ctx, l.Spec.Keep(l.Task.ID, "work", clean), clean)
}
