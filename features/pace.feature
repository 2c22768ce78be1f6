Feature: No time is spent twice

  Scenario: A command that has passed on a tree is not run there again
    Given 1 part to build
    And the settings say `test: {suite: 'git rev-parse HEAD: >> "$SCRATCH/trees"'}`
    And the file `docs/specs/calc/tasks.md` holds:
      """
      - [ ] 1. Add part 1
        - _Kind:_ chore
      """
    And the checkpoints `- After task 1: `git rev-parse HEAD: >> "$SCRATCH/trees"``
    When I run `loop run --yes`
    Then it exits with 0
    # The third run is the rebuild's.
    And `loop status` says `passed` once
    And the file `../trees` has 3 lines, of which 2 differ

  Scenario: A task does not begin while another has touched a file that it names
    Given 3 parts to build
    And the tasks
      | id | title                      | after | test            |
      | 1  | Add part 1                 | none  | `sh tests/1.sh` |
      | 2  | Add part 2                 | none  | `sh tests/2.sh` |
      | 3  | Add part 3 to `shared.txt` | 2     | `sh tests/3.sh` |
    And in red of task 1 the agent writes `one` to `shared.txt`
    And in green of task 1 the agent waits until task 2 has landed, then works for 0.5 seconds
    And in green of task 2 the agent waits until task 1 is in green
    And in green of task 3 the agent adds `three` to `shared.txt`
    When I run `loop run --yes`
    Then it exits with 0
    And `shared.txt` on the branch reads `one three`
    And the agent's fix turns were none
