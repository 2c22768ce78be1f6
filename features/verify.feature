Feature: Verifying a testing plan
  "loop verify" runs the plan on a checkout, and a run does so after its last task.

  Background:
    Given a shell project
    And the testing plan
      | id | type  | applies      | where                                                     |
      | T1 | Unit  |              | `sh tap.sh same/same_test.sh double/double_test.sh`       |
      | T2 | Smoke |              | `echo "$DEPLOY_TOKEN in $HOME"; echo run >> "$SCRATCH/n"` |
      | T3 | Load  | n/a: not hot | `false`                                                   |

  Scenario: Each row that applies is a scenario, with no task, agent or journal
    When I run `loop verify --yes`
    Then it exits with 1
    And it says:
      """
      Scenario: T1 Unit
      2 scenarios (1 passed, 1 failed)
      1 of 2 rows passed; failed: T1
      """
    Given I implement Double as `n * 2`, then test that Double(2) is 4, then delete `.git` and `../config`
    And I am in the folder `same`
    When I run `loop verify ../docs/specs/calc --yes --format progress`
    Then it exits with 0
    And there is no file `../config/loop`

  Scenario: It runs nothing without consent
    When I run `loop verify`
    Then it exits with 2
    And it says `row T1 sh tap.sh same/same_test.sh double/double_test.sh`
    And there is no file `../n`

  Scenario Outline: A manual row waits for a person, and never passes
    Given the testing plan
      | id | type               | where                         |
      | T1 | Unit               | `sh tap.sh same/same_test.sh` |
      | T2 | Manual exploratory | `false`, and look             |
    When I run `loop verify --yes <flags>`
    Then it exits with <status>
    And it says `<text>`

    Examples:
      | flags             | status | text                                           |
      |                   | 3      | Then a person has done it waiting for a person |
      | --format junit    | 3      | <skipped message="waiting for a person">       |
      | --format cucumber | 3      | "status": "pending"                            |
      | --tags '~@manual' | 0      | 1 of 1 row passed                              |
      | --tags @T1,@T9    | 2      | no row has the tags "@T9"                      |
      | --tags 'a,,b'     | 2      | cannot be read                                 |

  @slow
  Scenario: A run ends with the plan, and commits the evidence without secrets
    Given the project is in Go
    And the tasks
      | id | title      | after | test |
      | 1  | Add Double | none  | T1   |
    And an agent that builds them honestly
    And I write `mine` to `docs/specs/calc/evidence/T2.md`, then commit everything
    When I run `DEPLOY_TOKEN=swordfish loop run --yes`
    Then it exits with 0
    And `docs/specs/calc/evidence/T2.md` on the branch reads `mine`
    And the landing of task 1 has the trailers
      | Loop-Test | go test ./double/ |
    And the last commit has the trailers
      | Loop-Kind | evidence |
    And `docs/specs/calc/evidence/T2.loop.md` on the branch says:
      """
      $ echo "$DEPLOY_TOKEN in $HOME"; echo run >> "$SCRATCH/n"
      [redacted] in ~
      """
    And the testing plan on the branch says:
      """
      - [x] T1
      - [x] T2
      - [ ] T3
      | T1 | `go test ./same/ ./double/` | passed: 2 tests | [evidence/T1.md](evidence/T1.md) |
      """
    When I add `Mine.` to `docs/specs/calc/testing-plan.md`, then delete loop's records
    And I run `loop run --yes`
    Then the file `../n` reads `run`
    And the testing plan on the branch says `Mine` once
    And the testing plan on the branch says `(evidence/T1.md)` once

  Scenario: A task that runs the plan needs no agent, and the plan is not run twice
    Given the tasks
      | id | title                    | after | test |
      | 1  | Add Double               | none  | T1   |
      | 2  | Execute the testing plan | 1     |      |
    And an agent that builds them honestly
    When I run `loop run --yes`
    Then it exits with 0
    And the agent's turns were 1:red 1:green
    And the file `../n` reads `run`
    And the files on the branch in `docs/specs/calc/evidence` are `docs/specs/calc/evidence/T1.md` and `docs/specs/calc/evidence/T2.md`

  Scenario: A row that keeps failing blocks the run, and the evidence says so
    Given the tasks
      | id | title      | after | test |
      | 1  | Add Triple | none  |      |
    And an agent that builds them honestly
    And in fix of verify the agent adds `tried` to `NOTES.md`, then deletes `docs/specs/calc/testing-plan.md`
    When I run `loop run --yes`
    Then it exits with 1
    And it says `verification is blocked: row T1:`
    And the agent's turns were 1:red 1:green verify:fix verify:fix
    And the testing plan on the branch says `- [ ] T1 - [x] T2 - [ ] T3`
    And the testing plan on the branch says `| failed` once
    And the testing plan on the branch says `| passed` once

  Scenario: No agent is paid for a row that failed before any task
    Given I implement Double as `0`, then test that Double(2) is 4, then commit `double`
    And the tasks
      | id | title      | after | test |
      | 1  | Add Triple | none  |      |
    And an agent that builds them honestly
    When I run `loop run --yes`
    Then it exits with 1
    And it says `row T1: TestDouble fails, as before any task was built`
    And the agent's turns were 1:red 1:green

  Scenario: Manual rows leave a run waiting, and what answers a rejection is verified again
    Given the testing plan
      | id | type   | where                      |
      | T1 | Unit   | `echo run >> "$SCRATCH/n"` |
      | T2 | Manual | on a phone                 |
    And the tasks
      | id | title      | after | test                              |
      | 1  | Add Double | none  | `sh tap.sh double/double_test.sh` |
    And an agent that builds them honestly
    And in fix of gate-end the agent adds `wider` to `NOTES.md`
    When I run `loop run --yes`
    Then it exits with 3
    And it says `- T2 Manual (on a phone)`
    When I have run `loop reject "Too narrow"`
    And I run `loop run`
    Then it exits with 3
    When I run `loop approve && loop run`
    Then it exits with 0
    And the file `../n` reads `run run`
    And the testing plan on the branch says `- [x] T1 - [x] T2`
    And the testing plan on the branch says `attested by` once
