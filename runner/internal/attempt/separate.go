package attempt

import (
	"context"
	"maps"
	"slices"

	"github.com/loop/loop/runner/internal/proof"
	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/internal/toolchain"
)

// A separation is a turn's tests, apart from the rest of what it wrote.
type separation struct {
	// commit is the base with the tests, the manifests, and the settings of any project that the turn creates.
	commit string
	// tests has the files whose tests the turn adds or changes, in order, and as that commit has them.
	tests []proof.File
	// aside has the files that come back for green.
	aside []string
	// unseparated says that some tests are in a new file of code. Only other code can bring that in, so the commit has that too.
	unseparated bool
	isEmpty     bool
}

func (s separation) testPaths() []string {
	var paths []string
	for _, f := range s.tests {
		paths = append(paths, f.Path)
	}
	slices.Sort(paths)
	return paths
}

// declaresTests reports whether any of the files has tests, and not only something that tests use.
func (s separation) declaresTests() bool {
	return slices.ContainsFunc(s.tests, func(f proof.File) bool { return toolchain.DeclaresTests(f.Path, f.After) })
}

// separate makes the commit on which some work's tests are to fail. It formats them, since they are about to be frozen.
func (t *trees) separate(ctx context.Context, work string) (separation, error) {
	ground := t.in.Work.Ground()
	changes, err := t.agentChanges(work)
	if err != nil {
		return separation{}, err
	}
	scaffold, err := toolchain.ScaffoldOf(t.repo.At(ground), t.repo.At(work), git.Added(changes))
	if err != nil {
		return separation{}, err
	}
	s := separation{isEmpty: len(changes) == 0}
	s.unseparated = slices.ContainsFunc(changes, func(c git.Change) bool { return c.IsNew() && t.withoutNewCode(c) != nil })
	files := map[string]git.File{}
	var tests []git.Change
	for _, c := range changes {
		isTest := t.in.isTestFile(c.Path)
		inline := t.withoutNewCode(c)
		switch {
		case t.owed[c.Path] != git.File{} && !t.in.isOnlyTests(): // It fails already, so it cannot show what this task lacks.
			s.aside = append(s.aside, c.Path)
		case inline != nil, c.IsNew() && !isTest && scaffold.NeedsEmpty(c.Path) && !s.unseparated:
			files[c.Path], err = t.repo.WriteBlob(ctx, inline, c.To)
			if err != nil {
				return s, err
			}
			if files[c.Path] != c.To {
				s.aside = append(s.aside, c.Path)
			}
			if inline != nil {
				tests = append(tests, git.Change{Path: c.Path, From: c.From, To: files[c.Path]})
			}
		case isTest && c.To != git.File{}:
			tests = append(tests, c)
		case isTest, s.unseparated, toolchain.IsManifest(c.Path), scaffold.Has(c.Path, c.IsNew()):
			files[c.Path] = c.To
		default:
			s.aside = append(s.aside, c.Path)
		}
	}
	formatted, err := t.formatted(ctx, tests)
	if err != nil {
		return s, err
	}
	maps.Copy(files, formatted)
	s.commit, err = t.commitRed(ctx, ground, files)
	if err != nil {
		return s, err
	}
	s.tests, err = t.testFiles(s.commit, pathsOf(tests))
	return s, err
}

// withoutNewCode returns a file of code and tests with its new tests and its old code. It returns nil for a change that writes no such tests.
func (t *trees) withoutNewCode(c git.Change) []byte {
	if !toolchain.MayHaveInlineTests(c.Path) || t.in.isTestFile(c.Path) {
		return nil
	}
	before, _ := t.repo.Content(c.From)
	after, _ := t.repo.Content(c.To)
	oldCode, oldTests := toolchain.SplitInlineTests(c.Path, before)
	code, tests := toolchain.SplitInlineTests(c.Path, after)
	notation := toolchain.NotationOf(c.Path)
	switch {
	case tests == "" || notation.Same(oldTests, tests):
		return nil
	case notation.Same(oldCode, code):
		return after
	}
	return []byte(oldCode + "\n" + tests)
}
