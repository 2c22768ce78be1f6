Feature: Stopping and resuming
  However a run ends, the same command goes on, and no finished turn is repeated.

  Background:
    Given a shell project
    And the tasks
      | id | title      | after | test                              |
      | 1  | Add Double | none  | `sh tap.sh double/double_test.sh` |
      | 2  | Add Triple | 1     | `sh tap.sh triple/triple_test.sh` |
    And an agent that builds them honestly

  Scenario Outline: A turn that is cut off keeps its files, and uses no attempt
    Given the settings say `attempts: 1`
    And in green of task 2 the agent adds `begun` to `half`, then stalls, then implements Triple as `6`
    When I start `loop run --yes` and it stalls
    Then the status is
      | id | state   | phase |
      | 1  | landed  |       |
      | 2  | running | green |
    When I run `loop run --yes`
    Then it exits with 2
    And it says `calc is being run by another process`
    When I <stop> it
    Then the stalled process is gone
    And the status is
      | id | state   |
      | 1  | landed  |
      | 2  | pending |
    When I run `loop run`
    Then it exits with 0
    And the agent's turns were 1:red 1:green 2:red 2:green 2:green
    And `half` on the branch reads `begun begun`

    Examples:
      | stop      |
      | kill      |
      | interrupt |

  Scenario: Ctrl-C during a landing exits with 130 and says how to go on
    Given the settings say:
      """
      test:
        suite: '[ ! -d triple ] || [ -e "$SCRATCH/stalled" ] || { echo $$ > "$SCRATCH/stalled"; sleep 600; }'
      """
    When I start `loop run --yes` and it stalls
    And I interrupt it
    Then it exits with 130
    And it says `Next: loop run docs/specs/calc`
    And the stalled process is gone
    When I delete the cache
    And I run `loop run`
    Then it exits with 0
    And the agent's turns were 1:red 1:green 2:red 2:green

  Scenario: Killed again and again, it lands each task once
    Given the tasks
      | id | title      | after | test            |
      | 1  | Add a part | none  | `sh tests/1.sh` |
      | 2  | Add a part | none  | `sh tests/2.sh` |
      | 3  | Add a part | 1, 2  | `sh tests/3.sh` |
    And the settings say `{attempts: 1, test: {suite: "true"}}`
    And an agent that builds only parts
    When I keep killing `loop run --yes` until it ends by itself
    Then it exits with 0
    And the Loop-Task trailers on the branch are `1`, `2` and `3`, in any order
    And every commit of the branch passes its tests

  Scenario: The log can be followed while the task runs
    Given in green of task 1 the agent says `before`, then stalls, then says `after`, then implements Double as `4`
    When I start `loop run --yes` and it stalls
    And I start `loop logs 1 -f` in the background
    And I wait until the command in the background says `before`
    And I release it
    Then it says:
      """
      before after
      landing on
      """

  Scenario: Without its journal, a run finds what has landed in git
    Given I have run `loop run --yes --only 1`
    And I delete loop's records
    When I run `loop run --yes`
    Then it exits with 0
    And the agent's turns were 1:red 1:green 2:red 2:green

  Scenario: Deleting the branch starts over
    Given I have run `loop run --yes --only 1 && git branch -D loop/calc`
    When I run `loop run --yes --only 1`
    Then it says `its landing is no longer on loop/calc`
    And the agent's turns were 1:red 1:green 1:red 1:green

  Scenario: The user's edits of the document win, and the ticks are put back
    Given I have run `loop run --yes --only 1`
    And I add `\nA new note.` to the task list
    When I run `loop run --yes`
    Then the task list on the branch says `[x]` twice
    And the task list on the branch says `A new note` once

  Scenario: A landing does not pass to another task that takes its id
    Given I have run `loop run --yes --only 1`
    And the tasks
      | id | title        | after | test |
      | 1  | Add Sextuple | none  |      |
    And an agent that builds them honestly
    When I run `loop run`
    Then it exits with 3
    And it says `"Add Double" landed under this id, and is stale`
    When I run `loop run --only 1 && loop run`
    Then it exits with 0
    And the commits on the branch end with `Task 1: Add Sextuple`

  Scenario: A task that was merged and reverted is open again
    Given I commit everything
    And I have run `loop run --yes --only 1`
    And I merge the branch
    And I have run `git revert --no-edit -m1 HEAD`
    When I run `loop run --only 1`
    Then the agent's turns were 1:red 1:green 1:red 1:green

  Scenario: A last tick by hand reaches the branch
    Given I have run `loop run --yes --only 1`
    And I tick task 2
    When I run `loop run`
    Then the task list on the branch says `[x]` twice

  Scenario: Under nohup, a hang-up does not end the run
    Given in green of task 1 the agent stalls, then implements Double as `4`
    And PATH also has nohup
    When I start `nohup loop run --yes --only 1` and it stalls
    And I hang up
    And I release it
    Then it exits with 0

  Scenario: After a merge, the run goes on from the user's newer commit
    Given I commit everything
    And I have run:
      """
      loop run --yes --only 1
      git merge --no-ff -qm merge loop/calc
      git commit -qm newer --allow-empty
      """
    When I run `loop run --yes`
    Then the commits on the branch end with `newer` and `Task 2: Add Triple`
    And the agent's turns were 1:red 1:green 2:red 2:green

  Scenario: An agent that keeps crashing uses no attempt, and lands nothing
    Given in green of task 1 the agent implements Double as `4`, then says `Please log in`, then exits with 7
    When I run `loop run --yes`
    Then it exits with 3
    And the status is
      | id | state   | failed_attempts | reason                                       |
      | 1  | waiting | 0               | scripted exited with status 7: Please log in |
      | 2  | pending | 0               | waits on 1, which is waiting                 |
    Given an agent that builds them honestly
    When I run `loop run`
    Then it exits with 0

  Scenario: A turn that hangs is ended, and uses an attempt
    Given the settings say `{attempts: 1, timeouts: {turn: 1s}}`
    And in red of task 1 the agent hangs
    When I run `loop run --yes`
    Then it exits with 1
    And it says `task 1 is blocked: the turn timed out after 1s`
