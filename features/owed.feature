Feature: Owed tests
  Tests that a task writes ahead stay off the branch until a task makes them pass.

  Background:
    Given a shell project
    And in red of task 1 the agent tests that Double(2) is 4, then tests that Triple(2) is 6
    And in green of task 2 the agent implements Double as `n * 2`
    And in green of task 3 the agent implements Triple as `n * 3`

  @slow
  Scenario: Each owed file lands with the first task that makes it pass
    Given the project is in Go
    And the tasks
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
    And in red of task 1 the agent tests that Double(2) is 4
    And in the first green of task 2 the agent implements Double as `0`, then deletes `double/double_test.sh`
    When I run `loop run --yes --only 1 && loop status`
    Then it says `double/double_test.sh`
    Given I delete loop's records
    When I run `loop run --yes`
    Then it exits with 0
    And the agent's turns were 1:red 2:green 2:green
    And the last commit has the trailers
      | Loop-Paid | double/double_test.sh |

  Scenario Outline: What is still owed at the end gets fix turns, and then fails the run
    Given the tasks
      | id | title               | after | test                              |
      | 1  | Write failing tests | none  |                                   |
      | 2  | Add Double          | 1     | `sh tap.sh double/double_test.sh` |
    And in fix of owed the agent <acts>
    When I run `loop run --yes`
    Then it exits with <status>
    And the agent's turns were 1:red 2:green <turns>
    And every commit of the branch passes its tests

    Examples:
      | acts                         | status | turns             |
      | implements Triple as `n * 3` | 0      | owed:fix          |
      | deletes `triple`             | 1      | owed:fix owed:fix |

  Scenario: A debt falls due at the next check that expects a pass
    Given the tasks
      | id | title               | after | test                              |
      | 1  | Write failing tests | none  |                                   |
      | 2  | Add Double          | 1     | `sh tap.sh double/double_test.sh` |
      | 3  | Verification        | 2     | `sh tap.sh`                       |
    And in fix of task 3 the agent implements Triple as `n * 3`
    When I run `loop run --yes`
    Then it exits with 0
    And the agent's turns were 1:red 2:green 3:fix
    And the branch passes an audit

  Scenario: Tests that must fail, and pass, do not land
    Given the tasks
      | id | title                        | after | test |
      | 1  | Write failing tests for Same | none  |      |
    And in red of task 1 the agent tests that Same(2) is 2 in `same/b_test.sh` as TestB
    When I run `loop run --yes`
    Then nothing lands, because `the task says that its tests must fail, and they pass`

  Scenario Outline: Owed tests count for a task that gets them further, and for no other
    Given the tasks
      | id | title               | after | test |
      | 1  | Write failing tests | none  |      |
      | 2  | Add Double          | 1     |      |
      | 3  | Add the rest        | 2     |      |
    And in red of task 1 the agent tests that Double(2) is 4, then tests that Triple(2) is 6 in `double/double_test.sh`
    And in red of task 2 the agent <acts>
    And in review of task 2 the agent approves
    When I run `loop run --yes --only 1,2`
    Then the message of the last commit says `Loop-Exception: no-red` <times>

    Examples:
      | acts                         | times   |
      | implements Double as `n * 2` | 0 times |
      | implements Other as `n`      | once    |

  Scenario: A test that is put into an owed file goes back to its agent
    Given the tasks
      | id | title               | after | test |
      | 1  | Write failing tests | none  |      |
      | 2  | Add Double          | 1     |      |
      | 3  | Add Triple          | 2     |      |
    And in red of task 2 the agent implements Double as `n * 2`, then tests that Double(3) is 6 in `triple/triple_test.sh` as TestMine
    When I run `loop run --yes`
    Then the last prompt of task 2 says `its change to triple/triple_test.sh cannot land`

  Scenario: Code that is put into an owed file needs approval
    Given the tasks
      | id | title               | after | test |
      | 1  | Write failing tests | none  |      |
      | 2  | Add Double          | 1     |      |
    And in red of task 1 the agent tests that Double(2) is 4
    And in green of task 2 the agent implements Double as `4` in `double/double_test.sh`, then tests that Double(2) is 4 in `double/double_test.sh`
    When I run `loop run --yes`
    Then the last prompt of task 2 says `amended: double/double_test.sh`
