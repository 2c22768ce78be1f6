package specs_test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/loop/loop/specs"
)

type documents map[string]string

// chain is a spec without holes.
var chain = documents{
	"requirements.md": `# Requirements
### Requirement 1 — sums
1. WHEN two numbers are added THEN the system SHALL
   return their sum.
2. IF the sum overflows THEN the system SHALL fail.
### Requirement 2 — input
1. The system SHALL read decimal numbers.
## Non-functional requirements
1. It needs no network.
## Security considerations
- **Abuse cases (EARS):**
  1. WHEN the input is endless THEN the system SHALL stop reading.
  2. WHEN the input holds an escape code THEN the system SHALL not print it.
- **Fail closed.** Always.
`,
	"design.md": "# Design\n## Overflow\nChecked.\n## Security design\n- **D3 — limits.** 1 MB.\n",
	"testing-plan.md": `# Testing plan
## Test matrix
| # | Type | Applies? | Scope | Where it runs |
|---|---|---|---|---|
| T1 | Unit | yes | sums | ´go test ./sum/ ./read/´ |
| T2 | Integration | yes | the command | ´go test ./features/´ |
| T3 | Security / abuse case | yes | hostile input | in T1 and T2 |
| T4 | Load | n/a — nothing is hot | | |

## Scenarios & requirement trace
| Row | Requirement(s) | Scenario / case |
|---|---|---|
| T1 | R1.2 | the largest number, plus one |
| T2 | R1.1, R2.1 | ´Scenario: Two and two´ · ´Scenario: A leading zero´ |
| T3 | abuse cases 1–2 | Scenario: Hostile input |

## Verification activities
- [ ] T1, T2 — both suites
`,
	"tasks.md": `- [ ] 1. Add, as in design § Overflow
  - _Requirements:_ R1
  - _Test:_ T1 sum/sum_test.go
- [ ] 2. Read
  - _Requirements:_ R2.1
  - _Test:_ T2 ´Scenario: A leading zero´
- [ ] 3. Verification: execute the testing plan
  - _Requirements:_ all
`,
}

// with returns the documents after some replacements, each a name, an old text and a new one.
func (d documents) with(t *testing.T, edits ...string) documents {
	t.Helper()
	d = maps.Clone(d)
	for ; len(edits) > 0; edits = edits[3:] {
		if !strings.Contains(d[edits[0]], edits[1]) {
			t.Fatalf("%s lacks %q", edits[0], edits[1])
		}
		d[edits[0]] = strings.Replace(d[edits[0]], edits[1], edits[2], 1)
	}
	return d
}

