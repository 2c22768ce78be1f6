Feature: The scenario matrix
  Planned scenarios are traced to where they are written, and godog runs those that a task names.

  Background:
    Given a Go project
    And the file `docs/specs/calc/requirements.md` holds:
      """
      ### Requirement 1
      1. WHILE the number is 2, WHEN it is doubled THEN the result SHALL be 4.
      2. WHEN a number is tripled THEN the result SHALL be thrice that.
      3. The result SHALL be whole.
      """
    And the file `docs/specs/calc/testing-plan.md` holds:
      """
      | # | Type | Applies? | Where it runs |
      |---|---|---|---|
      | T1 | Integration | yes | `go test .` |

      | Row | Requirements | Scenario / case |
      |---|---|---|
      | T1 | R1.1 | `Scenario: Twice two` |
      | T1 | R1.2 | `Scenario: Thrice two` |
      """
    And the file `docs/specs/calc/tasks.md` holds:
      """
      - [ ] 1. Add Double
        - _Requirements:_ R1.1
        - _Test:_ T1 Scenario: Twice two
      - [ ] 2. Add Triple
        - _Requirements:_ R1.2
        - _Test:_ T1 Scenario: Thrice two
      """
    And the file `../suite.go` holds:
      """
      package calc

      import (
      	"fmt"
      	"testing"

      	"github.com/cucumber/godog"
      )

      var verbs = map[string]func(int) int{}

      func TestFeatures(t *testing.T) {
      	godog.TestSuite{Options: &godog.Options{Format: "progress", TestingT: t}, ScenarioInitializer: func(s *godog.ScenarioContext) {
      		for verb, do := range verbs {
      			s.Step(`^2 `+verb+` is (\d+)$`, func(want int) error {
      				if do(2) != want {
      					return fmt.Errorf("it is %d", do(2))
      				}
      				return nil
      			})
      		}
      	}}.Run()
      }
      """

  Scenario: The plan warns of holes in the trace
    When I run `loop plan --strict`
    Then it exits with 1
    And it says:
      """
      T1 $ go test . · for 1 scenario
      requirements.md:4: warning: no task covers R1.3
      """

  Scenario: A planned scenario is implemented by a feature or a comment, and not by a skeleton
    Given the file `tests/test_triple.py` holds `"""Scenario: thrice two."""`
    And the file `features/calc.feature` holds `Feature: Mine`
    When I run `loop scenarios --check`
    Then it exits with 1
    And it says:
      """
      R1.1 T1 1 missing Twice two
      R1.2 T1 2 not run Thrice two tests/test_triple.py:1
      R1.3 no row
      nothing implements the scenario "Twice two"
      """
    When I run `loop scenarios --write; loop scenarios --write --check --format markdown`
    Then it exits with 1
    And it says `| R1.1 | T1 | Scenario: Twice two | 1 | features/calc.feature:4 | skeleton |`
    And `cat features/calc.feature` prints:
      """
      Feature: Mine

        @T1 @R1.1 @task-1
        Scenario: Twice two
          Given the number is 2
          When it is doubled
          Then the result shall be 4
          And this skeleton has been filled in
      """
    When I run `grep -v skeleton features/calc.feature > kept; mv kept features/calc.feature; loop scenarios --check --format json`
    Then it exits with 0
    And it says `"file": "features/calc.feature", "line": 4, "skeleton": false`

  Scenario: A project goes from a testing plan to green scenarios
    Given it can import godog
    And I have run `cp ../suite.go suite_test.go; loop scenarios --write; git add -A; git commit -qm plan`
    When I run `loop verify --yes`
    Then it exits with 1
    And it says `the scenario "Thrice two" and the scenario "Twice two" fail`
    Given in red of task 1 the agent runs:
      """
      [ "$LOOP_ATTEMPT" = 2 ] || exit 0
      sed -n '/@task-2/,$p' features/calc.feature > rest
      printf 'Feature: calc\nScenario: Twice two\nThen 2 doubled is 4\n' | cat - rest > features/calc.feature; rm rest
      printf 'package calc\n\nfunc init() { verbs["doubled"] = Double }\n' > double_test.go
      """
    And in green of task 1 the agent runs `printf 'package calc\n\nfunc Double(n int) int { return 2 * n }\n' > double.go`
    And in red of task 2 the agent runs:
      """
      printf 'Feature: calc\nScenario: Twice two\nThen 2 doubled is 4\nScenario: Thrice two\nThen 2 tripled is 6\n' > features/calc.feature
      """
    And in green of task 2 the agent runs:
      """
      if [ "$LOOP_ATTEMPT" = 1 ]; then step='func(int) int { return 6 }'; else step=Triple; fi
      printf 'package calc\n\nfunc init() { verbs["tripled"] = %s }\n' "$step" > triple_test.go
      printf 'package calc\n\nfunc Triple(n int) int { return 3 * n }\n' > triple.go
      """
    When I run `loop run --yes`
    Then it exits with 0
    And it says:
      """
      no failing test: features/calc.feature:4: the scenario "Twice two" is only a skeleton
      2 red the scenario "Thrice two" fails (by undefined step)
      2 refused the tests pass without the change
      verified 1 of 1 row passed
      """
    And `git log --first-parent --format='%(trailers:key=Loop-Test,key=Loop-Proof,key=Loop-Passed,valueonly)' -2 loop/calc^` prints:
      """
      red-green LOOP_SCENARIOS='Thrice two' go test . features/calc.feature::Thrice two
      red-green LOOP_SCENARIOS='Twice two' go test . features/calc.feature::Twice two
      """
    When I run `git merge -q loop/calc; loop scenarios --check`
    Then it exits with 0
    And it says:
      """
      R1.1 T1 1 passed Twice two
      R1.2 T1 2 passed Thrice two
      """
