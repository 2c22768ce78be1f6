Feature: The dashboard in a real terminal

  Background:
    Given a shell project
    And the tasks
      | id | title      | after | test |
      | 1  | Add Double | none  |      |
      | 2  | Add Triple | 1     |      |
    And an agent that builds them honestly
    And a terminal of 80 by 24

  Scenario: A question is answered without leaving the run
    Given the tasks
      | id | title                    | after | test |
      | 1  | Add Double               | none  |      |
      | 2  | Manually test on a phone | 1     |      |
    And in red of task 1 the agent finds `Wrap around` in `../prompt-1`, then tests that Double(2) is 4
    And in the first red of task 1 the agent asks `Which overflow?`
    When I type `loop run; echo "status $?"`
    Then the screen shows `Run them? [y/N]`
    When I type `y`
    Then the screen shows `1 task needs you 1: Which overflow?`
    And the bell has rung
    When I press m
    And I type `Wrap around`
    Then the screen shows `2: it is for a person`
    When I press Left
    Then the screen shows `double/double.sh`
    When I press n c y
    Then the screen shows `finished`
    When I press q
    Then the screen shows `2 of 2 tasks landed on loop/calc`
    And the screen shows `status 0`
    And the terminal is as it was

  Scenario: Quitting a run asks, and stops it; what an agent prints stays text
    Given in green of task 1 the agent says `[red]tag \033]2;taken over\007`, then stalls
    When I type `loop run --yes; echo "status $?"`
    Then the screen shows `▶ green`
    When I press Tab
    Then the screen shows `[red]tag �]2;taken over�`
    When I press C-c
    Then the screen shows `Stop the run?`
    When I press y
    Then the screen shows `status 130`
    And the stalled process is gone
    And the terminal is as it was

  Scenario: A watcher steers the run, and quitting it leaves the run alone
    Given in green of task 1 the agent stalls, then implements Double as `4`
    When I start `loop run --yes` and it stalls
    And I type `loop; echo "status $?"`
    Then the screen shows `▶ green`
    When I press j s y
    Then the screen shows `– skipped`
    When I press q
    Then the screen shows `status 0`
    And the terminal is as it was
    When I release it
    Then it exits with 0
    And the agent's turns were 1:red 1:green

  Scenario: Left alone, it closes when the run is over
    When I type `loop run --yes; echo "status $?"`
    Then the screen shows `status 0`
    And the terminal is as it was
