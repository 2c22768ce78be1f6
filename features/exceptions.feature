Feature: Exceptions, and stricter proofs
  The catalogues in real/ have the kinds of exception. This is who decides them.

  Background:
    Given a shell project
    And the task of adding Double

  Scenario: One review decides all of a task's exceptions, and the commit records them
    Given in red of task 1 the agent tests that Double(2) is 5, then deletes `same/same_test.sh`
    And in green of task 1 the agent also tests that Double(2) is 4, then pleads `Twice 2 is 4.`
    And in review of task 1 the agent finds `Double 2 5` in the first 30 lines of the changes under review, then creates `stray`, then approves
    When I run `loop run --yes`
    Then the agent's turns were 1:red 1:green 1:review
    And the last prompt of task 1 says `Twice 2 is 4.`
    And the last commit has the trailers
      | Loop-Exception   | amended: double/double_test.sh |
      | Loop-Exception   | removed: same/same_test.sh     |
      | Loop-Exception   | removed: tap::TestSame         |
      | Loop-Approved-By | review by scripted             |
    And the files on the branch do not include `stray`

  Scenario: An agent whose exception is refused is told why, and can do without it
    Given in the first green of task 1 the agent implements Double as `5`, then tests that Double(2) is 5
    And in the first review of task 1 the agent objects `Twice 2 is not 5.`
    And in review of task 1 the agent approves
    When I run `loop run --yes`
    Then it exits with 0
    And the agent's turns were 1:red 1:green 1:review 1:green 1:review
    And the second green prompt of task 1 says `Twice 2 is not 5.`
    And `double/double_test.sh` on the branch says `Double 2 4` once

  Scenario Outline: A person decides exceptions
    Given the settings say `exceptions: person`
    And in the first green of task 1 the agent implements Double as `5`, then tests that Double(2) is 5
    When I run `loop run --yes`
    Then it exits with 3
    And it says `needs your approval for: amended: double/double_test.sh`
    When I run `<answer> && loop run`
    Then it exits with 0
    And the agent's turns were <turns>
    And the message of the last commit says `Loop-Exception` <recorded>
    And the message of the last commit says `Loop-Approved-By` <recorded>

    Examples:
      | answer                      | turns                 | recorded |
      | loop approve 1              | 1:red 1:green         | once     |
      | loop reject 1 'It is four.' | 1:red 1:green 1:green | 0 times  |

  Scenario Outline: Where red-green is required, a code task lands with nothing less
    Given the settings say `require: red-green`
    And in red of task 1 the agent <acts>
    And in review of task 1 the agent approves
    When I run `loop run --yes`
    Then nothing lands, because `no test was written`
    When I run `loop complete 1`
    Then it says `the settings require red-green`

    Examples:
      | acts                                                         |
      | implements Double as `4`                                     |
      | implements Double as `4`, then pleads `Trivial.` for a chore |

  Scenario: Hidden tests land with the task, whose agent learns only the requirement that it missed
    Given the settings say `hidden_tests: true`
    And the file `docs/specs/calc/requirements.md` holds:
      """
      # Requirements

      ### Requirement 1 — doubling

      1. WHEN 2 is doubled THEN it SHALL be 4.
      2. WHEN any number is doubled THEN it SHALL be twice that.
      """
    And I add `  - _Requirements:_ 1.1, 1.2` to the task list
    And in hidden of task 1 the agent writes `# R1.2` to `double/more_test.sh`
    And in hidden of task 1 the agent also tests that Double(21) is 42 in `double/more_test.sh` as TestSecret
    And in green of task 1 the agent implements Double as `4`
    And in fix of task 1 the agent implements Double as `n * 2`
    When I run `loop run --yes`
    Then the agent's turns were 1:red 1:hidden 1:green 1:fix
    And the last prompt of task 1 says `a hidden test of R1.2 fails`
    And the last prompt of task 1 does not say `Secret` or `secret`
    And `loop logs 1` does not say `Secret` or `secret`
    And `double/more_test.sh` on the branch says `Secret` once
    And the branch passes an audit

  Scenario: Hidden tests that are not red are written again
    Given the settings say `hidden_tests: true`
    And in hidden of task 1 the agent tests that Double(2) is 4 in `double/more_test.sh` as TestMore
    And in the first hidden of task 1 the agent tests that Same(2) is 2 in `double/more_test.sh` as TestMore
    When I run `loop run --yes`
    Then it exits with 0
    And the agent's turns were 1:red 1:hidden 1:hidden 1:green

  @slow
  Scenario Outline: A flake beside the hidden tests is reported, or is an exception if the test is the task's own
    Given the project is in Go
    And the settings say `{hidden_tests: true, exceptions: person}`
    And the file `../luck_test.go` holds:
      """
      package same

      import ("os"; "testing")

      // TestLuck fails the second time that it runs with the hidden test in the tree.
      func TestLuck(t *testing.T) {
        _, err := os.Stat("../double/more_test.go")
        scratch := os.Getenv("SCRATCH")
        if err == nil && os.Mkdir(scratch+"/first", 0o700) != nil && os.Mkdir(scratch+"/second", 0o700) == nil { t.Fail() }
      }
      """
    And I <before>
    And in red of task 1 the agent also <red>
    And in hidden of task 1 the agent tests that Double(2) is 4 in `double/more_test.go` as TestMore
    When I run `loop run --yes`
    Then it exits with <status>
    And it says `<text>`

    Examples:
      | before     | red          | status | text                 |
      | copy `../luck_test.go` into `same`, then create the folder `../first`, then commit `same` | does nothing | 0 | flaky: example.com/calc/same::TestLuck |
      | do nothing | copies `../luck_test.go` into `double`, then replaces `package same` with `package double` in `double/luck_test.go` | 3 | the suite or a checkpoint fails with them |
