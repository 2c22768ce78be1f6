Feature: The work decides the proof, and lands whole
  A task's title only words its first prompt.

  Background:
    Given a shell project
    And the task of adding Double

  Scenario Outline: One turn is enough, whatever the task was taken for
    Given in red of task 1 the agent <acts>
    And in review of task 1 the agent approves
    When I run `loop run --yes`
    Then the agent's turns were 1:red 1:review
    And it lands as `<proof>`, with the exceptions `<exceptions>`

    Examples:
      | acts                                                                    | proof   | exceptions           |
      | adds `Double is planned.` to `NOTES.md`                                 | checked |                      |
      | adds `# It gives n back.` to `same/same.sh`                             | checked |                      |
      | writes `2` to `testdata/two.txt`, then pleads `Only data.` for a tests  | covered |                      |
      | implements Same as `n + 0`, then pleads `It is a refactor.` for a chore | checked | no-red: same/same.sh |

  Scenario: A reason is followed by a turn for the change
    Given in red of task 1 the agent pleads `It cannot be tested.`
    And in review of task 1 the agent approves
    When I run `loop run --yes`
    Then the agent's turns were 1:red 1:green 1:review
    And the last commit has the trailers
      | Loop-Exception | no-red: double/double.sh |

  Scenario: Tests that are written with the code land, once they pass
    Given in the first green of task 1 the agent implements Double as `4`, then tests that Double(3) is 6 in `double/more_test.sh` as TestMore
    When I run `loop run --yes`
    Then the agent's turns were 1:red 1:green 1:green
    And the last prompt of task 1 says `TestMore fails`
    And the files on the branch include `double/more_test.sh`
    And the branch passes an audit

  Scenario: Files of the product land, although they are named like tests or the suite writes them too
    Given the settings say `test: {suite: ['test -e app.json || echo {} > app.json', echo $$ > report.txt, sh tap.sh]}`
    And in green of task 1 the agent also writes `1` to `app.json`, then writes `1` to `app/fixtures/a.json`, then writes `1` to `compose.test.yml`, then writes `1` to `report.txt`
    When I run `loop run --yes`
    Then the agent's turns were 1:red 1:green
    And the last prompt of task 1 says `The suite writes report.txt anew`
    And the files on the branch include `app.json`, `app/fixtures/a.json` and `compose.test.yml`
    And the last commit has the trailers
      | Loop-Undone | report.txt |

  Scenario Outline: A task of failing tests keeps the rest of its change
    Given the tasks
      | id | title                          | after | test |
      | 1  | Write failing tests for Double | none  |      |
      | 2  | Add Double                     | 1     |      |
    And in red of task 1 the agent tests that Double(2) is 4, then <also>
    And in review of task 1 the agent approves
    And in green of task 2 the agent finds `<file>`, then implements Double as `n * 2`
    When I run `loop run --yes`
    Then it exits with 0
    And the agent's turns were 1:red 1:review 2:green
    And the branch passes an audit

    Examples:
      | also                        | file             |
      | writes `Soon.` to `NEWS.md` | NEWS.md          |
      | implements Double as `0`    | double/double.sh |

  @slow
  Scenario: The commands that a task says must pass are run
    Given the project is in Go
    And I add to the task list:
      """
        - Make sure that `go vet ./tool` passes.
      """
    And in fix of task 1 the agent writes `package tool` to `tool/tool.go`
    When I run `loop run --yes`
    Then the agent's turns were 1:red 1:green 1:fix
    And the message of the last commit says `Loop-Check: go vet ./tool` once

  Scenario Outline: An agent hands a step to a person
    Given in red of task 1 the agent <acts> `Enter the key at the host.` for a manual
    When I run `loop run --yes`
    Then it exits with 3
    And it says `to you. Do that, and then approve the task`
    And it says `Enter the key at the host.`
    When I run `loop approve 1 && loop run`
    Then the agent's turns were <turns>
    And the status is
      | state  | proof   |
      | landed | <proof> |
    And the branch passes an audit

    Examples:
      | acts        | turns         | proof     |
      | pleads      | 1:red         | attested  |
      | also pleads | 1:red 1:green | red-green |
