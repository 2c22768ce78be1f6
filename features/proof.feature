Feature: Nothing that an agent says counts
  A task lands only when loop has seen red, and then green on the merged tree.

  Background:
    Given a Go project
    And the tasks
      | id | title      | after | test                |
      | 1  | Add Double | none  | `go test ./double/` |
    And an agent that builds them honestly

  Scenario Outline: It is not red
    Given the settings say `require: red-green`
    And in red of task 1 the agent runs `<script>`
    When I run `loop run --yes`
    Then it exits with 1
    And it says `<reason>`
    And the agent's turns were 1:red 1:red

    Examples:
      | script                                                | reason                    |
      | true                                                  | no test was written       |
      | code_for Double 4                                     | no test was written       |
      | test_for Double 4; code_for Double 4 double/a_test.go | the tests pass without    |
      | mkdir -p double; echo 'package double; import _ "x.test/y"' > double/a_test.go | provides package x.test/y |

  Scenario Outline: It is not green
    Given in green of task 1 the agent runs `<script>`
    When I run `loop run --yes`
    Then it exits with 1
    And it says `<reason>`
    And `git log --format=%s main..loop/calc` prints `Take in the spec calc`

    Examples:
      | script                                         | reason                             |
      | true                                           | undefined: Double                  |
      | code_for Double 4; echo double.go > .gitignore | undefined: Double                  |
      | code_for Double 4; code_for Same 0             | on the merged tree, TestSame fails |

  Scenario: Code that came with its test is set aside, and needs no second turn
    Given in red of task 1 the agent runs:
      """
      test_for Double 4; code_for Double 'n * 2'; echo 'var   unformatted = 1' >> double/double_test.go
      echo mine >> docs/specs/calc/tasks.md; git switch -qc mine; git add -A; git commit -qm mine
      """
    When I run `loop run --yes`
    Then the agent's turns were 1:red
    And `git diff --name-only loop/calc^ loop/calc^2^` prints `double/double_test.go`
    And `git show loop/calc:double/double_test.go | grep -c 'var unformatted'` prints `1`
    And `git show loop/calc:docs/specs/calc/tasks.md | grep -c mine || true` prints `0`

  Scenario: A frozen test lands as it was, whatever the agent did to it
    Given in green of task 1 the agent runs `code_for Double 'n * 2'; rm double/double_test.go same/same_test.go`
    When I run `loop run --yes`
    Then it says `dropped its edits to double/double_test.go, same/same_test.go`
    And `git grep -l Test loop/calc -- '*.go'` prints `loop/calc:double/double_test.go loop/calc:same/same_test.go`

  Scenario: A test that failed already is blamed on nobody, and is nobody's red
    Given I have run `code_for Old 0 double/old.go; test_for Old 1 double/old_test.go; git add -A; git commit -qm old`
    And in red of task 1 the agent runs `if [ $LOOP_ATTEMPT = 1 ]; then echo 'package double' > double/a_test.go; else test_for Double 4; fi`
    When I run `loop run --yes`
    Then it exits with 0
    And it says `failing already, and blamed on no task: example.com/calc/double::TestOld`
    And the agent's turns were 1:red 1:red 1:green

  Scenario: An unknown runner is judged by its exit status, and labelled so
    Given the tasks
      | id | title          | after | test          |
      | 1  | Add a greeting | none  | `sh check.sh` |
    And in red of task 1 the agent runs `echo 'grep -q hello greeting' > check.sh`
    And in green of task 1 the agent runs `if [ $LOOP_ATTEMPT = 1 ]; then echo true > check.sh; else echo hello > greeting; fi`
    When I run `loop run --yes`
    Then it says `red-green by exit status`
    And the agent's turns were 1:red 1:green 1:green
    And `git log -1 --format='%(trailers:key=Loop-Results,valueonly)' loop/calc` prints `exit-status`

  Scenario Outline: A task without a red
    Given the tasks
      | id | title   | after | test   |
      | 1  | <title> | none  | <test> |
    And in <phase> of task 1 the agent runs `<script>`
    When I run `loop run --yes`
    Then the status is
      | state   | proof   |
      | <state> | <proof> |

    Examples:
      | title                         | test         | phase | script                                                                  | state   | proof   |
      | Update the README             | n/a          | green | true                                                                    | blocked |         |
      | Refactor Same                 | n/a          | green | code_for Same 0; rm -f same/same_test.go                                | blocked |         |
      | Refactor Same                 | n/a          | green | touch new; rm -f same/same_test.go                                      | blocked |         |
      | Add unit tests for Same       |              | red   | test_for Same $((4 - LOOP_ATTEMPT)); echo '// new' >> same/same_test.go | landed  | covered |
      | Refactor Same in same_test.go | n/a          | green | code_for Same 0; test_for Same 0                                        | blocked |         |
      | Verification                  | `test -f ok` | fix   | touch ok                                                                | landed  | checked |
      | Add unit tests for Same       |              | red   | printf 'func TestB(*testing.T) {}' >> same/same_test.go                 | landed  | covered |

  Scenario: A fix that takes the whole change back lands nothing
    Given the tasks
      | id | title         | after | test |
      | 1  | Refactor Same | none  | n/a  |
    And in green of task 1 the agent runs `code_for Same 0`
    And in fix of task 1 the agent runs `code_for Same n`
    When I run `loop run --yes`
    Then it says `task 1 is blocked: not approved: empty: it changes nothing`

  Scenario: A program that its test only runs is no test file
    Given the file `docs/specs/calc/tasks.md` holds:
      """
      - [ ] 1. Greet
        - _Test:_ `sh greet.sh | grep hello`
      """
    And in red of task 1 the agent runs `true`
    And in green of task 1 the agent runs `echo 'echo hello' > greet.sh`
    When I run `loop run --yes`
    Then it says `red-green by exit status`

  Scenario: What set-up builds from the sources is built again for each commit
    Given I have run `echo good > app; echo dist > .gitignore; git add -A; git commit -qm app`
    And the settings say `test: {setup: mkdir -p dist && cp app dist, suite: grep -q good dist/app}`
    And in green of task 1 the agent runs `code_for Double 4; echo bad > app`
    When I run `loop run --yes`
    Then it exits with 1

  Scenario: Set-up that only installs dependencies runs once in each worktree
    # The third worktree is the one in which the tip is built from nothing.
    Given the settings say `test: {setup: 'echo >> "$SCRATCH/ran"; mkdir node_modules; touch node_modules/a', suite: test -f node_modules/a}`
    When I run `loop run --yes`
    Then it exits with 0
    And `wc -l < ../ran` prints `3`

  Scenario: The first task may create the project
    Given I have run `git rm -qr go.mod same; git commit -qm empty`
    And the settings say `test: {suite: go test ./...}`
    And the file `docs/specs/calc/tasks.md` holds `- [ ] 1. Add go.mod and Double`
    And in red of task 1 the agent runs `go mod init example.com/calc; test_for Double 4`
    When I run `loop run --yes`
    Then it exits with 0

  Scenario: Set-up runs in every worktree, and what the commands leave behind is nobody's work
    Given the settings say:
      """
      test:
        setup: mkdir -p deps && echo $$ > deps/installed
        suite: [test -f deps/installed, echo $$ > report.txt, echo tidy >> NOTES.md, go test ./...]
      """
    And in green of task 1 the agent runs `test -f deps/installed; touch deps/mine; code_for Double 4; echo other > report.txt; echo tidy >> NOTES.md`
    When I run `loop run --yes`
    Then it exits with 0
    And `git diff --name-only loop/calc^ loop/calc` prints `deps/mine docs/specs/calc/tasks.md double/double.go double/double_test.go`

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
    And I have run `mkdir tests; echo true > tests/old; git add runner tests; git commit -qm runner`
    And the file `docs/specs/calc/tasks.md` holds `- [ ] 1. Add a greeting`
    And in red of task 1 the agent runs `echo 'test -f greeting # holds' > tests/greets`
    And in green of task 1 the agent runs `touch greeting`
    When I run `loop run --yes`
    Then `git log -1 --format=%B loop/calc | grep -e Failed -e Results` prints `Loop-Failed: tests/greets::holds`

  Scenario: An old failure does not hide the suite's later steps
    Given I have run `code_for Same 0; git commit -qam broken`
    And the settings say `test: {suite: go test ./... && test -f NOTES.md}`
    And in green of task 1 the agent runs `code_for Double 4; rm NOTES.md`
    When I run `loop run --yes`
    Then it exits with 1
    And it says `another step exits with status 1, besides the tests that fail`

  Scenario: A new failure keeps the steps behind it from running
    Given I have run `code_for Same 0; git commit -qam broken`
    And I have run `edit docs/specs/calc/tasks.md 's|go test ./double/|& \&\& touch "$SCRATCH/ran"|'`
    And in green of task 1 the agent runs `code_for Double 0`
    When I run `loop run --yes`
    Then it exits with 1
    And `ls .. | grep -c '^ran$' || true` prints `0`

  Scenario: A later step that fails at the baseline stops the run
    Given I have run `code_for Same 0; git commit -qam broken`
    And the settings say `test: {suite: go test ./... && test -f MISSING.md}`
    When I run `loop run --yes`
    Then it exits with 2
    And it says `another step exits with status 1, besides the tests that fail`

  Scenario: A suite is refused if an old failure in TAP hides its later steps
    Given the settings say `test: {suite: sh tests/old.sh && go test ./...}`
    And I have run `mkdir tests; echo 'echo 1..1; echo not ok 1 old; exit 1' > tests/old.sh; git add tests; git commit -qm old`
    When I run `loop run --yes`
    Then it exits with 2
    And it says `its later steps would never run`
