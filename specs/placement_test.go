package specs_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/loop/loop/specs"
)

// change returns an OpenSpec list of tasks 1.1, 1.2 and so on, whose order is only implied.
func change(titles ...string) string {
	var list strings.Builder
	for i, title := range titles {
		fmt.Fprintf(&list, "- [ ] 1.%d %s\n", i+1, title)
	}
	return "## 1. Work\n\n" + list.String()
}

func load(t *testing.T, files map[string]string) *specs.Spec {
	t.Helper()
	root := t.TempDir()
	write(t, root, files)
	s, err := specs.Options{Dialect: "openspec"}.Load(root)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// answer writes "1.2:1.1,1.3 1.4:" as a planning turn would.
func answer(needs string) []byte {
	var entries []string
	for entry := range strings.FieldsSeq(needs) {
		id, on, _ := strings.Cut(entry, ":")
		entries = append(entries, fmt.Sprintf(`{"id": %q, "needs": [%s]}`, id, on))
	}
	return []byte(`{"tasks": [` + strings.Join(entries, ", ") + `]}`)
}

func placed(t *testing.T, s *specs.Spec, src []byte) *specs.Spec {
	t.Helper()
	a, err := s.ReadAnswer(src)
	if err != nil {
		t.Fatal(err)
	}
	return s.WithPlacements(a.Placements)
}

func needs(s *specs.Spec) string {
	var all []string
	for _, task := range s.Tasks {
		all = append(all, task.ID+":"+strings.Join(task.DependsOn(), ","))
	}
	return strings.Join(all, " ")
}

// Scenario: An answer replaces only the order that a wrong guess can be mended in
func TestWhatAnAnswerMayChange(t *testing.T) {
	const free = "1.1: 1.2: 1.3: 1.4:"
	for _, c := range []struct{ name, second, answer, want string }{
		{"implied order goes", "Add b", "1.1: 1.2: 1.3:1.1 1.4:", "1.1: 1.2: 1.3:1.1 1.4:"},
		{"a stated edge stays", "Add b (depends on 1.1)", free, "1.1: 1.2:1.1 1.3: 1.4:"},
		{"a checkpoint holds", "Checkpoint - Ensure all tests pass", free, "1.1: 1.2:1.1 1.3:1.2 1.4:1.2"},
		{"a manual task holds", "Manually test the page", free, "1.1: 1.2:1.1 1.3:1.2 1.4:1.2"},
		{"a check follows all before it", "Run the tests", free, "1.1: 1.2:1.1 1.3: 1.4:"},
		{"code follows tests that must fail", "Write failing tests for c", free, "1.1: 1.2: 1.3:1.2 1.4:1.2"},
		{"a task that is left out keeps its place", "Add b", "1.1: 1.3: 1.4:", "1.1: 1.2:1.1 1.3:1.2 1.4:1.2"},
		{"so does one with an unknown need", "Add b", "1.1: 1.2:9 1.3: 1.4:", "1.1: 1.2:1.1 1.3:1.2 1.4:1.2"},
		{"no order is reversed", "Add b", "1.1: 1.2:1.4 1.3: 1.4:", "1.1: 1.2:1.1 1.3:1.2 1.4:1.2"},
		{"a task does not need itself", "Add b", "1.1: 1.2:1.2 1.3: 1.4:", free},
		{"a group stands for its tasks", "Add b", "1.1: 1.2: 1.3: 1.4:1", "1.1: 1.2: 1.3: 1.4:1.1,1.2,1.3"},
	} {
		s := load(t, map[string]string{"tasks.md": change("Add a", c.second, "Add c", "Add d")})
		equal(t, c.name, needs(placed(t, s, answer(c.answer))), c.want)
		equal(t, c.name+", the spec itself", needs(s), "1.1: 1.2:1.1 1.3:1.2 1.4:1.3")
	}
}

func TestAnAnswerThatCannotBeUsed(t *testing.T) {
	s := load(t, map[string]string{"tasks.md": change("Add a", "Add b")})
	for src, want := range map[string]string{
		"":                                "no answer was written",
		`{"tasks": [{"id": "1.1"`:         "not valid JSON",
		`{"tasks": [{"id": "1.1"}]}`:      "gives no open task",
		"I could not decide.":             "gives no open task",
		string(answer("7:")):              "gives no open task",
		string(answer("1.1:1.2 1.2:1.1")): "cycle: 1.1 → 1.2 → 1.1",
	} {
		if _, err := s.ReadAnswer([]byte(src)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", src, err, want)
		}
	}
}

func TestAnAnswerReplacesGuessedKinds(t *testing.T) {
	for _, c := range []struct {
		title      string
		said, want specs.Kind
	}{
		{"Tidy up", specs.Chore, specs.Chore},
		{"Get the key from the vendor", specs.Manual, specs.Manual},
		{"Look over the result", specs.Check, specs.Check},
		{"Tidy up", "fun", specs.Code},
		{"Tidy up\n  - _Kind:_ code", specs.Chore, specs.Code},
		{"Manually test the page", specs.Code, specs.Manual},
		{"Add a\n  - _Test:_ `go test ./...`", specs.Check, specs.Code},
		{"Add a\n  - _Test:_ `go test ./...`", specs.Chore, specs.Code},
		{"Add a\n  - _Test:_ `go test ./...`", specs.Manual, specs.Code},
		{"Write failing tests for a", specs.Code, specs.Tests},
	} {
		s := load(t, map[string]string{"tasks.md": change(c.title)})
		got := placed(t, s, fmt.Appendf(nil, `{"tasks": [{"id": 1.1, "needs": [], "kind": %q, "test": "rm -r ."}]}`, c.said)).Tasks[0]
		equal(t, c.title, got.Kind, c.want)
		equal(t, c.title+", its commands", got.Test.Commands, s.Tasks[0].Test.Commands)
	}
}

func TestAnAnswerGivesFilesAndSections(t *testing.T) {
	s := load(t, map[string]string{
		"tasks.md":  change("Add a, as in `old.go`"),
		"design.md": "# Design\n\n## 2. The `Parser`\n\nIt is recursive.\n\n## Printer\n\nIt is not.\n",
	})
	equal(t, "the sections", len(s.DesignSections()), 2)
	got := placed(t, s, fmt.Appendf(nil, `{"tasks": [{"id": "1.1", "needs": [], "files": ["./a.go"], "sections": [%q, "Other"]}]}`, s.DesignSections()[0])).Tasks[0]
	equal(t, "its files", got.Files, []string{"a.go"})
	if len(got.Cited) != 1 || !strings.Contains(got.Cited[0].Text, "recursive") {
		t.Errorf("it cites %v", got.Cited)
	}
}

func TestOnlyNewOrChangedTasksAreUnplaced(t *testing.T) {
	a, err := load(t, map[string]string{"tasks.md": change("Add a", "Add b", "Add c")}).ReadAnswer(answer("1.1: 1.2: 1.3:"))
	if err != nil {
		t.Fatal(err)
	}
	edited := strings.Replace(change("Add a", "Add\n  b", "Add see", "Add d"), "[ ]", "[x]", 1)
	s := load(t, map[string]string{"tasks.md": edited}).WithPlacements(a.Placements)
	var ids []string
	for _, p := range s.Unplaced(nil) {
		ids = append(ids, p.ID)
	}
	equal(t, "unplaced", ids, []string{"1.3", "1.4"})
}

func TestASubTaskGoesWithItsParent(t *testing.T) {
	s := load(t, map[string]string{
		"tasks.md":         change("Add a", "Add b", "Add c", "Add d"),
		"tasks.order.yaml": "1.1: {needs: []}\n1.2: {needs: []}\n1.3: {needs: [1.1]}\n1.4: {needs: none}\n",
	})
	grown, err := s.WithSubTask("1.3", "1.3a", "Add part of c")
	if err != nil {
		t.Fatal(err)
	}
	equal(t, "the order", needs(grown), "1.1: 1.2: 1.3:1.1,1.3a 1.3a:1.1 1.4:")
}

func TestAnOrderFileReadsBackWhateverTheAnswerSays(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	pieces := []string{"it uses", "a/b.go", "#", ": ", `"`, "'", `\`, "null", "[", ",", "- ", "\x1b[2J", "é", "“q”", "：", "*x", "1.10", "\u2028"}
	for range 200 {
		var text string
		for range 1 + random.IntN(4) {
			text += pieces[random.IntN(len(pieces))] + []string{"", " "}[random.IntN(2)]
		}
		text = strings.Join(strings.Fields("x"[:random.IntN(2)]+text+"y"), " ")
		files := map[string]string{"tasks.md": change("Add a", "Add b "+text)}
		s := load(t, files)
		said := []specs.Placement{{ID: "1.1"}, {ID: "1.2", Needs: []string{"1.1"}, Why: map[string]string{"1.1": text}, Files: []string{filepath.Clean(text)}}}
		files["tasks.order.yaml"] = string(s.OrderFileWith(said))
		again := load(t, files)
		if len(again.Diagnostics) > 0 || again.Tasks[1].Why["1.1"] != text || !slices.Equal(again.Tasks[1].Files, said[1].Files) {
			t.Fatalf("%q reads back as %q and %q, with %v, from\n%s", text, again.Tasks[1].Why, again.Tasks[1].Files, again.Diagnostics, files["tasks.order.yaml"])
		}
	}
}

func TestRefiningAgainKeepsWhatAPersonWrote(t *testing.T) {
	const kept = "# Mine.\n\n# It is first.\n1.1:\n  needs: []  # really\n"
	s := load(t, map[string]string{
		"tasks.md":         change("Add a", "Add b"),
		"tasks.order.yaml": strings.ReplaceAll(kept+"# Gone.\n1.2:\n  needs: []\n  seen: other\n", "\n", "\r\n"),
	})
	a, err := s.ReadAnswer([]byte(`{"tasks": [{"id": "1.1", "needs": [], "kind": "chore"}, {"id": "1.2", "needs": ["1.1"], "why": "it calls a"}]}`))
	if err != nil {
		t.Fatal(err)
	}
	got := string(s.OrderFileWith(a.Placements))
	if want := kept + "\n# Add b\n\"1.2\":\n  needs:\n    \"1.1\": it calls a\n  seen: "; !strings.HasPrefix(got, want) {
		t.Errorf("got\n%s", got)
	}
	if err := os.WriteFile(s.OrderFile(), []byte(got), 0o600); err != nil {
		t.Fatal(err)
	}
	again, err := specs.Load(s.Path)
	if err != nil || len(again.Unplaced(nil)) > 0 {
		t.Errorf("%v, and these are unplaced: %v", err, again.Unplaced(nil))
	}
}

func TestAnOrderFileNamesItsFaults(t *testing.T) {
	const first = "1.1: {needs: []}\n"
	for src, want := range map[string]string{
		first + "1.2: [":                        "2: error: this is not valid YAML",
		"- 1.1\n":                               "1: error: this is not an order",
		first + "1.2:\n":                        `2: error: task 1.2 has no "needs"`,
		first + "1.2:\n  need: [1.1]":           `3: error: task 1.2 has the unknown key "need"`,
		first + "1.2: {needs: [], kind: docs}":  `2: error: task 1.2 has the kind "docs"`,
		first + "1.2: {needs: [1.7]}":           `2: warning: task 1.2 needs "1.7", which does not exist`,
		"1.1: {needs: [1.2]}\n1.2: {needs: []}": "1: warning: task 1.1 needs 1.2, which the document puts behind it",
		first:                                   "1: warning: these tasks are missing here or have changed, so they keep their place in the document: 1.2;",
	} {
		s := load(t, map[string]string{"tasks.md": change("Add a", "Add b"), "tasks.order.yaml": src})
		if len(s.Diagnostics) != 1 || !strings.Contains(s.Diagnostics[0].String(), "tasks.order.yaml:"+want) {
			t.Errorf("%q: got %v, want %q", src, s.Diagnostics, want)
		}
		equal(t, src, needs(s), "1.1: 1.2:1.1")
	}
}

func TestStepsCountOpenTasks(t *testing.T) {
	s := load(t, map[string]string{"tasks.md": strings.Replace(change("Add a", "Add b", "Add c", "Add d"), "[ ]", "[x]", 1)})
	written, now := placed(t, s, answer("1.2:1.1 1.3:1.2 1.4:")).Steps()
	equal(t, "the steps", []int{written, now}, []int{3, 2})
}

func TestAnAnswerMayNotCloseACycleWithAnEarlierOne(t *testing.T) {
	const document = "- [ ] 1. Add a\n  - _Depends on:_ none\n- [ ] 2. Add b\n  - _Depends on:_ none\n"
	root := t.TempDir()
	write(t, root, map[string]string{"tasks.md": document})
	s, err := specs.Load(root)
	if err != nil {
		t.Fatal(err)
	}
	s = placed(t, s, answer("1:2"))
	if got, err := s.ReadAnswer(answer("2:1")); err == nil || !strings.Contains(err.Error(), "cycle") {
		t.Errorf("got %+v, %v", got, err)
	}
}
