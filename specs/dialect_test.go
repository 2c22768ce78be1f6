package specs_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/loop/loop/specs"
)

// A sample is named for its dialect.
func sample(tb testing.TB, name string) string {
	tb.Helper()
	src, err := os.ReadFile(filepath.Join("testdata", "dialects", name))
	if err != nil {
		tb.Fatal(err)
	}
	return string(src)
}

var samples = map[string]string{
	"kiro.md":                "1.1 1.2:1.1 1.3:1.1 2.1:1.2,1.3 3:1.1 4:2.1,3",
	"kiro.waves.md":          "1.1 1.10 2:1.1,1.10 3:1.1,1.10,2 4:1.1,1.10,2",
	"spec-kit.md":            "T001 T002:T001 T003:T001 T004:T002,T003 T005:T004 T006:T001,T002,T003 T007:T002,T003,T006 T008:T005,T006,T007",
	"openspec.md":            "1.1 1.2.1:1.1 1.2.2:1.2.1 2.1:1.2.2",
	"openspec.unnumbered.md": "1 2:1 3:2",
	"headings.md":            "1 2:1",
	"checklist.md":           "1 2:1",
	"task-master.json":       "1 2.1:1 2.10:1,2.1 3:2.1,2.10 4",
	"yaml.yaml":              "type 1.10:type search:type docs:1.10,search",
}

func TestEachDialectHasItsOrder(t *testing.T) {
	for name, want := range samples {
		s := specs.Parse("", []byte(sample(t, name)))
		equal(t, name, s.Dialect+" "+edges(s), strings.Split(name, ".")[0]+" "+want)
	}
}

func TestWhatATaskTakesFromItsDialect(t *testing.T) {
	for _, c := range [][3]string{
		{"kiro.md", "1.1", "code done [R1.1] [note.go] []"},
		{"kiro.md", "2.1", "code [] [search.go] []"}, // it takes on its group's work, which is not optional
		{"kiro.md", "4", "check suite [] [] []"},
		{"spec-kit.md", "T004", "tests red [US1] [store_test.go] []"},
		{"spec-kit.md", "T005", "code [US1 FR1] [store.go] []"},
		{"headings.md", "1", "code [] [] [go test ./store]"},
		{"task-master.json", "4", "code shelved [] [] []"},
		{"yaml.yaml", "search", "code optional [] [] [go test ./...]"},
	} {
		s := specs.Parse("", []byte(sample(t, c[0])))
		task := s.Tasks[slices.IndexFunc(s.Tasks, func(task specs.Task) bool { return task.ID == c[1] })]
		flags := map[string]bool{" done": task.Done, " optional": task.Optional, " shelved": task.Shelved, " red": task.Test.MustFail, " suite": task.Test.RunsSuite}
		maps.DeleteFunc(flags, func(_ string, set bool) bool { return !set })
		got := string(task.Kind) + strings.Join(slices.Sorted(maps.Keys(flags)), "")
		equal(t, c[0]+" "+c[1], fmt.Sprint(got, " ", task.Requirements, task.Files, task.Test.Commands), c[2])
	}
}

func TestOtherWaysOfWriting(t *testing.T) {
	for text, want := range map[string]string{
		"- [ ] 1. A\n- [ ] 1.1 B\n- [ ] 1.1 C":                                 "1.1 1.1-2:1.1",
		"- [ ] 1. A\n- [ ] 1.1 B\n  - _Depends: 1.2_\n- [ ] 1.2 C\n- [ ] 2. D": "1.1:1.2 1.2 2:1.1,1.2",
		"- [ ] 1. 存储\n- [ ] 1.1添加类型\n－ ［ ］ １．２　（P） 保存":                         "1.1 1.2",
		"- [ ] 1.1 A\n  - [ ] 1. a step\n- [ ] 1.2 B":                          "1.1 1.2:1.1",
		"## Tarea 1: Guardar\n- [ ] paso\n## Tarea 2: Buscar":                  "1 2:1",
		"### Tehtävä 1: Tallenna\n- [ ] a\n### Tehtävä 2: Etsi\n- [ ] b":       "1 2:1",
		"### Task 1: A\n```go\nunclosed\n```go\n```\n### Task 2: B":            "1 2:1",
		"Goal\n\nText.\n\nAcceptance criteria\n\nIt saves.\nIt finds.\n\nEnd":  "1 2:1",
		`{"tasks": [{"id": 1.0}, {"id": 2, "dependencies": [1.0]}]}`:           "1 2:1",
		`{"tasks": [{"id": "a", "title": "A", "depends_on": []}]}`:             "a",
	} {
		equal(t, text, edges(parse(text)), want)
	}
}

