package specs_test

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/loop/loop/specs"
)

// parse reads a document in which ´ stands for a backtick.
func parse(text string) *specs.Spec {
	return specs.Parse("calc/tasks.md", []byte(strings.ReplaceAll(text, "´", "`")))
}

// edges writes a plan as "1 2:1 3:1,2".
func edges(s *specs.Spec) string {
	var words []string
	for _, t := range s.Tasks {
		words = append(words, strings.TrimSuffix(t.ID+":"+strings.Join(t.DependsOn(), ","), ":"))
	}
	return strings.Join(words, " ")
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s:\n got %#v\nwant %#v", what, got, want)
	}
}

const fourTasks = "- [ ] 1. A\n- [ ] 2. B\n- [ ] 3. C\n- [ ] 4. D\n"

func TestTaskHeads(t *testing.T) {
	for head, want := range map[string]string{
		"- [ ] 1. Add the parser":                                "1|Add the parser|false",
		"* [X] 5a) Add it. Then more.":                           "5a|Add it|true",
		"- [x] **T1 — the words.** ´a.go´: more":                 "T1|the words|true",
		"- [ ] **2. Ship ´**glob´.** Copy it":                    "2|Ship `**glob`|false",
		"- [ ] 3. **Bold title.** Prose":                         "3|Bold title|false",
		"- [ ] **T4** — Plain title":                             "T4|Plain title|false",
		"- [-] Task 7: Wraps onto\n  a second line":              "7|Wraps onto a second line|false",
		"- [ ] 8. Tests: cover the parser":                       "8|Tests: cover the parser|false",
		"- [ ] 9. Short _Requirements:_ R1":                      "9|Short|false",
		"2. [ ] S3 upload, e.g. JSON":                            "2|S3 upload, e.g. JSON|false",
		"- [ ]4. Tight\n- [ ] 2.5 seconds at most":               "4|Tight|false",
		"## Review comments API\n- [ ] 1. List them":             "1|List them|false",
		"## Checkpoint storage\n- Disk\n  - [ ] 1. Save":         "1|Save|false",
		"### T1 — Parse\n1. [ ] a step\n## End\n- [ ] 1. Merged": "T1|Parse|false",
		"## T1 — Parent\n### T1.1 — Leaf":                        "T1.1|Leaf|false",
		"4. [ ] Numbered by its list":                            "4|Numbered by its list|false",
		"### T-1 — scaffold\n\nText.":                            "T-1|scaffold|false",
		"## 2. Transport\n\n*Depends on:* none":                  "2|Transport|false",
		"- Group\n  - [ ] 1.2 Under a plain item":                "1.2|Under a plain item|false",
		"´´´\n- [ ] 1. Example\n´´´\n> - [ ] 2. Q\n\n- [ ] 3. R": "3|R|false",
	} {
		s := parse(head)
		if len(s.Tasks) != 1 {
			t.Errorf("%q: %d tasks", head, len(s.Tasks))
			continue
		}
		equal(t, head, fmt.Sprintf("%s|%s|%t", s.Tasks[0].ID, s.Tasks[0].Title, s.Tasks[0].Done), want)
	}
}

