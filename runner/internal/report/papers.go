// Package report writes down what a verification, a review or an audit found: as papers in a spec's folder,
// as JUnit XML, and as the file of a spec's latest results.
//
// It runs no test, and judges nothing.
package report

import (
	"bytes"
	"context"
	"path"
	"strings"

	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/specs"
)

// signature ends each file that loop writes. A file without it is a person's, and is never replaced.
const signature = "\n<!-- written by loop -->\n"

func isSigned(content []byte) bool { return bytes.HasSuffix(content, []byte(signature)) }

// Papers are the documents that a verification or a review leaves in the repository.
type Papers struct {
	Files   map[string]string // The texts of the evidence files are keyed by their paths.
	Plan    string            // If this path is set, Results go into the testing plan there.
	Results specs.Results
}

// IsEmpty reports whether there is nothing to write.
func (p Papers) IsEmpty() bool { return len(p.Files) == 0 && p.Plan == "" }

// Onto returns a tree with the papers in it.
func (p Papers) Onto(ctx context.Context, repo *git.Repo, tree string) (string, error) {
	files := map[string]git.File{}
	if p.Plan != "" {
		// The evidence is replaced as a whole, so that none stays for a row that the plan no longer has.
		old, err := rowEvidence(repo, tree, path.Join(path.Dir(p.Plan), evidenceFolder))
		if err != nil {
			return "", err
		}
		for _, name := range old {
			files[name] = git.File{}
		}
		if err := p.recordResults(ctx, repo, tree, files); err != nil {
			return "", err
		}
	}
	for name, text := range p.Files {
		file, err := repo.WriteBlob(ctx, []byte(text+signature), git.File{})
		if err != nil {
			return "", err
		}
		files[name] = file
	}
	return repo.Overlay(ctx, tree, files)
}

// recordResults adds to files the testing plan with the results in it, if the tree has the plan.
func (p Papers) recordResults(ctx context.Context, repo *git.Repo, tree string, files map[string]git.File) error {
	file, err := repo.File(tree, p.Plan)
	if err != nil {
		return err
	}
	src, err := repo.Read(tree, p.Plan)
	if src == nil || err != nil {
		return err
	}
	files[p.Plan], err = repo.WriteBlob(ctx, specs.Record(src, p.Results), file)
	return err
}

// rowEvidence returns the files in a folder that loop wrote for the rows of a testing plan.
func rowEvidence(repo *git.Repo, tree, folder string) ([]string, error) {
	paths, err := repo.Paths(tree)
	if err != nil {
		return nil, err
	}
	var found []string
	for _, name := range paths {
		if path.Dir(name) != folder || strings.Contains(path.Base(name), reviewSuffix+".") {
			continue
		}
		if src, _ := repo.Read(tree, name); isSigned(src) {
			found = append(found, name)
		}
	}
	return found, nil
}
