package runner

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/loop/loop/runner/internal/schedule"
	"github.com/loop/loop/runner/internal/store"
	"github.com/loop/loop/runner/internal/store/journal"
	"github.com/loop/loop/runner/internal/sys/git"
)

// A Trace is a spec that has been run.
type Trace struct {
	Name     string
	Document string // the task document's path; it may be gone if the run is live
	Live     bool

	lastRun time.Time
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
		trace, err := readTrace(repo, entry.Name())
		switch {
		case err != nil: // The folder does not belong to a run.
		case trace.Live:
			live = append(live, trace)
		case exists(trace.Document):
			over = append(over, trace)
		}
	}
	latestFirst := func(a, b Trace) int { return b.lastRun.Compare(a.lastRun) }
	slices.SortFunc(live, latestFirst)
	slices.SortFunc(over, latestFirst)
	return append(live, over...), nil
}

func readTrace(repo *git.Repo, name string) (Trace, error) {
	folder := filepath.Join(store.Runs(repo), name)
	file := filepath.Join(folder, store.Trace)
	info, err := os.Stat(file)
	if err != nil {
		return Trace{}, err
	}
	content, err := os.ReadFile(file)
	document := filepath.Join(repo.Root, string(content))
	if filepath.IsAbs(string(content)) { // The trace of an ad-hoc task names its checkout.
		document = filepath.Join(folder, schedule.AdHocFile)
	}
	return Trace{Name: name, Document: document, Live: journal.Live(folder), lastRun: info.ModTime()}, err
}

// leaveTrace lets Recent find this run, and marks it as the latest.
func (s *site) leaveTrace() error {
	content := cmp.Or(s.document, s.repo.Root)
	file := filepath.Join(s.folder, store.Trace)
	if old, _ := os.ReadFile(file); string(old) == content {
		return os.Chtimes(file, time.Time{}, time.Now())
	}
	return os.WriteFile(file, []byte(content), 0o600)
}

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

func setOwner(worktree string, repo *git.Repo) error {
	return os.WriteFile(ownerFile(worktree), []byte(repo.Root), 0o600)
}

// ownerFile is beside a worktree that a person has taken, and names the checkout that it was taken from.
func ownerFile(worktree string) string { return worktree + ".owner" }