func TestDependencyField(t *testing.T) {
	for field, want := range map[string]string{
		"  - _Depends on:_ 1, 2":                                                "1,2",
		"  - **Depends on:** T1 and task 3":                                     "1,3",
		"  *Requirements:* R1.4 · *Depends on:* T-2":                            "2",
		"  _Test: T1_ · _Depends: 3_":                                           "3",
		"  Done. Depends on: 1. _Test:_ M4":                                     "1",
		"  *(AC1)* — depends\n  on T1–T3.":                                      "1,2,3",
		"  - _Depends on:_ 1-2 — _Requirements:_ R3":                            "1,2",
		"  - depends ON： 1 to 3":                                                "1,2,3",
		"  - _Depends on:_ 1 (see 2), 3":                                        "1,3",
		"  - _Depends on:_ 1 — the parser, mostly; 2 — the lexer":               "1,2",
		"  - _Depends on:_ task 1 as well as 2 plus 3":                          "1,2,3",
		"  - _Depends on:_ (1, 2)":                                              "1,2",
		"  - After: 3\n  - Requires: Python 3.11":                               "3",
		"  - Depends on: 1 <!-- and 2 -->\n  - A limit (depends on 3 settings)": "1",
		"  - Depends on: 1\n  - [ ] a step\n    - Depends on: 9":                "1",
		"  - _Depends on:_ 2 — it makes this possible":                          "2",
		"  - _Depends on:_ 2..5":                                                "2,3,4",
		"  - _Depends on:_ all":                                                 "1,2,3,4",
		"  - _Depends on:_\n    - 1\n    - 4":                                   "1,4",
		"\n      _Depends on:_ 4":                                               "4",
		"  - _Depends on:_ none (unlike 1)":                                     "",
		"  - Depends on: —. _Test:_ M1":                                         "",
		"  - The cache depends on 3 files. _Depends:_ 1":                        "1",
		"  - Print ´Depends on: 3´.\n  - _Depends on:_ 1":                       "1",
	} {
		s := parse(fourTasks + "- [ ] 5. E\n" + field)
		equal(t, field, strings.Join(s.Tasks[4].DependsOn(), ","), want)
		equal(t, field, s.Diagnostics, nil)
	}
}

func TestOrder(t *testing.T) {
	mermaid := func(body string) string { return fourTasks + "\n´´´mermaid\nflowchart LR\n" + body + "\n´´´\n" }
	for doc, want := range map[string]string{
		fourTasks: "1 2:1 3:2 4:3",
		"- [ ] 1. A\n  - Depends on: all\n- [ ] 2. B\n- [ ] 3. C\n  - Depends on: 1\n- [ ] 4. D\n  - Depends on: all": "1:2 2 3:1 4:1,2,3",
		"## Layer A: base\n- [ ] 1. A\n- [ ] 2. B\n## Layer B\n- [ ] 3. C\n  - Depends on: Layer A":                   "1 2 3:1,2",
		"- [ ] 1. A\n- [ ] 10. B\n- [ ] 1a. C\n- [ ] 2. D\n- [ ] 3. E\n  - Depends on: 1–2":                           "1 10 1a 2 3:1,1a,2",
		mermaid("1 --> 2 --> 4; 1 -.-> 3"):                                                   "1 2:1 3:1 4:2",
		mermaid("T1 & T2 ==>|why| T3 -- then --> T4 %% T4 --> T1"):                           "1 2 3:1,2 4:3",
		mermaid("T9[\"1 · a [b] --> c\"] --> B(2 b):::hot\nB --- 3"):                         "1 2:1 3 4",
		mermaid("subgraph s[\"x\"]\n1\n2\nend\ns --> join((j))\njoin --> T4"):                "1 2 3 4:1,2",
		mermaid("task1 --needs--> X[\"2, 3: both\"] --> Y[D]"):                               "1 2:1 3:1 4:2,3",
		fourTasks + "\n## Order\n´´´\nCritical path: 1 → 2 → 4\nTask 1 → Task 2 ──► 4\n´´´":  "1 2:1 3 4:2",
		fourTasks + "\n## Dependencies\n\nGo 1.21 → 1.22\n## Order status API\n\nFrom 3 → 1": "1 2:1 3:2 4:3",
		fourTasks + "  - Depends on: all":                                                    "1 2:1 3:2 4:1,2,3",
		"## Layer A\n### Sub\n- [ ] 1. A\n## B\n- [ ] 2. B\n  - Depends on: Layer A":         "1 2:1",
		"### 1. A\n### 2. B\nDepends on: 1\n### 3. C":                                        "1 2:1 3",
		mermaid("client --> server"):                                                         "1 2:1 3:2 4:3",
		fourTasks + "\n## DAG\n\n´{1,2} → 3´; ´1 -> 4´ (and 4 → 1 is wrong)":                 "1 2 3:1,2 4:1",
		fourTasks + "\n## DAG\n\n´´´\n1 → 2\n  → 3\n{1..3} → 4\n´´´":                         "1 2:1 3:1 4:1,2,3",
		"> DAG: T1 → {T2, T3} → T4.\n\n" + fourTasks:                                         "1 2:1 3:1 4:2,3",
		fourTasks + "\n## Notes\n\nThe count goes 3 → 1.":                                    "1 2:1 3:2 4:3",
	} {
		s := parse(doc)
		equal(t, doc, edges(s), want)
		equal(t, doc, s.Diagnostics, nil)
	}
}

