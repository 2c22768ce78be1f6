package specs

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/loop/loop/specs/internal/markdown"
)

// recipe is a made-up dialect, written as its file would be. Its boxes run from the bottom up.
var recipe = &dialect{
	name:    "recipe",
	aliases: []string{"cookbook"},
	detect: func(d *document) evidence {
		if strings.HasPrefix(d.text, "# Recipe") {
			return byMarks
		}
		return noEvidence
	},
	read: func(r *reader) {
		ls := listBoxes(r, func(l markdown.Line) (boxHead, bool) { return boxHead{title: l.Text}, true })
		ls.addTasks(nil)
		for task := 1; task < len(r.spec.Tasks); task++ {
			r.link([]int{task - 1}, []int{task}, FromOrder, r.spec.Tasks[task].Line)
		}
	},
	companions:  []companion{{"ingredients.md", asContext}},
	specFolders: []string{"recipes"},
	tickMark:    "X",
}

func TestANewDialectIsOneDeclarationAndOneLine(t *testing.T) {
	builtIn := dialects
	t.Cleanup(func() { dialects = builtIn })
	dialects = append(slices.Clip(dialects), recipe)

	const text = "# Recipe\n\n- [ ] Serve\n- [ ] Boil\n"
	root := t.TempDir()
	folder := filepath.Join(root, "recipes", "soup")
	if err := os.MkdirAll(folder, 0o750); err != nil {
		t.Fatal(err)
	}
	for name, content := range map[string]string{"tasks.md": text, "ingredients.md": "Water"} {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}

	found := Find(root)
	if len(found) != 1 {
		t.Fatalf("found %v", found)
	}
	s, err := Load(found[0])
	if err != nil {
		t.Fatal(err)
	}
	if s.Dialect != "recipe" || len(s.Tasks) != 2 || len(s.Diagnostics) > 0 {
		t.Fatalf("read %d tasks as %s, with %v", len(s.Tasks), s.Dialect, s.Diagnostics)
	}
	if got := s.Tasks[0].DependsOn(); !slices.Equal(got, []string{"2"}) {
		t.Errorf("the first task depends on %v", got)
	}
	if !slices.Equal(s.Context, []Excerpt{{"ingredients.md", "Water"}}) {
		t.Errorf("the context is %v", s.Context)
	}
	if got := string(Tick([]byte(text), "2")); got != strings.Replace(text, "[ ] Boil", "[X] Boil", 1) {
		t.Errorf("after a tick, the document is %q", got)
	}
	if !slices.Contains(Dialects(), "cookbook") {
		t.Errorf("the dialects are %v", Dialects())
	}
	if got := (Options{Dialect: "cookbook"}).Parse("", []byte("- [ ] Boil")).Dialect; got != "recipe" {
		t.Errorf("its alias gives the dialect %s", got)
	}
}
