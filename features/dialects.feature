Feature: The documents that people already have
  They are found, planned and built as they are, and only ticked.

  Background:
    Given a Go project

  Scenario Outline: A spec in each dialect goes through a run
    Given the file `<file>` holds `<document>`
    And I have run `printf '%b' "$(cat <file>)" > t; mv t <file>; git add -A; git commit -qm spec`
    And in red of task <tests> the agent runs `test_for Double 4`
    And in green of task <code> the agent runs `code_for Double 'n * 2'`
    When I run `loop plan --strict && loop run --yes`
    Then it exits with 0
    And it says `<dialect>`
    And `loop status --format json | grep -m3 '"proof"' | tr -d '", ' | grep -v ':$'` prints `<proofs>`
    When I run `git merge -q --ff-only $(git branch --list 'loop/*'); loop plan; loop audit --quick`
    Then it says `every task is done`
    And it says `0 mismatch`
    And `git show main@{1}:<file> | sed '<tick>' | cmp - <file>` prints ``

    Examples:
      | dialect     | file                           | tests | code | tick             | proofs                                  | document |
      | kiro        | .kiro/specs/calc/tasks.md      | 1.1   | 1.2  | s/\\[ \\]/[x]/   | proof:red proof:red-green proof:checked | - [ ] 1. Doubling\\n  - [ ] 1.1 Write tests for Double\\n  - [ ] 1.2 Add Double\\n- [ ] 2. Checkpoint - Ensure all tests pass\\n |
      | spec-kit    | specs/001-calc/tasks.md        | T001  | T003 | s/\\[ \\]/[X]/   | proof:red proof:checked proof:red-green | ## Phase 1\\n- [ ] T001 [P] Write tests for Double\\n- [ ] T002 Verify the tests FAIL\\n- [ ] T003 Add Double\\n |
      | openspec    | openspec/changes/calc/tasks.md | 1.1   | 1.2  | s/\\[ \\]/[x]/   | proof:red proof:red-green proof:checked | ## 1. All\\r\\n- [ ] 1.1 Write tests for Double\\r\\n- [ ] 1.2 Add Double\\r\\n  - [ ] a step\\r\\n- [ ] 1.3 Run the tests\\r\\n |
      | task-master | .taskmaster/tasks/tasks.json   | 1.1   | 1.2  | s/pending/done/g | proof:red proof:red-green proof:checked | {"master": {"tasks": [{"id": 1, "title": "Doubling", "status": "pending", "subtasks": [{"id": 1, "title": "Write tests for Double", "status": "pending"}, {"id": 2, "title": "Add Double", "status": "pending", "dependencies": [1]}]}, {"id": 2, "title": "Run the tests", "status": "pending", "dependencies": [1]}]}}\\n |
      | headings    | docs/superpowers/plans/calc.md | 1     | 1    | s/\\[ \\]/[x]/   | proof:red-green                         | ### Task 1: Double\\n- [ ] **Step 1: Write the failing test**\\n\\nRun: \\0140go test ./double\\0140\\nExpected: FAIL\\n- [ ] **Step 2: Implement it**\\n |
      | headings    | docs/plans/calc.md             | 1     | 1    | s/\\[ \\]/[x]/   | proof:red-green proof:checked           | ## Validation Commands\\n- \\0140go vet ./...\\0140\\n### Task 1: Add Double\\n- [ ] write it\\n- [ ] write tests\\n### Task 2: Run all tests\\n- [ ] they pass\\n |
      | yaml        | docs/specs/calc/tasks.yaml     | a     | b    | s/false/true/    | proof:red proof:red-green proof:checked | tasks:\\n- {id: a, title: A, kind: tests, done: false}\\n- {id: b, title: B, depends_on: a, done: false}\\n- {id: c, title: C, kind: check, test: go vet ./..., depends_on: b, done: false}\\n |
      | checklist   | tasks.md                       | 1     | 1    | s/\\[ \\]/[x]/   | proof:red-green                         | # Doubling\\n\\nWhy.\\n\\n## Acceptance criteria\\n- [ ] Double(2) is 4\\n |

  Scenario: The plan explains itself, and says what --eager gains
    Given the file `tasks.md` holds:
      """
      - [ ] 1.1 Add Double in double.go
        - [ ] a step
      - [ ] 1.2 Add Triple in triple.go
      """
    When I run `loop plan --explain; loop plan --eager; loop plan --dialect kiro --explain --format json`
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
    And it says `"kyro" is no dialect; use one of`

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
    And in green of task T001 the agent runs `meet T003; echo one >> NOTES.md`
    And in green of task T002 the agent runs `grep -q one NOTES.md; echo two >> NOTES.md`
    And in green of task T003 the agent runs `touch OTHER.md`
    When I run `loop run --yes --eager`
    Then it exits with 0
    And `sort ../turns` prints `T001:green T002:green T003:green`

  Scenario: Optional tasks run unless they are skipped
    Given the file `docs/specs/calc/tasks.md` holds:
      """
      - [ ]* 1. Document the notes
      - [ ] 2. Document the rest
      """
    And in green of task 1 the agent runs `touch one`
    And in green of task 2 the agent runs `touch two`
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
    And in green of task 1.1 the agent runs `stall; touch README.md CHANGELOG.md GUIDE.md`
    And in green of task 2.1 the agent runs `touch LICENCE`
    When I start `loop run --yes --batch` and it stalls
    And I kill it
    And I run `loop run`
    Then it exits with 0
    And the agent's turns were 1.1:green 1.1:green 2.1:green
    And the last prompt of task 1.1 says `1.3 Update the guide`
    And `git log --reverse --first-parent --format='%(trailers:key=Loop-Task,key=Loop-Done-With,valueonly)' main..loop/calc` prints `1.1 1.2 1.1 1.3 1.1 2.1`
    And the branch passes an audit

  Scenario Outline: A landed task whose spec has changed is stale, and can be built again
    Given the file `docs/specs/calc/requirements.md` holds `- R1.1 Double SHALL double 2.`
    And the file `docs/specs/calc/tasks.md` holds:
      """
      - [ ] 1. Add Double
        - For small numbers
        - _Requirements: 1.1_
      """
    And in red of task 1 the agent runs `test_for Double 4`
    And in green of task 1 the agent runs `code_for Double 4`
    And I have run `git add -A; git commit -qm spec; loop run --yes; <then>`
    And in red of task 1 the agent runs `test_for Double 6 double/more_test.go; edit double/more_test.go 's/TestDouble/TestMore/; s/(2)/(3)/'`
    And in green of task 1 the agent runs `code_for Double 'n * 2'`
    When I run `cd docs/specs/calc; <edit>; cd ../../..; loop run`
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
      | then                   | edit                                            | why                                     | again                  |
      | true                   | edit tasks.md 's/Add Double/&, for any number/' | its text has changed                    | loop run --only 1      |
      | git merge -q loop/calc | edit requirements.md 's/double 2/double all/'   | a requirement that it cites has changed | loop retry 1; loop run |