func TestEdgesRememberTheirOrigin(t *testing.T) {
	s := parse("- [ ] 1. A\n- [ ] 2. B\n- [ ] 3. C\n  - _Depends on:_ 2\n\n## DAG\n\n{1,2} → 3\n")
	equal(t, "edges", s.Tasks[2].Edges, []specs.Edge{{On: "1", Origin: specs.FromDiagram, Line: 8}, {On: "2", Origin: specs.FromField, Line: 4}})
}

func TestDiagnostics(t *testing.T) {
	chain := "- [ ] 1. A\n- [ ] 2. B\n  - Depends on: 1\n- [ ] 3. C\n  - Depends on: 2\n- [ ] 4. D\n  - Depends on: none\n\n## DAG\n\n"
	for doc, want := range map[string][]string{
		"- [ ] 1. A\n  - Depends on: 2\n- [ ] 2. B\n  - Depends on: 1, 12\n- [ ] 1.2 C\n  - Depends on: 1.2\n- [ ] 2. D": {
			"2 error cycle: dependency cycle: 1 → 2 → 1",
			"4 error unknown-id: task 2 depends on 12, which does not exist (did you mean 1.2?)",
			"6 error cycle: dependency cycle: 1.2 → 1.2",
			"7 error duplicate-id: the id 2 is used again (first on line 3)",
		},
		"# Notes\n\n## 1. Overview":                                                         {"1 error no-tasks: no tasks; write each"},
		"# Design\n\nProse.":                                                                {`1 error no-tasks: no tasks; write each as a box, as in "- [ ] 1. Title", or have them written with "loop draft calc/tasks.md"`},
		"---\ntype: design\n---\n# D":                                                       {"1 error no-tasks: no tasks: the front matter says"},
		"---\na: [\n---\n- [ ] 1. A":                                                        {"1 warning front-matter"},
		"- [ ] 1. A\n- [ ] tidy up":                                                         {"2 warning ignored-box"},
		"- [ ] 1. A\n  - [ ] a step\n  - [ ] 2. B":                                          {"3 warning nested-task: 2 is indented under task 1"},
		"- [ ] 1. A\n  - _Kind:_ epic":                                                      {"2 error unknown-kind"},
		"- [ ] 1. A\n  - Depends on: the parser":                                            {`2 error unknown-id: task 1 depends on "the parser"`},
		"- [ ] 1. A\n- [ ] 2. B\n  - Depends: 1, auth":                                      {"3 warning ignored-dependency"},
		"- [ ] 1. A\n- [] 2. B\n\n<details>\n- [ ] 3. C\n\n<!--\n- [ ] 4. D\n-->":           {"2 warning ignored-box", "5 warning ignored-box"},
		"- [ ] 1. A\n- [ ] T1. B":                                                           {"2 error duplicate-id"},
		"---\nstatus: [a]\n---\n- [ ] 1. A\n  - Kind: chore (docs)":                         nil,
		"- [ ] 1. A\n- [ ] 2. B\n- Depends on: 1":                                           {"3 warning ignored-dependency: this field is outside"},
		fourTasks + "  - Depends on: none, but after 2":                                     {"5 warning ignored-dependency: task 4 does not wait for 2"},
		fourTasks + "  - Depends on: 1 - 3 retries":                                         {"5 warning ignored-dependency: task 4 does not wait for 3"},
		fourTasks + "## Checkpoints\n- After tasks 1 and 7: look\n- After 30 minutes: stop": {"6 error unknown-id: a checkpoint follows task 7"},
		chain + "´´´\nparser → lexer\n´´´":                                                  {"12 warning ignored-dependency"},
		chain + "´´´mermaid\ngraph LR\nx --> y\n´´´":                                        {"12 warning ignored-dependency"},
		chain + "## Notes\nOff the critical path: 1 → 4":                                    nil,
		chain + "1 → 2 → 3; 1 → 3":                                                          nil,
		chain + "1 → 2 → 3 → 9":                                                             {"11 error unknown-id: the diagram names task 9"},
		chain + "1 → 2 → 3 → 4":                                                             {"11 warning diagram-mismatch: the diagram has task 4 wait for 3"},
		chain + "1 → {2, 3}":                                                                {"5 warning diagram-mismatch: task 3 depends on 2"},
		chain + "Critical path: ´1 → 2/4 → 3´.":                                             nil,
		chain + "Critical path: 1 → 3. It is short.":                                        {"11 warning critical-path-mismatch: the stated critical path has 2 tasks, but the longest chain has 3"},
		chain + "**Critical path:** 1 → 4 → 3":                                              {"11 warning critical-path-mismatch: the stated critical path is not a chain: 4 does not depend on 1"},
	} {
		var got []string
		for _, d := range parse(doc).Diagnostics {
			got = append(got, fmt.Sprintf("%d %s %s: %s", d.Line, d.Severity, d.Code, d.Message))
		}
		if !slices.EqualFunc(got, want, strings.HasPrefix) {
			t.Errorf("%q:\n got %q\nwant %q", doc, got, want)
		}
	}
}

