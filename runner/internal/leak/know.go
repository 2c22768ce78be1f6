// Package leak keeps secrets out of a repository. It learns which ones a checkout has, and finds them in changes and commits.
//
// What a secret is, package secrets says. This one knows nothing of tasks.
package leak

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/loop/loop/runner/config"
	"github.com/loop/loop/runner/internal/git"
	"github.com/loop/loop/runner/internal/pool"
	"github.com/loop/loop/runner/internal/secrets"
	"github.com/loop/loop/runner/internal/toolchain"
)

// Know returns a context that knows the secrets of the checkout around dir: those of the environment, of the
// settings and of the files that are copied into worktrees, less those that the checkout's commit has.
// If git cannot be asked, none is left out. The caller's own use of the repository then reports why.
func Know(ctx context.Context, dir string, c config.Config) context.Context {
	ctx = secrets.With(ctx, c.Keys())
	ctx = secrets.Add(ctx, secrets.InCommands(commandsOf(c)))
	repo, err := git.Open(ctx, dir)
	if err != nil {
		return ctx
	}
	copied, _ := pool.Copied(ctx, repo, c)
	var inFiles []secrets.Secret
	for _, file := range copied {
		inFiles = append(inFiles, inFile(repo.Root, file)...)
	}
	ctx = secrets.Add(ctx, inFiles)

	values := secrets.Values(ctx)
	public, _ := repo.Has(ctx, "HEAD", values)
	// A password that is the name of the user or of the project is in every path.
	home, _ := os.UserHomeDir()
	for _, value := range values {
		if strings.Contains(repo.Root, value) || strings.Contains(home, value) {
			public = append(public, value)
		}
	}
	return secrets.Except(ctx, public)
}

// commandsOf returns the settings in which a person might spell out a secret.
func commandsOf(c config.Config) []string {
	commands := slices.Concat(c.Test.Suite, c.Test.Checks, c.Test.Setup, c.Test.Format, []string{c.Notify})
	var others []string
	for _, a := range c.Agents {
		others = slices.Concat(others, a.Command, a.ACP, []string{a.BaseURL})
	}
	for _, s := range c.Tools.MCP {
		others = slices.Concat(others, s.Command, []string{s.URL})
	}
	slices.Sort(others) // Placeholders are numbered in this order.
	return append(commands, others...)
}

// maxSettingsBytes is far above any file of settings or keys. A larger file is data.
const maxSettingsBytes = 256 << 10

func inFile(root, file string) []secrets.Secret {
	if slices.ContainsFunc(strings.Split(file, "/")[:strings.Count(file, "/")], toolchain.IsDependencyFolder) {
		return nil
	}
	path := filepath.Join(root, file)
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() > maxSettingsBytes {
		return nil
	}
	content, err := os.ReadFile(path)
	if err != nil || slices.Contains(content, 0) {
		return nil
	}
	return secrets.InFile(file, string(content))
}
