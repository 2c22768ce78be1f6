package git

import (
	"context"
	"errors"
	"os"
	"path/filepath"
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

// Checkout makes the worktree's files those of commit. Ignored files stay.
func (w Worktree) Checkout(ctx context.Context, commit string, keep []string) error {
	return w.checkout(ctx, commit, "-ffdq", keep)
}

// Scrub is Checkout, but removes ignored files too, unless a pattern in keep matches them.
func (w Worktree) Scrub(ctx context.Context, commit string, keep []string) error {
	return w.checkout(ctx, commit, "-ffdqx", keep)
}

func (w Worktree) checkout(ctx context.Context, commit, cleanFlags string, keep []string) error {
	if _, err := w.call("").run(ctx, "checkout", "--quiet", "--force", "--detach", "--no-recurse-submodules", commit); err != nil {
		return err
	}
	_, err := w.call("").run(ctx, append([]string{"clean", cleanFlags}, w.excluding(keep)...)...)
	return err
}

// Snapshot returns the tree of the files as they are, less what git ignores
// and the new files that a pattern in skip matches.
func (w Worktree) Snapshot(ctx context.Context, skip []string) (string, error) {
	if _, err := w.call("").run(ctx, "add", "--update"); err != nil {
		return "", err
	}
	// Not "git add --all", which fails on a nested repository without commits.
	paths, err := w.call("").raw(ctx, append([]string{"ls-files", "-z", "--others", "--exclude-standard"}, w.excluding(skip)...)...)
	if err != nil {
		return "", err
	}
	if paths != "" {
		if _, err := w.call(paths).run(ctx, "update-index", "--add", "--remove", "-z", "--stdin"); err != nil {
			return "", err
		}
	}
	return w.call("").run(ctx, "write-tree")
}

// KeepUntracked makes the files and folders that git does not track now, ignored
// or not, a lasting part of the worktree: no checkout removes them, and no snapshot has them.
func (w Worktree) KeepUntracked(ctx context.Context) error {
	paths, err := w.call("").raw(ctx, "ls-files", "-z", "--others", "--directory")
	if err != nil {
		return err
	}
	return os.WriteFile(w.keptFile(), []byte(paths), 0o600)
}

func (w Worktree) keptFile() string { return filepath.Join(w.gitDir, "loop-kept") }

var literalPattern = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, " ", `\ `)

// excluding returns the options that have git pass over patterns, and over what is kept.
func (w Worktree) excluding(patterns []string) []string {
	var options []string
	for _, pattern := range patterns {
		options = append(options, "--exclude="+pattern)
	}
	kept, _ := os.ReadFile(w.keptFile())
	for _, path := range fields(string(kept)) {
		options = append(options, "--exclude=/"+literalPattern.Replace(path))
	}
	return options
}
