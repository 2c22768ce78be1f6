package runner

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/loop/loop/runner/internal/store"
	"github.com/loop/loop/runner/internal/store/journal"
	"github.com/loop/loop/runner/internal/sys/git"
)

// leaveTrace lets Recent find this run, and marks it as the latest.
func (r *run) leaveTrace() error {
	trace := r.document
	if trace == "" {
		trace = r.repo.Root
	}
	path := filepath.Join(r.folder, store.Trace)
	if old, _ := os.ReadFile(path); string(old) == trace {
		return os.Chtimes(path, time.Time{}, time.Now())
	}
	return os.WriteFile(path, []byte(trace), 0o600)
}

// ownerFile is beside a worktree that a person has taken, and names the checkout that it was taken from.
func ownerFile(worktree string) string { return worktree + ".owner" }

// Owner returns the checkout that dir was taken from, if dir is in a worktree from
// /take, and else "". Runs and input belong in that checkout.
func Owner(dir string) string {
	for dir, _ = filepath.Abs(dir); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if !store.IsTakenFolder(store.FolderOf(dir)) {
			continue
		}
		if owner, err := os.ReadFile(ownerFile(dir)); err == nil {
			return string(owner)
		}
	}
	return ""
}

// A Trace is a spec that has been run.
type Trace struct {
	Name     string
	Document string // the task document's path; it may be gone if the run is live
	Live     bool
	last     time.Time
}

// Recent returns the specs that have been run in the repository around dir,
// ad-hoc ones too: those with a live run first, and then the latest first.
func Recent(ctx context.Context, dir string) ([]Trace, error) {
	repo, err := git.Open(ctx, dir)
	if err != nil {
		return nil, err
	}
	entries, _ := os.ReadDir(store.Runs(repo))
	var live, over []Trace
	for _, entry := range entries {
		folder := filepath.Join(store.Runs(repo), entry.Name())
		info, err := os.Stat(filepath.Join(folder, store.Trace))
		if err != nil {
			continue
		}
		t := Trace{entry.Name(), filepath.Join(folder, adHocName), journal.Live(folder), info.ModTime()}
		if path, _ := os.ReadFile(filepath.Join(folder, store.Trace)); !filepath.IsAbs(string(path)) {
			t.Document = filepath.Join(repo.Root, string(path))
		}
		if _, err := os.Stat(t.Document); t.Live {
			live = append(live, t)
		} else if err == nil {
			over = append(over, t)
		}
	}
	latestFirst := func(a, b Trace) int { return b.last.Compare(a.last) }
	slices.SortFunc(live, latestFirst)
	slices.SortFunc(over, latestFirst)
	return append(live, over...), nil
}
