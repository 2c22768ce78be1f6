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

// A record is the folder in which a repository keeps what it knows of one worktree. loop removes its own by
// hand: git cannot remove one that is half made, and "git worktree prune" would take the user's too.
type record string

const ownMark = "loop-made"

func (r *Repo) records() (all []record) {
	entries, _ := os.ReadDir(filepath.Join(r.Common, "worktrees"))
	for _, e := range entries {
		all = append(all, record(filepath.Join(r.Common, "worktrees", e.Name())))
	}
	return all
}

func (rec record) read(name string) string {
	text, _ := os.ReadFile(filepath.Join(string(rec), name))
	return strings.TrimSpace(string(text))
}

// worktree returns the folder that it is the record of, or "" if it does not say.
func (rec record) worktree() string {
	if link := rec.read("gitdir"); link != "" {
		return filepath.Dir(absolute(string(rec), link))
	}
	return ""
}

func (rec record) ours() bool { return exists(string(rec), ownMark) }

// whole reports whether git has finished making it. Until then it is locked.
func (rec record) whole() bool {
	return strings.Trim(rec.read("HEAD"), "0") != "" && rec.read("commondir") != "" && (rec.ours() || !exists(string(rec), "locked"))
}

// resolved returns a path without links, as git records it, even if its end is gone.
func resolved(path string) string {
	if found, err := filepath.EvalSymlinks(path); err == nil {
		return found
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(resolved(parent), filepath.Base(path))
	}
	return path
}

// WorktreesIn returns the worktrees that are recorded to be in a folder, whether or not they are there.
func (r *Repo) WorktreesIn(folder string) (dirs []string) {
	for _, rec := range r.records() {
		if dir := rec.worktree(); filepath.Dir(dir) == resolved(folder) {
			dirs = append(dirs, filepath.Join(folder, filepath.Base(dir)))
		}
	}
	return dirs
}

// AddWorktree makes a worktree at dir, in place of whatever is there. It has no files yet, and is never sparse.
func (r *Repo) AddWorktree(ctx context.Context, dir, commit string) (w Worktree, err error) {
	err = r.changeWorktrees(ctx, dir, func() error {
		if _, err := r.git(ctx, "worktree", "add", "--quiet", "--detach", "--no-checkout", dir, commit); err != nil {
			return err
		}
		var sound bool
		if w, sound = r.Worktree(dir); !sound {
			return errors.New("git did not make a worktree at " + dir)
		}
		return errors.Join(removeIfThere(filepath.Join(w.gitDir, "info", "sparse-checkout")), os.WriteFile(filepath.Join(w.gitDir, ownMark), nil, 0o600))
	})
	return w, err
}

// RemoveWorktree removes whatever is at the worktree's Dir, sound or not, and git's record of it.
func (r *Repo) RemoveWorktree(ctx context.Context, w Worktree) error {
	return r.changeWorktrees(ctx, w.Dir, nil)
}

// SweepWorktrees removes the records of those of loop's worktrees that are gone, or were never finished.
func (r *Repo) SweepWorktrees(ctx context.Context) error {
	if len(r.records()) == 0 {
		return nil
	}
	return r.changeWorktrees(ctx, "", nil)
}

// changeWorktrees sweeps, removes the worktree at dir if that is given, and calls add if there is one. It holds
// a lock across processes, because git's own changes to its list of worktrees race with each other.
func (r *Repo) changeWorktrees(ctx context.Context, dir string, add func() error) error {
	folder := filepath.Join(r.Common, "loop")
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return err
	}
	lock := flock.New(filepath.Join(folder, "worktrees.lock"))
	if _, err := lock.TryLockContext(ctx, 5*time.Millisecond); err != nil {
		return err
	}
	defer lock.Close()

	// A record that is half made or half removed may not show whose it is. The intent does, to whoever comes next.
	intent := filepath.Join(folder, "worktrees.intent")
	cutOff, _ := os.ReadFile(intent)
	if err := r.forget(string(cutOff)); err != nil || dir == "" {
		return errors.Join(err, removeIfThere(intent))
	}
	if err := replaceFile(intent, []byte(dir)); err != nil && add != nil { // removing must work on a full disk
		return err
	}
	if err := errors.Join(os.RemoveAll(dir), r.forget(dir)); err != nil {
		return err
	}
	if add != nil {
		if err := add(); err != nil {
			return errors.Join(err, os.RemoveAll(dir), r.forget(dir))
		}
	}
	return removeIfThere(intent)
}

// forget removes loop's records that serve no worktree, and any that was made for dir unless it serves that.
func (r *Repo) forget(dir string) (err error) {
	for _, rec := range r.records() {
		of := rec.worktree()
		// git names a record after its folder, with a number if that name is taken.
		number, named := strings.CutPrefix(filepath.Base(string(rec)), filepath.Base(dir))
		forDir := dir != "" && (of == resolved(dir) || of == "" && named && strings.Trim(number, "0123456789") == "")
		if (forDir || rec.ours()) && (of == "" || !exists(of) || !rec.whole()) {
			err = errors.Join(err, os.RemoveAll(string(rec)))
		}
	}
	return err
}
