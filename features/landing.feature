Feature: Tasks that meet on the branch
  A conflict or a failure on the merged tree goes back to the agent as phase fix.

  Background:
    Given a shell project
    And the settings say `attempts: 1`
    And the tasks
      | id | title      | after | test |
      | 1  | Add Double | none  |      |
      | 2  | Add Triple | none  |      |
    And an agent that builds them honestly

  Scenario Outline: A conflict uses no attempt, and its markers must go
    Given in green of task 1 the agent implements Double as `4`, then adds `one` to `NOTES.md`
    And in green of task 2 the agent waits until task 1 has landed, then implements Triple as `6`, then adds `two` to `NOTES.md`
    And in fix of task 2 the agent <acts>
    When I run `loop run --yes`
    Then it exits with <status>
    And the agent's turns were 1:red 1:green 2:red 2:green 2:fix
    And the last prompt of task 2 says `it conflicts with the branch in NOTES.md`
    And `NOTES.md` on the branch reads `<notes>`
    And the branch's history does not say `<<<<<<<`

    Examples:
      | acts                                | status | notes           |
      | resolves the conflict in `NOTES.md` | 0      | # Notes two one |
      | does nothing                        | 1      | # Notes one     |

  Scenario: Two tasks that are green alone clash together
    Given in green of task 2 the agent waits until task 1 has landed, then implements Triple as `6`
    And in green of task 2 the agent also implements Double as `0` in `triple/helper.sh`
    And in fix of task 2 the agent finds `double/double.sh`, then deletes `triple/helper.sh`
    When I run `loop run --yes`
    Then it exits with 0
    And the last prompt of task 2 says `TestDouble fails`
    And every commit of the branch passes its tests

  Scenario Outline: A conflict in a frozen test file keeps both tasks' tests, or they must be red again
    Given in red of task 1 the agent tests that Double(2) is 4 in `same/same_test.sh`
    And in green of task 1 the agent implements Double as `4` in `same/double.sh`
    And in red of task 2 the agent tests that Triple(2) is 6 in `same/same_test.sh`
    And in green of task 2 the agent waits until task 1 has landed, then implements Triple as `6` in `same/triple.sh`
    And in fix of task 2 the agent takes `same/same_test.sh` from the branch, then tests that Triple(2) is <want> in `same/same_test.sh`
    When I run `loop run --yes`
    Then it exits with 0
    And the agent's turns were 1:red 1:green 2:red 2:green <then>
    And `same/same_test.sh` on the branch says:
      """
      TestSame Same 2 2
      TestDouble Double 2 4
      TestTriple Triple 2 6
      """

    Examples:
      | want | then                |
      | 6    | 2:fix               |
      | 3+3  | 2:fix 2:red 2:green |

  Scenario: A task may rename a test in a file that another adds to
    Given I test that Other(2) is 1 in `same/same_test.sh`, then implement Other as `1` in `same/other.sh`
    And I commit everything
    And in red of task 1 the agent tests that Double(2) is 4, then replaces `TestSame` with `TestIdentity` in `same/same_test.sh`
    And in review of task 1 the agent approves
    And in red of task 2 the agent tests that Triple(2) is 6 in `same/same_test.sh`
    And in green of task 2 the agent waits until task 1 has landed, then implements Triple as `6` in `same/triple.sh`
    When I run `loop run --yes`
    Then it exits with 0

  Scenario: A failure that another task mends is still excused on an older base
    Given I implement Old as `0`, then test that Old(2) is 1, then commit everything
    And in green of task 1 the agent implements Double as `4`, then implements Old as `1`
    And I add `  - _Test:_ sh tap.sh` to the task list
    And in green of task 2 the agent waits until task 1 has landed, then stalls, then implements Triple as `6`
    When I start `loop run --yes` and it stalls
    And I wait until the command in the background says `1 landed`
    And I interrupt it
    And I run `loop run`
    Then it exits with 0

  Scenario Outline: The branch is never moved from under anyone
    Given in green of task 1 the agent stalls, then implements Double as `4`
    When I start `loop run --yes --only 1` and it stalls
    And <meanwhile>
    And I release it
    Then it exits with 2
    And it says `<text>`
    When I run:
      """
      git switch -qf --detach
      git stash -qu
      git switch -q --detach loop/calc
      loop run --only 1
      """
    Then it exits with 0
    And the agent's turns were 1:red 1:green

    Examples:
      | meanwhile                                     | text                           |
      | I have run `git switch -qf loop/calc`         | loop/calc is checked out in    |
      | someone else commits on the branch as `other` | something else moved loop/calc |
