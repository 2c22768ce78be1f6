package upkeep

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/loop/loop/runner/internal/branch/history"
	"github.com/loop/loop/runner/internal/fleet"
	"github.com/loop/loop/runner/internal/store"
	"github.com/loop/loop/runner/internal/store/journal"
	"github.com/loop/loop/runner/internal/sys/disk"
	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/internal/sys/pool"
	"github.com/loop/loop/runner/internal/sys/proc"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

// CleanOptions say what [Clean] may remove.
type CleanOptions struct {
	// Dir is a folder of the repository, and Cache the folder that runs are given for their worktrees.
	Dir, Cache string
	// Specs and Documents select specs, by name and as they were loaded. If both are empty, all that have been run are cleaned.
	Specs     []string
	Documents []*specs.Spec
	// Unlanded also removes what holds work that has not landed.
	Unlanded bool
	DryRun   bool
}

// Cleaned is what was removed of one spec's runs, or would be.
type Cleaned struct {
	Spec                  string
	Worktrees, Logs, Refs int
	Size                  string   // The worktrees and logs took up this much, such as "12 MB".
	Live                  bool     // A run is live, so nothing was removed.
	Kept                  []string // Each entry describes something that stays because it holds unlanded work.
}

// Clean frees worktrees, logs and refs. It never removes a branch or a journal.
func Clean(ctx context.Context, o CleanOptions) ([]Cleaned, error) {
	repo, err := git.Open(ctx, o.Dir)
	if err != nil {
		return nil, err
	}
	known, err := specsWithRuns(ctx, repo, o.Cache)
	if err != nil {
		return nil, err
	}
	for _, spec := range o.Documents {
		o.Specs = append(slices.Clip(o.Specs), store.RunName(repo, spec))
	}
	names := known
	if len(o.Specs) > 0 {
		names = nil
	}
	for _, name := range o.Specs {
		names = append(names, history.SpecNamed(name))
		if !slices.Contains(known, history.SpecNamed(name)) {
			return nil, fmt.Errorf(`no spec named %q has been run here; "loop clean --dry-run" lists those that have`, name)
		}
	}
	var all []Cleaned
	for _, name := range names {
		c := &cleaner{
			CleanOptions: o, Cleaned: Cleaned{Spec: string(name)},
			repo: repo, name: name, folder: filepath.Join(store.Runs(repo), string(name)),
		}
		if err := c.clean(ctx); err != nil {
			return all, fmt.Errorf("cannot clean %s: %w", name, err)
		}
		all = append(all, c.Cleaned)
	}
	return all, nil
}

