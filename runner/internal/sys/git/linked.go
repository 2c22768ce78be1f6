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

// A worktreeRecord is the folder in which a repository keeps what it knows of one linked worktree. A person gets such a
// worktree, and earlier versions made no other kind. loop removes its own records by hand: git cannot remove
// one that is half made, and "git worktree prune" would take the user's too.
type worktreeRecord string

const ownerMarkFile = "loop-made"

func (ws Worktrees) records() (all []worktreeRecord) {
	entries, _ := os.ReadDir(filepath.Join(ws.repo.Common, "worktrees"))
	for _, e := range entries {
		all = append(all, worktreeRecord(filepath.Join(ws.repo.Common, "worktrees", e.Name())))
	}
	return all
}

// recordOf returns the finished record of the linked worktree at dir, or "".
func (ws Worktrees) recordOf(dir string) worktreeRecord {
	for _, rec := range ws.records() {
		if rec.worktree() == resolved(dir) && rec.isComplete() {
			return rec
		}
	}
	return ""
}

func (rec worktreeRecord) read(name string) string { return readText(string(rec), name) }

// worktree returns the folder that it is the record of, or "" if it does not say.
func (rec worktreeRecord) worktree() string {
	if link := rec.read("gitdir"); link != "" {
		return filepath.Dir(absolute(string(rec), link))
	}
	return ""
}

func (rec worktreeRecord) isLoops() bool { return exists(string(rec), ownerMarkFile) }

// isComplete reports whether git has finished making it. Until then it is locked.
func (rec worktreeRecord) isComplete() bool {
	isWritten := strings.Trim(rec.read("HEAD"), "0") != "" && rec.read("commondir") != ""
	return isWritten && (rec.isLoops() || !exists(string(rec), "locked"))
}

// LinkedIn returns the linked worktrees that are recorded to be in a folder, whether or not they are there.
func (ws Worktrees) LinkedIn(folder string) (dirs []string) {
	for _, rec := range ws.records() {
		if dir := rec.worktree(); filepath.Dir(dir) == resolved(folder) {
			dirs = append(dirs, filepath.Join(folder, filepath.Base(dir)))
		}
	}
	return dirs
}

// FormerHomes returns the paths at which loop's linked worktrees still look for the repository's git folder, though it has moved.
func (ws Worktrees) FormerHomes() (homes []string) {
	for _, rec := range ws.records() {
		if !rec.isLoops() || rec.worktree() == "" {
			continue
		}
		if link := linkedTo(rec.worktree()); link != "" && !exists(link) {
			homes = append(homes, filepath.Dir(filepath.Dir(link)))
		}
	}
	return homes
}

// AddLinked checks a commit out at dir, in place of whatever is there, as a linked worktree that is detached and never sparse.
func (ws Worktrees) AddLinked(ctx context.Context, dir, commit string) error {
	return ws.changeLinked(ctx, dir, func() error {
		add := call{dir: ws.repo.Root, settings: []string{"core.logAllRefUpdates=true"}}
		if _, err := add.run(ctx, "worktree", "add", "--quiet", "--detach", "--no-checkout", dir, commit); err != nil {
			return err
		}
		rec := string(ws.recordOf(dir))
		if rec == "" {
			return errors.New("git did not make a worktree at " + dir)
		}
		if err := removeIfThere(filepath.Join(rec, "info", "sparse-checkout")); err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(rec, ownerMarkFile), nil, 0o600); err != nil {
			return err
		}
		checkout := call{dir: dir, settings: fullIndexSettings}
		_, err := checkout.run(ctx, "read-tree", "--reset", "-u", commit)
		return err
	})
}

// AddForPerson makes a worktree at a commit whose holder has the user's own repository, with its remotes and its stash.
func (ws Worktrees) AddForPerson(ctx context.Context, dir, commit string) (Worktree, error) {
	if err := os.RemoveAll(dir + StateSuffix); err != nil {
		return Worktree{}, err
	}
	if err := ws.AddLinked(ctx, dir, commit); err != nil {
		return Worktree{}, err
	}
	w, err := ws.adopt(dir)
	if err != nil {
		return Worktree{}, err
	}
	if err := copyFile(filepath.Join(string(ws.recordOf(dir)), "index"), w.index()); err != nil {
		return Worktree{}, err
	}
	return w, w.SaveState(baseName, commit)
}

// Relink points a linked worktree at the repository again, if that has moved.
func (ws Worktrees) Relink(dir string) error {
	rec := ws.recordOf(dir)
	link := linkedTo(dir)
	if rec == "" || link == "" || exists(link) {
		return nil
	}
	ws.Open(dir) // Opening it mends its state, and needs the old link to tell where the repository was.
	return writeText(filepath.Join(dir, ".git"), "gitdir: "+string(rec)+"\n")
}

// Sweep removes the records of loop's linked worktrees that are gone, or were never finished.
func (ws Worktrees) Sweep(ctx context.Context) error {
	if len(ws.records()) == 0 {
		return nil
	}
	return ws.changeLinked(ctx, "", nil)
}

// changeLinked sweeps, removes the worktree at dir if that is given, and calls add if there is one. It holds
// a lock across processes, because git's own changes to its list of worktrees race with each other.
func (ws Worktrees) changeLinked(ctx context.Context, dir string, add func() error) error {
	folder := filepath.Join(ws.repo.Common, "loop")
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
	if err := ws.removeDeadRecords(string(cutOff)); err != nil || dir == "" {
		return errors.Join(err, removeIfThere(intent))
	}
	if err := replaceFile(intent, []byte(dir)); err != nil && add != nil { // Removing must work on a full disk.
		return err
	}
	if err := errors.Join(RemoveAll(dir), ws.removeDeadRecords(dir)); err != nil {
		return err
	}
	if add != nil {
		if err := add(); err != nil {
			return errors.Join(err, RemoveAll(dir), ws.removeDeadRecords(dir))
		}
	}
	return removeIfThere(intent)
}

// removeDeadRecords removes the records that serve no worktree, if they are loop's or were made for dir.
func (ws Worktrees) removeDeadRecords(dir string) (err error) {
	for _, rec := range ws.records() {
		if !rec.isLoops() && !rec.isFor(dir) {
			continue
		}
		if worktree := rec.worktree(); worktree == "" || !exists(worktree) || !rec.isComplete() {
			err = errors.Join(err, os.RemoveAll(string(rec)))
		}
	}
	return err
}

// isFor reports whether a record was made for dir, even if it does not name its worktree yet.
func (rec worktreeRecord) isFor(dir string) bool {
	if dir == "" {
		return false
	}
	if worktree := rec.worktree(); worktree != "" {
		return worktree == resolved(dir)
	}
	// Git names a record after its folder, with a number if that name is taken.
	number, named := strings.CutPrefix(filepath.Base(string(rec)), filepath.Base(dir))
	return named && strings.Trim(number, "0123456789") == ""
}
