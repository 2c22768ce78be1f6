package branch

// This file puts owed tests into trees. They stay off the branch until they pass,
// because one test of a missing name stops a whole package.
//
// It runs nothing.

import (
	"context"
	"errors"
	"slices"

	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/state"
)

// OwedFiles returns each owed file as it would be on a commit: with what that has gained in it since it was written.
func OwedFiles(ctx context.Context, repo *git.Repo, debts []state.Debt, onto string) (map[string]git.File, error) {
	files := map[string]git.File{}
	for _, d := range debts {
		parent, errParent := repo.Resolve(ctx, d.Red+"^")
		was, errWas := repo.File(parent, d.File)
		now, errNow := repo.File(onto, d.File)
		written, err := repo.File(d.Red, d.File)
		err = errors.Join(err, errParent, errWas, errNow)
		if err == nil && now != was && now != written {
			written, err = repo.Union(ctx, was, now, written)
		}
		files[d.File] = written
		if err != nil {
			return nil, err
		}
	}
	return files, nil
}

// OwedPaths returns the files of debts.
func OwedPaths(debts []state.Debt) []string {
	paths := make([]string, len(debts))
	for i, d := range debts {
		paths[i] = d.File
	}
	return paths
}

// OwedCommands returns those that showed the debts to be red, each once.
func OwedCommands(debts []state.Debt) []string {
	var commands []string
	for _, d := range debts {
		for _, command := range d.Commands {
			if !slices.Contains(commands, command) {
				commands = append(commands, command)
			}
		}
	}
	return commands
}