func specsWithRuns(ctx context.Context, repo *git.Repo, cache string) ([]history.Spec, error) {
	names := map[history.Spec]bool{}
	refs, err := repo.Refs.List(ctx, history.KeepRoot)
	for _, ref := range refs {
		name, _, _ := strings.Cut(strings.TrimPrefix(ref, history.KeepRoot), "/")
		names[history.Spec(name)] = true
	}
	for _, folder := range append(store.Caches(cache, repo), store.Runs(repo)) {
		for _, name := range namesIn(folder) {
			if info, err := os.Stat(filepath.Join(folder, name)); err != nil || !info.IsDir() {
				continue
			}
			if folder == store.Runs(repo) {
				names[history.Spec(name)] = true
			} else {
				names[store.SpecOfFolder(name)] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(names)), err
}

func namesIn(folder string) (names []string) {
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

// A cleaner cleans one spec.
type cleaner struct {
	CleanOptions
	Cleaned
	repo   *git.Repo
	name   history.Spec
	folder string
	run    state.Run       // The state is empty if the journal is gone or cannot be read.
	landed map[string]bool // A branch has the work of these tasks.
	bytes  int64
}

func (c *cleaner) clean(ctx context.Context) error {
	lock, err := journal.Lock(ctx, c.folder, 200*time.Millisecond)
	c.Live = errors.Is(err, journal.ErrLive)
	if c.Live {
		return nil
	}
	if err != nil {
		return err
	}
	defer lock.Close()
	if err := c.findLanded(ctx); err != nil {
		return err
	}
	if !c.DryRun {
		proc.OwnerOf(c.folder).EndAll()
	}
	for _, cache := range store.Caches(c.Cache, c.repo) {
		err = errors.Join(err, c.cleanWorktrees(ctx, store.SpecFolder(cache, c.name)))
	}
	err = errors.Join(err, c.cleanLogs(), c.cleanRefs(ctx), c.cleanRemoteRefs(ctx))
	c.Size = disk.Size(c.bytes)
	return err
}

// findLanded finds out what has landed. Git must show it, and the journal must not have the task open again.
func (c *cleaner) findLanded(ctx context.Context) error {
	reader := journal.Reader{Folder: c.folder}
	defer reader.Close()
	c.run = reader.Skip(ctx)
	records, _ := reader.Next(ctx) // Without the records, more is kept.
	for _, r := range records {
		c.run.Apply(r)
	}
	c.landed = map[string]bool{}
	for _, ref := range []string{c.name.Ref(), "HEAD"} {
		tip, err := c.repo.Resolve(ctx, ref)
		if err != nil {
			return err
		}
		if tip == "" {
			continue
		}
		merges, err := c.repo.History.Merges(ctx, tip, c.name.Marker())
		if err != nil {
			return err
		}
		for _, merge := range merges {
			l, ours := c.name.Landing(merge.Message)
			t := c.run.Task(l.Task)
			journalAgrees := t == nil || t.Commit == merge.Commit && t.Status == state.Landed
			if ours && l.Proof != state.Attested && journalAgrees {
				c.landed[l.Task] = true
			}
		}
	}
	return nil
}

func (c *cleaner) cleanWorktrees(ctx context.Context, folder string) (err error) {
	// Folders are compared by name, since a link may have led to the same folder.
	unsaved := func(dir string) bool {
		return len(c.run.Nodes) == 0 || slices.ContainsFunc(c.run.Nodes, func(t *state.Task) bool {
			return filepath.Base(t.Work.Unsaved) == filepath.Base(dir)
		})
	}
	removable := store.Worktrees(folder, store.Judges+"-")
	for _, dir := range store.Worktrees(folder, store.Agents+"-") {
		if unsaved(dir) && !c.Unlanded {
			c.Kept = append(c.Kept, dir+", which may have a turn that the next run saves")
		} else {
			removable = append(removable, dir)
		}
	}
	for _, dir := range store.Worktrees(store.TakenFolder(folder), "") {
		if c.Unlanded {
			removable = append(removable, dir)
		} else {
			c.Kept = append(c.Kept, dir+", which a person has taken")
		}
	}
	for _, dir := range removable {
		err = errors.Join(err, c.removeWorktree(ctx, dir))
	}
	if c.Unlanded && !c.DryRun && err == nil {
		err = errors.Join(os.RemoveAll(folder), os.RemoveAll(store.TakenFolder(folder)))
	}
	return err
}

func (c *cleaner) removeWorktree(ctx context.Context, dir string) error {
	c.Worktrees++
	c.bytes += disk.Used(dir)
	if c.DryRun {
		return nil
	}
	return pool.Discard(ctx, c.repo, dir)
}

// cleanLogs keeps the logs of the tasks that have yet to land, since they say why.
func (c *cleaner) cleanLogs() (err error) {
	for _, name := range namesIn(store.Logs(c.folder)) {
		if id := store.TaskOfLog(name); !c.Unlanded && !c.landed[id] && c.run.Task(id) != nil {
			continue
		}
		path := filepath.Join(store.Logs(c.folder), name)
		c.Logs++
		c.bytes += disk.Used(path)
		if !c.DryRun {
			err = errors.Join(err, os.Remove(path))
		}
	}
	return err
}

func (c *cleaner) cleanRefs(ctx context.Context) error {
	refs, err := c.repo.Refs.List(ctx, c.name.KeepPrefix())
	var open []string
	refs = slices.DeleteFunc(refs, func(ref string) bool {
		id, isTask := c.name.OwnerOfKeepRef(ref)
		keep := !c.Unlanded && (!isTask || !c.landed[id])
		if keep {
			open = append(open, id)
		}
		return keep
	})
	for _, id := range slices.Compact(open) {
		c.Kept = append(c.Kept, "the saved work of "+id)
	}
	c.Refs = len(refs)
	if c.DryRun || err != nil {
		return err
	}
	if err := c.repo.Refs.RemoveStaleLocks(c.name.Ref(), c.name.KeepPrefix()); err != nil {
		return err
	}
	return c.repo.Refs.Delete(ctx, refs)
}

// cleanRemoteRefs removes the refs that a run with workers has left on its remote.
func (c *cleaner) cleanRemoteRefs(ctx context.Context) error {
	sweep := fleet.Sweep{Repo: c.repo, Folder: c.folder, DryRun: c.DryRun}
	if open := fleet.OpenPostings(&c.run); len(open) > 0 && !c.Unlanded {
		sweep.Keep = open
		c.Kept = append(c.Kept, "the remote's refs of attempts that workers may still hand in")
	}
	n, err := sweep.Do(ctx)
	c.Refs += n
	return err
}
