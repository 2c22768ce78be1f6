Feature: Checkpoints and gates
  A checkpoint waits for the tasks that it covers, and holds those that depend on them. A gate is one that a person passes.

  Background:
    Given a shell project
    And the tasks
      | id | title        | after | test |
      | 1  | Add Double   | none  |      |
      | 2  | Add Triple   | none  |      |
      | 3  | Add Sextuple | 1     |      |
    And an agent that builds them honestly

  Scenario: A checkpoint that passes needs no agent, and git remembers it
    Given the checkpoints:
      """
      - After task 1: `grep -q Double <changed>`
      - After task 2: look at it
      """
    When I run `loop run --yes`
    Then it exits with 0
    And it says:
      """
      checkpoint cp1 grep -q Double <changed>
      these checkpoints are only prose, so nothing checks them: cp2
      """
    And the agent's turns were 1:red 1:green 2:red 2:green 3:red 3:green
    And on the branch, `Task 1` comes before `Checkpoint cp1`
    And on the branch, `Checkpoint cp1` comes before `Task 3`
    And the landing of cp1 has the trailers
      | Loop-Kind       | checkpoint                                            |
      | Loop-Checkpoint | cp1                                                   |
      | Loop-Test       | grep -q Double double/double.sh double/double_test.sh |
    When I delete loop's records
    And I run `loop run --yes`
    Then it exits with 0
    And the checkpoints stand at
      | id  | state  | proof   |
      | cp1 | passed | checked |
      | cp2 | prose  |         |

  Scenario: A checkpoint that fails is repaired
    Given the checkpoints `- After task 1: `test -f RELEASED``
    And in fix of cp1 the agent creates `RELEASED`
    And in red of task 3 the agent finds `RELEASED`, then tests that Sextuple(2) is 12
    When I run `loop run --yes`
    Then it exits with 0
    And the last prompt of cp1 says ``test -f RELEASED` exits with status 1`

  Scenario: A checkpoint that keeps failing blocks only what it holds
    Given the checkpoints `- After task 1: `test -f "$SCRATCH/ready"``
    When I run `loop run --yes`
    Then it exits with 1
    And it says `checkpoint cp1 is blocked`
    And the status is
      | id | state   | reason                         |
      | 1  | landed  |                                |
      | 2  | landed  |                                |
      | 3  | pending | waits on cp1, which is blocked |
    When I create `../ready`
    And I run `loop retry cp1 && loop run`
    Then it exits with 0
    And the agent's turns were 1:red 1:green 2:red 2:green 3:red 3:green cp1:fix cp1:fix

  Scenario: A checkpoint is run again when a task that it covers lands after it
    Given the checkpoints `- After tasks 1–2: `echo run >> "$SCRATCH/runs"``
    When I run:
      """
      loop skip 2
      loop run --yes
      loop retry 2
      loop run
      loop run
      """
    Then it exits with 0
    And the file `../runs` reads `run run`

  Scenario: The checkpoint after each task sees the files that the task changed
    Given the checkpoints `- After each task: `! grep TODO <changed>``
    And the settings say `test: {checks: test -f NOTES.md}`
    And I add `TODO` to `NOTES.md`, then commit `NOTES.md`
    And in green of task 1 the agent implements Double as `n * 2`, then writes `TODO` to `$(touch x) b`
    And in fix of task 1 the agent deletes `$(touch x) b`
    When I run `loop run --yes --only 1`
    Then it exits with 0
    And it says `the checkpoint after each task fails`
    And the last commit has the trailers
      | Loop-Check | ! grep TODO double/double.sh double/double_test.sh |
      | Loop-Check | test -f NOTES.md                                   |

  Scenario: A gate waits for a person, whose comment is kept
    Given the settings say `gates: [after task 1]`
    When I run `loop approve gate1`
    Then it says `gate1 comes after 1, and cannot be decided yet`
    When I run `loop run --yes`
    Then it exits with 3
    And it says `Next: loop approve gate1`
    And the checkpoints stand at
      | id    | state   | sub_state         |
      | gate1 | waiting | awaiting-approval |
    When I have run `loop approve "Good, but mind the name"`
    And I delete loop's records, then add `` to the task list
    And I run `loop run --yes`
    Then it exits with 0
    And the task list on the branch says `## Review comments - **`
    And the task list on the branch says `** approved gate1, 20` once
    And the task list on the branch ends with `> Good, but mind the name`

  Scenario: A rejection goes to the agent, and the gate is asked again
    Given the settings say `gates: [1, end]`
    And the checkpoints `- After task 1: `test -d double``
    And in fix of gate1 the agent adds `# Double doubles.` to `double/double.sh`
    And I run `loop run --yes`
    When I run `loop reject gate1`
    Then it exits with 1
    And it says `say what is wrong`
    When I run `loop approve gate-end`
    Then it says `cannot be decided yet`
    When I run `loop reject gate1 It needs a comment && loop run`
    Then it exits with 3
    And the last prompt of gate1 says `It needs a comment`
    And `double/double.sh` on the branch ends with `# Double doubles.`
    And the agent's turns were 1:red 1:green 2:red 2:green gate1:fix
    When I have run `loop approve gate1`
    And I run `loop run`
    Then it exits with 3
    When I run `loop approve && loop run`
    Then it exits with 0
    And the checkpoints stand at
      | id       | state    |
      | cp1      | passed   |
      | gate1    | approved |
      | gate-end | approved |
    And the Loop-Checkpoint trailers on the branch are `cp1`, `cp1`, `gate1` and `gate-end`

  Scenario: A gate outlasts a merge, and a decision does not pass to another gate
    Given the settings say `gates: [3]`
    And I commit `docs`
    And I run `loop run --yes`
    And I merge the branch
    When I run `loop run`
    Then it exits with 3
    When I have run `loop skip gate1`
    And I write `gates: [2]` to the settings
    And I run `loop run`
    Then it exits with 3
    When I run `loop cancel gate1 && loop run`
    Then it exits with 1

  Scenario: A checkpoint with no files to run on does not pass
    Given the checkpoints `- After task 1: `grep -q NEVER <changed>``
    And I tick task 1
    When I run `loop run --yes --only 3`
    Then the checkpoints stand at
      | id  | state   |
      | cp1 | skipped |

  Scenario: A manual task is a gate
    Given the tasks
      | id | title                    | after | test |
      | 1  | Manually test on a phone | none  |      |
    And in fix of task 1 the agent adds `wider` to `NOTES.md`
    When I run `loop run --yes`
    And I run `loop reject 1 Too narrow && loop run`
    Then it exits with 3
    And the task list on the branch says `[ ]` once
    When I run `loop approve 1`
    Then the status is
      | id | state  | proof    |
      | 1  | landed | attested |
    And `NOTES.md` on the branch ends with `wider`

  Scenario: A gate after a task that does not exist stops the run
    Given the settings say `gates: {calc: [9], other: [8]}`
    When I run `loop run --yes`
    Then it exits with 2
    And it says `the gate "9": docs/specs/calc/tasks.md has no task 9`
    And the agent's turns were none
