package specs_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"golang.org/x/text/encoding/unicode"

	"github.com/loop/loop/specs"
)

func TestOneOddLineDoesNotChangeTheDialect(t *testing.T) {
	const step = "\n- [ ] **Step 1: Write the test**\n"
	for _, c := range [][3]string{ // path, text, dialect and edges
		{"", "# Implementation Plan\n- [ ] 1. A\n  - _Requirements: 1.1_\n- [ ] 2. B\n- [ ] 3. C\n  - _Depends on: 1_", "kiro 1 2:1 3:1,2"},
		{"", "# Implementation Plan\n- [ ] 1. A\n  - Dependencies: express, zod\n- [ ] 2. B\n- [ ] 3. C", "kiro 1 2:1 3:2"},
		{".kiro/specs/a/tasks.md", "- [ ] 1. A\n- [ ] 2. B\n- [ ] 3. C\n  - _Depends on: 1_", "kiro 1 2:1 3:1,2"},
		{"", "- [ ] 1. A\n- [ ] 2. B\n- [ ] 3. C\n  - _Depends on: 1_", "the-loop 1 2 3:1"},
		{"", "- [ ] T001 A\n  - Dependencies: None\n- [ ] T002 [P] B\n  - Dependencies: T001\n- [ ] T003 [P] C", "spec-kit T001 T002:T001 T003:T001"},
		{"", "### Task 1: A" + step + "### Task 2: B" + step + "### Task 3: C\n**Depends on:** Task 1" + step + "### Task 4: D\n**Depends on:** Task 3" + step, "headings 1 2:1 3:2 4:3"},
		{"", "```mermaid\nflowchart LR\n  Client --> API\n```\n### Task 1: A" + step + "### Task 2: B" + step, "headings 1 2:1"},
		{"", "### Task 1: A\n- [ ] **1.1 Test**\n\nRun: `go test ./a`\n### Task 2: B\n- [ ] **2.1 Test**\n- [ ] **2.2 Commit**", "headings 1 2:1"},
		{"", "### Nhiệm vụ 1: A\n- [ ] a\n- [ ] b\n### Nhiệm vụ 2: B\n- [ ] c", "headings 1 2:1"},
		{"", "### Tehtävä 1: A\n**Vaihe 1: testi**\n### Tehtävä 2: B\n**Vaihe 1: testi**", "headings 1 2:1"},
		{"", "### Option 1: A\nText.\n### Option 2: B\nText.", "the-loop "},
		{"", "## Phase 1: A\n- [ ] a\n- [ ] b\n## Phase 2: B\n- [ ] c", "openspec 1 2:1 3:2"},
		{"", "- [ ] Add a\n- [ ] Add b\n- [ ] 2.0 Migration\n- [ ] Add c", "openspec 1 2:1 3:2 4:3"},
		{"", "- [ ] Add a\n- [ ] Add b\n## Acceptance criteria\n- [ ] It works", "openspec 1 2:1 3:2"},
		{"", "- [x] I searched first\n## Acceptance criteria\n- [ ] It works", "checklist 1"},
	} {
		s := specs.Parse(c[0], []byte(c[1]))
		equal(t, c[1], s.Dialect+" "+edges(s), c[2])
	}
}

func TestIDsOfOtherShapes(t *testing.T) {
	for text, want := range map[string]string{
		"### Task 1: A\n### Task 1.5: B\n### Task 2B: C\n### Task N: D\n## Review\n### Task 1 and Task 2B agree": "1 1.5:1 2B:1.5 N:2B",
		"## Task 1: A\n### Task 1.1: B\n### Task 1.2: C\n## Task A2: D":                                          "1.1 1.2:1.1 A2:1.2",
		"- [ ] [T001] A\n- [ ] `T002` [P] B\n- [ ] ✅ T003 [P] C\n- [ ] T004-A D\n- [ ] T005-T007 E":              "T001 T002:T001 T003:T001 T004-A:T002,T003 T005-T007:T004-A",
		"- [ ] T001 A\n- [ ] T002 B\n## Validation Checklist\n- [ ] T001-T002 cover it\n- [ ] T002 covers it":    "T001 T002:T001",
		"## Phase 1\n### T001 A\n## Phase 2\n### T002 [P] B\nText\n### T003 ✅ [P] C":                             "T001 T002:T001 T003:T001",
		"- [ ] T001 [P] A\n- [ ] T002 [P] B (after T001)\n- [ ] T003 [P] Retry after 2 seconds":                  "T001 T002:T001 T003",
	} {
		equal(t, text, edges(parse(text)), want)
	}
}

func TestAStoryThatIsIndependentStillWaitsForWhatItNeeds(t *testing.T) {
	const stories = "## User Story 1\n- [ ] T001 A\n## User Story 2\n- [ ] T002 B\n## Dependencies\n- **User Story 2**: "
	for says, want := range map[string]string{
		"Depends on US1 (independently testable)":        "T001 T002:T001",
		"Requires US1 and can be tested independently":   "T001 T002:T001",
		"Independent of US1":                             "T001 T002",
		"No dependencies on US1, so it runs in parallel": "T001 T002",
	} {
		equal(t, says, edges(parse(stories+says)), want)
	}
}

