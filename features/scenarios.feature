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
    When I run `loop scenarios --write && loop scenarios --write --check --format markdown`
    Then it exits with 1
    And it says `| R1.1 | T1 | Scenario: Twice two | 1 | features/calc.feature:4 | skeleton |`
    And the file `features/calc.feature` reads:
      """
      Feature: Mine

        @T1 @R1.1 @task-1
        Scenario: Twice two
          Given the number is 2
          When it is doubled
          Then the result shall be 4
          And this skeleton has been filled in
      """
    When I delete the lines with `skeleton` from `features/calc.feature`
    And I run `loop scenarios --check --format json`
    Then it exits with 0
    And it says `"file": "features/calc.feature", "line": 4, "skeleton": false`

  @slow
  Scenario: A project goes from a testing plan to green scenarios
    Given it can import godog
    And I move `../suite.go` to `suite_test.go`, then run `loop scenarios --write`, then commit everything
    When I run `loop verify --yes`
    Then it exits with 1
    And it says `the scenario "Thrice two" and the scenario "Twice two" fail`
    Given in the first red of task 1 the agent does nothing
    And in red of task 1 the agent writes to `features/calc.feature`:
      """
      Feature: calc
        Scenario: Twice two
          Then 2 doubled is 4

        @T1 @R1.2 @task-2
        Scenario: Thrice two
          When a number is tripled
          Then the result shall be thrice that
          And this skeleton has been filled in
      """
    And in red of task 1 the agent also writes `package calc\n\nfunc init() { verbs["doubled"] = Double }` to `double_test.go`
    And in green of task 1 the agent writes `package calc\n\nfunc Double(n int) int { return 2 * n }` to `double.go`
    And in red of task 2 the agent writes to `features/calc.feature`:
      """
      Feature: calc
        Scenario: Twice two
          Then 2 doubled is 4
        Scenario: Thrice two
          Then 2 tripled is 6
      """
    And in green of task 2 the agent writes `package calc\n\nfunc Triple(n int) int { return 3 * n }` to `triple.go`
    And in green of task 2 the agent also writes `package calc\n\nfunc init() { verbs["tripled"] = Triple }` to `triple_test.go`
    And in the first green of task 2 the agent also replaces `Triple` with `func(int) int { return 6 }` in `triple_test.go`
    When I run `loop run --yes`
    Then it exits with 0
    And it says:
      """
      not a failing test: features/calc.feature:4: the scenario "Twice two" is only a skeleton
      2 red the scenario "Thrice two" fails (by undefined step)
      2 refused the tests pass without the change
      verified 1 of 1 row passed
      """
    And the landing of task 1 has the trailers
      | Loop-Proof  | red-green                            |
      | Loop-Test   | LOOP_SCENARIOS='Twice two' go test . |
      | Loop-Passed | features/calc.feature::Twice two     |
    And the landing of task 2 has the trailers
      | Loop-Proof  | red-green                             |
      | Loop-Test   | LOOP_SCENARIOS='Thrice two' go test . |
      | Loop-Passed | features/calc.feature::Thrice two     |
    When I merge the branch
    And I run `loop scenarios --check`
    Then it exits with 0
    And it says:
      """
      R1.1 T1 1 passed Twice two
      R1.2 T1 2 passed Thrice two
      """
