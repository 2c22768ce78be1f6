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
	// commit is the base with the test files, the manifests, and the settings of any project that the turn creates.
	commit string
	// tests has the test files that the turn adds or changes.
	tests []string
	// aside has the other files, which come back for green.
	aside []string
	// unseparated says that some tests share a file with code, so that nothing was set aside.
	unseparated bool
}

// separate makes the commit on which some work's tests are to fail. It formats them, since they are about to be frozen.
func (t *trees) separate(ctx context.Context, work string) (separation, error) {
	ground := t.in.Work.Ground()
	changes, err := t.agentChanges(work)
	if err != nil {
		return separation{}, err
	}
	s := separation{unseparated: slices.ContainsFunc(changes, t.addsInlineTests)}
	scaffold, err := toolchain.ScaffoldOf(t.repo.At(ground), t.repo.At(work), git.Added(changes))
	if err != nil {
		return s, err
	}
	files := map[string]git.File{}
	var tests []git.Change
	for _, c := range changes {
		isTest := t.in.isTestFile(c.Path)
		switch {
		case s.unseparated && t.addsInlineTests(c):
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
			files[c.Path], err = t.repo.WriteBlob(ctx, nil, c.To)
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
	formatted, err := t.formatted(ctx, tests)
	if err != nil {
		return s, err
	}
	maps.Copy(files, formatted)
	s.commit, err = t.commitRed(ctx, ground, files)
	return s, err
}

func (t *trees) addsInlineTests(c git.Change) bool {
	if !toolchain.MayHaveInlineTests(c.Path) || t.in.isTestFile(c.Path) {
		return false
	}
	before, _ := t.repo.Content(c.From)
	after, _ := t.repo.Content(c.To)
	tests := toolchain.InlineTests(c.Path, after)
	return tests != "" && tests != toolchain.InlineTests(c.Path, before)
}