func TestATickChangesNothingElse(t *testing.T) {
	for _, c := range [][]string{ // a sample, ids, and what becomes of what
		{"kiro.md", "1.2", "[ ] 1.2", "[x] 1.2", "[ ] Create", "[x] Create", "[ ] Write the", "[x] Write the"},
		{"kiro.md", "2.1", "[ ] 2. ", "[x] 2. ", "[ ]* 2.1", "[x]* 2.1"},
		{"spec-kit.md", "T001 T006", "[ ] **T006", "[X] **T006"},
		{"openspec.unnumbered.md", "3", "[ ] 搜", "[x] 搜"},
		{"headings.md", "1 2", "[ ] **Step 2", "[x] **Step 2"},
		{"checklist.md", "2", "[ ] A note can be found", "[x] A note can be found"},
		{"task-master.json", "2.1", `folder", "status": "pending"`, `folder", "status": "done"`},
		{"task-master.json", "1 2.1 2.10", `folder", "status": "pending"`, `folder", "status": "done"`, `"in-progress"`, `"done"`, `{"id": 2.10`, `{"status": "done", "id": 2.10`},
		{"yaml.yaml", "type 1.10 search docs", "id: 1.10\n", "id: 1.10\n    done: true\n", "{id: search", `{"done": true, id: search`, "false #", "true #"},
	} {
		src := sample(t, c[0])
		equal(t, c[0]+" "+c[1], string(specs.Tick([]byte(src), strings.Fields(c[1])...)), strings.NewReplacer(c[2:]...).Replace(src))
	}
}

func replacing(pattern, with string) func(string) string {
	return func(text string) string { return regexp.MustCompile(pattern).ReplaceAllString(text, with) }
}

func TestAFileAsItIsSavedGivesTheSamePlan(t *testing.T) {
	utf16 := func(order unicode.Endianness, mark unicode.BOMPolicy) func(string) string {
		return func(text string) string {
			wide, _ := unicode.UTF16(order, mark).NewEncoder().String(text)
			return wide
		}
	}
	ways := map[string]func(string) string{
		"CRLF": replacing("\n", "\r\n"), "CR": replacing("\n", "\r"), "BOM": replacing(`\A`, "\ufeff"), "blank lines": replacing(`\A`, "\n\n"),
		"UTF-16": utf16(unicode.LittleEndian, unicode.UseBOM), "UTF-16 BE": utf16(unicode.BigEndian, unicode.UseBOM),
		"no-break spaces": replacing(": ", ":\u00a0"),
		"wide keys":       replacing(`(?m)^([ -]*(?:id|title|done)): `, "$1："),
		"tabs":            replacing(`(?m)^  `, "\t"), "md stars": replacing(`(?m)^( *)- `, "$1* "), "md plus": replacing(`(?m)^( *)- `, "$1+ "), "md dots": replacing(`(?m)^( *)- `, "$1• "),
		"md colours": replacing(`(?m)^- .*`, "\x1b[1m$0\x1b[0m"), "md X": replacing(`\[x\]`, "[X]"), "md all spaces": replacing(" ", "\u00a0"), "md wide colons": replacing(`(Task \d|Depends|Requirements|Run|Expected): `, "$1："),
		"md wide boxes": replacing(`\[([ xX])\]`, "［$1］"), "md wide stops": replacing(`(\] \d)\. `, "$1．"), "md wide marks": replacing(`\(P\)`, "（P）"),
		"md capitals":     strings.NewReplacer("Depends", "DEPENDS", "Task ", "TASK ", "Acceptance criteria", "ACCEPTANCE CRITERIA", "[P]", "[p]").Replace,
		"md front matter": replacing(`\A`, "My plan\n\n---\nstatus: draft\n---\n"),
	}
	for name, want := range samples {
		for way, save := range ways {
			if strings.HasPrefix(way, "md") && !strings.HasSuffix(name, ".md") {
				continue
			}
			src := []byte(save(sample(t, name)))
			s := specs.Parse("", src)
			equal(t, name+" with "+way, edges(s), want)
			for _, task := range specs.Parse("", specs.Tick(src, strings.Fields(regexp.MustCompile(`:\S+`).ReplaceAllString(want, ""))...)).Tasks {
				if task.Boxed && !task.Done {
					t.Errorf("%s with %s: task %s was not ticked", name, way, task.ID)
				}
			}
		}
	}
}

