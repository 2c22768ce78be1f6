Feature: Owed tests
  Tests that a task writes ahead stay off the branch until a task makes them pass.

  Background:
    Given a Go project
    And in red of task 1 the agent runs `test_for Double 4; test_for Triple 6`
    And in green of task 2 the agent runs `code_for Double 'n * 2'`
    And in green of task 3 the agent runs `code_for Triple 'n * 3'`

  Scenario: Each owed file lands with the first task that makes it pass
    Given the tasks
      | id | title                      | after | test                |
      | 1  | Write failing tests        | none  |                     |
      | 4  | Verify that the tests FAIL | 1     | `go test ./...`     |
      | 2  | Add Double                 | 4     | `go test ./double/` |
      | 3  | Add Triple                 | 4     | `go test ./triple/` |
    When I run `loop run --yes`
    Then the agent's turns were 1:red 2:green 3:green
    And the status is
      | id | state  | proof     |
      | 1  | landed | red       |
      | 4  | landed | checked   |
      | 2  | landed | red-green |
      | 3  | landed | red-green |
    And every commit of the branch passes its tests
    And the branch passes an audit

  Scenario: A debt outlives the journal, and is frozen
    Given the tasks
      | id | title               | after | test |
      | 1  | Write failing tests | none  |      |
      | 2  | Add Double          | 1     |      |
    And in red of task 1 the agent runs `test_for Double 4`
    And in green of task 2 the agent runs `code_for Double 0; [ $LOOP_ATTEMPT = 1 ] && rm double/double_test.go || code_for Double 4`
    When I run `loop run --yes --only 1; loop status; rm -r .git/loop`
    Then it says `double/double_test.go`
    When I run `loop run --yes`
    Then it exits with 0
    And the agent's turns were 1:red 2:green 2:green
    And `git log -1 --format='%(trailers:key=Loop-Paid,valueonly)' loop/calc` prints `double/double_test.go`

  Scenario Outline: What is still owed at the end gets fix turns, and then fails the run
    Given the tasks
      | id | title               | after | test                |
      | 1  | Write failing tests | none  |                     |
      | 2  | Add Double          | 1     | `go test ./double/` |
    And in fix of owed the agent runs `<script>`
    When I run `loop run --yes`
    Then it exits with <status>
    And the agent's turns were 1:red 2:green <turns>
    And every commit of the branch passes its tests

    Examples:
      | script                  | status | turns             |
      | code_for Triple 'n * 3' | 0      | owed:fix          |
      | rm -rf triple           | 1      | owed:fix owed:fix |

  Scenario: A debt falls due at the next check that expects a pass
    Given the tasks
      | id | title               | after | test                |
      | 1  | Write failing tests | none  |                     |
      | 2  | Add Double          | 1     | `go test ./double/` |
      | 3  | Verification        | 2     | `go test ./...`     |
    And in fix of task 3 the agent runs `code_for Triple 'n * 3'`
    When I run `loop run --yes`
    Then it exits with 0
    And the agent's turns were 1:red 2:green 3:fix
    And the branch passes an audit

  Scenario: Tests that must fail, and pass, do not land
    Given the tasks
      | id | title                        | after | test |
      | 1  | Write failing tests for Same | none  |      |
    And in red of task 1 the agent runs `printf 'package same\nimport "testing"\nfunc TestB(*testing.T) {}' > same/b_test.go`
    When I run `loop run --yes`
    Then nothing lands, because `the task says that its tests must fail, and they pass`
