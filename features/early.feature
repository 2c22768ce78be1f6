Feature: Early starts
  A task begins on its prerequisites' green work. Its proof is of the tree that lands.

  Background: Task 1 is not reviewed before task 2 has begun
    Given 2 parts to build in a plain list
    And in red of task 2 the agent finds `1`
    And in review of task 1 the agent waits until task 2 is in green, then approves

  Scenario: A task is built while its prerequisite is reviewed, and lands behind it
    Given in red of task 1 the agent writes `Mind the gap.` to its notes
    When I run `loop run --yes`
    Then it exits with 0
    And it says `2 start Add part 2 (early, on the work of 1)`
    And the red prompt of task 2 says `- Task 1: Add part 1 (changed 1, tests/1.sh)`
    And the red prompt of task 2 says `Mind the gap.`
    And the agent's turns were 1:red 1:green 1:review 2:red 2:green
    And the Loop-Task trailers on the branch are `1` and `2`
    And the branch passes an audit

  Scenario: If the prerequisite is sent back, nothing of its refused work lands with the other
    Given in the first green of task 1 the agent writes `REFUSED` to `scrap`
    And in the second green of task 1 the agent deletes `scrap`, then waits until the status says `waits on 1`
    And in the first review of task 1 the agent waits until task 2 is at work, then objects `It leaves scrap`
    And in red of task 2 the agent waits until the status says `attempt 2 of 2`
    And in green of task 2 the agent does not find `scrap`
    When I run `loop run --yes`
    Then it exits with 0
    And it says `2 held for 1`
    And the green prompt of task 2 says `your work has been moved`
    And the agent's turns were 1:red 1:green 1:review 1:green 1:review 2:red 2:green
    And the branch's history does not say `REFUSED`
    And the branch passes an audit

  Scenario: If the prerequisite blocks, the work is kept, and lands without it once that is skipped
    Given the settings say `attempts: 1`
    And in review of task 1 the agent waits until task 2 is in green, then objects `It is wrong`
    When I run `loop run --yes`
    Then it exits with 1
    And the status is
      | id | state   | phase |
      | 1  | blocked | green |
      | 2  | pending | green |
    When I run `loop skip 1 && loop run --yes`
    Then it exits with 0
    And the agent's turns were 1:red 1:green 1:review 2:red 2:green
    And the files on the branch do not include `1`
    And the branch passes an audit

  Scenario: A prerequisite that breaks the set-up costs the other nothing
    Given the file `docs/specs/calc/tasks.md` holds:
      """
      - [ ] 1. Add part 1
        - _Kind:_ chore
      - [ ] 2. Add part 2
        - _Test:_ `sh tests/2.sh`
      """
    And the settings say `test: {setup: ['test ! -f broken'], setup_inputs: [broken], suite: 'true'}`
    And in green of task 1 the agent creates `broken`
    And in review of task 1 the agent approves
    And in fix of task 1 the agent waits until the status says `began too soon`, then deletes `broken`
    When I run `loop run --yes`
    Then it exits with 0
    And the status is
      | id | proof     | failed_attempts |
      | 1  | checked   | 1               |
      | 2  | red-green | 0               |

  @slow
  Scenario: A kill after any write changes nothing in the end, though a task has begun on work that is sent back
    Given in every turn the agent does nothing
    And in red of task 1 the agent builds its part, then adds `1:red` to `turns1`
    And in green of task 1 the agent runs `case $prompt in *'It is not mended'*) create mended ;; esac; part; add_to turns1 1:green`
    And in review of task 1 the agent runs `meet 2; if [ -e mended ]; then verdict; else verdict '"It is not mended"'; fi`
    And in red of task 2 the agent builds its part, then adds `2:red` to `turns2`
    And in green of task 2 the agent builds its part, then adds `2:green` to `turns2`
    Then a run of 2 jobs that is killed after any write ends as a sound one does
