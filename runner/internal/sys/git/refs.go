package git

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/loop/loop/runner/internal/sys/fault"
)

// Refs reads and moves the refs of a repository.
type Refs struct{ repo *Repo }

// Set points one of loop's own refs at a commit. It is for no branch, since it may keep no log.
// It writes the ref's file as git does, by way of its lock. If that fails it asks git, which then says why.
func (r Refs) Set(ctx context.Context, ref, commit string) error {
	if r.repo.KeepsNothing {
		return nil
	}
	if r.mayWrite(ctx, ref, commit) {
		file := filepath.Join(r.repo.Common, ref)
		write := func() error { return writeByWayOf(file+".lock", file, []byte(commit+"\n"), 0o666) }
		if fault.Around("git ref", write) == nil {
			return nil
		}
	}
	_, err := r.repo.git(ctx, "update-ref", ref, commit)
	return err
}

// mayWrite reports whether a ref is a plain file here, and git would accept its name and its commit.
func (r Refs) mayWrite(ctx context.Context, ref, commit string) bool {
	users, err := r.repo.settings(ctx)
	if err != nil || ctx.Err() != nil || hasAny(users, "core.sharedrepository", "extensions.refstorage") {
		return false
	}
	return plumbing.ReferenceName(ref).Validate() == nil && r.repo.objects.has(plumbing.CommitObject, commit)
}

// Swap moves a ref only if it is still at old. An empty old means that it must not exist.
func (r Refs) Swap(ctx context.Context, ref, commit, old, why string) error {
	_, err := r.repo.git(ctx, "update-ref", "-m", why, ref, commit, old)
	return err
}

// Read returns the commit that a ref points at, or "". If the ref's own file has the expected commit, git need not be asked.
func (r Refs) Read(ctx context.Context, ref, expected string) (string, error) {
	if expected != "" && readText(r.repo.Common, ref) == expected {
		return expected, nil
	}
	return r.repo.Resolve(ctx, ref)
}

// List returns the names of the refs under any of the prefixes, each of which ends in a slash or is a glob.
func (r Refs) List(ctx context.Context, prefixes ...string) ([]string, error) {
	out, err := r.repo.git(ctx, append([]string{"for-each-ref", "--format=%(refname)"}, prefixes...)...)
	return strings.Fields(out), err
}

// Delete deletes all of the refs or none.
func (r Refs) Delete(ctx context.Context, refs []string) error {
	if len(refs) == 0 {
		return nil
	}
	_, err := call{dir: r.repo.Root, stdin: "delete " + strings.Join(refs, "\ndelete ") + "\n"}.run(ctx, "update-ref", "--stdin")
	return err
}

// CheckedOutAt returns the worktree that has a branch's ref checked out, or "".
func (r Refs) CheckedOutAt(ctx context.Context, ref string) (string, error) {
	return r.repo.git(ctx, "for-each-ref", "--format=%(worktreepath)", ref)
}

// CurrentBranch returns the full name of the branch that the user has checked out, or "HEAD" if there is none.
func (r Refs) CurrentBranch(ctx context.Context) (string, error) {
	return r.repo.git(ctx, "rev-parse", "--symbolic-full-name", "HEAD")
}

// Reflog returns where a ref has been, newest first, each with why it moved there. A ref may have no log.
func (r Refs) Reflog(ctx context.Context, ref string) ([]Entry, error) {
	out, err := r.repo.git(ctx, "--no-optional-locks", "log", "--walk-reflogs", "--no-show-signature", "--format=%H %gs", ref, "--")
	var moves []Entry
	for line := range strings.Lines(out) {
		commit, why, _ := strings.Cut(strings.TrimSpace(line), " ")
		moves = append(moves, Entry{commit, why})
	}
	return moves, err
}

// maxLockTime is longer than git holds the lock of a ref.
const maxLockTime = 2 * time.Second

// RemoveStaleLocks removes what a killed git left of its locks on a ref, and on those under a prefix.
// Only the refs' owner may call it. A lock that is new may be a "git gc"'s, and is given time to go.
func (r Refs) RemoveStaleLocks(ref, prefix string) error {
	locks := []string{filepath.Join(r.repo.Common, ref) + ".lock"}
	_ = filepath.WalkDir(filepath.Join(r.repo.Common, prefix), func(path string, _ fs.DirEntry, _ error) error {
		if strings.HasSuffix(path, ".lock") {
			locks = append(locks, path)
		}
		return nil
	})
	var errs []error
	for _, lock := range locks {
		if info, err := os.Stat(lock); err == nil {
			time.Sleep(min(maxLockTime, maxLockTime-time.Since(info.ModTime())))
			errs = append(errs, removeIfThere(lock))
		}
	}
	return errors.Join(errs...)
}
