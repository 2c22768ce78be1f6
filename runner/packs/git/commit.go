package git

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/loop/loop/runner/tool"
)

type applyArgs struct {
	Patch    string `json:"patch" jsonschema:"as git diff writes it, with a/ and b/ before the paths"`
	Expected string `json:"expected_head" jsonschema:"the head that git_status shows"`
}

func applyTool(ctx context.Context, c checkout, a applyArgs) (string, error) {
	if _, err := c.expectHead(ctx, "HEAD", a.Expected); err != nil {
		return "", err
	}
	c = c.withStdin(strings.TrimSuffix(a.Patch, "\n") + "\n")
	paths, err := c.patchedPaths(ctx)
	if err != nil {
		return "", err
	}
	if _, err := c.git(ctx, "apply", "--whitespace=nowarn", "--check"); isExitError(err) {
		return err.Error(), tool.Errorf(tool.Conflict, "the patch does not fit, and nothing was changed; read the files and write it again")
	} else if err != nil {
		return "", err
	}
	if _, err := c.git(ctx, "apply", "--whitespace=nowarn"); err != nil {
		return "", tool.Errorf(tool.Unknown, "the patch may be partly applied (%v); look with git_diff", err)
	}
	return "patched " + strings.Join(paths, ", "), nil
}

// patchedPaths returns what the patch on stdin reads and writes, if all of that is in the
// worktree. git does not check the source of a copy, and names it only in reverse.
func (c checkout) patchedPaths(ctx context.Context) (paths []string, err error) {
	for _, direction := range []string{"--no-reverse", "--reverse"} {
		out, err := c.git(ctx, "apply", "--whitespace=nowarn", "--numstat", "-z", direction)
		if isExitError(err) {
			return nil, tool.Errorf(tool.Invalid, "that is not a unified diff (%v); check the counts in its @@ lines", err)
		}
		if err != nil {
			return nil, err
		}
		for _, row := range splitNUL(out) {
			columns := strings.SplitN(row, "\t", 3)
			path, err := c.root.Entry(columns[len(columns)-1])
			if err != nil {
				return nil, err
			}
			paths = append(paths, path)
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths), nil
}

type commitArgs struct {
	Message  string   `json:"message"`
	Expected string   `json:"expected_head" jsonschema:"the head that git_status shows"`
	Paths    []string `json:"paths,omitempty" jsonschema:"only these files or folders; every change if left out"`
}

func commitTool(ctx context.Context, c checkout, a commitArgs) (string, error) {
	message := strings.TrimSpace(a.Message)
	if message == "" || strings.ContainsRune(message, 0) {
		return "", tool.Errorf(tool.Invalid, "give a message that says what the change is")
	}
	paths, err := c.pathspecs(a.Paths)
	if err != nil {
		return "", err
	}
	if err := c.checkDetached(ctx); err != nil {
		return "", err
	}
	head, err := c.expectHead(ctx, "HEAD", a.Expected)
	if err != nil {
		return "", err
	}
	tree, err := c.snapshot(ctx, head, paths)
	if err != nil {
		return "", err
	}
	commit, err := c.commitTree(ctx, tree, head, message)
	if err != nil {
		return "", err
	}
	if err := c.updateRef(ctx, "HEAD", head, commit); err != nil {
		return "", err
	}
	done := "committed; the head is now " + commit
	if _, err := c.git(ctx, append([]string{"reset", "--quiet", commit}, orAll(paths)...)...); err != nil {
		done += fmt.Sprintf("\nThe index could not follow, so git_status may show these changes still: %v", err)
	}
	return done, nil
}

// orAll names the whole worktree where pathspecs name nothing. Without a path, "git reset" would move HEAD.
func orAll(pathspecs []string) []string {
	if len(pathspecs) == 1 {
		return append(pathspecs, ".")
	}
	return pathspecs
}

// checkDetached denies a commit that would move anything but this worktree's own HEAD, or lose a parent.
func (c checkout) checkDetached(ctx context.Context) error {
	name, err := c.git(ctx, "symbolic-ref", "--quiet", "--short", "HEAD")
	if err == nil {
		return tool.Errorf(tool.Denied, "a commit would move the checked-out branch %s; leave your changes uncommitted", name)
	}
	if !exitedWithOne(err) {
		return err
	}
	if exists(filepath.Join(c.gitDir, "MERGE_HEAD")) {
		return tool.Errorf(tool.Denied, "a merge is under way; leave your changes uncommitted")
	}
	return nil
}

// snapshot returns the tree of head with the files at some paths as they are now, apart from new checkouts
// within this one. It stages them in an index of its own, so that a commit which fails has changed nothing.
func (c checkout) snapshot(ctx context.Context, head string, paths []string) (string, error) {
	index := filepath.Join(c.gitDir, "index-"+rand.Text())
	defer os.Remove(index)
	if _, err := c.git(ctx, "read-tree", "--reset", "--index-output="+index, head); err != nil {
		return "", err
	}
	c = c.withIndex(index)
	untracked, err := c.git(ctx, "ls-files", "-z", "--others", "--exclude-standard")
	if err != nil {
		return "", err
	}
	add := append([]string{"add", "--all"}, orAll(paths)...)
	for _, path := range splitNUL(untracked) {
		if nested, ok := strings.CutSuffix(path, "/"); ok {
			add = append(add, ":(exclude,literal)"+nested)
		}
	}
	if _, err := c.git(ctx, add...); err != nil {
		return "", err
	}
	return c.git(ctx, "write-tree")
}

// commitTree makes a commit that no ref points at yet. It is signed if the user's commits are.
func (c checkout) commitTree(ctx context.Context, tree, parent, message string) (string, error) {
	old, err := c.git(ctx, "rev-parse", parent+"^{tree}")
	if err != nil {
		return "", err
	}
	if old == tree {
		return "", errors.New("there is nothing to commit; change a file first")
	}
	c = c.asUser()
	signs, err := c.git(ctx, "config", "--type=bool", "--default=false", "commit.gpgSign")
	if err != nil {
		return "", err
	}
	args := []string{"commit-tree", "-p", parent, tree}
	if signs == "true" {
		c = c.unconfined()
		args = append(args, "--gpg-sign")
	}
	return c.withStdin(message+"\n").git(ctx, args...)
}
