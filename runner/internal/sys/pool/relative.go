package pool

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/loop/loop/runner/config"
	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/specs"
)

// RelativeTest returns the settings for tests with each path into the user's checkout made relative.
// The error names the commands that would test some other folder. Set-up may work wherever it likes.
func RelativeTest(ctx context.Context, repo *git.Repo, t config.Test) (config.Test, error) {
	file := filepath.Join(repo.Root, config.FileName)
	// No worktree has what git ignores, so set-up must be able to fetch that, as in "cp ~/calc/.env .".
	isIgnored := func(path string) bool {
		ignored, _ := repo.Checkout.Ignores(ctx, path)
		return len(ignored) > 0
	}
	t.Setup, _ = specs.RelativeCommands(file, t.Setup, isIgnored)
	var faults []error
	for _, commands := range []*[]string{&t.Suite, &t.Checks, &t.Format} {
		confined, err := specs.RelativeCommands(file, *commands, nil)
		*commands = confined
		faults = append(faults, err)
	}
	if err := errors.Join(faults...); err != nil {
		return t, fmt.Errorf(`%w; correct it under "test" in the settings, `+
			`or if that folder has a tool for the tests, pass it the worktree as "$PWD"`, err)
	}
	return t, nil
}

// RelativeCommands returns commands, such as those that a commit records, with each path into the user's checkout made relative.
func RelativeCommands(repo *git.Repo, commands []string) ([]string, error) {
	return specs.RelativeCommands(filepath.Join(repo.Root, config.FileName), commands, nil)
}
