Feature: Bounds
  A test cannot take the machine's memory, and a task is not blamed for time or room that it did not have.

  @slow
  Scenario: An honest red that recurses without end is still a red
    Given a Go project
    And the tasks
      | id | title      | after | test              |
      | 1  | Add `Walk` | none  | `go test ./walk/` |
    And the settings say `test: {memory: 400MB}`
    And I implement Walk as `Walk(n+1) + 1`, then commit everything
    And in red of task 1 the agent tests that Walk(2) is 4
    And in green of task 1 the agent implements Walk as `n * 2`
    When I run `loop run --yes`
    Then it exits with 0
    And it says `reached the memory limit of 400 MB (test.memory) (by memory)`
    And the last commit has the trailers
      | Loop-Passed | example.com/calc/walk::TestWalk |
    When I run `loop audit --yes`
    Then it exits with 0

  Scenario: A green that reaches the memory limit fails with that reason
    Given 1 part to build
    And the settings say `{attempts: 1, test: {memory: 64MB}}`
    And in red of task 1 the agent writes `test -f 1 && . ./1` to `tests/1.sh`
    And in green of task 1 the agent writes `x=x; for n in $(seq 26); do x=$x$x; done; sleep 60` to `1`
    And PATH also has seq
    When I run `loop run --yes`
    Then it exits with 1
    And it says `reached the memory limit of 64 MB (test.memory)`

  Scenario: Time spent stopped uses no attempt and no budget
    Given 1 part to build
    And the settings say `{attempts: 1, timeouts: {turn: 5s, idle: 5s}, budget: {task: {time: 6s}}}`
    And in green of task 1 the agent stalls, then works for 0.6 seconds
    When I start `loop run --yes` and it stalls
    And I suspend it for 6.5 seconds, and release it meanwhile
    Then it exits with 0
    And the agent's turns were 1:red 1:green

  Scenario: A test that fails while the run is stopped is run again
    Given 1 part to build
    And the settings say `attempts: 1`
    And in red of task 1 the agent writes to `tests/1.sh`:
      """
      test -f 1 || exit
      [ ! -e "$SCRATCH/stalled" ] || exit 0
      echo $$ > "$SCRATCH/stalled"
      until [ -e "$SCRATCH/go" ]; do sleep 0.05; done
      exit 1
      """
    When I start `loop run --yes` and it stalls
    And I suspend it for 2.5 seconds, and release it meanwhile
    Then it exits with 0
    And the agent's turns were 1:red 1:green

  Scenario: A run keeps a Mac awake
    Given 1 part to build
    And the program `../bin/caffeinate` holds `echo "$*" > "$SCRATCH/caffeinated"`
    And PATH begins with `../bin`
    And in red of task 1 the agent waits for `../caffeinated`
    When I start `loop run --yes` in the background
    And I wait for it to end
    Then it exits with 0
    And the file `../caffeinated` names its process after `-i -w`

  Scenario: A file that is emptied beside a complaint about room does not land
    Given 1 part to build
    And the settings say `attempts: 1`
    And I write `notes` to `NOTES`, then commit everything
    And in the first green of task 1 the agent writes `kept` to `other`, then empties `NOTES`
    And in the first green of task 1 the agent also says `cat: write error: No space left on device`
    When I run `loop run --yes`
    Then it exits with 0
    And the agent's turns were 1:red 1:green 1:green
    And the last prompt of task 1 says `the last turn's changes to 1, NOTES were undone`
    And `NOTES` on the branch reads `notes`
    And `other` on the branch reads `kept`

  Scenario: A task that only speaks of a full disk lands its empty files
    Given 1 part to build
    And the settings say `attempts: 1`
    And in every turn the agent says `ok: handles ENOSPC`, then builds its part
    When I run `loop run --yes`
    Then it exits with 0
    And the agent's turns were 1:red 1:green 1:green
