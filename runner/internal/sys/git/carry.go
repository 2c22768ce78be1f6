package git

import (
	"context"
	"errors"
	"path"
)

// Carry returns the tree of onto, with what a commit has changed since from.
// The tree has conflict markers as that of [Repo.Merge] has.
func (r *Repo) Carry(ctx context.Context, from, commit, onto string) (tree string, conflicts []string, err error) {
	ours, errOurs := r.Changes(from, commit)
	theirs, errTheirs := r.Changes(from, onto)
	if err := errors.Join(errOurs, errTheirs); err != nil {
		return "", nil, err
	}
	if leaveAlone(ours, theirs) && leaveAlone(theirs, ours) {
		files := map[string]File{}
		for _, change := range ours {
			files[change.Path] = change.To
		}
		tree, err = r.Overlay(ctx, onto, files)
		return tree, nil, err
	}
	return mergeFrom(ctx, r, from, commit, onto)
}

// mergeFrom merges two trees or commits from a chosen base. "git merge-tree" takes that as an option only from git 2.40 on.
func mergeFrom(ctx context.Context, r *Repo, base, ours, theirs string) (tree string, conflicts []string, err error) {
	base, err = scratchCopy(ctx, r, base)
	if err != nil {
		return "", nil, err
	}
	ours, err = scratchCopy(ctx, r, ours, base)
	if err != nil {
		return "", nil, err
	}
	theirs, err = scratchCopy(ctx, r, theirs, base)
	if err != nil {
		return "", nil, err
	}
	return r.merge(ctx, ours, theirs)
}

// scratchCopy makes a commit with the files of a tree or of another commit.
func scratchCopy(ctx context.Context, r *Repo, of string, parents ...string) (string, error) {
	tree, err := r.Tree(of)
	if err != nil {
		return "", err
	}
	return r.ScratchCommit(ctx, tree, parents...)
}

// leaveAlone reports whether changes are neither at nor under the path of one of the others.
// A deletion never counts as that, since git may find that it moves a folder to which the others add.
func leaveAlone(changes, others []Change) bool {
	taken := map[string]bool{}
	for _, other := range others {
		taken[other.Path] = true
	}
	for _, change := range changes {
		if change.To == (File{}) {
			return false
		}
		for at := change.Path; at != "." && at != "/"; at = path.Dir(at) {
			if taken[at] {
				return false
			}
		}
	}
	return true
}