func TestTestField(t *testing.T) {
	for field, want := range map[string]specs.Test{
		"´go test ./...´":                                 {Commands: []string{"go test ./..."}},
		"go test ./a/... -run TestA, then look":           {Commands: []string{"go test ./a/... -run TestA"}},
		"´T1/T8 — pytest -k \"a or\n    b\"´ (red→green)": {Commands: []string{`pytest -k "a or b"`}, Rows: []string{"T1", "T8"}},
		"´make test´, ´./check.sh´ (red: ´no such file´)": {Commands: []string{"make test", "./check.sh"}},
		"´pytest …::test_a´ and ´T2 — the whole matrix´":  {Rows: []string{"T2"}},
		"T1 tests/unit/test_a.py, test_b.py::test_x (why); T8 uv run pytest tests/security": {
			Commands: []string{"uv run pytest tests/security"},
			Paths:    []string{"tests/unit/test_a.py", "tests/unit/test_b.py::test_x"}, Rows: []string{"T1", "T8"},
		},
		"´go test ./a/´ (red)":                                                   {Commands: []string{"go test ./a/"}, MustFail: true},
		"make sure that ´Parse´ gives ´x = 1´":                                   {},
		"´go test .´ checks that ´git status´ is clean and ´rm -r x´ is refused": {Commands: []string{"go test ."}},
		"´tests/test_a.py´ asserts that ´tool purge´ asks":                       {Paths: []string{"tests/test_a.py"}},
		"´grep -r old .´ returns nothing; ´scripts/t.sh´ and ´tool check´":       {Commands: []string{"scripts/t.sh", "tool check"}},
		"unit tests (´go test .´); an empty name must fail":                      {Commands: []string{"go test ."}},
		"A=1 go test -timeout 30s ./... for ´Parse´; npm test -- parser":         {Commands: []string{"A=1 go test -timeout 30s ./...", "npm test -- parser"}},
		"run these:\n    - ´tool a´\n    - ´tool b´":                             {Commands: []string{"tool a", "tool b"}},
		"\n    ´´´\n    cd web\n    npm test\n    ´´´":                           {Commands: []string{"cd web && npm test"}},
		"\n    ´´´sh\n    for p in a b; do\n      t $p\n    done\n    ´´´":       {Commands: []string{"set -e\nfor p in a b; do\nt $p\ndone"}},
		"\n    ´´´go\n    func TestA() {}\n    ´´´":                              {},
		"make sure that it works":                                                {},
		"\n    ´´´sh\n    $ go vet .\n    ok\n    $ go test .\n    ´´´":          {Commands: []string{"go vet .", "go test ."}},
	} {
		got := parse("- [ ] 1. A\n  - _Test:_ " + field).Tasks[0].Test
		got.Text = ""
		equal(t, field, got, want)
	}
}