func TestNoBoxVanishes(t *testing.T) {
	for name, want := range map[string][]string{
		"kiro.md":     {"3 of the group 1", "7 a step of task 1.2", "8 a step of task 1.2", "11 of the group 2"},
		"headings.md": {"11 a step of task 1", "16 a step of task 1", "21 an example", "36 part of no task"},
	} {
		var got []string
		for _, b := range specs.Parse("", []byte(sample(t, name))).OtherBoxes() {
			got = append(got, fmt.Sprint(b.Line, " ", regexp.MustCompile(`[,:].*`).ReplaceAllString(b.Reason, "")))
		}
		equal(t, name, got, want)
	}
}

func TestEagerDropsOnlyImpliedOrderBetweenOtherFiles(t *testing.T) {
	s := specs.Options{Eager: true}.Parse("", []byte(`
- [ ] 1.1 Parse in a.go
- [ ] 1.2 Print in b.go
- [ ] 1.3 Sort in src/a.go
- [ ] 1.4 Count in c.go (depends on 1.2)
- [ ] 1.5 Tie them together
- [ ] 1.6 Write tests for d_test.go
- [ ] 1.7 Merge in d.go
- [ ] 1.8 Split in e.go`))
	equal(t, "edges", edges(s), "1.1 1.2 1.3:1.1 1.4:1.2 1.5:1.3,1.4 1.6:1.5 1.7:1.6 1.8:1.6")
	equal(t, "steps before", s.StepsInOrder, 8)
}

