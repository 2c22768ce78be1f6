package pool

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/loop/loop/runner/config"
	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/internal/toolchain"
)

// includeFile has patterns, as .gitignore does, of the ignored files to copy. Other tools read it too.
const includeFile = ".worktreeinclude"

// listCopies returns the files that each worktree gets from the user's checkout. That is searched once.
func (p *Pool) listCopies(ctx context.Context) ([]string, error) {
	p.copiesMu.Lock()
	defer p.copiesMu.Unlock()
	if p.copies != nil {
		return p.copies, nil
	}
	var patterns []string
	text, _ := os.ReadFile(filepath.Join(p.Repo.Root, includeFile))
	for line := range strings.Lines(strings.TrimPrefix(string(text), "\ufeff")) {
		line = strings.TrimRight(line, " \r\n")
		if strings.HasSuffix(line, `\`) {
			line += " "
		}
		if line != "" && line[0] != '#' {
			patterns = append(patterns, line)
		}
	}
	patterns = append(patterns, p.patterns...)
	found, err := p.Repo.Checkout.IgnoredFiles(ctx, patterns)
	if err != nil {
		return nil, err
	}
	// A pattern such as ".env" is not meant to match a file that an installed package comes with.
	isUnnamedLeftover := func(folder string) bool {
		return slices.Contains(toolchain.Leftovers(), folder+"/") && !strings.Contains(strings.Join(patterns, "\n"), folder)
	}
	p.copies = []string{}
	for _, file := range found {
		if !slices.ContainsFunc(strings.Split(path.Dir(file), "/"), isUnnamedLeftover) {
			p.copies = append(p.copies, file)
		}
	}
	return p.copies, nil
}

// Copied returns the ignored files of the user's checkout that each worktree gets.
func Copied(ctx context.Context, repo *git.Repo, c config.Config) ([]string, error) {
	p := &Pool{Repo: repo, patterns: c.Worktrees.Copy}
	return p.listCopies(ctx)
}
