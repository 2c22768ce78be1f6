package landing

import (
	"context"
	"slices"

	"github.com/loop/loop/runner/internal/branch/history"
	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

// trees reads and writes the trees and commits of one task on one tip. It runs none of the project's commands.
type trees struct {
	repo     *git.Repo
	spec     history.Spec
	task     specs.Task
	tip      string
	document string // The path of the task document is "" if the branch has none.
	format   specs.Options
}

func newTrees(l *Landing, tip string) trees {
	return trees{repo: l.Repo, spec: l.Spec, task: l.Task, tip: tip, document: l.Rules.Document, format: l.Format}
}

// changes returns what differs between two trees, apart from the task document.
func (t trees) changes(from, to string) ([]git.Change, error) {
	changes, err := t.repo.Changes(from, to)
	return slices.DeleteFunc(changes, func(c git.Change) bool { return c.Path == t.document }), err
}

func deletes(c git.Change) bool { return c.To == git.File{} }

// writtenFiles returns the files that changes add or edit.
func writtenFiles(changes []git.Change) []string {
	var files []string
	for _, c := range changes {
		if !deletes(c) {
			files = append(files, c.Path)
		}
	}
	return files
}

// has reports whether a tree is known to have something at a path.
func (t trees) has(tree, path string) bool {
	file, _ := t.repo.File(tree, path)
	return file != git.File{}
}

// restore returns a tree with some files as a commit has them. It takes out those that the commit lacks.
func (t trees) restore(ctx context.Context, tree, commit string, paths []string) (string, error) {
	files := map[string]git.File{}
	for _, path := range paths {
		file, err := t.repo.File(commit, path)
		if err != nil {
			return "", err
		}
		files[path] = file
	}
	return t.repo.Overlay(ctx, tree, files)
}

// withContents returns a tree with plain files put in.
func (t trees) withContents(ctx context.Context, tree string, contents map[string][]byte) (string, error) {
	if len(contents) == 0 {
		return tree, nil
	}
	files := map[string]git.File{}
	for path, content := range contents {
		file, err := t.repo.WriteBlob(ctx, content, git.File{})
		if err != nil {
			return "", err
		}
		files[path] = file
	}
	return t.repo.Overlay(ctx, tree, files)
}

// withDocument returns a tree with the tip's task document, which is never merged as text. It may tick the task there.
func (t trees) withDocument(ctx context.Context, tree string, tick bool) (string, error) {
	if t.document == "" {
		return t.repo.Tree(tree)
	}
	file, err := t.repo.File(t.tip, t.document)
	if err != nil {
		return "", err
	}
	content, err := t.repo.Read(t.tip, t.document)
	if err != nil {
		return "", err
	}
	if tick {
		content = t.format.Tick(content, t.task.ID)
	}
	file, err = t.repo.WriteBlob(ctx, content, file)
	if err != nil {
		return "", err
	}
	return t.repo.Overlay(ctx, tree, map[string]git.File{t.document: file})
}

// commitWork commits a tree as the task's work.
func (t trees) commitWork(ctx context.Context, tree string, parents ...string) (string, error) {
	return t.repo.Commit(ctx, tree, t.spec.WorkMessage(t.task.ID, t.task.Title, state.PhaseGreen), parents...)
}

// commitRed commits a tree as the task's failing tests.
func (t trees) commitRed(ctx context.Context, tree, parent string) (string, error) {
	return t.repo.Commit(ctx, tree, t.spec.RedMessage(t.task), parent)
}

// commitForFix commits a merged tree as the start of phase fix, and keeps that commit.
func (t trees) commitForFix(ctx context.Context, merged string, parents []string) (string, error) {
	tree, err := t.withDocument(ctx, merged, false)
	if err != nil {
		return "", err
	}
	commit, err := t.repo.Commit(ctx, tree, t.spec.WorkMessage(t.task.ID, t.task.Title, state.PhaseFix), parents...)
	if err != nil {
		return "", err
	}
	return commit, t.keep(ctx, "merge", commit)
}

// keep gives a commit a ref, so that git does not collect it.
func (t trees) keep(ctx context.Context, what, commit string) error {
	return t.repo.Refs.Set(ctx, t.spec.KeepRef(t.task.ID, what, commit), commit)
}
