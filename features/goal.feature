Feature: Goals
  An agent of any kind that leaves its goal active gets another turn before it is judged.

  Background:
    Given 1 parts to build

  Scenario: An active goal gets another turn, which finds everything as it was left
    Given in red of task 1 the agent runs:
      """
      if once first; then mv tests/1.sh tests/draft; goal active; else test -f tests/draft; rm tests/draft; grep active "$LOOP_GOAL"; cp "$SCRATCH/prompt-1" "$SCRATCH/second"; goal done; fi
      """
    And in green of task 1 the agent runs `test ! -e "$LOOP_GOAL"`
    When I run `loop run --yes`
    Then it exits with 0
    And it says `writing the tests, continuation 1 of 32`
    And the agent's turns were 1:red 1:red 1:green
    And `grep -c 'Finish the part\|Now: write the tests\|status to .*GOAL.md' ../second` prints `3`
    And the status is
      | id | state  | proof     | failed_attempts |
      | 1  | landed | red-green | 0               |

  Scenario Outline: The cap blocks a goal that stays active, and off judges it
    Given the settings say `continuations: <cap>`
    And in green of task 1 the agent runs `goal active; echo more >> 1`
    When I run `loop run --yes`
    Then the agent's turns were 1:red <turns>
    And the status is
      | id | state   | reason   |
      | 1  | <state> | <reason> |
    And `find ../cache -name GOAL.md -exec grep ^status: {} +` prints `<left>`

    Examples:
      | cap | turns                   | state   | reason                                                   | left            |
      | 2   | 1:green 1:green 1:green | blocked | the goal is still active at the cap on continuations (2) | status: blocked |
      | 0   | 1:green                 | blocked | the goal is still active at the cap on continuations (0) | status: blocked |
      | off | 1:green                 | landed  |                                                          |                 |

  Scenario: A blocked goal stops the task with its reason, until a person takes it up
    Given in green of task 1 the agent runs `if once first; then goal blocked 'the licence is unclear'; fi`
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
    And in green of task 1 the agent runs:
      """
      if ! once first; then echo "$LOOP_GOAL" > "$SCRATCH/where"; stall; once replay && cp "$SCRATCH/prompt-1" "$SCRATCH/replayed"; fi
      goal active; echo more >> 1
      """
    When I start `loop run --yes` and it stalls
    And I kill it
    And I run `cp ../prompt-1 ../staged; printf -- '---\nstatus: done\n---\nSomething else.\n' > "$(cat ../where)"; loop run --yes`
    Then it says `continuation 1 of 2`
    And `cmp ../staged ../replayed` prints ``
    And the agent's turns were 1:red 1:green 1:green 1:green 1:green
    And the status is
      | id | state   | reason                   |
      | 1  | blocked | the goal is still active |

  Scenario: A message during the last turn of an allowance begins a new one
    Given the settings say `continuations: 1`
    And in green of task 1 the agent runs:
      """
      if ! once first; then stall; fi
      if grep -q 'New from the person' "$SCRATCH/prompt-1"; then cp "$SCRATCH/prompt-1" "$SCRATCH/told"; fi
      goal active; echo more >> 1
      """
    When I start `loop run --yes` and it stalls
    And I have run `loop send 1 Mind the edges`
    And I release it
    Then the agent's turns were 1:red 1:green 1:green 1:green 1:green
    And `grep -c 'Mind the edges\|still active' ../told` prints `1`

  Scenario: Continuations that change nothing stop long before the cap
    Given in green of task 1 the agent runs `goal active`
    When I run `loop run --yes`
    Then the agent's turns were 1:red 1:green 1:green 1:green 1:green
    And the status is
      | id | state   | reason                           |
      | 1  | blocked | 3 turns in a row changed nothing |

  Scenario: A goal that cannot be read goes back to its agent
    Given in green of task 1 the agent runs `if once first; then goal maybe; fi`
    When I run `loop run --yes`
    Then it exits with 0
    And the last prompt of task 1 says `GOAL.md cannot be read`

  Scenario: A question comes before the goal, which then goes on
    Given in green of task 1 the agent runs:
      """
      if once first; then goal active; echo 'Which one?' > "$LOOP_QUESTION"; else grep active "$LOOP_GOAL"; goal done; fi
      """
    When I run `loop run --yes`
    Then it exits with 3
    When I run `loop send 1 The first && loop run --yes`
    Then it exits with 0
    And the agent's turns were 1:red 1:green 1:green

  Scenario: A reviewer of exceptions has continuations too
    Given in green of task 1 the agent runs `echo 'test -f 1 # amended' > tests/1.sh; echo 'test -f 1' > tests/more.sh; plead 'it was wrong'`
    And in red of task 1 the agent runs `echo 'test -f one' > tests/1.sh`
    And in review of task 1 the agent runs `if once first; then goal active; else goal done; verdict; fi`
    When I run `loop run --yes`
    Then it exits with 0
    And the agent's turns were 1:red 1:green 1:review 1:review

  Scenario Outline: A reviewer of exceptions whose goal comes to no end approves nothing
    Given the settings say `attempts: 1`
    And in green of task 1 the agent runs `echo 'test -f 1 # amended' > tests/1.sh; plead 'it was wrong'`
    And in red of task 1 the agent runs `echo 'test -f one' > tests/1.sh`
    And in review of task 1 the agent runs `<review>`
    When I run `loop run --yes`
    Then nothing lands, because `not approved`
    When I run `loop logs 1`
    Then it says `<reason>`
    And the agent's turns were 1:red 1:green <turns>

    Examples:
      | review                         | reason                      | turns                               |
      | verdict; goal blocked 'unsure' | the goal is blocked: unsure | 1:review                            |
      | verdict; goal maybe            | GOAL.md cannot be read      | 1:review                            |
      | goal active                    | wrote no verdict            | 1:review 1:review 1:review 1:review |

  Scenario: A verdict from before a person's answer does not count
    Given the settings say `{review: [critic], attempts: 1}`
    And in review of critic the agent runs `if once first; then verdict; goal active; echo 'Is it so?' > "$LOOP_QUESTION"; else goal done; fi`
    When I run `loop run --yes`
    And I run `loop send critic No && loop run --yes`
    Then it exits with 1
    And it says `wrote no verdict`
