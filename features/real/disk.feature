Feature: A disk that really fills

  Scenario: A failure for want of room does not count as red, even where the room is back
    Given 1 part to build
    And a small disk holds the cache
    And in red of task 1 the agent writes `head -c 64M /dev/zero > x || ! rm x` to `tests/1.sh`
    When I run `loop run --yes`
    Then it exits with 2
    And it says `the disk is full`
    And the agent's turns were 1:red

  Scenario Outline: The run stops without blaming a task, and goes on once there is room
    Given 2 parts to build
    And a small disk holds the cache and the project
    And the settings say `{attempts: 1, jobs: 1, test: {suite: '<suite>'}}`
    And in the first green of task 1 the agent <works>
    When I run `loop run --yes`
    Then it exits with 2
    And it says `the disk is full`
    When I make room on the disk
    And I run `loop run`
    Then it exits with 0
    And it says `2 of 2 tasks landed`
    And the repository is sound
    And the agent took the turn 1:red once
    And the agent's fix turns were none

    Examples:
      | works                                                    | suite |
      | ignores errors, then writes 64 MB to `../small/filler/x` | true  |
      | does nothing                                             | if [ -f 1 ] && mkdir "$SCRATCH/once"; then head -c 64M /dev/zero > "$SCRATCH/small/filler/x"; fi |
