package standing

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/loop/loop/runner/internal/sys/git/gittest"
)

func TestWhichRulesHold(t *testing.T) {
	files := Files{
		"AGENTS.md":                       "a",
		"web/CLAUDE.md":                   "a",
		"webhooks/AGENTS.md":              "a",
		"docs/AGENTS.md":                  "a",
		"openspec/AGENTS.md":              "How to write a proposal",
		".specify/memory/constitution.md": "# [PROJECT_NAME] Constitution\n\n### [PRINCIPLE_1_NAME]\n<!-- Example -->\n[PRINCIPLE_1_DESCRIPTION]\n",
		".kiro/steering/api.md":           "---\ninclusion: fileMatch\nfileMatchPattern: [\"api/**\", \"*.proto\"]\n---\na",
		".kiro/steering/ui.md":            "---\ninclusion: fileMatch\nfileMatchPattern: **/*.tsx\n---\na",
		".kiro/steering/release.md":       "---\ninclusion: manual\n---\na",
		".kiro/steering/sql.md":           "---\ninclusion: auto\nname: queries\ndescription: Writing SQL\n---\na",
		"tool/.kiro/steering/tech.md":     "---\ninclusion: always\n---\na",
	}
	for _, c := range []struct {
		task Task
		want string // a rule that only may hold has a question mark
	}{
		{Task{Document: "docs/specs/a/tasks.md"}, "AGENTS.md api.md? sql.md? ui.md? docs/AGENTS.md? tool/tech.md? web/CLAUDE.md? webhooks/AGENTS.md?"},
		{Task{Files: []string{"web/src/App.tsx"}}, "ui.md AGENTS.md web/CLAUDE.md api.md? sql.md?"},
		{Task{Files: []string{"a/b.proto"}, Text: "See #release and #queries, and `webhooks/`"}, "api.md release.md sql.md AGENTS.md webhooks/AGENTS.md ui.md?"},
		{Task{Document: "tool/.kiro/specs/a/tasks.md", Files: []string{"main.go"}, Text: "#release-notes"}, "AGENTS.md tool/tech.md api.md? sql.md? ui.md?"},
	} {
		var got []string
		for _, rule := range files.For(c.task) {
			name := strings.Replace(rule.Path, ".kiro/steering/", "", 1)
			if !rule.Certain {
				name += "?"
			}
			got = append(got, name)
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%+v:\n got %s\nwant %s", c.task, got, c.want)
		}
	}
}

func TestWhatARuleSays(t *testing.T) {
	for _, c := range []struct{ file, content, text, scope string }{
		{"web/.kiro/steering/a.md", "---\ninclusion: fileMatch\nfileMatchPattern: '*.ts'\n---\n<!-- Add rules -->\nNo any.\n", "No any.", "in web/, for files that match *.ts"},
		{".kiro/steering/a.md", "---\ninclusion: [\n---\nNo any.", "No any.", ""},
		{".claude/CLAUDE.md", "No any.", "No any.", ""},
		{"memory/constitution.md", "No any.", "No any.", ""},
		{"openspec/project.md", "## Purpose\nSums.\n\n## Tech Stack\n- [List your primary technologies]\n", "## Purpose\nSums.", ""},
		{"openspec/config.yml", "context: |\n  Go.\nrules:\n  proposal: [Be brief]\noperations:\n  apply:\n    guidance: [Test first]\n", "Go.\n\n- Test first", ""},
		{"openspec/config.yaml", "schema:\u00a0spec-driven\ncontext:\u00a0Go.\n", "Go.", ""},
		{"openspec/config.yaml", "schema: spec-driven\n# context: |\n#   Example\n", "", ""},
	} {
		var got Rule
		if rules := (Files{c.file: c.content}).For(Task{}); len(rules) > 0 {
			got = rules[0]
		}
		if got.Text != c.text || got.Scope != c.scope {
			t.Errorf("%s: got %+v", c.file, got)
		}
	}
}

func TestRulesAsPeopleSaveAndTypeThem(t *testing.T) {
	const plain = "---\ninclusion: fileMatch\nfileMatchPattern: '*.css'\n---\nCafé."
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(plain)
	if err != nil {
		t.Fatal(err)
	}
	for name, content := range map[string]string{
		"UTF-16":              utf16,
		"carriage returns":    strings.ReplaceAll(plain, "\n", "\r"),
		"no-break spaces":     strings.ReplaceAll(plain, " ", "\u00a0"),
		"another case":        strings.Replace(plain, "fileMatch", "FileMatch", 1),
		"commas":              strings.Replace(plain, "*.css", "*.html, *.css", 1),
		"bars":                strings.Replace(plain, "*.css", "api/**|web/**", 1),
		"commas in braces":    strings.Replace(plain, "*.css", "*.html,web/*.{scss,css}", 1),
		"a leading dot":       strings.Replace(plain, "*.css", "./web/**", 1),
		"a colon in a phrase": strings.Replace(plain, "inclusion", "description: Styles: the team's own\ninclusion", 1),
		"a remark":            strings.Replace(plain, "'*.css'", "**/*.css # all styles", 1),
	} {
		files := Files{".kiro/steering/a.md": Text([]byte(content))}
		for file, want := range map[string]bool{"web/a.css": true, "main.go": false} {
			if got := files.For(Task{Files: []string{file}}); len(got) != 1 || got[0].Text != "Café." || got[0].Certain != want {
				t.Errorf("%s, for %s: got %+v", name, file, got)
			}
		}
	}
}

func TestReadFindsIgnoredRulesAndFollowsOnlyLinksToRules(t *testing.T) {
	root := gittest.New(t, gittest.Files{
		"AGENTS.md": "\ufeffone\r\n", ".env": "KEY=1", "web/a.ts": "", "web/CLAUDE.md": "two", ".kiro/steering/more/a.md": "three",
		"vendor/x/AGENTS.md": "theirs", "vendor/x/x.go": "",
	})
	for link, target := range map[string]string{"CLAUDE.md": "AGENTS.md", "web/AGENTS.md": "../.env"} {
		if err := os.Symlink(target, filepath.Join(root, link)); err != nil {
			t.Fatal(err)
		}
	}
	got := Read(root, []string{"web/a.ts", "vendor/x/x.go"})
	want := Files{"AGENTS.md": "one\n", "CLAUDE.md": "one\n", "web/CLAUDE.md": "two", ".kiro/steering/more/a.md": "three"}
	if !maps.Equal(got, want) {
		t.Errorf("got %q in %q", got, slices.Sorted(maps.Keys(got)))
	}
}
