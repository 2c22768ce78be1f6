Feature: Running a spec
  Each task is built test first, and lands as one merge on the run's branch.

  Background:
    Given a shell project
    And the tasks
      | id | title             | after | test                              |
      | 1  | Add Double        | none  | `sh tap.sh double/double_test.sh` |
      | 2  | Add Triple        | none  |                                   |
      | 3  | Add Sextuple      | 1, 2  | sextuple/sextuple_test.sh         |
      | 4  | Update the README | 3     | n/a                               |
      | 5  | Verification      | all   | `test -f README.md`               |
    And an agent that builds them honestly
    And in green of task 4 the agent writes `# calc` to `README.md`

  @slow
  Scenario: A graph lands in parallel, and the user's checkout stays as it was
    Given the project is in Go
    And in red of task 1 the agent waits until task 2 is at work, then tests that Double(2) is 4
    And in red of task 2 the agent waits until task 1 is at work, then tests that Triple(2) is 6
    And I add `mine` to `NOTES.md`, then run `git add NOTES.md`
    And I note the file `.git/index`
    When I run `loop run --yes`
    Then it exits with 0
    And it says:
      """
      uncommitted changes are not part of the run: NOTES.md
      5 of 5 tasks landed on loop/calc
      && git merge loop/calc
      """
    And the status is
      | id | state  | proof     | by_exit_status |
      | 1  | landed | red-green | false          |
      | 2  | landed | red-green | false          |
      | 3  | landed | red-green | false          |
      | 4  | landed | checked   | false          |
      | 5  | landed | checked   | true           |
    And the last prompt of task 3 says `Task 1: Add Double (changed double/double.go, double/double_test.go)`
    And every commit of the branch passes its tests
    And the file `.git/index` is as it was
    And I am on the branch `main`
    And the files that I have changed are `NOTES.md`
    And the files that git does not track are `docs/specs/calc/tasks.md`
    And git has no other worktree
    And the task list on the branch is the same as the task list in the checkout, but with `[x]` for `[ ]`
    And the task list on the branch says `[x]` 5 times
    When I run `loop run`
    Then it exits with 0
    And the agent's turns were 1:red 1:green 2:red 2:green 3:red 3:green 4:green

  Scenario: The proof is in history, and a plain clone knows what has landed
    Given the project is in Go
    When I run `loop run --yes --only 1`
    Then it exits with 0
    And the commits on the branch are `start`, `Take in the spec calc` and `Task 1: Add Double`
    And the Loop-Kind trailers on the branch are `spec` and `task`
    And the last commit has only the trailers
      | Loop-Kind        | task                                |
      | Loop-Spec        | calc                                |
      | Loop-Task        | 1                                   |
      | Loop-Task-Hash   | *                                   |
      | Loop-Proof       | red-green                           |
      | Loop-Test        | go test ./double/                   |
      | Loop-Red         | *                                   |
      | Loop-Red-By      | build                               |
      | Loop-Passed      | example.com/calc/double::TestDouble |
      | Loop-Suite       | go test ./...                       |
      | Loop-Check       | go vet ./...                        |
      | Loop-Strength    | 1/1                                 |
      | Loop-Mutated     | *                                   |
      | Loop-Mutant-Test | go test ./double/                   |
      | Loop-Killed      | *                                   |
      | Loop-Review      | approved by scripted                |
    And the Loop-Kind trailers on the work commit are `spec`, `red` and `work`
    And the files changed by the red commit are `double/double_test.go`
    Given I have run `git clone -q -b loop/calc . ../clone`
    And I am in the folder `../clone/same`
    When I run `loop status`
    Then it says `1 of 5 tasks landed`

  Scenario Outline: The command that the summary ends with works
    Given the tasks
      | id | title      | after | test |
      | 1  | Add Double | none  |      |
    And I <first>
    When I run `loop run --yes`
    And I follow its advice
    Then it exits with 0
    And `loop status` says `there is nothing to merge`
    And the task list in the checkout says `[x]` once

    Examples:
      | first                                           |
      | do nothing                                      |
      | commit everything                               |
      | commit everything, then add `` to the task list |

  Scenario: A blocked task holds only its descendants, until it is run by name
    Given in green of task 1 the agent implements Double as `0`
    When I run `loop run --yes`
    Then it exits with 1
    And it says:
      """
      task 1 is blocked: TestDouble fails (after 2 attempts)
      loop retry 1 --spec docs/specs/calc
      """
    And the status is
      | id | state   | reason                       |
      | 1  | blocked | TestDouble fails             |
      | 2  | landed  |                              |
      | 3  | pending | waits on 1, which is blocked |
      | 4  | pending | waits on 1, which is blocked |
      | 5  | pending | waits on 1, which is blocked |
    And the last prompt of task 1 says `Double gave 0`
    And the files in the saved work of task 1 include `double/double.sh`
    And all of history says `Work for task 1: Add Double`
    When I run `loop logs 1`
    Then it says:
      """
      green turn, attempt 2 of 2
      Done, and every test passes.
      not ok 1 - TestDouble
      """
    When I run `loop run`
    Then it exits with 1
    And the agent's turns were 1:red 1:green 1:green 2:red 2:green
    Given an agent that builds them honestly
    When I run `loop run --only 1 && loop run`
    Then it exits with 0

  Scenario: A box that someone ticked counts as done, without proof
    Given I tick task 1, then tick task 2, then tick task 3
    When I run `loop run --yes`
    Then the status is
      | id | state  | proof   |
      | 1  | ticked |         |
      | 2  | ticked |         |
      | 3  | ticked |         |
      | 4  | landed | checked |
      | 5  | landed | checked |

  Scenario: A prompt has the task, what it cites, and its test
    Given the file `docs/specs/calc/tasks.md` holds:
      """
      - [ ] 1. Add Double, as in design § Overflow
        - _Requirements:_ R1.2
        - _Test:_ `sh tap.sh double/double_test.sh`
      """
    And the file `docs/specs/calc/requirements.md` holds:
      """
      ## Requirement 1
      1. Not cited.
      2. It SHALL double.
      """
    And the file `docs/specs/calc/design.md` holds:
      """
      ## Overflow
      It wraps around.
      ## Other
      Not cited.
      """
    When I run `loop run --yes`
    Then the last prompt of task 1 says:
      """
      1. Add Double, as in design § Overflow
      2. It SHALL double.
      It wraps around.
      The task's test: sh tap.sh double/double_test.sh
      At present: TestDouble fails
      """
    And the last prompt of task 1 does not say `Not cited`

  Scenario: What no command can prove waits for a person
    Given the tasks
      | id | title                    | after | test |
      | 1  | Manually test on a phone | none  |      |
      | 2  | Add Triple               | none  |      |
    When I run `loop run --yes`
    Then it exits with 3
    And the status is
      | id | state   | reason            |
      | 1  | waiting | awaiting-approval |
      | 2  | landed  |                   |

  Scenario Outline: A check without a command rests on an agent's word, and says so
    Given the tasks
      | id | title        | after | test   |
      | 1  | Verification | none  | by eye |
    And in the first review of task 1 the agent <review>
    And in review of task 1 the agent <later>
    And in fix of task 1 the agent <fix>
    When I run `loop run --yes`
    Then the status is
      | state   | proof   |
      | <state> | <proof> |
    And the branch passes an audit

    Examples:
      | review                         | fix            | later              | state   | proof    |
      | creates `stray`, then approves | does nothing   | does nothing       | landed  | reported |
      | does nothing                   | does nothing   | does nothing       | blocked |          |
      | objects `No logo.`             | creates `logo` | approves           | landed  | checked  |
      | objects `No logo.`             | does nothing   | objects `No logo.` | blocked |          |
