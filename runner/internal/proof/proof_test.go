package proof

import (
	"slices"
	"strings"
	"testing"

	"github.com/loop/loop/runner/internal/toolchain/results"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

var rules = Rules{
	Document: "test/tasks.md", Suite: []string{"go test ./..."}, TestFiles: []string{"**/*.want"},
	Baseline: state.Baseline{Failing: []string{"p::TestOld", "oldpackage"}},
}

// ran makes a report of words such as "TestA:failed".
func ran(tests string, faults ...results.Fault) results.Reports {
	r := results.Report{Command: "go test", Runner: "go test", Faults: faults}
	for word := range strings.FieldsSeq(tests) {
		name, outcome, _ := strings.Cut(word, ":")
		r.Tests = append(r.Tests, results.Test{ID: "p::" + name, Name: name, Outcome: results.Outcome(outcome)})
	}
	return results.Reports{r}
}

func exited(command string) results.Reports {
	return results.Reports{{Command: command, Faults: []results.Fault{{Kind: results.Exited, Summary: "it exits"}}}}
}

var written = []File{{Path: "a_test.go", Before: []byte("func TestSlow()"), After: []byte("func TestSlow() func TestA() func TestB()")}}

func reasonOf(r *state.Refusal) string {
	if r == nil {
		return ""
	}
	return r.Reason
}

func TestRed(t *testing.T) {
	fault := func(kind results.FaultKind, id, module string) results.Reports {
		return ran("", results.Fault{Kind: kind, ID: id, Module: module, Summary: "why"})
	}
	script := specs.Task{Test: specs.Test{Commands: []string{"sh t.sh"}}}
	for name, c := range map[string]struct {
		RedClaim
		want string // how it is red, or the start of the refusal
	}{
		"assertion":                   {RedClaim{Files: written, Reports: ran("TestA:failed TestOld:failed")}, "assertion p::TestA"},
		"missing symbol":              {RedClaim{Files: written, Reports: fault(results.Unbuilt, "p", "")}, "build"},
		"module that is to come":      {RedClaim{Files: written, Paths: []string{"src/calc.py"}, Reports: fault(results.MissingModule, "p", "calc")}, "build"},
		"library":                     {RedClaim{Files: written, Reports: fault(results.MissingModule, "p", "numpy")}, "the tests import numpy"},
		"syntax error":                {RedClaim{Files: written, Reports: fault(results.Broken, "p", "")}, "that is not a failing test"},
		"time-out":                    {RedClaim{Files: written, Reports: fault(results.TimedOut, "p", "")}, "that is not a failing test"},
		"no tests ran":                {RedClaim{Files: written, Reports: fault(results.NoTests, "p", "")}, "that is not a failing test"},
		"passes":                      {RedClaim{Files: written, Reports: ran("TestA:passed")}, "the tests pass without"},
		"skips":                       {RedClaim{Files: written, Reports: ran("TestA:skipped")}, "the tests pass without"},
		"an old failure":              {RedClaim{Files: written, Reports: ran("TestA:passed TestOld:failed")}, "the tests pass without"},
		"an old broken package":       {RedClaim{Files: written, Reports: fault(results.Unbuilt, "oldpackage", "")}, "the tests pass without"},
		"an old failure, named":       {RedClaim{Task: specs.Task{Text: "Mend TestOld"}, Reports: ran("TestOld:failed")}, "assertion p::TestOld"},
		"an old failure, singled out": {RedClaim{Named: []File{{Path: "a_test.go", After: []byte("func TestOld(")}}, Reports: ran("TestOld:failed")}, "assertion p::TestOld"},
		"exit status":                 {RedClaim{Files: written, Reports: exited("make test")}, "exit-status"},
		"exit status, idle":           {RedClaim{Reports: exited("make test")}, "no test was written"},
		"only a linter fails":         {RedClaim{Files: written, Reports: append(ran("TestA:passed"), exited("make lint")...)}, "the tests pass without"},
		"a script that is there":      {RedClaim{Task: script, Named: []File{{Path: "t.sh"}}, Paths: []string{"t.sh"}, Reports: exited("sh t.sh")}, "exit-status"},
		"a script that is absent":     {RedClaim{Task: script, Files: written, Reports: exited("sh t.sh")}, "t.sh, which the task's test runs, was not written"},
	} {
		red, refusal := rules.Red(c.RedClaim)
		got := strings.TrimSpace(string(red.By) + " " + strings.Join(red.Tests, " "))
		if refusal != nil {
			got = refusal.Reason[:min(len(refusal.Reason), len(c.want))]
		}
		if got != c.want {
			t.Errorf("%s: got %q (%s), want %q", name, got, reasonOf(refusal), c.want)
		}
	}
}

func TestGreen(t *testing.T) {
	for _, c := range []struct {
		tests string
		named bool // red named TestA; else it was a build error
		want  string
	}{
		{"TestA:passed TestOld:failed", true, ""},
		{"TestA:failed", true, "TestA fails"},
		{"TestA:skipped", true, "TestA is skipped, and must pass"},
		{"TestB:passed", true, "TestA did not run, and must pass"},
		{"TestA:passed TestOther:failed", true, "TestOther fails"},
		{"TestA:passed TestSlow:skipped", false, ""},
		{"TestA:passed TestSlow:passed", false, ""},
		{"TestA:passed TestB:skipped", false, "TestB is skipped, and must pass"},
		{"TestOther:passed", false, "none of the task's tests ran"},
	} {
		var red []string
		if c.named {
			red = []string{"p::TestA"}
		}
		passed, refusal := rules.Green(ran(c.tests), red, written, !c.named)
		if reasonOf(refusal) != c.want || refusal == nil && !slices.Equal(passed, []string{"p::TestA"}) {
			t.Errorf("%s: got %v and %q, want %q", c.tests, passed, reasonOf(refusal), c.want)
		}
	}
}

func TestBaselineTellsAYoungProjectFromABrokenEnvironment(t *testing.T) {
	missing := func(name string) results.Fault {
		module, _, _ := strings.Cut(name, ".")
		return results.Fault{Kind: results.MissingModule, Module: module, WholeModule: name == module}
	}
	for name, c := range map[string]struct {
		reports results.Reports
		goesOn  bool
	}{
		"no tests yet":          {ran("", results.Fault{Kind: results.NoTests}), true},
		"one broken package":    {ran("TestA:passed", results.Fault{Kind: results.Broken}), true},
		"nothing builds":        {ran("", results.Fault{Kind: results.Broken}), false},
		"a module to come":      {ran("", missing("shapes")), true},
		"a part of one to come": {ran("", missing("calc.sums")), true},
		"its own, not set up":   {ran("", missing("calc")), false},
		"a library":             {ran("", missing("numpy")), false},
	} {
		if _, refusal := Baseline(c.reports, []specs.Task{{Text: "Add shapes to calc"}}, []string{"src/calc"}); (refusal == nil) != c.goesOn {
			t.Errorf("%s: %q", name, reasonOf(refusal))
		}
	}
}

func TestBaselineTellsAWrongPathFromTestsToCome(t *testing.T) {
	for name, c := range map[string]struct {
		missing, file string
		goesOn        bool
	}{
		"the project has no tests": {"test", "calc.py", true},
		"a task is to write them":  {"./tests/shapes/", "tests/test_calc.py", true},
		"it names only the folder": {"e2e", "tests/test_calc.py", true},
		"it names only the file":   {"../tests/test_round.py", "tests/test_calc.py", true},
		"they are elsewhere":       {"test", "tests/test_calc.py", false},
	} {
		reports := ran("", results.Fault{Kind: results.NoTests})
		reports[0].MissingPath = c.missing
		_, refusal := Baseline(reports, []specs.Task{{Text: "Add a test to tests/shapes/test_square.py, `e2e/` and test_round.py"}}, []string{c.file})
		if (refusal == nil) != c.goesOn {
			t.Errorf("%s: %q", name, reasonOf(refusal))
		}
	}
}

func TestBaselineAllowsAMissingPathBesideTestsThatRan(t *testing.T) {
	reports := ran("TestA:passed")
	reports[0].MissingPath = "tests/local"
	if _, refusal := Baseline(reports, nil, []string{"tests/test_calc.py"}); refusal != nil {
		t.Error(refusal.Reason)
	}
}

func TestOldFailuresDoNotCarryAChore(t *testing.T) {
	for _, c := range []struct {
		text    string
		reports results.Reports
		want    string
	}{
		{"Tidy", ran("TestA:passed TestOld:failed"), ""},
		{"Mend TestOld", ran("TestA:passed TestOld:failed"), "TestOld fails"},
		{"Tidy", ran("TestOld:failed"), "TestOld fails"},
		{"Tidy", ran("", results.Fault{ID: "oldpackage", Summary: "no build"}), "no build"},
	} {
		if got := reasonOf(rules.Checked(specs.Task{Text: c.text}, c.reports)); got != c.want {
			t.Errorf("%s: got %q, want %q", c.text, got, c.want)
		}
	}
}

func TestOnlyAPassMendsATest(t *testing.T) {
	for tests, want := range map[string][]string{"TestOld:passed": {"p::TestOld", "oldpackage"}, "TestOld:skipped": {"oldpackage"}, "": {"oldpackage"}} {
		if got := rules.FixedFailures(ran(tests)); !slices.Equal(got, want) {
			t.Errorf("%q: got %v", tests, got)
		}
	}
}

func TestTestFiles(t *testing.T) {
	task := specs.Task{Test: specs.Test{Commands: []string{"sh check.sh && grep x out.txt"}}}
	for file, want := range map[string]bool{
		"a/a_test.go": true, "tests/helper.py": true, "a/testdata/x": true, "src/a.spec.ts": true, "conftest.py": true, "a/b.want": true,
		"check.sh": true, "out.txt": false, "contest.go": false, "latest/a.go": false, "api.spec.yaml": false, "test/tasks.md": false,
	} {
		if rules.IsTestFile(task, file) != want {
			t.Errorf("%s: want %t", file, want)
		}
	}
}

func TestDroppedLine(t *testing.T) {
	base := []byte("old\n")
	ours := []byte("import \"a\"\nold\nassert(1)\n}\n")
	theirs := []byte("import \"b\"\nassert(2)\n}\n")
	for resolved, want := range map[string]string{"import (\n)\n\tassert(2)\n\tassert(1)\n": "", "assert(1)\n// assert(2)\n": "assert(2)"} {
		if got := DroppedLine(base, []byte(resolved), ours, theirs); got != want {
			t.Errorf("%q: got %q", resolved, got)
		}
	}
}
