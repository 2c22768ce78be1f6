package branch

import (
	"context"
	"errors"
	"slices"

	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/state"
)

// OwedFiles returns each owed file as it would be on a commit, merged with what the commit has gained in it since it was written.
// Owed tests stay off the branch until they pass, because one test of a missing name stops a whole package.
func OwedFiles(ctx context.Context, repo *git.Repo, debts []state.Debt, onto string) (map[string]git.File, error) {
	files := map[string]git.File{}
	for _, d := range debts {
		file, err := owedFile(ctx, repo, d, onto)
		if err != nil {
			return nil, err
		}
		files[d.File] = file
	}
	return files, nil
}

func owedFile(ctx context.Context, repo *git.Repo, d state.Debt, onto string) (git.File, error) {
	parent, err := repo.Resolve(ctx, d.Red+"^")
	if err != nil {
		return git.File{}, err
	}
	was, errWas := repo.File(parent, d.File)
	now, errNow := repo.File(onto, d.File)
	written, errWritten := repo.File(d.Red, d.File)
	if err := errors.Join(errWas, errNow, errWritten); err != nil {
		return git.File{}, err
	}
	if now == was || now == written {
		return written, nil
	}
	return repo.Union(ctx, was, now, written)
}

// OwedPaths returns the files of debts.
func OwedPaths(debts []state.Debt) []string {
	paths := make([]string, len(debts))
	for i, d := range debts {
		paths[i] = d.File
	}
	return paths
}

// OwedCommands returns the commands that showed the debts to be red, each once.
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
