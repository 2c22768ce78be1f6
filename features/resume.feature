Feature: Stopping and resuming
  However a run ends, the same command goes on, and no finished turn is repeated.

  Background:
    Given a Go project
    And the tasks
      | id | title      | after | test                |
      | 1  | Add Double | none  | `go test ./double/` |
      | 2  | Add Triple | 1     | `go test ./triple/` |
    And an agent that builds them honestly

  Scenario Outline: A turn that is cut off keeps its files, and uses no attempt
    Given the settings say `attempts: 1`
    And in green of task 2 the agent runs `echo begun >> half; stall; code_for Triple 6`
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
    And `git show loop/calc:half` prints `begun begun`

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
    When I run `rm -rf "$XDG_CACHE_HOME"; loop run`
    Then it exits with 0
    And the agent's turns were 1:red 1:green 2:red 2:green

  Scenario: Killed again and again, it lands each task once
    Given the tasks
      | id | title      | after | test            |
      | 1  | Add a part | none  | `sh tests/1.sh` |
      | 2  | Add a part | none  | `sh tests/2.sh` |
      | 3  | Add a part | 1, 2  | `sh tests/3.sh` |
    And the settings say `{attempts: 1, test: {suite: "true"}}`
    And I have run:
      """
      for n in 1 2 3; do
        echo "mkdir -p tests; echo 'test -f $n' > tests/$n.sh" > ../script/$n-red; echo "touch $n" > ../script/$n-green
      done
      """
    When I keep killing `loop run --yes` until it ends by itself
    Then it exits with 0
    And `git log --format='%(trailers:key=Loop-Task,valueonly)' loop/calc | sort` prints `1 2 3`
    And every commit of the branch passes its tests

  Scenario: The log can be followed while the task runs
    Given in green of task 1 the agent runs `echo before; stall; echo after; code_for Double 4`
    When I start `loop run --yes` and it stalls
    And I run `loop logs 1 -f > ../log & until grep -q before ../log; do sleep 0.05; done; touch ../go; wait; cat ../log`
    Then it says:
      """
      before after
      landing on
      """

  Scenario: Without its journal, a run finds what has landed in git
    Given I have run `loop run --yes --only 1; rm -r .git/loop`
    When I run `loop run --yes`
    Then it exits with 0
    And the agent's turns were 1:red 1:green 2:red 2:green

  Scenario: Deleting the branch starts over
    Given I have run `loop run --yes --only 1; git branch -D loop/calc`
    When I run `loop run --yes --only 1`
    Then it says `its landing is no longer on loop/calc`
    And the agent's turns were 1:red 1:green 1:red 1:green

  Scenario: The user's edits of the document win, and the ticks are put back
    Given I have run `loop run --yes --only 1; printf '\nA new note.\n' >> docs/specs/calc/tasks.md`
    When I run `loop run --yes`
    Then `git show loop/calc:docs/specs/calc/tasks.md | grep -c -e '\[x\]' -e 'A new note'` prints `3`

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
    And `git log --first-parent -1 --format=%s loop/calc` prints `Task 1: Add Sextuple`

  Scenario: A task that was merged and reverted is open again
    Given I have run `git add -A; git commit -qm spec; loop run --yes --only 1; git merge -q loop/calc; git revert --no-edit -m1 HEAD`
    When I run `loop run --only 1`
    Then the agent's turns were 1:red 1:green 1:red 1:green

  Scenario: A last tick by hand reaches the branch
    Given I have run `loop run --yes --only 1; sed '/ 2\. /s/\[ \]/[x]/' docs/specs/calc/tasks.md > t; mv t docs/specs/calc/tasks.md`
    When I run `loop run`
    Then `git show loop/calc:docs/specs/calc/tasks.md | grep -c '\[x\]'` prints `2`

  Scenario: Under nohup, a hang-up does not end the run
    Given in green of task 1 the agent runs `stall; code_for Double 4`
    When I run `trap '' HUP; loop run --yes --only 1 & await stalled; kill -HUP $!; touch ../go; wait $!`
    Then it exits with 0

  Scenario: After a merge, the run goes on from the user's newer commit
    Given I have run `git add -A; git commit -qm spec; loop run --yes --only 1; git merge --no-ff -qm merge loop/calc; git commit -qm newer --allow-empty`
    When I run `loop run --yes`
    Then `git log --first-parent -2 --format=%s loop/calc` prints `Task 2: Add Triple newer`
    And the agent's turns were 1:red 1:green 2:red 2:green

  Scenario: An agent that keeps crashing uses no attempt, and lands nothing
    Given in green of task 1 the agent runs `code_for Double 4; echo 'Please log in'; exit 7`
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
    And in red of task 1 the agent runs `sleep 600`
    When I run `loop run --yes`
    Then it exits with 1
    And it says `task 1 is blocked: the turn timed out after 1s`
