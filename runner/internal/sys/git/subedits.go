package git

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// SubmoduleEdits is the file in which a snapshot keeps what was changed inside submodules, as a patch.
// No commit of the repository could hold those changes otherwise.
const SubmoduleEdits = ".loop-submodules.patch"

// stageSubmodules puts each submodule into the index at a commit that others can have, and the rest into [SubmoduleEdits].
// Those in untracked are submodules no longer.
func (w Worktree) stageSubmodules(ctx context.Context, skip, untracked []string) error {
	var patch strings.Builder
	for _, m := range w.submodules() {
		if slices.Contains(untracked, m.Path) {
			continue
		}
		var err error
		m.Commit, err = w.stageLink(ctx, m)
		if err != nil {
			return err
		}
		edits, err := w.inside(m).edits(ctx, m, skip)
		if err != nil {
			return err
		}
		patch.WriteString(edits)
	}
	if patch.Len() == 0 {
		return nil
	}
	blob, err := w.call(patch.String()).run(ctx, "hash-object", "-w", "--stdin")
	if err == nil {
		_, err = w.call("").run(ctx, "update-index", "--add", "--cacheinfo", "100644", blob, SubmoduleEdits)
	}
	return err
}

// stageLink returns the commit that the index now has for a submodule. Moving
// that to another commit of its history is a change like any other, but one made here could never be fetched.
func (w Worktree) stageLink(ctx context.Context, m submodule) (string, error) {
	inner := w.inside(m)
	head := headOf(gitFolderOf(inner.Dir))
	if head == "" || head == m.Commit || m.Unavailable || !inner.isPublished(ctx, head, m) {
		return m.Commit, ctx.Err()
	}
	if _, err := inner.call("").run(ctx, "read-tree", "--reset", head); err != nil {
		return "", err
	}
	_, err := w.call("").run(ctx, "update-index", "--add", "--cacheinfo", "160000", head, m.Path)
	return head, err
}

// isPublished reports whether a commit of a submodule is in the history of the user's copy, or of its remote.
func (w Worktree) isPublished(ctx context.Context, commit string, m submodule) bool {
	if !m.Undeclared {
		_ = w.obtain(ctx, "origin", commit) // without it, the answer is no
	}
	own, err := w.call("").run(ctx, "rev-list", "-1", commit, "--not", m.Commit, "--remotes", "--alternate-refs", "--")
	return own == "" && err == nil
}

// edits returns how the files of a submodule, and of those in it, differ from its commit. Its Path is from the root.
func (w Worktree) edits(ctx context.Context, m submodule, skip []string) (string, error) {
	if err := errors.Join(w.unlock(), w.stage(ctx, skip, m.TrackedOnly)); err != nil {
		return "", err
	}
	patch, err := w.call("").raw(ctx, "diff-index", "--cached", "--binary", "--ignore-submodules", "--src-prefix=a/"+m.Path+"/", "--dst-prefix=b/"+m.Path+"/", m.Commit, "--")
	for _, nested := range w.submodules() {
		inner := w.inside(nested)
		nested.Path = m.Path + "/" + nested.Path
		nested.TrackedOnly = m.TrackedOnly || nested.TrackedOnly
		more, errMore := inner.edits(ctx, nested, skip)
		patch = patch + more
		err = errors.Join(err, errMore)
	}
	return patch, err
}

// RestoreSubmoduleEdits takes [SubmoduleEdits] out of a worktree that is at commit, and makes those edits again.
// It returns which files they are in, or "" if the commit has none.
func (r *Repo) RestoreSubmoduleEdits(ctx context.Context, w Worktree, commit string) (string, error) {
	file := filepath.Join(w.Dir, SubmoduleEdits)
	if !exists(file) {
		return "", nil
	}
	patch, err := r.Read(commit, SubmoduleEdits) // as it is there, with no line end converted
	err = errors.Join(err, os.Remove(file))
	if err != nil || len(patch) == 0 {
		return "", err
	}
	// If the submodule has moved on since, they may not fit. The commit still has them.
	summary, err := w.call(string(patch)).run(ctx, "apply", "--stat", "--apply", "--whitespace=nowarn")
	if _, refused := errors.AsType[*exitError](err); refused {
		return "These edits no longer apply, and are undone: " + strings.TrimSpace(err.Error()), nil
	}
	return summary, err
}
