package git

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

// A Worktree is a detached checkout that belongs to loop.
type Worktree struct {
	Dir    string
	gitDir string // its own folder within the repository's
}

// Worktree returns the repository's worktree at dir, if there is a sound one.
// Only its owner may call this: locks that a killed git left there are removed.
func (r *Repo) Worktree(dir string) (w Worktree, ok bool) {
	link, err := os.ReadFile(filepath.Join(dir, ".git"))
	gitDir, isLink := strings.CutPrefix(strings.TrimSpace(string(link)), "gitdir: ")
	if err != nil || !isLink {
		return w, false
	}
	if !filepath.IsAbs(gitDir) {
		gitDir = filepath.Join(dir, gitDir)
	}
	// The repository at this path may have been replaced since, and the name given to another.
	back, err := os.ReadFile(filepath.Join(gitDir, "gitdir"))
	backLink := strings.TrimSpace(string(back))
	if !filepath.IsAbs(backLink) {
		backLink = filepath.Join(gitDir, backLink)
	}
	if err != nil || !sameFile(filepath.Dir(filepath.Dir(gitDir)), r.Common) || !sameFile(filepath.Dir(backLink), dir) {
		return w, false
	}
	_, err = os.Stat(filepath.Join(gitDir, "HEAD"))
	err = errors.Join(err, removeIfThere(filepath.Join(gitDir, "index.lock")), removeIfThere(filepath.Join(gitDir, "HEAD.lock")))
	return Worktree{dir, gitDir}, err == nil
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// AddWorktree makes a worktree at dir, in place of whatever is there. It has no files yet.
func (r *Repo) AddWorktree(ctx context.Context, dir, commit string) (Worktree, error) {
	if err := os.RemoveAll(dir); err != nil {
		return Worktree{}, err
	}
	// Twice --force takes over the record of a worktree that is gone, even a half-made one.
	if err := r.changeWorktrees(ctx, "add", "--quiet", "--force", "--force", "--detach", "--no-checkout", dir, commit); err != nil {
		return Worktree{}, err
	}
	w, ok := r.Worktree(dir)
	if !ok {
		return w, errors.New("git did not make a worktree at " + dir)
	}
	return w, nil
}

// RemoveWorktree removes a worktree and git's record of it.
func (r *Repo) RemoveWorktree(ctx context.Context, w Worktree) error {
	return r.changeWorktrees(ctx, "remove", "--force", "--force", w.Dir)
}

// changeWorktrees holds a lock across processes, because git's own changes to
// its list of worktrees race with each other.
func (r *Repo) changeWorktrees(ctx context.Context, args ...string) error {
	path := filepath.Join(r.Common, "loop", "worktrees.lock")
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	lock := flock.New(path)
	if _, err := lock.TryLockContext(ctx, 5*time.Millisecond); err != nil {
		return err
	}
	defer lock.Close()
	_, err := r.git(ctx, append([]string{"worktree"}, args...)...)
	return err
}

// call names the git folder outright: an agent may have removed the .git link,
// and git must then not go looking for a repository further up.
func (w Worktree) call(stdin string) call {
	return call{dir: w.Dir, stdin: stdin, env: []string{"GIT_DIR=" + w.gitDir, "GIT_WORK_TREE=" + w.Dir}}
}

// Checkout makes the worktree's files those of commit. Ignored files stay, as do those that a pattern in keep matches.
func (w Worktree) Checkout(ctx context.Context, commit string, keep []string) error {
	if _, err := w.call("").run(ctx, "checkout", "--quiet", "--force", "--detach", "--no-recurse-submodules", commit); err != nil {
		return err
	}
	_, err := w.call("").run(ctx, append([]string{"clean", "-ffdq"}, excluding(keep)...)...)
	return err
}

// RemoveIgnored removes the ignored files, unless a pattern in keep matches them.
func (w Worktree) RemoveIgnored(ctx context.Context, keep []string) error {
	_, err := w.call("").run(ctx, append([]string{"clean", "-ffdqx"}, excluding(keep)...)...)
	return err
}

// Untracked returns the files that git does not track, ignored or not, unless a pattern in skip matches them.
func (w Worktree) Untracked(ctx context.Context, skip []string) ([]string, error) {
	return w.others(ctx, excluding(skip)...)
}

func (w Worktree) others(ctx context.Context, options ...string) ([]string, error) {
	paths, err := w.call("").raw(ctx, append([]string{"ls-files", "-z", "--others"}, options...)...)
	return fields(paths), err
}

// Disown keeps the files that a snapshot would add now out of the next ones, and returns how many there are.
func (w Worktree) Disown(ctx context.Context, skip []string) (int, error) {
	paths, err := w.others(ctx, append(excluding(skip), "--exclude-standard")...)
	if err != nil {
		return 0, err
	}
	return len(paths), os.WriteFile(w.disownedFile(), []byte(strings.Join(paths, "\x00")), 0o600)
}

// disownedFile is on disk, because the snapshot may be left to a later process.
func (w Worktree) disownedFile() string { return filepath.Join(w.gitDir, "loop-disowned") }

// Snapshot returns the tree of the files as they are, less what git ignores,
// what is disowned, and the new files that a pattern in skip matches.
func (w Worktree) Snapshot(ctx context.Context, skip []string) (string, error) {
	if _, err := w.call("").run(ctx, "add", "--update"); err != nil {
		return "", err
	}
	// Not "git add --all", which fails on a nested repository without commits.
	paths, err := w.others(ctx, append(excluding(skip), "--exclude-standard")...)
	if err != nil {
		return "", err
	}
	list, _ := os.ReadFile(w.disownedFile())
	disowned := fields(string(list)) // sorted, as git lists them
	paths = slices.DeleteFunc(paths, func(path string) bool {
		_, found := slices.BinarySearch(disowned, path)
		return found
	})
	if len(paths) > 0 {
		if _, err := w.call(strings.Join(paths, "\x00")+"\x00").run(ctx, "update-index", "--add", "--remove", "-z", "--stdin"); err != nil {
			return "", err
		}
	}
	return w.call("").run(ctx, "write-tree")
}

func excluding(patterns []string) []string {
	options := make([]string, len(patterns))
	for i, pattern := range patterns {
		options[i] = "--exclude=" + pattern
	}
	return options
}
