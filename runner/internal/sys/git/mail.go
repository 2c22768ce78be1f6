package git

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"
)

// IsHash reports whether text is the full id of an object, and so is safe to hand to git.
func IsHash(text string) bool { return len(text) == 40 && strings.Trim(text, "0123456789abcdef") == "" }

// RootCommit returns the first commit of the checkout's history, which all clones of a repository share.
func (h History) RootCommit(ctx context.Context) (string, error) {
	if shallow, err := h.repo.git(ctx, "rev-parse", "--is-shallow-repository"); err != nil {
		return "", err
	} else if shallow == "true" {
		return "", fmt.Errorf(`%s is a shallow clone, and commits cannot travel without their history; run "git fetch --unshallow"`, h.repo.Root)
	}
	return h.repo.git(ctx, "rev-list", "--first-parent", "--max-parents=0", "HEAD")
}

// Parents returns those of a commit.
func (r *Repo) Parents(id string) (parents []string, err error) {
	err = r.objects.read(func(store *store) error {
		commit, err := object.GetCommit(store, plumbing.NewHash(id))
		if err != nil {
			return err
		}
		parents = nil
		for _, parent := range commit.ParentHashes {
			parents = append(parents, parent.String())
		}
		return nil
	})
	return parents, err
}

// CommitFile makes a commit whose tree has only one file. It is never signed.
func (r *Repo) CommitFile(ctx context.Context, name string, content []byte, message string, parents ...string) (string, error) {
	file, err := r.Store(ctx, content, File{})
	if err != nil {
		return "", err
	}
	tree, err := call{dir: r.Root, stdin: "100644 blob " + file.Blob + "\t" + name + "\n"}.run(ctx, "mktree")
	if err != nil {
		return "", err
	}
	args := []string{"commit-tree", "--no-gpg-sign", "-m", message, tree}
	for _, parent := range parents {
		args = append(args, "-p", parent)
	}
	return r.git(ctx, args...)
}

// Send moves a ref of the remote forward to a commit, after the files that Git LFS keeps for the commits that it carries.
func (m Remote) Send(ctx context.Context, commit, ref string, carried ...string) error {
	if len(carried) > 0 && m.repo.LFSScratch() != "" {
		if _, err := m.transfer(ctx, slices.Concat([]string{"lfs", "push", "--", m.Name}, carried)...); err != nil {
			return err
		}
	}
	_, err := m.transfer(ctx, "push", "--quiet", "--no-follow-tags", "--no-signed", "--recurse-submodules=no", "--", m.Name, commit+":"+ref)
	return err
}

// Receive gets a commit with all its history from a ref of the remote, and moves no ref. Unlike [Remote.Fetch], it works with any server.
func (m Remote) Receive(ctx context.Context, commit, ref string) error {
	if !IsHash(commit) {
		return fmt.Errorf("%.80q is no commit", commit)
	}
	if _, err := m.transfer(ctx, "fetch", "--quiet", "--refmap=", "--no-write-fetch-head", "--no-tags", "--no-recurse-submodules", "--no-auto-maintenance", "--", m.Name, ref); err != nil {
		return err
	}
	if _, err := m.repo.Parents(commit); err != nil {
		return errors.Join(fmt.Errorf("%s of %s does not have the commit %.10s", ref, m.Name, commit), ctx.Err())
	}
	return nil
}

// Refs returns the names of the remote's refs under a prefix, which ends in a slash.
func (m Remote) Refs(ctx context.Context, prefix string) (refs []string, err error) {
	out, err := m.transfer(ctx, "ls-remote", "--refs", "--", m.Name, prefix+"*")
	for line := range strings.Lines(out) {
		if _, ref, _ := strings.Cut(strings.TrimSpace(line), "\t"); strings.HasPrefix(ref, prefix) {
			refs = append(refs, ref)
		}
	}
	return refs, err
}

// Delete deletes refs of the remote. One that is not there is no error.
func (m Remote) Delete(ctx context.Context, refs ...string) error {
	for some := range slices.Chunk(refs, 200) {
		args := []string{"push", "--quiet", "--no-follow-tags", "--no-signed", "--recurse-submodules=no", "--", m.Name}
		for _, ref := range some {
			args = append(args, ":"+ref)
		}
		if _, err := m.transfer(ctx, args...); err != nil {
			return err
		}
	}
	return nil
}