func (d documents) folder(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range d {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(strings.ReplaceAll(text, "´", "`")), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func (d documents) load(t *testing.T) *specs.Spec {
	t.Helper()
	s, err := specs.Load(d.folder(t))
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestRequirementsAreListed(t *testing.T) {
	var got []string
	for _, r := range chain.load(t).Requirements {
		got = append(got, fmt.Sprintf("%d %s %.56s", r.Line, r.ID, r.Text))
	}
	equal(t, "requirements", got, []string{
		"3 R1.1 WHEN two numbers are added THEN the system SHALL return ",
		"5 R1.2 IF the sum overflows THEN the system SHALL fail.",
		"7 R2.1 The system SHALL read decimal numbers.",
		"9 NFR1 It needs no network.",
		"12 abuse case 1 WHEN the input is endless THEN the system SHALL stop rea",
		"13 abuse case 2 WHEN the input holds an escape code THEN the system SHAL",
	})
}

func TestWaysOfNumberingRequirements(t *testing.T) {
	for text, want := range map[string]string{
		"### Requirement 1\n1.1 WHEN a\nTHEN b\n1.2 It SHALL c":        "R1.1 WHEN a THEN b; R1.2 It SHALL c",
		"### Requirement 1\n- a remark\n- It SHALL a\n- WHEN b THEN c": "R1.1 It SHALL a; R1.2 WHEN b THEN c",
		"## Current Behavior\n1.1 WHEN a\n## Expected\n2.1 WHEN b":     "R2.1 WHEN b",
		"- **REQ-001**: a\n- **FR-002** b\n\n1.5 seconds is long":      "R1 a; FR2 b",
		"| Id | Text |\n|-|-|\n| R1 | a |":                             "R1 a",
		"## Abuse cases\n- None: this is a tool that takes no input":   "",
	} {
		var got []string
		for _, r := range (documents{"tasks.md": "- [ ] 1. A", "requirements.md": text}).load(t).Requirements {
			got = append(got, r.ID+" "+r.Text)
		}
		equal(t, text, strings.Join(got, "; "), want)
	}
}

func TestAScenarioIsPlannedWhereverItStands(t *testing.T) {
	const matrix = "| # | Type | Scope | Where |\n|-|-|-|-|\n| T1 | Unit | %s | ´make a´ |\n\n%s"
	for _, plan := range []string{
		fmt.Sprintf(matrix, "R1.1: ´Scenario: A´", "| # | Kind | Mitigation |\n|-|-|-|\n| 1 | Risk | none |"),
		fmt.Sprintf(matrix, "", "| Requirement | Row | Test |\n|-|-|-|\n| 1.1 | T1 | ´Scenario: A´ |"),
		fmt.Sprintf(matrix, "", "| # | Type | Row | Requirement | Scenario |\n|-|-|-|-|-|\n| S1 | Unit | T1 | R1.1 | A |"),
		fmt.Sprintf(matrix, "", "- T1, R1.1: ´Scenario: A´"),
	} {
		p := documents{"tasks.md": "- [ ] 1. A", "testing-plan.md": plan}.load(t).Testing
		c := append(p.Cases, specs.Case{})[0]
		equal(t, plan, fmt.Sprintf("%d %d %s %s %t %s", len(p.Rows), len(p.Cases), c.Rows, c.Requirements, c.Scenario, c.Title), "1 1 [T1] [R1.1] true A")
	}
}

func TestRows(t *testing.T) {
	const head = "| # | Type | Applies? | Scope | Where it runs |\n|:-|-|-|-|-:|\n| T9 | Unit | yes | | ´make nine´ |\n"
	for row, want := range map[string]string{
		"Unit | yes | | ´go test .´, then ´make lint´":                   "[go test . make lint]",
		"Unit | **Yes**, partly | | ´make test´ (´tests/test_a.py´)":     "[make test]",
		"Unit | yes | | ´sh t.sh \\| grep ok´":                           "[sh t.sh | grep ok]",
		"Unit | yes | | ´sh t.sh | grep ok´":                             "[sh t.sh | grep ok]",
		"Unit | yes | | covered by T9":                                   "[make nine]",
		"Unit | yes | | in T1":                                           "[] manual",
		"Unit | yes | | asserted in T9 + manual read-through":            "[make nine] manual",
		"Unit | yes | | ´go test ./manual/´":                             "[go test ./manual/]",
		"UI | yes | | ´cd ui && bun run dev´, driven in a browser":       "[] manual",
		"Manual exploratory | yes | | ´make run´ and look":               "[] manual",
		"Docs: the manual | yes | | ´make docs´":                         "[make docs]",
		"Security | yes | | ´rg -n lag src´ — must return nothing":       "[] manual",
		"Unit | yes | | ´pytest <file>´":                                 "[] manual",
		"Unit | yes | |\n\n## Activities\n- [ ] T1 — ´make one´":         "[make one]",
		"Load | n/a — nothing is hot | | ´make load´":                    "[] n/a: nothing is hot",
		"Load | N/A | nothing is hot |":                                  "[] n/a: nothing is hot",
		"Unit | yes | | ´sh a.sh´ for the API, ´Rscript b.R´ for the UI": "[sh a.sh Rscript b.R]",
		"Unit | yes | | ´make a´ and ´phpunit´":                          "[make a phpunit]",
		"Unit | yes | | ´make a´ (and ´make b´)":                         "[make a] manual",
		"Unit | yes | | ´make a´, ´mvn test -Dtest=<class>´":             "[make a] manual",
		"Unit | yes | | ´make a´ + the usual validation step":            "[make a] manual",
		"Unit | yes | | ´make a´, then check by eye":                     "[make a] manual",
		"Unit | yes | | ´make a´, no manual step":                        "[make a]",
		"Unit | manual | | ´make a´":                                     "[make a] manual",
		"Unit | no-regression only | | go test ./a/":                     "[go test ./a/]",
		"Unit | yes | | ´ci.yml´":                                        "[] manual",
		"Unit | yes | | in T8 |\n| T8 | Unit | yes | | in T9":            "[make nine]",
		"Load | deferred — later | | ´make a´":                           "[] n/a: later",
		"Load | n/a | latency |":                                         "[] n/a: ",
		"Load | no | |":                                                  "[] n/a: ",
		"Load | not applicable: none | |":                                "[] n/a: none",
	} {
		r := documents{"tasks.md": "- [ ] 1. A", "testing-plan.md": head + "| **T1** | " + row}.load(t).Testing.Rows[1]
		got := fmt.Sprint(r.Commands)
		if r.Manual {
			got += " manual"
		}
		if !r.Applies {
			got += " n/a: " + r.Reason
		}
		equal(t, row, r.ID+got, "T1"+want)
	}
}

func TestCases(t *testing.T) {
	var got []string
	for _, c := range chain.load(t).Testing.Cases {
		got = append(got, fmt.Sprint(c.Rows, c.Requirements, c.Scenario, " ", c.Title))
	}
	equal(t, "cases", got, []string{
		"[T1] [R1.2] false the largest number, plus one", "[T2] [R1.1 R2.1] true Two and two",
		"[T2] [R1.1 R2.1] true A leading zero", "[T3] [abuse case 1 abuse case 2] true Hostile input",
	})
}

func TestATasksRowsAndScenarios(t *testing.T) {
	for field, want := range map[string]string{
		"T2":                              `[T2] [] [] [go test ./features/] []`,
		"T1–T2, T4":                       `[T1 T2 T4] [] [] [go test ./sum/ ./read/ go test ./features/] []`,
		"T1 — ´go test ./sum/´":           `[T1] [go test ./sum/] [] [] []`,
		"T1b sum/sum_test.go":             `[T1] [] [sum/sum_test.go] [go test ./sum/ ./read/] []`,
		"T2 Scenario: A, B; T1":           `[T2 T1] [] [] [go test ./features/ go test ./sum/ ./read/] ["A, B"]`,
		"Scenario: A, Scenario: go test.": `[] [] [] [] ["A" "go test"]`,
		"a.feature (Scenario: A (T1); …)": `[] [] [a.feature] [] ["A (T1)"]`,
		"Scenario: A (R1.1); Scenario: B — red first": `[] [] [] [] ["A" "B"]`,
		"´Scenario: Two and two´":                     `[] [] [] [go test ./features/] ["Two and two"]`,
		`Scenario: "Quoted"`:                          `[] [] [] [] ["Quoted"]`,
	} {
		test := chain.with(t, "tasks.md", "T1 sum/sum_test.go", field).load(t).Tasks[0].Test
		equal(t, field, fmt.Sprintf("%s %s %s %s %q", test.Rows, test.Commands, test.Paths, test.RowCommands, test.Scenarios), want)
	}
}

func TestACheckMayRunThePlan(t *testing.T) {
	for task, want := range map[string]bool{
		"Verification: execute the testing plan":     true,
		"Verification\n  - Run ´testing-plan.md´":    true,
		"Verification\n  - _Test:_ ´loop verify -y´": true,
		"Verification":                                 true,
		"Verification\n  - _Test:_ T1":                 false,
		"Run the full suite":                           false,
		"Add a parser for the testing plan and run it": false,
	} {
		test := chain.with(t, "tasks.md", "Verification: execute the testing plan", task).load(t).Tasks[2].Test
		equal(t, task, fmt.Sprint(test.RunsPlan, test.Commands), fmt.Sprint(want, []string{}))
	}
}

func TestHolesInTheTrace(t *testing.T) {
	const tasks, plan, requirements = "tasks.md", "testing-plan.md", "requirements.md"
	for name, c := range map[string]struct {
		edits []string
		want  string
	}{
		"none":                   {},
		"uncovered":              {[]string{requirements, "numbers.\n", "numbers.\n2. Hex too.\n3. And octal.\n"}, "requirements.md:8 uncovered-requirement R2.2, R2.3"},
		"covered through a row":  {[]string{tasks, "_Requirements:_ R1\n", "_Requirements:_ R1.1\n"}, ""},
		"covered by all":         {[]string{requirements, "numbers.\n", "numbers.\n2. Hex too.\n", tasks, "R2.1", "all"}, ""},
		"no task cites any":      {[]string{requirements, "numbers.\n", "numbers.\n2. Hex too.\n", tasks, " R1\n", "\n", tasks, " R2.1", ""}, ""},
		"withdrawn":              {[]string{requirements, "numbers.\n", "numbers.\n2. ~~Hex too.~~\n#### Open questions\n3. Octal?\n## Out of scope\nR3 buckets\n"}, ""},
		"a wide range":           {[]string{requirements, "numbers.\n", "numbers.\n2. Hex too.\n", tasks, "R2.1", "R1.1 to R2.2"}, ""},
		"a design field":         {[]string{tasks, "  - _Requirements:_ R1\n", "  - _Design:_ Caching layer\n  - _Requirements:_ R1\n"}, `tasks.md:1 unknown-section "Caching layer"`},
		"unknown in a task":      {[]string{tasks, "R2.1", "R2.1, R2.2, R7"}, "tasks.md:5 unknown-requirement R2.2, R7"},
		"unknown in the trace":   {[]string{plan, "R1.2", "R1.2, abuse case 3"}, "testing-plan.md:13 unknown-requirement abuse case 3"},
		"another issue's":        {[]string{tasks, "R2.1", "R2.1, FR4 of the ticket"}, ""},
		"unknown section":        {[]string{tasks, "§ Overflow", "§ Rounding rules."}, `tasks.md:1 unknown-section "Rounding rules"`},
		"a section in short":     {[]string{tasks, "§ Overflow", "§Security, and design D3"}, ""},
		"another document's":     {[]string{tasks, "design § Overflow", "´guide.md´ § Rounding"}, ""},
		"unknown row":            {[]string{tasks, "T1 sum", "T1, T7 sum"}, "tasks.md:3 unknown-row T7"},
		"unknown row of a case":  {[]string{plan, "| T1 | R1.2", "| T8 | R1.2"}, "testing-plan.md:13 unknown-row T8"},
		"unknown row of a box":   {[]string{plan, "T1, T2 —", "T1, T5 —"}, "testing-plan.md:18 unknown-row T5"},
		"no reason":              {[]string{plan, " — nothing is hot", ""}, "testing-plan.md:8 no-reason T4"},
		"one abuse case":         {[]string{plan, "cases 1–2", "case 2"}, "requirements.md:12 untested-abuse-case abuse case 1"},
		"a task tests it":        {[]string{plan, "cases 1–2", "case 2", tasks, "R2.1", "R2.1, abuse case 1"}, ""},
		"a row is for them all":  {[]string{plan, "abuse cases 1–2", "—"}, ""},
		"the row does not apply": {[]string{plan, "yes | hostile", "n/a: later | hostile"}, "requirements.md:12 untested-abuse-case abuse case 1, abuse case 2"},
		"a row twice":            {[]string{plan, "| T4 |", "| T2 |"}, "testing-plan.md:8 duplicate-row T2"},
		"no matrix":              {[]string{plan, "| # | Type | Applies? | Scope | Where it runs |\n|---|---|---|---|---|", ""}, "testing-plan.md:1 no-matrix table"},
	} {
		var got string
		for _, d := range chain.with(t, c.edits...).load(t).Diagnostics {
			got += fmt.Sprintf("%s:%d %s ", filepath.Base(d.File), d.Line, d.Code)
			if subject, found := strings.CutPrefix(c.want, got); found && strings.Contains(d.Message, subject) {
				got += subject
			} else {
				got += d.Message
			}
		}
		equal(t, name, got, c.want)
	}
}

func TestATestingPlanNeedsNoTasks(t *testing.T) {
	early := maps.Clone(chain)
	delete(early, "tasks.md")
	for _, path := range []string{early.folder(t), filepath.Join(chain.folder(t), "testing-plan.md")} {
		s, err := specs.LoadTesting(path)
		if err != nil || len(s.Diagnostics) > 0 || len(s.Testing.Rows) != 4 {
			t.Errorf("%s: %v, %v", path, s, err)
		}
	}
	if _, err := specs.LoadTesting(documents{"tasks.md": "- [ ] 1. A"}.folder(t)); err == nil || !strings.Contains(err.Error(), "no testing-plan.md") {
		t.Errorf("without a plan: %v", err)
	}
}

func TestACheckpointsCommands(t *testing.T) {
	for text, want := range map[string]string{
		"**After task 1:** ´test -f A´":               "[test -f A]",
		"_After task 1_ — **run** ´test -f A´":        "[test -f A]",
		"After task 1 — ´test -f A´":                  "[test -f A]",
		"After **task 1**, ´test -f A´ must pass":     "[test -f A]",
		"After Layer A (task 1) → ´test -f A´":        "[test -f A]",
		"After task 1 (´make test´ green)":            "[make test]",
		"After each task: ´lint <changed>´":           "[lint <changed>]",
		"After task 1: ´lint <file>´":                 "[]",
		"After task 1: ´make test´ is red":            "[]",
		"After task 1: ´make test´, red to green":     "[make test]",
		"After task 1: see that ´rm -r x´ asks first": "[]",
	} {
		equal(t, text, fmt.Sprint(parse("- [ ] 1. A\n\n## Checkpoints\n\n- " + text).Checkpoints[0].Commands), want)
	}
}
