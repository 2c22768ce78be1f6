Feature: Verifying a testing plan
  "loop verify" runs the plan on a checkout, and a run does so after its last task.

  Background:
    Given a Go project
    And the testing plan
      | id | type               | applies       | where                                                     |
      | T1 | Unit               |               | `go test ./same/ ./double/`                               |
      | T2 | Smoke              |               | `echo "$DEPLOY_TOKEN in $HOME"; echo run >> "$SCRATCH/n"` |
      | T3 | Load               | n/a: not hot  | `false`                                                   |

  Scenario: Each row that applies is a scenario, with no task, agent or journal
    When I run `loop verify --yes`
    Then it exits with 1
    And it says:
      """
      Scenario: T1 Unit
      2 scenarios (1 passed, 1 failed)
      1 of 2 rows passed; failed: T1
      """
    When I run `code_for Double 'n * 2'; test_for Double 4; rm -r .git ../config; cd same; loop verify ../docs/specs/calc --yes --format progress`
    Then it exits with 0
    And `test ! -e ../config/loop` prints ``

  Scenario: It runs nothing without consent
    When I run `loop verify`
    Then it exits with 2
    And it says `row T1 go test ./same/ ./double/`
    And `test ! -e ../n` prints ``

  Scenario Outline: A manual row waits for a person, and never passes
    Given the testing plan
      | id | type               | where             |
      | T1 | Unit               | `go test ./same/` |
      | T2 | Manual exploratory | `false`, and look |
    When I run `loop verify --yes <flags>`
    Then it exits with <status>
    And it says `<text>`

    Examples:
      | flags             | status | text                                     |
      |                   | 3      | Then a person has done it waiting for a person |
      | --format junit    | 3      | <skipped message="waiting for a person"> |
      | --format cucumber | 3      | "status": "pending"                      |
      | --tags '~@manual' | 0      | 1 of 1 row passed                        |
      | --tags @T1,@T9    | 2      | no row has the tags "@T9"                     |
      | --tags 'a,,b'     | 2      | cannot be read                           |

  Scenario: A run ends with the plan, and commits the evidence without secrets
    Given the tasks
      | id | title      | after | test |
      | 1  | Add Double | none  | T1   |
    And an agent that builds them honestly
    And I have run `mkdir docs/specs/calc/evidence; echo mine > docs/specs/calc/evidence/T2.md; git add -A; git commit -qm mine`
    When I run `DEPLOY_TOKEN=swordfish loop run --yes`
    Then it exits with 0
    And `git show loop/calc:docs/specs/calc/evidence/T2.md` prints `mine`
    And `git log -1 --format='%(trailers:key=Loop-Test,valueonly)' loop/calc^` prints `go test ./double/`
    And `git log -1 --format='%(trailers:key=Loop-Kind,valueonly)' loop/calc` prints `evidence`
    And `git show loop/calc:docs/specs/calc/evidence/T2.loop.md | grep ' in '` prints:
      """
      $ echo "$DEPLOY_TOKEN in $HOME"; echo run >> "$SCRATCH/n"
      [redacted] in ~
      """
    And `git show loop/calc:docs/specs/calc/testing-plan.md | grep -e '^- ' -e 'T1.md'` prints:
      """
      - [x] T1
      - [x] T2
      - [ ] T3
      | T1 | `go test ./same/ ./double/` | passed: 2 tests | [evidence/T1.md](evidence/T1.md) |
      """
    When I run `echo Mine. >> docs/specs/calc/testing-plan.md; rm -r .git/loop; loop run --yes`
    Then `cat ../n; git show loop/calc:docs/specs/calc/testing-plan.md | grep -c -e Mine -e T1.md` prints `run 2`

  Scenario: A task that runs the plan needs no agent, and the plan is not run twice
    Given the tasks
      | id | title                    | after | test |
      | 1  | Add Double               | none  | T1   |
      | 2  | Execute the testing plan | 1     |      |
    And an agent that builds them honestly
    When I run `loop run --yes`
    Then it exits with 0
    And the agent's turns were 1:red 1:green
    And `cat ../n; git ls-tree --name-only loop/calc:docs/specs/calc/evidence` prints `run T1.md T2.md`

  Scenario: A row that keeps failing blocks the run, and the evidence says so
    Given the tasks
      | id | title      | after | test |
      | 1  | Add Triple | none  |      |
    And an agent that builds them honestly
    And in fix of verify the agent runs `echo tried >> NOTES.md; rm docs/specs/calc/testing-plan.md`
    When I run `loop run --yes`
    Then it exits with 1
    And it says `verification is blocked: row T1:`
    And the agent's turns were 1:red 1:green verify:fix verify:fix
    And `git show loop/calc:docs/specs/calc/testing-plan.md | grep -o -e '^- .*' -e '| failed' -e '| passed'` prints:
      """
      - [ ] T1 - [x] T2 - [ ] T3 | failed | passed
      """

  Scenario: No agent is paid for a row that failed before any task
    Given I have run `code_for Double 0; test_for Double 4; git add double; git commit -qm broken`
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
      | id | type   | where                        |
      | T1 | Unit   | `echo run >> "$SCRATCH/n"`   |
      | T2 | Manual | on a phone                   |
    And the tasks
      | id | title      | after | test              |
      | 1  | Add Double | none  | `go test ./double/` |
    And an agent that builds them honestly
    And in fix of gate-end the agent runs `echo wider >> NOTES.md`
    When I run `loop run --yes`
    Then it exits with 3
    And it says `- T2 Manual (on a phone)`
    When I run `loop reject "Too narrow"; loop run || loop approve; loop run`
    Then it exits with 0
    And `cat ../n; git show loop/calc:docs/specs/calc/testing-plan.md | grep -o -e '^- .*' -e 'attested by'` prints:
      """
      run run - [x] T1 - [x] T2 attested by
      """
