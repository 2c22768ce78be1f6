Feature: The documents that people already have
  They are found, planned and built as they are, and only ticked.

  Background:
    Given a shell project

  Scenario Outline: A spec in each dialect goes through a run
    Given the file `<file>` is the sample dialects/<sample>
    And I commit everything
    And I note the file `<file>`
    And in red of task <tests> the agent tests that Double(2) is 4
    And in green of task <code> the agent implements Double as `n * 2`
    When I run `loop plan --strict && loop run --yes`
    Then it exits with 0
    And it says `<dialect>`
    And the values of `proof` in `loop status --format json` begin with <proofs>
    When I have run `git merge -q --ff-only loop/<spec>`
    And I run `loop plan && loop audit --quick`
    Then it says `every task is done`
    And it says `0 mismatch`
    And the file `<file>` is as it was, but with `<ticked>` for `<open>`

    Examples:
      | dialect     | sample           | file                           | spec     | tests | code | open    | ticked | proofs                        |
      | kiro        | kiro.md          | .kiro/specs/calc/tasks.md      | calc     | 1.1   | 1.2  | [ ]     | [x]    | `red`, `red-green`, `checked` |
      | spec-kit    | spec-kit.md      | specs/001-calc/tasks.md        | 001-calc | T001  | T003 | [ ]     | [X]    | `red`, `checked`, `red-green` |
      | openspec    | openspec-crlf.md | openspec/changes/calc/tasks.md | calc     | 1.1   | 1.2  | [ ]     | [x]    | `red`, `red-green`, `checked` |
      | task-master | task-master.json | .taskmaster/tasks/tasks.json   | tasks    | 1.1   | 1.2  | pending | done   | `red`, `red-green`, `checked` |
      | headings    | steps.md         | docs/superpowers/plans/calc.md | calc     | 1     | 1    | [ ]     | [x]    | `red-green`                   |
      | headings    | validation.md    | docs/plans/calc.md             | calc     | 1     | 1    | [ ]     | [x]    | `red-green`, `checked`        |
      | yaml        | tasks.yaml       | docs/specs/calc/tasks.yaml     | calc     | a     | b    | false   | true   | `red`, `red-green`, `checked` |
      | checklist   | checklist.md     | tasks.md                       | project  | 1     | 1    | [ ]     | [x]    | `red-green`                   |

  Scenario: The plan explains itself, and says what --eager gains
    Given the file `tasks.md` holds:
      """
      - [ ] 1.1 Add Double in double.sh
        - [ ] a step
      - [ ] 1.2 Add Triple in triple.sh
      """
    When I run:
      """
      loop plan --explain
      loop plan --eager
      loop plan --dialect kiro --explain --format json
      """
    Then it says:
      """
      Read as openspec
      code: nothing says otherwise
      after 1.1: implied by its place, line 3
      line 2, a step of task 1.1
      --eager shortens that from 2 tasks to 1
      "dialect": "kiro"
      "origin": "order"
      """
    When I run `loop plan --dialect kyro`
    Then it exits with 2
    And it says `"kyro" is not a dialect; use one of`

  Scenario: A design without a checklist points to loop draft
    Given the file `DESIGN.md` holds `# Doubling`
    When I run `loop plan DESIGN.md`
    Then it exits with 1
    And it says `loop draft DESIGN.md`

  Scenario: Tasks that name one file take turns, and others run at once
    Given the file `docs/specs/calc/tasks.md` holds:
      """
      - [ ] T001 [P] Document the first in NOTES.md
      - [ ] T002 [P] Document the second in NOTES.md
      - [ ] T003 Document the third in OTHER.md
      """
    And in green of task T001 the agent waits until task T003 is at work, then adds `one` to `NOTES.md`
    And in green of task T002 the agent finds `one` in `NOTES.md`, then adds `two` to `NOTES.md`
    And in green of task T003 the agent creates `OTHER.md`
    When I run `loop run --yes --eager`
    Then it exits with 0
    And the agent's turns were T001:green T002:green T003:green, in any order

  Scenario: Optional tasks run unless they are skipped
    Given the file `docs/specs/calc/tasks.md` holds:
      """
      - [ ]* 1. Document the notes
      - [ ] 2. Document the rest
      """
    And in green of task 1 the agent creates `one`
    And in green of task 2 the agent creates `two`
    When I run `loop run --yes --skip-optional`
    Then the status is
      | state   | reason                     |
      | skipped | skipped by --skip-optional |
      | landed  |                            |
    When I run `loop run`
    Then the agent's turns were 1:green 2:green

  Scenario: Neighbouring chores are one attempt, and each has its commit
    Given the file `docs/specs/calc/tasks.md` holds:
      """
      ## Words
      - [ ] 1.1 Update the README
      - [ ] 1.2 Update the changelog
      - [ ] 1.3 Update the guide
      ## More
      - [ ] 2.1 Update the licence
      """
    And in green of task 1.1 the agent stalls, then creates `README.md`, `CHANGELOG.md` and `GUIDE.md`
    And in green of task 2.1 the agent creates `LICENCE`
    When I start `loop run --yes --batch` and it stalls
    And I kill it
    And I run `loop run`
    Then it exits with 0
    And the agent's turns were 1.1:green 1.1:green 2.1:green
    And the last prompt of task 1.1 says `1.3 Update the guide`
    And the Loop-Task trailers on the branch are `1.1`, `1.2`, `1.3` and `2.1`
    And the Loop-Done-With trailers on the branch are `1.1` and `1.1`
    And the landing of task 1.1 has no Loop-Done-With trailer
    And the landing of task 2.1 has no Loop-Done-With trailer
    And the branch passes an audit

  Scenario Outline: A landed task whose spec has changed is stale, and can be built again
    Given the file `docs/specs/calc/requirements.md` holds `- R1.1 Double SHALL double 2.`
    And the file `docs/specs/calc/tasks.md` holds:
      """
      - [ ] 1. Add Double
        - For small numbers
        - _Requirements: 1.1_
      """
    And in red of task 1 the agent tests that Double(2) is 4
    And in green of task 1 the agent implements Double as `4`
    And I commit everything
    And I have run `loop run --yes`
    And I <then>
    And in red of task 1 the agent tests that Double(3) is 6 in `double/more_test.sh` as TestMore
    And in green of task 1 the agent implements Double as `n * 2`
    When I replace `<old>` with `<new>` in `docs/specs/calc/<document>`
    And I run `loop run`
    Then it exits with 0
    And it says `task 1 is stale: <why>`
    And the agent's turns were 1:red 1:green
    When I run `<again>`
    Then the status is
      | state  | proof     | stale |
      | landed | red-green |       |
    And the agent's turns were 1:red 1:green 1:red 1:green
    And the branch passes an audit

    Examples:
      | then             | document        | old        | new                        | why                                     | again                    |
      | do nothing       | tasks.md        | Add Double | Add Double, for any number | its text has changed                    | loop run --only 1        |
      | merge the branch | requirements.md | double 2   | double all                 | a requirement that it cites has changed | loop retry 1 && loop run |
