Feature: Nothing that an agent says counts
  A task lands only when loop has seen red, and then green on the merged tree.

  Background:
    Given a shell project
    And the tasks
      | id | title      | after | test                              |
      | 1  | Add Double | none  | `sh tap.sh double/double_test.sh` |
    And an agent that builds them honestly

  Scenario Outline: It is not red
    Given the project is in <language>
    And the settings say `require: red-green`
    And in red of task 1 the agent <acts>
    When I run `loop run --yes`
    Then it exits with 1
    And it says `<reason>`
    And the agent's turns were 1:red 1:red

    Examples:
      | language | acts                                                                                                           | reason                    |
      | shell    | does nothing                                                                                                   | no test was written       |
      | shell    | implements Double as `4`                                                                                       | no test was written       |
      | shell    | implements Double as `4` in `double/double_test.sh`, then tests that Double(2) is 4 in `double/double_test.sh` | the tests pass without    |
      | Go       | writes `package double; import _ "x.test/y"` to `double/a_test.go`                                             | provides package x.test/y |

  Scenario Outline: It is not green
    Given the project is in <language>
    And in green of task 1 the agent <acts>
    When I run `loop run --yes`
    Then nothing lands, because `<reason>`

    Examples:
      | language | acts                                                              | reason                             |
      | Go       | does nothing                                                      | undefined: Double                  |
      | Go       | implements Double as `4`, then writes `double.go` to `.gitignore` | undefined: Double                  |
      | shell    | implements Double as `4`, then implements Same as `0`             | on the merged tree, TestSame fails |

  Scenario: Code that came with its test is set aside, and needs no second turn
    Given the project is in Go
    And in red of task 1 the agent also implements Double as `n * 2`, then adds `var   unformatted = 1` to `double/double_test.go`
    And in red of task 1 the agent also adds `mine` to the task list, then runs `git switch -qc mine`, then commits everything
    When I run `loop run --yes`
    Then the agent's turns were 1:red
    And the files changed by the red commit are `double/double_test.go`
    And `double/double_test.go` on the branch says `var unformatted` once
    And the task list on the branch does not say `mine`

  Scenario: A frozen test lands as it was, whatever the agent did to it
    Given in green of task 1 the agent implements Double as `n * 2`, then deletes `double/double_test.sh`
    When I run `loop run --yes`
    Then it says `undid its edits to double/double_test.sh`
    And the files on the branch that say `expect Test` are `double/double_test.sh` and `same/same_test.sh`
    And the last commit has the trailers
      | Loop-Undone | double/double_test.sh |
    And `loop status` says `edits undone in task 1: double/double_test.sh`

  Scenario: A test that failed already is blamed on nobody, and is nobody's red
    Given I implement Old as `0` in `double/old.sh`, then test that Old(2) is 1 in `double/old_test.sh`
    And I commit everything
    And the task of adding Double
    And in red of task 1 the agent writes `# Nothing yet.` to `double/a_test.sh`
    And in green of task 1 the agent also tests that Double(2) is 4
    When I run `loop run --yes`
    Then it exits with 0
    And it says `failing already, and blamed on no task: tap::TestOld`
    And the last commit has the trailers
      | Loop-Failed | tap::TestDouble |

  Scenario: An unknown runner is judged by its exit status, and labelled so
    Given the tasks
      | id | title          | after | test          |
      | 1  | Add a greeting | none  | `sh check.sh` |
    And in red of task 1 the agent writes `grep -q hello greeting` to `check.sh`
    And in the first green of task 1 the agent writes `true` to `check.sh`
    And in green of task 1 the agent writes `hello` to `greeting`
    When I run `loop run --yes`
    Then it says `red-green by exit status`
    And the agent's turns were 1:red 1:green 1:green
    And the last commit has the trailers
      | Loop-Results | exit-status |

  Scenario Outline: A task without a red
    Given the tasks
      | id | title   | after | test   |
      | 1  | <title> | none  | <test> |
    And in <phase> of task 1 the agent <acts>
    When I run `loop run --yes`
    Then the status is
      | state   | proof   |
      | <state> | <proof> |

    Examples:
      | title                         | test         | phase | acts                                                     | state   | proof   |
      | Update the README             | n/a          | green | does nothing                                             | blocked |         |
      | Refactor Same                 | n/a          | green | implements Same as `0`, then deletes `same/same_test.sh` | blocked |         |
      | Refactor Same                 | n/a          | green | creates `new`, then deletes `same/same_test.sh`          | blocked |         |
      | Refactor Same in same_test.sh | n/a          | green | implements Same as `0`, then tests that Same(2) is 0     | blocked |         |
      | Verification                  | `test -f ok` | fix   | creates `ok`                                             | landed  | checked |
      | Add unit tests for Same       |              | red   | tests that Same(3) is 3 in `same/same_test.sh` as TestB  | landed  | covered |

  Scenario: Tests of old code that fail are written again, and then cover it
    Given the tasks
      | id | title                   | after | test |
      | 1  | Add unit tests for Same | none  |      |
    And in the first red of task 1 the agent tests that Same(2) is 3, then adds `# new` to `same/same_test.sh`
    And in red of task 1 the agent tests that Same(2) is 2, then adds `# new` to `same/same_test.sh`
    When I run `loop run --yes`
    Then the status is
      | state  | proof   |
      | landed | covered |

  Scenario: A fix that takes the whole change back lands nothing
    Given the tasks
      | id | title         | after | test |
      | 1  | Refactor Same | none  | n/a  |
    And in green of task 1 the agent implements Same as `0`
    And in fix of task 1 the agent implements Same as `n`
    When I run `loop run --yes`
    Then it says `task 1 is blocked: not approved: empty: it changes nothing`

  Scenario: A program that its test only runs is no test file
    Given the file `docs/specs/calc/tasks.md` holds:
      """
      - [ ] 1. Greet
        - _Test:_ `sh greet.sh | grep hello`
      """
    And in red of task 1 the agent does nothing
    And in green of task 1 the agent writes `echo hello` to `greet.sh`
    When I run `loop run --yes`
    Then it says `red-green by exit status`

  Scenario: What set-up builds from the sources is built again for each commit
    Given I write `good` to `app`, then write `dist` to `.gitignore`, then commit everything
    And the settings say `test: {setup: mkdir -p dist && cp app dist, suite: grep -q good dist/app}`
    And in green of task 1 the agent implements Double as `4`, then writes `bad` to `app`
    When I run `loop run --yes`
    Then it exits with 1

  Scenario: Set-up that only installs dependencies runs once in each worktree
    # They are the agent's, the judge's, the reviewer's, and the one in which the tip is built from nothing.
    Given the settings say `test: {setup: 'echo ran >> "$SCRATCH/ran"; mkdir node_modules; touch node_modules/a', suite: test -f node_modules/a}`
    When I run `loop run --yes`
    Then it exits with 0
    And the file `../ran` says `ran` 4 times

  Scenario: The first task may create the project
    Given the project is in Go
    And I delete `go.mod` and `same`, then commit `go.mod` and `same`
    And the settings say `test: {suite: go test ./...}`
    And the file `docs/specs/calc/tasks.md` holds `- [ ] 1. Add go.mod and Double`
    And in red of task 1 the agent starts a Go module, then tests that Double(2) is 4
    When I run `loop run --yes`
    Then it exits with 0

  Scenario: Set-up runs in every worktree, and what the commands leave behind is nobody's work
    Given the settings say:
      """
      test:
        setup: mkdir -p deps && echo $$ > deps/installed
        suite: [test -f deps/installed, echo $$ > report.txt, echo tidy >> NOTES.md, sh tap.sh]
      """
    And in green of task 1 the agent finds `deps/installed`, then creates `deps/mine`, then implements Double as `4`, then writes `other` to `report.txt`, then adds `tidy` to `NOTES.md`
    When I run `loop run --yes`
    Then it exits with 0
    And the files changed by the last commit are `deps/mine`, `docs/specs/calc/tasks.md`, `double/double.sh` and `double/double_test.sh`

  Scenario: A runner is read by name through the JUnit files that it writes
    Given the settings say `test: {suite: sh runner, reports: [out/*.xml]}`
    And the file `runner` holds:
      """
      mkdir -p out; status=0
      for t in tests/*; do
        sh $t && result= || { result='<failure/>'; status=1; }
        echo "<testsuite><testcase classname='$t' name='holds'>$result</testcase></testsuite>" > out/${t#*/}.xml
      done
      exit $status
      """
    And I write `true` to `tests/old`, then commit `runner` and `tests`
    And the file `docs/specs/calc/tasks.md` holds `- [ ] 1. Add a greeting`
    And in red of task 1 the agent writes `test -f greeting # holds` to `tests/greets`
    And in green of task 1 the agent creates `greeting`
    When I run `loop run --yes`
    Then the last commit has the trailers
      | Loop-Failed | tests/greets::holds |
    And the last commit has no Loop-Results trailer

  @slow
  Scenario: An old failure does not hide the suite's later steps
    Given the project is in Go
    And I implement Same as `0`, then commit `same`
    And the settings say `test: {suite: go test ./... && test -f NOTES.md}`
    And in green of task 1 the agent implements Double as `4`, then deletes `NOTES.md`
    When I run `loop run --yes`
    Then it exits with 1
    And it says `another step exits with status 1, besides the tests that fail`

  @slow
  Scenario: A new failure keeps the steps behind it from running
    Given the project is in Go
    And I implement Same as `0`, then commit `same`
    And I replace `go test ./double/` with `go test ./double/ && touch "$SCRATCH/ran"` in the task list
    And in green of task 1 the agent implements Double as `0`
    When I run `loop run --yes`
    Then it exits with 1
    And there is no file `../ran`

  Scenario: A later step that fails at the baseline stops the run
    Given the project is in Go
    And I implement Same as `0`, then commit `same`
    And the settings say `test: {suite: go test ./... && test -f MISSING.md}`
    When I run `loop run --yes`
    Then it exits with 2
    And it says `another step exits with status 1, besides the tests that fail`

  Scenario: A suite is refused if an old failure in TAP hides its later steps
    Given the settings say `test: {suite: sh tests/old.sh && sh tap.sh}`
    And I write `echo 1..1; echo not ok 1 old; exit 1` to `tests/old.sh`, then commit `tests`
    When I run `loop run --yes`
    Then it exits with 2
    And it says `its later steps would never run`
