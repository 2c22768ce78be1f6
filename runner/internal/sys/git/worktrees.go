package git

import (
	"context"
	"os"
	"path/filepath"
)

// Worktrees adds, finds and removes loop's worktrees of a repository.
type Worktrees struct{ repo *Repo }

// An origin is where a worktree's repository was when that was last used.
type origin struct{ Root, Common string }

func (ws Worktrees) worktreeAt(dir, state string) Worktree {
	return Worktree{Dir: dir, repo: ws.repo, state: state, gitDir: ws.repo.gitDir, objects: &ws.repo.objects}
}

// Open returns the repository's worktree at dir, if there is a sound one.
// Only its owner may call this: the lock that a killed git left there is removed.
func (ws Worktrees) Open(dir string) (w Worktree, ok bool) {
	w = ws.worktreeAt(dir, dir+StateSuffix)
	var from origin
	if !w.LoadState(originName, &from) {
		rec := ws.recordOf(dir) // Earlier versions made only linked worktrees, and kept their state in the record.
		if rec == "" {
			return Worktree{}, false
		}
		w.state = string(rec)
		from.Common = filepath.Dir(filepath.Dir(linkedTo(dir)))
		from.Root = filepath.Dir(from.Common)
	}
	if !isFolder(dir) || !w.relocate(from) || ws.repo.objects.commit(w.base()) == nil {
		return Worktree{}, false
	}
	return w, w.unlock() == nil
}

// relocate reports whether the worktree is this repository's, and mends its paths if that has moved.
// The worktrees of a repository that was copied stay with the original.
func (w Worktree) relocate(from origin) bool {
	now := origin{w.repo.Root, w.repo.Common}
	if sameFile(from.Common, now.Common) {
		return true
	}
	if exists(from.Common, "loop") {
		return false
	}
	return submodulesOf(w).relocate(from, now) == nil && w.SaveState(originName, now) == nil
}

// Add makes a worktree at dir, in place of whatever is there. It has no files yet.
func (ws Worktrees) Add(ctx context.Context, dir string) (Worktree, error) {
	if err := ws.Remove(ctx, dir); err != nil {
		return Worktree{}, err
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return Worktree{}, err
	}
	return ws.adopt(dir)
}

// adopt makes the state of a worktree whose folder is there.
func (ws Worktrees) adopt(dir string) (Worktree, error) {
	w := ws.worktreeAt(dir, dir+StateSuffix)
	if err := os.Mkdir(w.state, 0o700); err != nil {
		return Worktree{}, err
	}
	return w, w.SaveState(originName, origin{ws.repo.Root, ws.repo.Common})
}

// Remove removes whatever is at dir, sound or not, with all that loop or git knows of it.
// The state goes first, so that a folder which is half removed never passes for a turn's work.
func (ws Worktrees) Remove(ctx context.Context, dir string) error {
	if err := os.RemoveAll(dir + StateSuffix); err != nil {
		return err
	}
	if ws.recordOf(dir) != "" {
		return ws.changeLinked(ctx, dir, nil)
	}
	return RemoveAll(dir)
}
