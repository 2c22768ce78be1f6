package prove

import (
	"context"
	"errors"
	"fmt"

	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/internal/toolchain"
)

// work is what a checkout has gained since a base.
type work struct {
	baseName string
	// base is the merge base, and commit has all the checkout's files on top of that.
	base, commit string
	files        int
}

func findWork(ctx context.Context, repo *git.Repo, baseName string) (work, error) {
	if err := repo.CheckUsable(ctx); err != nil {
		return work{}, err
	}
	if _, err := repo.CheckLFS(ctx); err != nil {
		return work{}, err
	}
	w := work{}
	var err error
	w.baseName, w.base, err = findBase(ctx, repo, baseName)
	if err != nil {
		return w, err
	}
	tree, err := repo.Checkout.Snapshot(ctx, toolchain.Leftovers())
	if err != nil {
		return w, fmt.Errorf("cannot read the checkout's files: %w", err)
	}
	changes, err := repo.Changes(w.base, tree)
	if err != nil {
		return w, err
	}
	w.files = len(changes)
	w.commit, err = repo.ScratchCommit(ctx, tree, w.base)
	return w, err
}

// defaultBases are tried in order where no base is named.
var defaultBases = []string{"origin/HEAD", "origin/main", "origin/master", "main", "master"}

// findBase returns the name of the base, and its merge base with the checkout's commit.
func findBase(ctx context.Context, repo *git.Repo, named string) (name, mergeBase string, err error) {
	names := defaultBases
	if named != "" {
		names = []string{named, "origin/" + named} // A clone in CI has no local branch but the one that it tests.
	}
	for _, name := range names {
		commit, err := repo.Resolve(ctx, name)
		if err != nil {
			return "", "", err
		}
		if commit != "" {
			mergeBase, err := commonAncestor(ctx, repo, name, commit)
			return name, mergeBase, err
		}
	}
	missing := errors.New(`there is no branch main or master to compare with; name the base, as in "loop prove develop"`)
	if named != "" {
		missing = fmt.Errorf(`there is no branch or commit %q; name one, or fetch it`, named)
	}
	return "", "", explainShallow(ctx, repo, missing)
}

func commonAncestor(ctx context.Context, repo *git.Repo, name, commit string) (string, error) {
	ancestor, err := repo.History.MergeBase(ctx, commit, "HEAD")
	if err != nil {
		return "", err
	}
	if isCommon, err := repo.History.Contains(ctx, "HEAD", ancestor); isCommon || err != nil {
		return ancestor, err
	}
	return "", explainShallow(ctx, repo, fmt.Errorf("the checkout has no history in common with %s; name another base", name))
}

// explainShallow adds to an error about history that the clone lacks some, if it does.
func explainShallow(ctx context.Context, repo *git.Repo, err error) error {
	if isShallow, _ := repo.History.IsShallow(ctx); isShallow {
		return fmt.Errorf(`%w. This clone is shallow: run "git fetch --unshallow", or in GitHub Actions set "fetch-depth: 0"`, err)
	}
	return err
}
