package runner

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"github.com/loop/loop/runner/internal/store"
	"github.com/loop/loop/runner/internal/sys/pool"
)

// formerFolders returns where the spec had its worktrees before the repository was moved.
func (r *run) formerFolders() (folders []string) {
	for _, cache := range store.FormerCaches(r.Cache, r.repo) {
		folders = append(folders, store.SpecFolder(cache, r.name))
	}
	return folders
}

// retireWorktrees removes the worktrees that no run will use again, once their turns are saved: those from before the repository
// was moved, and the linked ones of earlier versions. One of the latter may have the run's branch checked out, which would stop the run.
func (r *run) retireWorktrees(ctx context.Context) error {
	folder := r.workshop.Agents.Folder
	retired := r.repo.Worktrees.LinkedIn(folder)
	for _, former := range r.formerFolders() {
		retired = slices.Concat(retired, store.Worktrees(former, store.Agents+"-"), store.Worktrees(former, store.Judges+"-"))
	}
	for _, dir := range retired {
		if err := pool.Discard(ctx, r.repo, dir); err != nil {
			return err
		}
	}
	for _, former := range r.formerFolders() {
		if err := inherit(former, folder); err != nil {
			return err
		}
	}
	return r.migrateTaskFiles() // What was inherited may be from the first release.
}

// migrateTaskFiles moves what the first release stored for the journal's tasks to where it is kept now.
func (r *run) migrateTaskFiles() error {
	var ids []string
	for _, t := range r.state.Nodes {
		ids = append(ids, t.ID)
	}
	return r.workshop.Migrate(r.folder, ids)
}

// inherit brings the tasks' private folders and hidden tests from a former folder, and removes the rest of that.
func inherit(former, folder string) error {
	if err := store.TaskFiles(folder).Inherit(former); err != nil {
		return err
	}
	if err := os.RemoveAll(former); err != nil {
		return err
	}
	_ = os.Remove(filepath.Dir(former)) // unless another spec, or a person, has worktrees there
	return nil
}

// relinkTaken lets git and loop find the repository from the worktrees that people have taken, if it has moved.
func (r *run) relinkTaken() error {
	for _, t := range r.state.Nodes {
		dir := t.Work.Taken
		if owner := Owner(dir); dir == "" || owner == "" || exists(owner) {
			continue
		}
		if err := r.repo.Worktrees.Relink(dir); err != nil {
			return err
		}
		if err := os.WriteFile(ownerFile(dir), []byte(r.repo.Root), 0o600); err != nil {
			return err
		}
	}
	return nil
}
