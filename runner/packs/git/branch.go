package git

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	repository "github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/packs/internal/confine"
	"github.com/loop/loop/runner/tool"
)

type branchArgs struct {
	Name     string `json:"name"`
	Expected string `json:"expected_head" jsonschema:"the commit that the branch is at now, or none for a new branch"`
	Revision string `json:"revision,omitempty" jsonschema:"the commit to put it at; HEAD if left out"`
}

func branchTool(ctx context.Context, c checkout, a branchArgs) (string, error) {
	ref, err := c.movableRef(ctx, a.Name)
	if err != nil {
		return "", err
	}
	commit, err := c.resolve(ctx, a.Revision)
	if err != nil {
		return "", err
	}
	used, err := c.refsInUse(ctx)
	if err != nil {
		return "", err
	}
	if slices.ContainsFunc(used, func(other string) bool { return strings.EqualFold(other, ref) }) {
		return "", tool.Errorf(tool.Denied, "the branch %s is in use; choose another name", a.Name)
	}
	old, err := c.expectHead(ctx, ref, a.Expected)
	if err != nil {
		return "", err
	}
	if err := c.updateRef(ctx, ref, old, commit); err != nil {
		return "", err
	}
	return a.Name + " is at " + commit, nil
}

// refsInUse returns the branches that any worktree has checked out or will return to, and those that stand for another.
func (c checkout) refsInUse(ctx context.Context) ([]string, error) {
	worktrees, errWorktrees := c.git(ctx, "worktree", "list", "--porcelain", "-z")
	aliases, errAliases := c.git(ctx, "for-each-ref", "--format=%(if)%(symref)%(then)%(refname)%(end)", "refs/heads/")
	refs := strings.Fields(aliases)
	for _, line := range splitNUL(worktrees) {
		if ref, ok := strings.CutPrefix(line, "branch "); ok {
			refs = append(refs, ref)
		}
	}
	gitDirs := []string{c.common}
	linked, _ := os.ReadDir(filepath.Join(c.common, "worktrees"))
	for _, entry := range linked {
		gitDirs = append(gitDirs, filepath.Join(c.common, "worktrees", entry.Name()))
	}
	for _, dir := range gitDirs {
		for _, note := range []string{"rebase-merge/head-name", "rebase-apply/head-name", "BISECT_START"} {
			if name, err := os.ReadFile(filepath.Join(dir, note)); err == nil {
				refs = append(refs, "refs/heads/"+strings.TrimPrefix(strings.TrimSpace(string(name)), "refs/heads/"))
			}
		}
	}
	return refs, errors.Join(errWorktrees, errAliases)
}

type worktreeArgs struct {
	Path     string `json:"path" jsonschema:"a folder that does not exist yet"`
	Expected string `json:"expected_head" jsonschema:"the commit that the revision is at"`
	Revision string `json:"revision,omitempty" jsonschema:"the commit to check out; HEAD if left out"`
	Private  bool   `json:"private,omitempty" jsonschema:"put it in your private folder, and not among the project's files"`
}

// worktreeTool adds a worktree in the way that loop adds a person's: under a lock, and forgotten once its folder is gone.
func worktreeTool(ctx context.Context, c checkout, a worktreeArgs) (string, error) {
	commit, err := c.resolve(ctx, a.Revision)
	if err != nil {
		return "", err
	}
	if err := checkHead("the revision", commit, a.Expected); err != nil {
		return "", err
	}
	dir, err := c.freePath(a.Path, a.Private)
	if err != nil {
		return "", err
	}
	repo, err := repository.Open(ctx, c.root.Dir)
	if err != nil {
		return "", err
	}
	if err := repo.Worktrees.AddLinked(ctx, dir, commit); err != nil {
		return "", err
	}
	return dir + " has " + commit, nil
}

// freePath returns the absolute form of a path, if nothing is there yet. Private worktrees
// have a folder to themselves, so that none takes the place of a harness's file.
func (c checkout) freePath(path string, private bool) (string, error) {
	root := c.root
	if private {
		if c.private == "" {
			return "", tool.Errorf(tool.Invalid, "you have no private folder; leave private out")
		}
		folder := filepath.Join(c.private, "worktrees")
		if err := os.MkdirAll(folder, 0o700); err != nil {
			return "", err
		}
		var err error
		root, err = confine.Open(folder)
		if err != nil {
			return "", err
		}
		defer root.Close()
	}
	entry, err := root.Entry(path)
	if err == nil && root.Exists(entry) {
		err = tool.Errorf(tool.Conflict, "%q exists; choose another path", path)
	}
	return root.Abs(entry), err
}
