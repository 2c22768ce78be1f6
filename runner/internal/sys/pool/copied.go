package pool

import (
	"context"

	"github.com/loop/loop/runner/config"
	"github.com/loop/loop/runner/internal/sys/git"
)

// Copied returns the ignored files of the user's checkout that each worktree gets.
func Copied(ctx context.Context, repo *git.Repo, c config.Config) ([]string, error) {
	p := &Pool{Repo: repo, patterns: c.Worktrees.Copy}
	return p.listCopies(ctx)
}
