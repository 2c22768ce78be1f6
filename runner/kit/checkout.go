package kit

import (
	"context"

	"github.com/loop/loop/runner/config"
	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/internal/sys/leak"
	"github.com/loop/loop/runner/internal/sys/sandbox"
	"github.com/loop/loop/runner/internal/toolchain"
	"github.com/loop/loop/runner/tool"
)

// Root returns the top of the git checkout that dir is in.
func Root(ctx context.Context, dir string) (string, error) {
	repo, err := git.Open(ctx, dir)
	if err != nil {
		return "", err
	}
	return repo.Root, nil
}

// Checkout returns the workspace for calls that are made in a checkout and by no run,
// and the context for those, in which its secrets are masked.
func Checkout(ctx context.Context, c config.Config, root string) (context.Context, tool.Workspace) {
	workspace := tool.Workspace{
		Dir:      root,
		Tests:    map[string][]string{"suite": toolchain.Suite(root, c.Test.Suite)},
		Writable: sandbox.Writable(c.Sandbox, root, root),
	}
	return leak.WithSecrets(ctx, root, c), workspace
}
