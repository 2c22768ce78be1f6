package git

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/filemode"
)

// applyOnto applies what the work changes against from to onto. A file that
// conflicts there, or that is tainted by an earlier conflict, stays as onto has it.
func (c *rebaser) applyOnto(ctx context.Context, from, onto string, tainted []string) error {
	own, err := c.ownChanges(ctx, from, onto)
	if err != nil {
		return err
	}
	merged, conflicts, err := mergeFrom(ctx, c.repo, from, onto, own)
	if err != nil {
		return err
	}
	restored := map[string]File{}
	for _, path := range slices.Concat(conflicts, tainted) {
		restored[path], err = c.repo.File(onto, path)
		if err != nil {
			return err
		}
		left, err := c.repo.File(c.work.Tree, path)
		if err != nil {
			return err
		}
		if left != restored[path] || left == (File{}) {
			c.work.Dropped = append(c.work.Dropped, path)
		}
	}
	c.work.Tree, err = c.repo.Overlay(ctx, merged, restored)
	return err
}

// ownChanges returns the work's tree without what differs from from only because of the move: the
// submodules that stayed where they were, and the new files that onto ignores, such as its build's output.
func (c *rebaser) ownChanges(ctx context.Context, from, onto string) (string, error) {
	changes, err := c.repo.Changes(from, c.work.Tree)
	if err != nil {
		return "", err
	}
	links, err := c.w.objects.entries(c.given, filemode.Submodule)
	if err != nil {
		return "", err
	}
	reverted := map[string]File{}
	var added []string
	for _, change := range changes {
		switch {
		case (change.From.IsSubmodule() || change.To.IsSubmodule()) && change.To == links[change.Path]:
			reverted[change.Path] = change.From
		case change.From == File{}:
			added = append(added, change.Path)
		}
	}
	ignored, err := c.ignoredIn(ctx, onto, added)
	if err != nil {
		return "", err
	}
	for _, path := range ignored {
		reverted[path] = File{}
	}
	return c.repo.Overlay(ctx, c.work.Tree, reverted)
}

// ignoredIn returns those of some paths that the .gitignore files of a commit or a tree match.
func (c *rebaser) ignoredIn(ctx context.Context, commit string, paths []string) ([]string, error) {
	if len(paths) == 0 {
		return nil, nil
	}
	all, err := c.repo.Paths(commit)
	if err != nil {
		return nil, err
	}
	folder, err := os.MkdirTemp("", "loop-ignore-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(folder)
	for _, name := range all {
		if path.Base(name) != ".gitignore" || !filepath.IsLocal(name) {
			continue
		}
		rules, err := c.repo.Read(commit, name)
		if err != nil {
			return nil, err
		}
		if err := writeText(filepath.Join(folder, name), string(rules)); err != nil {
			return nil, err
		}
	}
	check := c.w.call("./" + strings.Join(paths, "\x00./") + "\x00").with("GIT_WORK_TREE=" + folder) // With "./", no name is taken for magic.
	check.dir = folder
	out, err := check.raw(ctx, "check-ignore", "--no-index", "-z", "--stdin")
	if isExitOne(err) {
		return nil, nil
	}
	ignored := splitNul(out)
	for i, name := range ignored {
		ignored[i] = strings.TrimPrefix(name, "./")
	}
	return ignored, err
}

// mergeAll returns a commit that merges some, with the files that conflict.
func (c *rebaser) mergeAll(ctx context.Context, commits []string) (merged string, conflicts []string, err error) {
	merged = commits[0]
	for _, next := range commits[1:] {
		tree, more, err := c.repo.merge(ctx, "--allow-unrelated-histories", merged, next)
		if err != nil {
			return "", nil, err
		}
		conflicts = append(conflicts, more...)
		merged, err = c.repo.ScratchCommit(ctx, tree, merged, next)
		if err != nil {
			return "", nil, err
		}
	}
	return merged, conflicts, nil
}
