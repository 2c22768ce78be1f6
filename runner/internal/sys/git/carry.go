package git

import (
	"context"
	"errors"
	"path"
)

// Carry returns the tree of onto, with what a commit has changed since from. From must be in that commit's history.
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
	tree, err = r.Tree(onto)
	if err != nil {
		return "", nil, err
	}
	// With this parent, git takes from for the merge base. Older versions have no option for that.
	other, err := r.ScratchCommit(ctx, tree, from)
	if err != nil {
		return "", nil, err
	}
	return r.Merge(ctx, commit, other)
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