func TestKinds(t *testing.T) {
	for kind, tasks := range map[specs.Kind][]string{
		specs.Code: {
			"Add the function ´Double´", "Validate the input", "Run jobs in parallel", "Verify signatures", "Check for duplicates",
			"Add the parser and its tests", "Make the tests pass", "Add a test command", "Document store", "Manual override switch",
			"Verification: reject expired tokens", "Run checks and report results as JSON", "Full check mode for fsck", "Changelog generator",
			"README parser", "Docs endpoint", "Bump the retry counter", "Scaffold command", "Add license file validation", "Add unit test runner",
			"Support parametrized tests", "Get orders pending approval", "Manual review queue", "Add support for failing tests",
			"Lex\n  - _Test:_ none of the tests may break", "Evict\n  - _Test:_ new unit tests, plus markdownlint", "Limit\n  - _Test:_ it should fail with 429",
			"Verification codes by mail", "Run tests in a sandbox", "Refactor it\n  - _Kind:_ Code",
			"Parse package.json", "Checkpoint the journal", "Verify the token in auth.go", "Add a test mode", "Ensure ids are unique", "实现测试模式", "Create project pages",
			"Show errors in the dashboard", "Add a link to the Stripe dashboard", "Build: the parser", "Fix typo detection", "Rename files on upload",
			"Fix lint errors being reported twice", "Move the piece to a new square", "Run tests with a timeout", "Check quotas in the admin dashboard",
			"Run the tests with go test in GitHub Actions", "Run tests using jest instead of mocha", "Split the export into separate files",
			"Reformat source on save", "Update dependencies when a task is deleted", "Rename /users to /accounts",
			"Generate a link to the invoice in the Stripe customer portal", "Let users open the gallery and click through each photo",
		},
		specs.Tests: {
			"Write property test for sorting", "Unit test: an empty list", "Cover sorting in sort_test.go", "编写排序的单元测试", "並べ替えのテストを追加する", "Escribir pruebas para el orden",
			"Write the failing tests for ´Double´", "Add ´clear()´ tests for the cache", "Red: the gate", "Unit tests", "Pin it\n  - _Test:_ ´go test .´ (red)",
		},
		specs.Chore: {
			"Explain sorting in docs/sort.md", "Set up the project structure", "Configure linting", "Add the yaml dependency", "更新使用文档", "Documentar la API",
			"Document the flags", "Update the README", "Describe both in the README", "Refactor the parser", "Tidy\n  - _Test:_ n/a, no behaviour",
			"chore(deps): update zod", "Fix typos", "Resolve the clippy lint", "Release 1.2.0", "Improve parser performance",
			"Rename ´Same´ to ´Equal´", "Move the parser into its own package",
		},
		specs.Check: {
			"Checkpoint - 确保测试通过", "Ensure the old tests still pass", "Run ´npm run lint´", "运行全部测试", "Ejecutar todas las pruebas",
			"Verification", "Run the whole suite", "Verify that the tests fail", "Run the whole test suite with go test",
		},
		specs.Manual: {
			"手动测试登录", "Manually test on a phone", "Get the owner's sign-off", "Task: Conductor - User Manual Verification 'Sums'",
			"Enter the secrets in the hosting dashboard", "Add the environment variables in the Vercel dashboard",
			"Add DATABASE_URL to the Vercel dashboard", "In the Supabase dashboard, enable RLS", "Create an OAuth client in the Google Cloud Console",
		},
	} {
		for _, task := range tasks {
			equal(t, task, parse("- [ ] 1. " + task).Tasks[0].Kind, kind)
		}
	}
}

