package git

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/loop/loop/runner/internal/sys/secrets"
)

// Commit makes a commit that no ref points at yet. It is signed if the user's commits are, and its message has no secret.
func (r *Repo) Commit(ctx context.Context, tree, message string, parents ...string) (string, error) {
	if r.KeepsNothing {
		return r.ScratchCommit(ctx, tree, parents...)
	}
	c := newCommit{repo: r, tree: tree, parents: parents, message: secrets.MaskOf(ctx).Named(message)}
	signs, err := r.signer.isOn(ctx)
	if err != nil {
		return "", err
	}
	if signs {
		return r.signer.commit(ctx, c.message, c.arguments())
	}
	by, err := r.userIdentity.get(ctx, r)
	if err != nil {
		return "", err
	}
	return c.write(ctx, by, nil)
}

// ScratchCommit makes a commit that is only to be tested. It needs neither the user's name nor their key.
func (r *Repo) ScratchCommit(ctx context.Context, tree string, parents ...string) (string, error) {
	c := newCommit{repo: r, tree: tree, parents: parents, message: "Scratch\n"}
	env := []string{"GIT_AUTHOR_NAME=loop", "GIT_AUTHOR_EMAIL=", "GIT_COMMITTER_NAME=loop", "GIT_COMMITTER_EMAIL="}
	return c.write(ctx, identity{author: "loop <>", committer: "loop <>"}, env)
}

// A newCommit is a commit that is still to be written.
type newCommit struct {
	repo          *Repo
	tree, message string
	parents       []string
}

// arguments returns those with which git makes the commit, given its message as input.
func (c newCommit) arguments() []string {
	args := []string{"commit-tree", c.tree}
	for _, parent := range c.parents {
		args = append(args, "-p", parent)
	}
	return args
}

// write makes the commit, unsigned. If that is left to git, env must give it the same identity.
func (c newCommit) write(ctx context.Context, by identity, env []string) (string, error) {
	users, err := c.repo.settings(ctx)
	if err != nil {
		return "", err
	}
	hasFixedDate := os.Getenv("GIT_AUTHOR_DATE") != "" || os.Getenv("GIT_COMMITTER_DATE") != ""
	if hasFixedDate || hasAny(users, "i18n.commitencoding") || !c.isPlain() {
		return call{dir: c.repo.Root, stdin: c.message, env: env}.run(ctx, c.arguments()...)
	}
	text := fmt.Appendf(nil, "tree %s\n", c.tree)
	for _, parent := range c.parents {
		text = fmt.Appendf(text, "parent %s\n", parent)
	}
	now := time.Now()
	date := fmt.Sprint(now.Unix(), now.Format(" -0700"))
	text = fmt.Appendf(text, "author %s %s\ncommitter %s %s\n\n%s", by.author, date, by.committer, date, c.message)
	return writeObject(ctx, c.repo, plumbing.CommitObject, text)
}

// isPlain reports whether git would take the commit as it is, with no name to resolve and nothing to correct or refuse.
func (c newCommit) isPlain() bool {
	for i, parent := range c.parents {
		if slices.Contains(c.parents[:i], parent) || !c.repo.objects.has(plumbing.CommitObject, parent) {
			return false
		}
	}
	isText := utf8.ValidString(c.message) && !strings.Contains(c.message, "\x00")
	return isText && c.repo.objects.has(plumbing.TreeObject, c.tree)
}

// An identity has the names and addresses of a commit, each as in "Ann <ann@example.com>".
type identity struct{ author, committer string }

// userIdentity is the identity that git gives the user's commits, read on first need.
type userIdentity struct {
	mu    sync.Mutex
	known identity
}

func (u *userIdentity) get(ctx context.Context, r *Repo) (identity, error) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.known != (identity{}) {
		return u.known, nil
	}
	author, err := r.git(ctx, "var", "GIT_AUTHOR_IDENT")
	if err != nil {
		return identity{}, err
	}
	committer, err := r.git(ctx, "var", "GIT_COMMITTER_IDENT")
	if err != nil {
		return identity{}, err
	}
	u.known = identity{author: withoutDate(author), committer: withoutDate(committer)}
	return u.known, nil
}

func withoutDate(ident string) string { return ident[:strings.LastIndex(ident, ">")+1] }
