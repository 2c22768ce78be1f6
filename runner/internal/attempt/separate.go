package attempt

import (
	"context"
	"maps"
	"slices"

	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/internal/toolchain"
)

// A separation is a turn's tests, apart from the rest of what it wrote.
type separation struct {
	commit      string   // the base with the test files, the manifests, and the settings of any project that the turn creates
	tests       []string // the test files that it adds or changes
	aside       []string // the other files, which come back for green
	unseparated bool     // some tests share a file with code, so nothing was set aside
}

// separate makes the commit on which some work's tests are to fail. It formats them, since they are about to be frozen.
func (a *attempt) separate(ctx context.Context, work string) (separation, error) {
	changes, err := a.Repo.Changes(a.Work.Ground(), work)
	if err != nil {
		return separation{}, err
	}
	changes = slices.DeleteFunc(changes, a.notTheAgents)
	s := separation{unseparated: slices.ContainsFunc(changes, a.addsInlineTests)}
	scaffold, err := toolchain.ScaffoldOf(a.Repo.At(a.Work.Ground()), a.Repo.At(work), git.Added(changes))
	if err != nil {
		return s, err
	}
	files := map[string]git.File{}
	var tests []git.Change
	for _, c := range changes {
		isTest := a.Rules.IsTestFile(a.Task, c.Path)
		switch {
		case s.unseparated && a.addsInlineTests(c):
			files[c.Path] = c.To
			s.tests = append(s.tests, c.Path)
		case s.unseparated && !isTest, toolchain.IsManifest(c.Path), isTest && c.To == git.File{}:
			files[c.Path] = c.To
		case isTest:
			tests = append(tests, c)
			s.tests = append(s.tests, c.Path)
		case scaffold.Has(c.Path, c.IsNew()):
			files[c.Path] = c.To
		case c.IsNew() && scaffold.NeedsEmpty(c.Path):
			files[c.Path], err = a.Repo.Store(ctx, nil, c.To)
			if err != nil {
				return s, err
			}
			if files[c.Path] != c.To {
				s.aside = append(s.aside, c.Path)
			}
		default:
			s.aside = append(s.aside, c.Path)
		}
	}
	tidied, err := a.formatted(ctx, tests)
	if err != nil {
		return s, err
	}
	maps.Copy(files, tidied)
	tree, err := a.Repo.Overlay(ctx, a.Work.Ground(), files)
	if err != nil {
		return s, err
	}
	s.commit, err = a.keep(ctx, "red", tree, a.Spec.RedMessage(a.Task), a.Work.Ground())
	return s, err
}

func (a *attempt) addsInlineTests(c git.Change) bool {
	if !toolchain.MayHaveInlineTests(c.Path) || a.Rules.IsTestFile(a.Task, c.Path) {
		return false
	}
	before, _ := a.Repo.Content(c.From)
	after, _ := a.Repo.Content(c.To)
	tests := toolchain.InlineTests(c.Path, after)
	return tests != "" && tests != toolchain.InlineTests(c.Path, before)
}
