package baseline

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/internal/sys/pool"
	"github.com/loop/loop/runner/internal/toolchain"
	"github.com/loop/loop/runner/state"
)

// rewrites returns what the suite has written in its worktree, as [state.Baseline] keeps it.
//
// A new file may be output, such as a coverage report, or a default that the suite makes only where there is none.
// An agent's own version of a default is work. More runs of the suite tell the two apart.
func (s Survey) rewrites(ctx context.Context, commit string, slot *pool.Slot) (map[string]string, error) {
	repo := s.Repo
	tree, err := pool.Snapshot(ctx, repo, slot.Dir)
	if err != nil || tree == "" {
		return nil, err
	}
	changes, errChanges := repo.Changes(commit, tree)
	worktree, _ := repo.Worktrees.Open(slot.Dir) // It has just given a snapshot.
	ignored, errIgnored := pool.IgnoredWork(ctx, repo, worktree, tree, func(string) bool { return false })
	if err := errors.Join(errChanges, errIgnored); err != nil {
		return nil, err
	}
	rewrites := map[string]string{}
	for _, name := range ignored {
		rewrites[name] = state.AnyContent
	}
	var doubtful []git.Change
	for _, c := range changes {
		rewrites[c.Path] = c.To.Blob
		if !c.IsNew() || toolchain.IsManifest(c.Path) || c.Path == git.SubmoduleEdits {
			continue
		}
		rewrites[c.Path] = state.AnyContent
		if toolchain.OriginOfFile(c.Path, nil) == "" {
			doubtful = append(doubtful, c)
		}
	}
	defaults, err := s.defaultsAmong(ctx, slot, doubtful)
	for _, c := range defaults {
		rewrites[c.Path] = c.To.Blob
	}
	return rewrites, err
}

// defaultsAmong returns the new files that the suite leaves alone once they are there, and that it makes the same every time.
func (s Survey) defaultsAmong(ctx context.Context, slot *pool.Slot, files []git.Change) ([]git.Change, error) {
	onDisk := func(c git.Change) string { return filepath.Join(slot.Dir, c.Path) }
	mark := time.Now().Add(-time.Minute).Truncate(time.Minute)
	rerun := func(prepare func(file string) error) error {
		if len(files) == 0 {
			return nil
		}
		for _, c := range files {
			_ = prepare(onDisk(c)) // A file that cannot be prepared will count as output.
		}
		_, err := slot.Run(ctx, s.Project.Suite.Texts(), io.Discard)
		return err
	}
	if err := rerun(func(file string) error { return os.Chtimes(file, mark, mark) }); err != nil {
		return nil, err
	}
	files = slices.DeleteFunc(files, func(c git.Change) bool {
		info, err := os.Lstat(onDisk(c))
		return err != nil || !info.ModTime().Equal(mark)
	})
	if err := rerun(os.Remove); err != nil {
		return nil, err
	}
	return slices.DeleteFunc(files, func(c git.Change) bool {
		first, _ := s.Repo.Content(c.To)
		again, _ := os.ReadFile(onDisk(c))
		return !bytes.Equal(first, again)
	}), nil
}
