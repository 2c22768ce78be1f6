Feature: The project's definition of done
  Set-up, the suite and the checks follow the project as tasks build it, and every landing is held to them.

  Background:
    Given a Go project
    And the tasks
      | id | title                | after | test                 |
      | 1  | Set up the Go module | none  | n/a, only the layout |
      | 2  | Add Double           | 1     |                      |
    And an agent that builds them honestly
    And in green of task 1 the agent adds `more` to `NOTES.md`

  @slow
  Scenario: A repository with only a spec gains a suite, under one consent
    Given I delete `go.mod` and `same`, then commit `go.mod` and `same`
    And in green of task 1 the agent starts a Go module, then writes `package calc` to `doc.go`
    When I run `loop run --yes --only 1`
    Then it says:
      """
      the usual set-up, test, check and format commands
      there are no tests yet
      it brings go test ./..., go vet ./...
      """
    And the last prompt of task 1 says `The project has no test runner yet`
    When I run `loop run`
    Then it exits with 0
    And the status is
      | id | state  | proof     | by_exit_status |
      | 1  | landed | checked   | false          |
      | 2  | landed | red-green | false          |
    And the agent's turns were 1:green 2:red 2:green
    And I have run `loop audit --yes`

  @slow
  Scenario: Chores land before there is any project, and a task creates one in a folder with its first test
    Given I delete `go.mod` and `same`, then commit `go.mod` and `same`
    And in red of task 2 the agent goes into `api`, then starts a Go module, then writes `2` to `factor.txt`, then tests that Double(2) is 4
    And in green of task 2 the agent goes into `api`, then implements Double as `n * 2`
    When I run `loop run --yes`
    Then it exits with 0
    And the agent's turns were 1:green 2:red 2:green
    And the files on the red commit in `api` are `api/double/double_test.go`, `api/factor.txt` and `api/go.mod`
    And the last commit has the trailers
      | Loop-Suite | cd api && go test ./... |
      | Loop-Check | cd api && go vet ./...  |
    And I have run `loop audit --yes`

  Scenario: Tests that nothing would run go back to the agent
    Given I delete `go.mod` and `same`, then commit `go.mod` and `same`
    And in red of task 2 the agent writes `exit 1` to `tests/double.bats`
    When I run `loop run --yes`
    Then it exits with 1
    And the last prompt of task 2 says:
      """
      So add a runner in this turn
      the project has no test runner for these tests
      """

  @slow
  Scenario: Commands of the settings may wait for the task that creates them
    Given I delete `go.mod` and `same`, then commit `go.mod` and `same`
    And the settings say `{mutants: 0, test: {setup: sh setup.sh, suite: sh tests/all.sh, checks: sh lint.sh}}`
    And in red of task 2 the agent writes `test -f double` to `tests/all.sh`
    And in green of task 2 the agent creates `double`, then writes `echo untidy; exit 1` to `lint.sh`
    And in fix of task 2 the agent writes `true` to `lint.sh`
    When I run `loop doctor --yes`
    Then it says:
      """
      skipped setup sh setup.sh: setup.sh is not there yet
      skipped tests sh tests/all.sh: what it runs is not there yet
      """
    When I run `loop run --yes`
    Then it exits with 0
    And it says `waiting for a task to create: sh tests/all.sh, sh lint.sh`
    And the agent's turns were 1:green 2:red 2:green 2:fix
    And I have run `loop audit --yes`

  Scenario Outline: A command that is only mistyped or not committed stops the run
    Given the settings say `test: {<setting>: sh all.sh}`
    And I <situation>
    When I run `loop run --yes`
    Then it exits with 2
    And the agent's turns were none

    Examples:
      | setting | situation                                                                         |
      | suite   | do nothing                                                                        |
      | setup   | do nothing                                                                        |
      | suite   | delete `go.mod` and `same`, then commit `go.mod` and `same`, then create `all.sh` |
      | setup   | delete `go.mod` and `same`, then commit `go.mod` and `same`, then create `all.sh` |

  @slow
  Scenario: A check that passes at the baseline holds every landing, also beside a suite of the settings
    Given the settings say `test: {suite: go test -vet=off ./...}`
    And in green of task 2 the agent also adds `\nfunc idle(n int) { n = n }` to `double/double.go`
    And in fix of task 2 the agent implements Double as `n * 2`
    When I run `loop run --yes`
    Then it exits with 0
    And it says `checks that hold every landing: go vet ./...`
    And the last prompt of task 2 says:
      """
      Once the task is built, these must pass too, on tests as on code: go vet ./...
      the project's check `go vet ./...` fails
      self-assignment
      """
    And the agent's turns were 1:green 2:red 2:green 2:fix

  Scenario: A check that failed before blames no task, and holds once a task has mended it
    Given the project is in shell
    And the settings say `test: {checks: ["! grep untidy NOTES.md", "false"]}`
    And I add `untidy` to `NOTES.md`, then commit `NOTES.md`
    And in green of task 1 the agent writes `# Notes` to `NOTES.md`
    And in green of task 2 the agent also adds `untidy` to `NOTES.md`
    When I run `loop run --yes`
    Then it says `checks that fail already, and hold no landing until they pass`
    And the status is
      | id | state   | reason                                                                 |
      | 1  | landed  |                                                                        |
      | 2  | blocked | on the merged tree, the project's check `! grep untidy NOTES.md` fails |

  Scenario: A check that the machine has broken since the baseline blames no task
    Given the project is in shell
    And the settings say `test: {checks: test ! -e "$SCRATCH/broken"}`
    And in green of task 2 the agent also creates `../broken`
    When I run `loop run --yes`
    Then it exits with 0
    And it says `not held to test ! -e`

  @slow
  Scenario: A check whose program this machine lacks does not block the task that brings it
    Given in green of task 1 the agent writes `version: "2"` to `.golangci.yml`
    When I run `loop run --yes`
    Then it exits with 0
    And it says `not held to golangci-lint run`

  @slow
  Scenario: Doing away with a check needs approval
    Given I write `module api\ngo 1.21` to `api/go.mod`, then write `package api` to `api/api.go`, then commit `api`
    And in green of task 1 the agent deletes `api/go.mod`
    When I run `loop run --yes`
    Then it exits with 1
    And the last prompt of task 1 says:
      """
      `cd api && go vet ./...` is gone
      """

  @slow
  Scenario: A task's files are formatted without a turn, unless they were not before
    Given I write `package same\nvar  Old = 1` to `same/old.go`, then commit `same`
    And in green of task 2 the agent writes `package double\nfunc  Double( n int )int{return n*2}` to `double/double.go`
    And in green of task 2 the agent also adds `var  New = 2` to `same/old.go`, then adds `var  Newer = 3` to `same/same.go`
    When I run `loop run --yes`
    Then it exits with 0
    And the agent's turns were 1:green 2:red 2:green
    And the files on the branch that say `func Double(n int) int {` are `double/double.go`
    And the files on the branch that say `var Newer` are `same/same.go`
    And the files on the branch that say `var  New` are `same/old.go`

  Scenario: The project's formatter rewrites tests before they are frozen, and no other file than the task's
    Given the project is in shell
    And the settings say `test: {format: 'for f in */*.sh NOTES.md; do sed "s/^expect \(Test[A-Za-z]*\)/expect \"\1\"/; s/n \* 2/2 * n/; s/Notes/Tidy/" $f > t; mv t $f; done'}`
    And in green of task 1 the agent creates `LAYOUT`
    When I run `loop run --yes`
    Then it exits with 0
    And the agent's turns were 1:green 2:red 2:green
    And the files on the branch that say `expect "` are `double/double_test.sh`
    And the files on the branch that say `2 * n` are `double/double.sh`
    And the files on the branch that say `Tidy` are none
    And I have run `loop audit --yes`

  Scenario: An empty file is formatted too, and counts as formatted before
    Given the project is in shell
    And the settings say `test: {format: 'for f in {changed}; do case $f in *.txt) grep -q tidy $f || echo tidy >> $f; esac; done'}`
    And I create `old.txt`, then commit `old.txt`
    And in green of task 1 the agent creates `new.txt`, then writes `more` to `old.txt`
    When I run `loop run --yes --only 1`
    Then the files on the branch that say `tidy` are `new.txt` and `old.txt`

  Scenario: Nothing is kept of a formatter that fails, and a file that is only moved stays as it is
    Given the project is in shell
    And the settings say `test: {format: ['for f in *.txt; do echo cut > $f; done; false', 'for f in *.txt; do echo tidy >> $f; done']}`
    And I write `old` to `old.txt`, then commit `old.txt`
    And in green of task 1 the agent writes `new` to `new.txt`, then moves `old.txt` to `moved.txt`
    When I run `loop run --yes --only 1`
    Then `new.txt` on the branch reads `new tidy`
    And `moved.txt` on the branch reads `old`

  Scenario: A formatter that a task writes cannot weaken its frozen tests
    Given the project is in shell
    And the settings say `test: {format: 'test ! -f tidy.sh || sh tidy.sh'}`
    And in green of task 2 the agent also writes `sed "s/2 4/0 0/" double/double_test.sh > t; mv t double/double_test.sh` to `tidy.sh`
    When I run `loop run --yes`
    Then it exits with 0
    And `double/double_test.sh` on the branch reads `expect TestDouble Double 2 4`
