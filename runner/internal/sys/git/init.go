package git

import (
	"context"
	"path/filepath"
	"slices"
)

// InitForAgent makes dir a repository of its own, without commits, in which git lists
// the files that are there. It has the global settings to which [AgentEnv] points.
func (r *Repo) InitForAgent(ctx context.Context, dir string) error {
	if _, err := (call{dir: dir}).run(ctx, "init", "--quiet", "--template="); err != nil {
		return err
	}
	if _, err := (call{dir: dir}).run(ctx, "add", "--intent-to-add", "--force", "--all"); err != nil {
		return err
	}
	users, err := r.settings(ctx)
	if err != nil {
		return err
	}
	global := slices.DeleteFunc(filter(users, setting.suitsAgent), setting.isLocal)
	return writeText(filepath.Join(dir, ".git", globalConfig), configText(global))
}
