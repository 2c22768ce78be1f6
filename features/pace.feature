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