func TestAGroupsOwnWorkIsNotLost(t *testing.T) {
	for text, want := range map[string]string{
		"- [ ] 1. Implement Double\n- [ ]* 1.1 Write property test for Double":                      "code false []",
		"- [ ]* 1. Implement Double\n- [ ] 1.1 Write property test for Double":                      "code true []",
		"- [ ] 1. Testing and validation\n- [ ]* 1.1 Write property test for Double":                "tests true []",
		"- [ ] 1. Implement Double\n  - Create double.go\n- [x] 1.1 Write property test for Double": "code false [open-group]",
		"- [ ] 1. Implement Double\n- [x] 1.1 Add the function":                                     "code false []",
	} {
		s, codes := parse(text), []string{}
		for _, d := range s.Diagnostics {
			codes = append(codes, d.Code)
		}
		equal(t, text, fmt.Sprint(s.Tasks[0].Kind, " ", s.Tasks[0].Optional, " ", codes), want)
	}
}

func TestSubtasksOfAClosedTaskAreSetAside(t *testing.T) {
	task := parse(`{"tasks": [{"id": 1, "status": "done", "subtasks": [{"id": 1, "status": "pending"}]}]}`).Tasks[0]
	equal(t, "done, shelved", fmt.Sprint(task.Done, task.Shelved), "false true")
}

func TestAHeadingsTitleEndsWithItsLine(t *testing.T) {
	equal(t, "title", parse("### Task 1: Update the README\nAdd a section.").Tasks[0].Title, "Update the README")
}

func TestKindsInOtherToolsWords(t *testing.T) {
	for title, want := range map[string]string{
		"Contract test POST /api/users in tests/contract/test_users.py": "tests",
		"Integration test user interactions in tests/integration/":      "tests",
		"Run `openspec validate add-x --strict`":                        "check",
		"Run it to make sure it fails":                                  "check red",
		"Checkpoint: ensure that all tests pass":                        "check",
		"Checkpoint: save model weights every epoch":                    "code",
		"Update documentation that mentions the flag":                   "chore",
		"Create project structure per implementation plan":              "chore",
		"Refactor Same in same_test.go":                                 "chore",
		"Commit the changes":                                            "check",
		"Commit and push":                                               "manual",
		"Open a pull request":                                           "manual",
		"Deploy to production":                                          "manual",
		"Commit the transaction when the handler returns":               "code",
		"Open a pull request from the webhook handler":                  "code",
		"Add (optional) timeout to fetch":                               "code",
		"Add a timeout (optional)":                                      "code optional",
	} {
		task := parse("- [ ] T001 " + title).Tasks[0]
		got := []string{string(task.Kind)}
		if task.Test.MustFail {
			got = append(got, "red")
		}
		if task.Optional {
			got = append(got, "optional")
		}
		equal(t, title, strings.Join(got, " "), want)
	}
}

func TestAnUnknownEncodingIsNamed(t *testing.T) {
	d := parse("- [ ] 1.1 A\n- [ ] 1.2 \xb4\xe6\xb4\xa2").Diagnostics
	if len(d) != 1 || d[0].Code != "encoding" || d[0].Line != 2 {
		t.Errorf("got %v", d)
	}
}

func TestUTF16WithoutAMarkIsRefusedWithTheRemedy(t *testing.T) {
	for _, order := range []unicode.Endianness{unicode.LittleEndian, unicode.BigEndian} {
		for name := range samples {
			text, _ := unicode.UTF16(order, unicode.IgnoreBOM).NewEncoder().String(sample(t, name))
			equal(t, name, fmt.Sprint(specs.Parse(name, []byte(text)).Diagnostics), "["+name+":1: error: "+
				"the document begins with zero bytes, as UTF-16 without a byte-order mark does; save it as UTF-8 [encoding]]")
		}
	}
}

func TestATickKeepsInvalidBytesAfterAUTF8Mark(t *testing.T) {
	equal(t, "ticked", string(specs.Tick([]byte("\ufeff- [ ] 1. A \xb4"), "1")), "\ufeff- [x] 1. A \xb4")
}

func TestTheGraphFollowsChangesToTheTasks(t *testing.T) {
	s := parse("- [ ] 1. A\n- [ ] 2. B")
	s.Tasks[1].Edges = nil
	g, err := s.Graph()
	if err != nil {
		t.Fatal(err)
	}
	equal(t, "waves", fmt.Sprint(g.Waves()), "[[1 2]]")
}

func TestAPlanInUTF16WithoutAMarkIsFoundSoThatItsErrorIsShown(t *testing.T) {
	for _, order := range []unicode.Endianness{unicode.LittleEndian, unicode.BigEndian} {
		encode := func(text string) string {
			encoded, _ := unicode.UTF16(order, unicode.IgnoreBOM).NewEncoder().String(text)
			return encoded
		}
		root := t.TempDir()
		err := os.CopyFS(root, fstest.MapFS{
			"docs/plans/search.md":        {Data: []byte(encode(sample(t, "headings.md")))},
			"docs/plans/search-design.md": {Data: []byte(encode("# Design\n\nNotes are indexed.\n"))},
			"docs/plans/._search.md":      {Data: []byte("\x00\x05\x16\x07\x00\x02\x00\x00Mac OS X")},
			"tasks.yaml":                  {Data: []byte(encode(sample(t, "yaml.yaml")))},
		})
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, path := range specs.Find(root) {
			s, err := specs.Load(path)
			if err != nil {
				t.Fatal(err)
			}
			for _, d := range s.Diagnostics {
				got = append(got, filepath.Base(path)+" "+d.Code)
			}
			equal(t, path, s.Has(specs.Error), true)
		}
		equal(t, "found", strings.Join(got, ", "), "tasks.yaml encoding, search.md encoding")
	}
}
