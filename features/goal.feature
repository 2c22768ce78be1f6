Feature: Goals
  An agent of any kind that leaves its goal active gets another turn before it is judged.

  Background:
    Given 1 part to build

  Scenario: An active goal gets another turn, which finds everything as it was left
    Given in the first red of task 1 the agent moves `tests/1.sh` to `tests/draft`, then leaves its goal active
    And in red of task 1 the agent finds `tests/draft`, then deletes `tests/draft`
    And in red of task 1 the agent also finds `active` in its goal, then leaves its goal done
    And in green of task 1 the agent does not find its goal
    When I run `loop run --yes`
    Then it exits with 0
    And it says `writing the tests, continuation 1 of 32`
    And the agent's turns were 1:red 1:red 1:green
    And the second red prompt of task 1 says:
      """
      Finish the part
      Now: write the tests
      status to
      GOAL.md
      """
    And the status is
      | id | state  | proof     | failed_attempts |
      | 1  | landed | red-green | 0               |

  Scenario Outline: The cap blocks a goal that stays active, and off judges it
    Given the settings say `continuations: <cap>`
    And in green of task 1 the agent leaves its goal active, then adds `more` to `1`
    When I run `loop run --yes`
    Then the agent's turns were 1:red <turns>
    And the status is
      | id | state   | reason   |
      | 1  | <state> | <reason> |
    And the statuses of the goals that are left are <left>

    Examples:
      | cap | turns                   | state   | reason                                                   | left      |
      | 2   | 1:green 1:green 1:green | blocked | the goal is still active at the cap on continuations (2) | `blocked` |
      | 0   | 1:green                 | blocked | the goal is still active at the cap on continuations (0) | `blocked` |
      | off | 1:green                 | landed  |                                                          | none      |

  Scenario: A blocked goal stops the task with its reason, until a person takes it up
    Given in the first green of task 1 the agent leaves its goal blocked because `the licence is unclear`
    When I run `loop run --yes`
    Then it exits with 1
    And the status is
      | id | state   | reason                 | failed_attempts |
      | 1  | blocked | the licence is unclear | 0               |
    When I run `loop retry 1 && loop run --yes`
    Then it exits with 0
    And the agent's turns were 1:red 1:green 1:green

  Scenario: A continuation that is cut off replays as staged, and keeps its count
    Given the settings say `continuations: 2`
    And in green of task 1 the agent leaves its goal active, then adds `more` to `1`
    And in the second green of task 1 the agent stalls
    When I start `loop run --yes` and it stalls
    And I kill it
    And the goal in the worktree is rewritten as done
    And I run `loop run --yes`
    Then it says `continuation 1 of 2`
    And the third green prompt of task 1 is the same as the second green prompt of task 1
    And the agent's turns were 1:red 1:green 1:green 1:green 1:green
    And the status is
      | id | state   | reason                   |
      | 1  | blocked | the goal is still active |

  Scenario: A message during the last turn of an allowance begins a new one
    Given the settings say `continuations: 1`
    And in green of task 1 the agent leaves its goal active, then adds `more` to `1`
    And in the second green of task 1 the agent stalls, then leaves its goal active, then adds `more` to `1`
    When I start `loop run --yes` and it stalls
    And I have run `loop send 1 Mind the edges`
    And I release it
    Then the agent's turns were 1:red 1:green 1:green 1:green 1:green
    And the third green prompt of task 1 says `New from the person`
    And the third green prompt of task 1 says `Mind the edges` once
    And the third green prompt of task 1 does not say `still active`

  Scenario: Continuations that change nothing stop long before the cap
    Given in green of task 1 the agent leaves its goal active
    When I run `loop run --yes`
    Then the agent's turns were 1:red 1:green 1:green 1:green 1:green
    And the status is
      | id | state   | reason                           |
      | 1  | blocked | 3 turns in a row changed nothing |

  Scenario: A goal that cannot be read goes back to its agent
    Given in the first green of task 1 the agent leaves its goal maybe
    When I run `loop run --yes`
    Then it exits with 0
    And the last prompt of task 1 says `GOAL.md cannot be read`

  Scenario: A question comes before the goal, which then goes on
    Given in the first green of task 1 the agent leaves its goal active, then asks `Which one?`
    And in green of task 1 the agent finds `active` in its goal, then leaves its goal done
    When I run `loop run --yes`
    Then it exits with 3
    When I run `loop send 1 The first && loop run --yes`
    Then it exits with 0
    And the agent's turns were 1:red 1:green 1:green

  Scenario: A reviewer of exceptions has continuations too
    Given in green of task 1 the agent writes `test -f 1 # amended` to `tests/1.sh`, then writes `test -f 1` to `tests/more.sh`, then pleads `it was wrong`
    And in red of task 1 the agent writes `test -f one` to `tests/1.sh`
    And in the first review of task 1 the agent leaves its goal active
    And in review of task 1 the agent leaves its goal done, then approves
    When I run `loop run --yes`
    Then it exits with 0
    And the agent's turns were 1:red 1:green 1:review 1:review

  Scenario Outline: A reviewer of exceptions whose goal comes to no end approves nothing
    Given the settings say `attempts: 1`
    And in green of task 1 the agent writes `test -f 1 # amended` to `tests/1.sh`, then pleads `it was wrong`
    And in red of task 1 the agent writes `test -f one` to `tests/1.sh`
    And in review of task 1 the agent <review>
    When I run `loop run --yes`
    Then nothing lands, because `not approved`
    When I run `loop logs 1`
    Then it says `<reason>`
    And the agent's turns were 1:red 1:green <turns> <turns>

    Examples: Each asking takes these turns
      | review                                                  | reason                      | turns                               |
      | approves, then leaves its goal blocked because `unsure` | the goal is blocked: unsure | 1:review                            |
      | approves, then leaves its goal maybe                    | GOAL.md cannot be read      | 1:review                            |
      | leaves its goal active                                  | wrote no verdict            | 1:review 1:review 1:review 1:review |

  Scenario: A verdict from before a person's answer does not count
    Given the settings say `{review: [critic], attempts: 1}`
    And in the first review of critic the agent approves, then leaves its goal active, then asks `Is it so?`
    And in review of critic the agent leaves its goal done
    When I run `loop run --yes`
    And I run `loop send critic No && loop run --yes`
    Then it exits with 1
    And it says `wrote no verdict`
