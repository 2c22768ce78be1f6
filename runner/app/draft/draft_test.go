package draft

import (
	"path/filepath"
	"testing"

	"github.com/loop/loop/runner/internal/sys/git"
	"github.com/loop/loop/runner/internal/sys/git/gittest"
	"github.com/loop/loop/specs"
)

func TestThePromptsExampleIsClean(t *testing.T) {
	spec, err := specs.Load("example")
	if err != nil {
		t.Fatal(err)
	}
	for _, d := range spec.Diagnostics {
		t.Error(d)
	}
}

func TestWhereADraftGoes(t *testing.T) {
	repo, err := git.Open(t.Context(), gittest.New(t, gittest.Files{
		"DESIGN.md": "---\nstatus: new\n---\n# Design: CSV export\n", "docs/Rate limits.txt": "text", "docs/design.md": "???",
		"specs/a/design.md": "text", "plans/requirements.md": "text", "plans/other.md": "text",
	}))
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		args       []string
		name, want string // An empty want expects an error.
	}{
		{[]string{"Update README.md"}, "", "docs/specs/update-readme-md"},
		{[]string{"/health should answer"}, "", "docs/specs/health-should-answer"},
		{[]string{"docs", "for", "the", "API"}, "", "docs/specs/docs-for-the-api"},
		{[]string{"Größe ändern"}, "", "docs/specs/größe-ändern"},
		{[]string{"DESIGN.md"}, "", "docs/specs/csv-export"},
		{[]string{"DESIGN.md", "use tabs"}, "tsv", "docs/specs/tsv"},
		{[]string{"docs/design.md"}, "", "docs/specs/design"},
		{[]string{"docs/Rate limits.txt"}, "", "docs/specs/rate-limits"},
		{[]string{"specs/a/design.md"}, "", "specs/a"},
		{[]string{"specs/a/design.md"}, "b", "docs/specs/b"},
		{[]string{"plans", "use tabs"}, "", "plans"},
		{[]string{"plans/requirements.md"}, "", "plans"},
		{[]string{"plans/other.md"}, "", "docs/specs/other"},
		{[]string{"plans"}, "b", ""},
		{[]string{"???"}, "", ""},
		{[]string{"docs/gone", "use tabs"}, "", ""},
	} {
		s, err := parseSubject(repo, repo.Root, c.args, c.name)
		if got := filepath.ToSlash(s.folder.path); (err != nil) != (c.want == "") || err == nil && got != c.want {
			t.Errorf("%q, named %q: got %q, %v; want %q", c.args, c.name, got, err, c.want)
		}
	}
}