func TestRefusalsNameTheirCause(t *testing.T) {
	var nested, wide, laughs strings.Builder
	for i := range 1001 {
		fmt.Fprintf(&wide, "- [ ] T%03d [P] A\n", i)
		fmt.Fprintf(&nested, "%*s- a\n", 2*min(i, 70), "")
	}
	for i := range 40 {
		fmt.Fprintf(&laughs, "x-%d: &a%d [*a%d, *a%[3]d]\n", i+1, i+1, i)
	}
	for want, text := range map[string]string{
		"limit: the document is larger than 16 MB":    strings.Repeat("a", 16<<20+1),
		"limit: the document has more than 100000":    strings.Repeat("- [ ] 1. A\n", 100_001),
		"limit: the document has more than 2000000":   strings.Repeat("\r\n", 2_000_001),
		"limit: the document has more than 1000 ch":   "- [ ] 1. A\n## Checkpoints\n" + strings.Repeat("- After task 1: `true`\n", 1001),
		"limit: the JSON has more than":               `{"tasks": [` + strings.Repeat("1,", 1_000_001),
		"limit: the YAML has more than":               "tasks: [" + strings.Repeat("1,", 400_001),
		"limit: lists and quotations are nested":      nested.String(),
		"limit: lists and quotations are nested more": strings.Repeat(">", 100) + " a",
		"limit: the tasks have more than 1000000":     wide.String() + "## Next\n" + strings.ReplaceAll(wide.String(), "] T", "] T9"),
		"limit: the range R1–R99999999 has more":      "- [ ] 1. A\n  - Requirements: R1–R99999999",
		"limit: values are nested more than 64":       `{"tasks": ` + strings.Repeat("[", 1000),
		"limit: its aliases stand for more than 1 MB": "x-0: &a0 a\n" + laughs.String() + "tasks: []",
		"limit: a map has more than 1000 keys":        "tasks: []\n" + strings.Repeat("a: b\n", 1001),
		"limit: the tests and requirements of task 1": "- [ ] 1. A\n  - Test: " + strings.Repeat("a", 20_000),
		"syntax: this is not valid JSON":              `{"tasks": [{"id": 1,}]}`,
		"syntax: this is not valid YAML":              "tasks:\n  - id: 1\n    title: [A",
		`unknown-key: "needs" is not a key`:           "tasks:\n  - {id: 1, title: A, needs: 2}",
		`bad-value: "../x" cannot be an id`:           "tasks:\n  - {id: ../x, title: A}",
		"bad-value: the id verify is loop's own":      "tasks:\n  - {id: verify, title: A}",
		`no-tasks: there is no tag "master"`:          `{"a": {"tasks": []}, "b": {"tasks": []}}`,
	} {
		if d := parse(text).Diagnostics; len(d) == 0 || !strings.HasPrefix(d[0].Code+": "+d[0].Message, want) {
			t.Errorf("want %q, got %.300v", want, d)
		}
	}
}

func TestAnotherToolsDocumentIsOnlyTicked(t *testing.T) {
	s := specs.Parse("", []byte(sample(t, "task-master.json")))
	grown, err := s.WithSubTask("3", "3a", "Fold case")
	if err == nil {
		grown, err = grown.WithFinding(specs.Finding{ID: "F1", Review: "self", Title: "Empty notes are lost"})
	}
	if err != nil {
		t.Fatal(err)
	}
	equal(t, "edges", edges(grown), "1 2.1:1 2.10:1,2.1 3:2.1,2.10,3a 3a:2.1,2.10 4 F1")
	src := []byte(sample(t, "kiro.md"))
	equal(t, "document", specs.AddSubTask(src, "3", "3a", "Fold case"), src)
}

func TestEachToolsFoldersAndCompanions(t *testing.T) {
	root := t.TempDir()
	for name, text := range map[string]string{
		".kiro/specs/a/tasks.md": sample(t, "kiro.md"), ".kiro/specs/a/design.md": "# D", ".kiro/specs/a/requirements.md": "### 需求 1\n\n1. WHEN saved",
		"specs/b/tasks.md": sample(t, "spec-kit.md"), "specs/b/plan.md": "## Summary", "specs/b/spec.md": "### User Story 1 - Saving\n\n## Needs\n\n- **FR-001**: It MUST save",
		"openspec/changes/c/tasks.md": sample(t, "openspec.md"), "openspec/changes/c/proposal.md": "Why", "openspec/changes/c/specs/n/spec.md": "### Requirement: Search notes",
		"openspec/changes/archive/old/tasks.md": sample(t, "openspec.md"),
		".taskmaster/tasks/tasks.json":          sample(t, "task-master.json"), ".taskmaster/state.json": `{"currentTag": "other"}`, ".taskmaster/docs/prd.txt": "Why",
		"docs/plans/d.md": sample(t, "headings.md"), "docs/plans/d-design.md": "# Design", "tasks.json": `{"version": "2.0.0"}`,
	} {
		path := filepath.Join(root, name)
		if os.MkdirAll(filepath.Dir(path), 0o700) != nil || os.WriteFile(path, []byte(text), 0o600) != nil {
			t.Fatal("cannot write " + name)
		}
	}
	var got []string
	for _, path := range specs.Find(root) {
		s, err := specs.Load(path)
		if err != nil {
			t.Fatal(err)
		}
		excerpts := s.Context
		for _, task := range s.Tasks {
			excerpts = append(excerpts, task.Required...)
		}
		parts := []string{fmt.Sprint(s.Name, " ", len(s.Tasks))}
		for _, e := range slices.Compact(excerpts) {
			parts = append(parts, e.Source)
		}
		got = append(got, strings.Join(parts, "; "))
	}
	equal(t, "specs", got, []string{
		"b 8; plan.md, Summary; spec.md, US1; spec.md, FR1", "a 6; design.md; requirements.md, R1.1",
		"c 4; proposal.md; specs/n/spec.md; spec.md, Search notes", "tasks 1; ../docs/prd.txt", "d 2",
	})
}

