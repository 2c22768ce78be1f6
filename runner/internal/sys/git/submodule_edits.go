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
func (s stager) stageSubmodules(ctx context.Context, skip, untracked []string) error {
	var patch strings.Builder
	for _, m := range s.w.submodules() {
		if slices.Contains(untracked, m.Path) {
			continue
		}
		var err error
		m.Commit, err = s.stageLink(ctx, m)
		if err != nil {
			return err
		}
		edits, err := stagerOf(s.w.inside(m)).edits(ctx, m, skip)
		if err != nil {
			return err
		}
		patch.WriteString(edits)
	}
	if patch.Len() == 0 {
		return nil
	}
	blob, err := s.w.call(patch.String()).run(ctx, "hash-object", "-w", "--stdin")
	if err == nil {
		_, err = s.w.call("").run(ctx, "update-index", "--add", "--cacheinfo", "100644", blob, SubmoduleEdits)
	}
	return err
}

// stageLink returns the commit that the index now has for a submodule. Moving
// that to another commit of its history is a change like any other, but one made here could never be fetched.
func (s stager) stageLink(ctx context.Context, m submodule) (string, error) {
	inner := s.w.inside(m)
	head := headOf(gitFolderOf(inner.Dir))
	hasMoved := head != "" && head != m.Commit
	if !hasMoved || m.Unavailable || !submoduleRepoOf(inner).isPublished(ctx, head, m) {
		return m.Commit, ctx.Err()
	}
	if _, err := inner.call("").run(ctx, "read-tree", "--reset", head); err != nil {
		return "", err
	}
	_, err := s.w.call("").run(ctx, "update-index", "--add", "--cacheinfo", "160000", head, m.Path)
	return head, err
}

// edits returns how the files of a submodule, and of those in it, differ from its commit. Its Path is from the root.
func (s stager) edits(ctx context.Context, m submodule, skip []string) (string, error) {
	if err := errors.Join(s.w.unlock(), s.stage(ctx, skip, m.TrackedOnly)); err != nil {
		return "", err
	}
	patch, err := s.w.call("").raw(ctx, "diff-index", "--cached", "--binary", "--ignore-submodules",
		"--src-prefix=a/"+m.Path+"/", "--dst-prefix=b/"+m.Path+"/", m.Commit, "--")
	for _, nested := range s.w.submodules() {
		inner := s.w.inside(nested)
		nested.Path = m.Path + "/" + nested.Path
		nested.TrackedOnly = m.TrackedOnly || nested.TrackedOnly
		more, errMore := stagerOf(inner).edits(ctx, nested, skip)
		patch += more
		err = errors.Join(err, errMore)
	}
	return patch, err
}

// RestoreSubmoduleEdits takes [SubmoduleEdits] out of a worktree that is at commit, and makes those edits again.
// It returns which files they are in, or "" if the commit has none.
func (w Worktree) RestoreSubmoduleEdits(ctx context.Context, commit string) (string, error) {
	file := filepath.Join(w.Dir, SubmoduleEdits)
	if !exists(file) {
		return "", nil
	}
	patch, err := w.repo.Read(commit, SubmoduleEdits) // The checked-out file may have converted line ends.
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
