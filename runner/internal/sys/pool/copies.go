package pool

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/toolchain"
)

// includeFile has patterns, as .gitignore does, of the ignored files to copy. Other tools read it too.
const includeFile = ".worktreeinclude"

// listCopies returns the files that each worktree gets from the user's checkout. That is searched once.
func (p *Pool) listCopies(ctx context.Context) ([]string, error) {
	p.listing.Lock()
	defer p.listing.Unlock()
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
	// ".env" is not meant for the one that some package comes with.
	p.copies = append([]string{}, slices.DeleteFunc(found, func(file string) bool {
		return slices.ContainsFunc(strings.Split(path.Dir(file), "/"), func(folder string) bool {
			return slices.Contains(toolchain.Leftovers(), folder+"/") && !strings.Contains(strings.Join(patterns, "\n"), folder)
		})
	})...)
	return p.copies, nil
}