func TestCommandsThatATaskSaysMustPass(t *testing.T) {
	for text, want := range map[string]string{
		"Add it\n  - Make ´go vet ./... && go build ./cmd´ succeed":                                      "go vet ./... && go build ./cmd",
		"Update the README\n  - ´npm run lint´ and ´npm test´ still pass.":                               "npm run lint; npm test",
		"Add it. Run ´cargo clippy´. Describe ´cargo test´":                                              "cargo clippy",
		"Write failing tests\n  - ´ruff check .´ and ´pytest -q´ pass":                                   "ruff check .",
		"Add it\n  - _Test:_ ´go test .´ passes":                                                         "",
		"Add it\n  - All tests pass: ´npm test´\n  - The code must pass ´npm run lint´":                  "npm test; npm run lint",
		"Add it\n  - No errors from ´tsc --noEmit´; keep ´make test´ green":                              "tsc --noEmit; make test",
		"Add it\n  - Make sure ´npm test´ passes, and fix it if it fails":                                "npm test",
		"Add it\n  - Ensure these pass:\n    - ´go vet .´\n    - ´go test .´\n  - Describe ´go build .´": "go vet .; go test .",
		"Add it\n  - Run ´npm run build´ in ´web/´":                                                      "cd web && npm run build",
		"Add it\n  - Run ´npm run build´ in the web folder":                                              "",
		"Add it\n  - ´go test ./a´ will pass after task 2":                                               "",
		"Add it\n  - Remove the ´make lint´ target, which always passes":                                 "",
		"Add it\n  - Run ´go build ./...´ to see the compile error":                                      "",
		"Add it\n  - Optional: ´npm run test:e2e´ passes with a live database":                           "",
		"Add it\n  - Pass the flag to ´go test -v´":                                                      "",
		"Add it\n  - ´npm run build´ does not pass yet":                                                  "",
		"Add it\n  - Run: ´npm run build´\n  Expected: FAIL":                                             "",
		"Add it\n  - ´npm publish´ succeeds":                                                             "",
		"Add it\n  ´´´\n  Check that ´make lint´ passes\n  ´´´":                                          "",
	} {
		equal(t, text, strings.Join(parse("- [ ] 1. " + text).Tasks[0].Test.Checks, "; "), want)
	}
}

func TestTheEndOfALongerWordIsNotALabel(t *testing.T) {
	spec := parse("- [ ] 1. Bump zod\n  - updated-dependencies: zod\n")
	equal(t, "has errors", spec.Has(specs.Error), false)
}

const pastedPage = `shop

Tasks: Check-out 

There are 3 tasks in two layers.

Layer A: money 

  • [x] 1. Prices
    • Depends on: none
    • Requirements: R1.1–1.3, NFR2; abuse cases 1, 2
    • Test: T1 tests/test_price.py
  • [ ] 2. Tax
    • Depends on: none

Layer B: pages 

  • [ ] 3. Basket
    • Depends on: 1–2

Checkpoints 

  • After each task: uv run pre-commit run --files <changed> (all hooks).
  • After Layer A (task 2): uv run pytest tests/money. It must pass.
  • After task 3: a look at the page.
  • Before merging: make check
`

func TestPastedPage(t *testing.T) {
	s := parse(pastedPage)
	equal(t, "indented further", edges(parse(strings.ReplaceAll(pastedPage, "  •", "      •"))), edges(s))
	equal(t, "title", s.Title, "Check-out")
	equal(t, "edges", edges(s), "1 2 3:1,2")
	equal(t, "groups", []string{s.Tasks[1].Group, s.Tasks[2].Group}, []string{"Layer A: money", "Layer B: pages"})
	equal(t, "line", s.Tasks[2].Line, 18)
	equal(t, "requirements", s.Tasks[0].Requirements, []string{"R1.1", "R1.2", "R1.3", "NFR2", "abuse case 1", "abuse case 2"})
	equal(t, "checkpoints", summarise(s.Checkpoints), []string{
		`23 true [] ["uv run pre-commit run --files <changed>"]`, `24 false [1 2] ["uv run pytest tests/money"]`, `25 false [3] []`, `26 false [] ["make check"]`,
	})
}

