Feature: Bounds
  A test cannot take the machine's memory, and a task is not blamed for time or room that it did not have.

  Scenario: An honest red that recurses without end is still a red
    Given a Go project
    And the tasks
      | id | title      | after | test              |
      | 1  | Add `Walk` | none  | `go test ./walk/` |
    And the settings say `test: {memory: 400MB}`
    And I have run `mkdir walk; printf 'package walk\n\nfunc Walk(n int) int { return Walk(n+1) + 1 }\n' > walk/walk.go; git add -A; git commit -qm walk`
    And in red of task 1 the agent runs `test_for Walk 4`
    And in green of task 1 the agent runs `code_for Walk 'n * 2'`
    When I run `loop run --yes`
    Then it exits with 0
    And it says `reached the memory limit of 400 MB (test.memory) (by memory)`
    And `git log loop/calc | grep -c 'Passed: .*TestWalk'` prints `1`
    When I run `loop audit --yes`
    Then it exits with 0

  Scenario: A green that reaches the memory limit fails with that reason
    Given 1 part to build
    And the settings say `{attempts: 1, test: {memory: 64MB}}`
    And in red of task 1 the agent runs `echo 'test -f 1 && . ./1' > tests/1.sh`
    And in green of task 1 the agent runs `echo 'x=x; for n in $(seq 26); do x=$x$x; done; sleep 60' > 1`
    And PATH also has seq
    When I run `loop run --yes`
    Then it exits with 1
    And it says `reached the memory limit of 64 MB (test.memory)`

  Scenario: Time spent stopped uses no attempt and no budget
    Given 1 part to build
    And the settings say `{attempts: 1, timeouts: {turn: 5s, idle: 5s}, budget: {task: {time: 6s}}}`
    And in green of task 1 the agent runs `stall; sleep 0.6`
    When I run `loop run --yes & until [ -e ../stalled ]; do sleep 0.05; done; kill -STOP $!; sleep 6.5; touch ../go; kill -CONT $!; wait $!`
    Then it exits with 0
    And the agent's turns were 1:red 1:green

  Scenario: A test that fails while the run is stopped is run again
    Given 1 part to build
    And the settings say `attempts: 1`
    And in red of task 1 the agent runs `echo 'test -f 1 || exit; mkdir "$SCRATCH/began" || exit 0; until [ -e "$SCRATCH/go" ]; do sleep 0.05; done; exit 1' > tests/1.sh`
    When I run `loop run --yes & until [ -e ../began ]; do sleep 0.05; done; kill -STOP $!; sleep 2.5; touch ../go; kill -CONT $!; wait $!`
    Then it exits with 0
    And the agent's turns were 1:red 1:green

  Scenario: A run keeps a Mac awake
    Given 1 part to build
    And the file `../mac/caffeinate` holds:
      """
      #!/bin/sh
      echo "$*" > "$SCRATCH/caffeinated"
      """
    And in red of task 1 the agent runs `await caffeinated`
    When I run `chmod +x ../mac/caffeinate; PATH="$SCRATCH/mac:$PATH" loop run --yes & wait $! && grep -qx -- "-i -w $!" ../caffeinated`
    Then it exits with 0

  Scenario: A file that is emptied beside a complaint about room does not land
    Given 1 part to build
    And the settings say `attempts: 1`
    And I have run `echo notes > NOTES; git add -A; git commit -qm notes`
    And in green of task 1 the agent runs `! once full || { echo kept > other; : > NOTES; echo 'cat: write error: No space left on device'; }`
    When I run `loop run --yes`
    Then it exits with 0
    And the agent's turns were 1:red 1:green 1:green
    And the last prompt of task 1 says `the last turn's changes to 1, NOTES were undone`
    And `git show loop/calc:NOTES loop/calc:other` prints `notes kept`

  Scenario: A task that only speaks of a full disk lands its empty files
    Given 1 part to build
    And the settings say `attempts: 1`
    And in every turn the agent runs `echo 'ok: handles ENOSPC'; part`
    When I run `loop run --yes`
    Then it exits with 0
    And the agent's turns were 1:red 1:green 1:green
