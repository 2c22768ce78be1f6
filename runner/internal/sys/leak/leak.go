// Package leak keeps secrets out of a repository. It learns which ones a checkout has, and finds them in changes and commits.
//
// Package secrets says what a secret is. This package must not know about tasks.
package leak

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/loop/loop/runner/config"
	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/internal/sys/pool"
	"github.com/loop/loop/runner/internal/sys/secrets"
	"github.com/loop/loop/runner/internal/sys/shell"
	"github.com/loop/loop/runner/internal/toolchain"
)

// WithSecrets returns a context that knows the secrets of the checkout around dir: those of the environment, of the
// settings and of the files that hold a project's local settings, less those that the checkout's commit has.
// If git cannot be asked, none is left out. The caller's own use of the repository then reports why.
func WithSecrets(ctx context.Context, dir string, c config.Config) context.Context {
	ctx = secrets.With(ctx, c.Keys())
	ctx = secrets.Add(ctx, secrets.InCommands(commandsOf(c)))
	repo, err := git.Open(ctx, dir)
	if err != nil {
		return ctx
	}
	copied, _ := pool.Copied(ctx, repo, c)
	var inFiles []secrets.Secret
	files := slices.Concat(copied, envFiles(repo.Root, "."), filesOfSetup(repo.Root, c.Test.Setup))
	slices.Sort(files)
	for _, file := range slices.Compact(files) {
		inFiles = append(inFiles, inFile(repo.Root, file)...)
	}
	ctx = secrets.Add(ctx, inFiles)
	public, _ := repo.FindTexts(ctx, "HEAD", secrets.Values(ctx))
	return exceptPaths(secrets.Except(ctx, public), repo.Root)
}

// WithSecretsWithoutGit is [WithSecrets] for a caller that may start no program. It knows the environment and the .env files in and below dir.
func WithSecretsWithoutGit(ctx context.Context, dir string) context.Context {
	for _, file := range envFiles(dir, ".") {
		ctx = secrets.Add(ctx, inFile(dir, file))
	}
	return exceptPaths(ctx, dir)
}

// exceptPaths leaves out a password that is the name of the user or of the project, since that is in every path.
func exceptPaths(ctx context.Context, dir string) context.Context {
	home, _ := os.UserHomeDir()
	isPrivate := func(value string) bool { return !strings.Contains(dir, value) && !strings.Contains(home, value) }
	return secrets.Except(ctx, slices.DeleteFunc(secrets.Values(ctx), isPrivate))
}

var (
	envFile    = regexp.MustCompile(`^(?:\.env(?:[._-].*)?|\.envrc|\.dev\.vars|.+\.env)$`)
	envExample = regexp.MustCompile(`(?i)example|sample|template|\.dist$`)
)

// maxEnvDepth is how many folders below the root a project may lie.
const maxEnvDepth = 2

// envFiles returns the likes of .env in a folder of the checkout and below it. An agent can read them, whether or not they are copied.
func envFiles(root, dir string) []string {
	var files []string
	entries, _ := os.ReadDir(filepath.Join(root, dir))
	for _, entry := range entries {
		name := entry.Name()
		file := path.Join(dir, name)
		isSkipped := name[0] == '.' || strings.Count(file, "/") >= maxEnvDepth
		switch {
		case !entry.IsDir():
			if envFile.MatchString(name) && !envExample.MatchString(name) {
				files = append(files, file)
			}
		case !isSkipped && !toolchain.IsToolFolder(name) && !toolchain.IsFixture(file+"/"):
			files = append(files, envFiles(root, file)...)
		}
	}
	return files
}

// filesOfSetup returns the files that set-up takes from outside the worktree, as in "cp ~/code/calc/secrets.yml .".
func filesOfSetup(root string, commands []string) []string {
	home, _ := os.UserHomeDir()
	expand := strings.NewReplacer("~/", home+"/", "$HOME/", home+"/", "${HOME}/", home+"/", `"`, "", "'", "")
	var files []string
	for _, command := range commands {
		c, _ := shell.Parse(command)
		for _, call := range c.Calls {
			for _, word := range call.Words[1:] {
				file := expand.Replace(command[word.Start:word.End])
				relative, err := filepath.Rel(root, file)
				if filepath.IsAbs(file) && err == nil {
					files = append(files, filepath.ToSlash(relative))
				}
			}
		}
	}
	return files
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
	if err != nil {
		return nil
	}
	content, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), content)
	if err != nil || slices.Contains(content, 0) {
		return nil
	}
	return secrets.InFile(file, string(content))
}