func summarise(checkpoints []specs.Checkpoint) []string {
	var lines []string
	for _, c := range checkpoints {
		lines = append(lines, fmt.Sprintf("%d %t %v %q", c.Line, c.Each, c.After, c.Commands))
	}
	return lines
}

func TestCheckpointsInProseAndTables(t *testing.T) {
	s := parse(fourTasks + "\n## Checkpoints\n\nAfter tasks 1–2 run ´make test´;\nafter 3 and 4 run ´make lint´.\n\n| After | Run |\n|--|--|\n| T4 | ´make check´ |\n")
	equal(t, "checkpoints", summarise(s.Checkpoints), []string{`8 false [1 2] ["make test"]`, `9 false [3 4] ["make lint"]`, `13 false [4] ["make check"]`})
}

func write(t *testing.T, root string, files map[string]string) {
	t.Helper()
	for name, text := range files {
		path := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func TestLoadQuotesWhatATaskCites(t *testing.T) {
	root := t.TempDir()
	write(t, root, map[string]string{
		"calc/tasks.md": "- [ ] 1. A, as in design § Error handling and design C2\n  - _Requirements:_ R1.2, R2, R9; abuse case 1\n",
		"calc/requirements.md": "### Requirement 1 — sums\n\n#### Acceptance criteria\n\n1. one\n2. two\n   more\n\n### R2 — all\n\n1. whole\n\n" +
			"## Security\n\n- **Abuse cases:**\n  1. huge input\n",
		"calc/design.md": "# D\n\n## Errors\n\nno\n\n## Error handling\n\n```\n# code\n```\n\n## C2 — the parser\n\nyes\n\n## C20 — other\n\nno\n",
	})
	s, err := specs.Load(filepath.Join(root, "calc"))
	if err != nil {
		t.Fatal(err)
	}
	equal(t, "cited", s.Tasks[0].Cited, []specs.Excerpt{
		{Source: "requirements.md, R1.2", Text: "2. two\n   more"},
		{Source: "requirements.md, R2", Text: "### R2 — all\n\n1. whole"},
		{Source: "requirements.md, abuse case 1", Text: "1. huge input"},
		{Source: "design.md, Error handling", Text: "## Error handling\n\n```\n# code\n```"},
		{Source: "design.md, C2 — the parser", Text: "## C2 — the parser\n\nyes"},
	})
}

func TestFindAndNames(t *testing.T) {
	root := filepath.Join(t.TempDir(), "shop")
	write(t, root, map[string]string{"TASKS.md": "", "docs/specs/a/tasks.md": "", "docs/specs/b/design.md": "", "specs/c/tasks.md": "", "plan.md": ""})
	var names []string
	for _, path := range append(specs.Find(root), filepath.Join(root, "plan.md")) {
		s, err := specs.Load(path)
		if err != nil {
			t.Fatal(err)
		}
		names = append(names, s.Name)
	}
	equal(t, "names", names, []string{"shop", "a", "c", "plan"})
	if _, err := specs.Load(filepath.Join(root, "docs/specs/b")); err == nil || !strings.Contains(err.Error(), "has no tasks.md") {
		t.Errorf("a folder without tasks: %v", err)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(pastedPage)
	f.Add("---\ntype: tasks\n---\n- [ ] **T1 — a.** _Depends: all_ · _Test: `a b`_\n### T-2\n```mermaid\ngraph\nT1[a]-->T2\n```\n## DAG\n1 → {2}\n")
	f.Fuzz(func(t *testing.T, text string) {
		s := specs.Parse("tasks.md", []byte(text))
		if _, err := s.Graph(); err != nil && !s.Has(specs.Error) {
			t.Errorf("no diagnostic for %v", err)
		}
		if ticked := specs.Tick([]byte(text), "1", "T1"); len(ticked) != len(text) {
			t.Error("a tick changed the length")
		}
	})
}
