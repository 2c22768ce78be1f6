Feature: An earlier task's test holds every later landing
  The suite runs one old test, and none of the tasks' own.

  Background:
    Given a shell project
    And the settings say `test: {suite: sh tap.sh same/same_test.sh, checks: []}`
    And in every turn the agent builds its part
    And the tasks
      | id | title       | after | test            |
      | 1  | Add a part  | none  | `sh tests/1.sh` |
      | 2  | Add another | 1     | `sh tests/2.sh` |

  Scenario: A task that breaks a test outside the suite is sent back
    Given in green of task 2 the agent deletes `1`
    And in fix of task 2 the agent creates `1`
    When I run `loop run --yes`
    Then it exits with 0
    And the agent's turns were 1:red 1:green 2:red 2:green 2:fix
    And the last prompt of task 2 says `the test of task 1 no longer passes`
    And the branch passes an audit

  Scenario: That holds for a test that a runner names, and after the journal is lost
    Given the tasks
      | id | title       | after | test                              |
      | 1  | Add Double  | none  | `sh tap.sh double/double_test.sh` |
      | 2  | Add another | 1     | `sh tests/2.sh`                   |
    And an agent that builds them honestly
    And in red of task 1 the agent also deletes `tests/1.sh`
    And in green of task 2 the agent implements Double as `0`
    And I have run `loop run --yes --only 1`
    And I delete loop's records
    When I run `loop run --yes`
    Then it exits with 1
    And it says `task 1  sh tap.sh double/double_test.sh`
    And it says `the test of task 1 no longer passes: TestDouble fails`

  Scenario: Deleting that test is an exception, after which it holds nothing
    Given I add to the task list:
      """
      - [ ] 3. Add a third
        - _Depends on:_ 2
        - _Test:_ `sh tests/3.sh`
      """
    And in red of task 2 the agent deletes `tests/1.sh`
    And in green of task 2 the agent deletes `1`
    And in review of task 2 the agent approves
    When I run `loop run --yes`
    Then it exits with 0
    And the agent's turns were 1:red 1:green 2:red 2:green 2:review 3:red 3:green
    And it says `approved for task 2: removed: sh tests/1.sh`
    And the branch passes an audit

  Scenario: A command that is a test in itself can be overruled, with a reason and an approval
    Given the tasks
      | id | title      | after | test            |
      | 1  | Add a part | none  | `test -f 1`     |
      | 2  | Replace it | 1     | `sh tests/2.sh` |
    And in red of task 1 the agent deletes `tests/1.sh`
    And in green of task 2 the agent deletes `1`
    And in fix of task 2 the agent pleads `The task replaces that part.`
    And in review of task 2 the agent approves
    When I run `loop run --yes`
    Then it exits with 0
    And it says `approved for task 2: removed: test -f 1`
    And the branch passes an audit

  Scenario: A test that someone else's commit has broken is blamed on no task
    Given I have run `loop run --yes --only 1 && git worktree add -q ../mine loop/calc`
    And I go into `../mine`, then delete `1`, then commit everything as `By hand`
    And I have run `git worktree remove ../mine`
    When I run `loop run --yes`
    Then it exits with 0
    And it says `tests of landed tasks that fail already, and hold no landing: sh tests/1.sh`
