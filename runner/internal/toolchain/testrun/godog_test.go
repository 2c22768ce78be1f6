package testrun

import (
	"testing"

	"github.com/loop/loop/runner/internal/sys/git/gittest"
	"github.com/loop/loop/runner/internal/toolchain"
	"github.com/loop/loop/runner/internal/toolchain/runners"
)

func TestGodog(t *testing.T) { godogSuites(t).runQuick(t) }

func godogSuites(t *testing.T) goSuite {
	t.Helper()
	suite := func(entry string) gittest.Files {
		return gittest.Files{"bdd/bdd_test.go": `package bdd
import ("errors"; "os"; "testing"; g "github.com/cucumber/godog")
func steps(s *g.ScenarioContext) {
	s.Step("^it works$", func() {})
	s.Step("^it breaks$", func() error { return errors.New("broken") })
	s.Step("^it pends$", func() error { return g.ErrPending })
	s.Step("^it skips$", func() error { return g.ErrSkip })
	s.Step("^it exits$", func() { os.Exit(3) })
	s.Step("^this skeleton", func() {})
}
` + entry}
	}
	project := gittest.GodogModule(t, "x.test/m")
	project["bdd/bdd_test.go"] = suite(`func TestAll(t *testing.T) {
		g.TestSuite{ScenarioInitializer: steps, Options: &g.Options{Format: "junit", TestingT: t}}.Run()
	}`)["bdd/bdd_test.go"]
	project["bdd/features/a.feature"] = `Feature: A
	  Scenario: Good / fine
	    When it works
	  Scenario: Pending
	    When it pends
	    Then it works
	  Scenario: Undefined
	    When it works
	    Then nobody knows
	  Scenario Outline: Some <do>
	    When it <do>
	    Examples:
	      | do |
	      | works |
	      | breaks |
	  Scenario: Skipped
	    When it skips
	`
	const a, b = "bdd/features/a.feature::", "bdd/features/b.feature"
	const all = a + "Good / fine passed, " + a + "Pending failed, " + a + "Skipped skipped, " + a + "Some <do> failed, " + a + "Undefined failed"
	only := func(names ...string) string { return runners.Select([]string{"cd bdd && go test ."}, names, nil)[0] }
	examples := map[string]example{
		"a lax suite is read strictly": {"go test ./...", nil, all, `Scenario: Undefined (bdd/features/a.feature): the step "nobody knows" is undefined`},
		"a suite without subtests": {"go test ./...", suite(`func TestMain(*testing.M) {
			s := &g.TestSuite{ScenarioInitializer: steps, Options: &g.Options{Format: "progress", Strict: true, Concurrency: 3}}
			os.Exit(s.Run())
		}`), all, ""},
		"behind a script":  {"sh t.sh", gittest.Files{"t.sh": "go test ./..."}, all, "is undefined"},
		"named scenarios":  {only("good, fine", "Pending"), nil, a + "Good / fine passed, " + a + "Pending failed", ""},
		"a named file":     {only(b), gittest.Files{b: "Feature: B\nScenario: B\nWhen it works"}, b + "::B passed, x.test/m/bdd::TestAll passed", ""},
		"one that is lost": {only("Lost"), nil, "x.test/m/bdd::TestAll passed, broken", `no feature has the scenario "Lost"`},
		"a skeleton":       {only("B"), gittest.Files{b: "Feature: B\nScenario: B\nWhen " + toolchain.ScenarioGuard}, b + "::B failed, broken", "only a skeleton"},
		"a suite dies":     {only("B"), gittest.Files{b: "Feature: B\nScenario: B\nWhen it works\nAnd it exits"}, b + "::B failed", ""},
		"it lacks code":    {only("Pending"), suite("var _ = g.TestSuite{Name: missing(testing.Short)}"), "unbuilt", "\n./bdd_test.go:11:"},
	}
	quick := []string{"a lax suite is read strictly", "named scenarios", "a skeleton"}
	return goSuite{project, examples, quick}
}
