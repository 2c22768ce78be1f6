// Package git is loop's only way to a repository. It reads objects with go-git, and writes those that no filter applies to, and loop's own refs.
// It leaves branches, conversions and the merging of files to the git program, whose locks, filters and formats go-git does not honour.
//
// It knows nothing of tasks. Nothing here touches the user's index or files.
package git

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
)

// ErrNoRepository says that a folder is not inside a git checkout.
var ErrNoRepository = errors.New("not in a git repository")

// A Repo is a repository, as seen from the user's checkout. It is safe for concurrent use.
type Repo struct {
	Root   string // Root is the top of the user's checkout.
	Common string // Common is the git folder that all worktrees share.

	// KeepsNothing is set, before any use, by a caller that only judges. Its commits are then all scratch commits, and it sets no ref.
	KeepsNothing bool

	Refs      Refs
	History   History
	Worktrees Worktrees
	Checkout  Checkout

	gitDir       string // This git folder is the checkout's own.
	objects      objectDB
	signer       signer
	userConfig   userSettings
	userIdentity userIdentity
	conversions  conversions
	listedRefs   atomic.Pointer[string] // These refs were the last to be lent.
}

// Open finds the repository around dir.
func Open(ctx context.Context, dir string) (*Repo, error) {
	out, err := call{dir: dir, env: []string{"LC_ALL=C"}}.run(ctx, "rev-parse", "--path-format=absolute",
		"--show-toplevel", "--git-common-dir", "--git-dir")
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return nil, errors.New("git is not on PATH; install git 2.38 or later")
	case err != nil && strings.Contains(err.Error(), "not a git repository"):
		abs, _ := filepath.Abs(dir)
		return nil, fmt.Errorf(`%s is %w; run "git init" there and commit the project`, abs, ErrNoRepository)
	case err != nil:
		return nil, err
	}
	folders := strings.Split(out, "\n")
	if len(folders) != 3 {
		return nil, fmt.Errorf("the repository around %q has a line break in its path; rename that folder", dir)
	}
	r := &Repo{Root: filepath.Clean(folders[0]), Common: filepath.Clean(folders[1]), gitDir: filepath.Clean(folders[2])}
	r.objects.folder = r.Common
	r.signer.root = r.Root
	r.Refs = Refs{r}
	r.History = History{r}
	r.Worktrees = Worktrees{r}
	r.Checkout = Checkout{r}
	return r, nil
}

// CheckUsable reports what would keep loop from making commits here.
func (r *Repo) CheckUsable(ctx context.Context) error {
	version, err := r.git(ctx, "version")
	if err != nil {
		return err
	}
	var major, minor int
	if _, err := fmt.Sscanf(version, "git version %d.%d", &major, &minor); err == nil && major == 2 && minor < 38 {
		return fmt.Errorf("%s cannot merge without a checkout; install git 2.38 or later", version)
	}
	head, err := r.Resolve(ctx, "HEAD")
	switch {
	case err != nil:
		return err
	case head == "":
		return fmt.Errorf(`%s has no commits to build on; make one with "git add -A && git commit"`, r.Root)
	case len(head) != 40:
		return fmt.Errorf("%s uses SHA-256 objects, which loop cannot read; use a SHA-1 repository", r.Root)
	case r.KeepsNothing:
		return nil
	}
	for _, who := range []string{"GIT_AUTHOR_IDENT", "GIT_COMMITTER_IDENT"} {
		if _, err := r.git(ctx, "-c", "user.useConfigOnly=true", "var", who); err != nil {
			return errors.New(`git has no identity to commit with; set one with "git config user.name NAME" and "git config user.email ADDRESS"`)
		}
	}
	return nil
}

// Path returns a file's path within the repository, with slashes.
func (r *Repo) Path(file string) (string, error) {
	abs, err := filepath.Abs(file)
	if err == nil {
		abs, err = filepath.EvalSymlinks(abs)
	}
	if err != nil {
		return "", err
	}
	rel, err := filepath.Rel(r.Root, abs)
	if err != nil || !filepath.IsLocal(rel) {
		return "", fmt.Errorf("%s leads outside the repository %s; move it inside", file, r.Root)
	}
	return filepath.ToSlash(rel), nil
}

// IsHash reports whether text is the full id of an object, and so is safe to hand to git.
func IsHash(text string) bool { return len(text) == 40 && strings.Trim(text, "0123456789abcdef") == "" }

// Resolve returns the commit that a name stands for, or "" if there is none.
func (r *Repo) Resolve(ctx context.Context, name string) (string, error) {
	commit, err := r.git(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", name+"^{commit}")
	if isExitOne(err) {
		return "", nil
	}
	return commit, err
}