func TestTheSchemaHasTheKeysThatAreRead(t *testing.T) {
	type object struct{ Properties map[string]json.RawMessage }
	var schema struct {
		object
		Defs struct{ Task object } `json:"$defs"`
	}
	src, _ := os.ReadFile("../docs/tasks.schema.json")
	if err := json.Unmarshal(src, &schema); err != nil {
		t.Fatal(err)
	}
	for i, d := range parse("other: 1\ntasks:\n- {id: 1, title: A, other: 1}").Diagnostics {
		read := strings.Split(regexp.MustCompile(`use (.*), or begin`).FindStringSubmatch(d.Message)[1], ", ")
		equal(t, "keys", slices.Sorted(slices.Values(read)), slices.Sorted(maps.Keys([]object{schema.object, schema.Defs.Task}[i].Properties)))
	}
}

// Each reader gets every input, whatever dialect that is in.
func FuzzReaders(f *testing.F) {
	for name := range samples {
		f.Add(sample(f, name))
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, dialect := range []string{"", "the-loop", "kiro", "spec-kit", "openspec", "task-master", "headings", "yaml", "checklist"} {
			s := specs.Options{Dialect: dialect}.Parse("", []byte(text))
			s.OtherBoxes()
			if s.Has(specs.Error) {
				continue
			}
			if _, err := s.Reread(specs.Options{Dialect: dialect, Eager: true}).Graph(); err != nil {
				t.Fatalf("%s: no diagnostic for %v", s.Dialect, err)
			}
			last := len(s.Tasks) - 1
			if ticked := s.Options.Parse("", s.Options.Tick([]byte(text), s.Tasks[last].ID)); edges(ticked) != edges(s) || s.Dialect != "yaml" && s.Tasks[last].Boxed && !ticked.Tasks[last].Done {
				t.Fatalf("%s: after a tick, %s is %s, with %v", s.Dialect, edges(s), edges(ticked), ticked.Diagnostics)
			}
		}
	})
}

// Time per task should be the same at both sizes.
func BenchmarkDialects(b *testing.B) {
	for dialect, form := range map[string][3]string{
		"the-loop":    {"- [ ] 0. Start\n", "- [ ] %d. Add a part in part%[1]d.go\n  - _Depends on:_ %d\n"},
		"kiro":        {"", "- [ ] %d. Group\n- [ ] %[1]d.1 (P) Add part %d\n  - _Requirements: 1.1_\n"},
		"spec-kit":    {"", "- [ ] T%03d [US1] Add a part in part%d.go\n"},
		"headings":    {"", "### Task %d: Add part %d\n\n- [ ] Step\n"},
		"task-master": {`{"tasks": [{"id": 0, "title": "Start"}`, `,{"id": %d, "title": "Add a part", "dependencies": [%d]}`, "]}"},
		"yaml":        {"tasks:\n- {id: 0, title: Start}\n", "- id: %d\n  title: Add a part\n  depends_on: [%d]\n"},
	} {
		for _, size := range []int{4_000, 40_000} {
			src := []byte(form[0])
			for i := range size {
				src = fmt.Appendf(src, form[1], i+1, i)
			}
			src = append(src, form[2]...)
			b.Run(fmt.Sprint(dialect, "/", size), func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					if s := specs.Parse("", src); len(s.Tasks) < size {
						b.Fatal(s.Diagnostics)
					}
				}
			})
		}
	}
}
