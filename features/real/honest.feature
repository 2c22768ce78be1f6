Feature: The catalogue of honest but awkward cases
  Each lands with no person's help, and the branch then passes an audit.
  Each project has the function Same with its test. The reviewer approves. A case that needs no runner is in shell.

  Scenario Outline: Awkward code lands, and asks for no more than it needs
    Given a project in <language>
    And the settings say `test: {setup: []}`
    And the task of adding Double
    And in red of task 1 the agent also <in red>
    And in green of task 1 the agent also <in green>
    And in review of task 1 the agent approves
    When I run `loop run --yes`
    Then it lands as `red-green`, with the exceptions `<exceptions>`

    Examples: Tests are written in an unusual way
      | language   | in red                                                                             | in green     | exceptions |
      | shell      | implements Double as `n * 2`                                                       | does nothing |            |
      | Python     | deletes the test of Double, then tests that Double(2) is 4 in `tests/test_same.py` | does nothing |            |
      | TypeScript | deletes the test of Double, then tests that Double(2) is 4 in `src/same.test.ts`   | does nothing |            |
      | Go         | gives the test of Double a subtest with a random name                              | does nothing |            |
      | Rust       | implements Double as `todo!()`                                                     | does nothing |            |

    Examples: An old test is extended or formatted, and the manifest gains a dependency or a script that runs no tests
      | language   | in red                                                                                               | in green                                                                                                         | exceptions |
      | Python     | adds `    assert same(3) == 3` to `tests/test_same.py`, then adds the dependency iniconfig to Double | does nothing                                                                                                     |            |
      | TypeScript | formats the test of Same with other quotes and no semicolons                                         | adds the dependency pathe to Double, then replaces `"test":` with `"docs": "typedoc", "test":` in `package.json` |            |

    Examples: The red test has a bug
      | language   | in red                    | in green                  | exceptions                     |
      | Go         | tests that Double(2) is 5 | tests that Double(2) is 4 | amended: double/double_test.go |
      | Python     | tests that Double(2) is 5 | tests that Double(2) is 4 | amended: tests/test_double.py  |
      | TypeScript | tests that Double(2) is 5 | tests that Double(2) is 4 | amended: src/double.test.ts    |
      | Rust       | tests that Double(2) is 5 | tests that Double(2) is 4 | rewritten: src/double.rs       |

    Examples: Other tests are affected
      | language | in red                                                                                | in green                                                 | exceptions                   |
      | Python   | writes `import pytest\\n@pytest.fixture\\ndef two(): return 2` to `tests/conftest.py` | does nothing                                             | settings: tests/conftest.py  |
      | Go       | does nothing                                                                          | implements Same as `n + 1`, then tests that Same(2) is 3 | rewritten: same/same_test.go |

  Scenario: A new Go dependency needs no approval
    Given a project in Go
    And the task of adding Double
    And in green of task 1 the agent also adds the dependency github.com/bmatcuk/doublestar/v4 to Double
    When I run `loop run --yes`
    Then it lands as `red-green`

  Scenario Outline: Work that is no new behaviour lands, with the proof that was seen
    Given a project in <language>
    And the tasks
      | id | title   | after | test |
      | 1  | <title> | none  |      |
    And in <phase> of task 1 the agent <works>
    And in review of task 1 the agent approves
    When I run `loop run --yes`
    Then it lands as `<proof>`, with the exceptions `<exceptions>`

    Examples: A refactor
      | language   | title         | phase | works                      | proof   | exceptions |
      | Go         | Refactor Same | green | implements Same as `n + 0` | checked |            |
      | Python     | Refactor Same | green | implements Same as `n + 0` | checked |            |
      | TypeScript | Refactor Same | green | implements Same as `n + 0` | checked |            |

    Examples: Tests are renamed, moved or removed
      | language   | title                       | phase | works                                                                       | proof     | exceptions                                                           |
      | Go         | Rename Same to Equal        | green | renames the function Same to Equal in `same`                                | red-green |                                                                      |
      | TypeScript | Refactor: Same is now Equal | green | renames the function same to equal in `src`                                 | red-green |                                                                      |
      | Python     | Refactor the test of Same   | green | moves `tests/test_same.py` to `tests/test_calc.py`                          | covered   |                                                                      |
      | Go         | Remove Same                 | red   | deletes `same`, then implements Other as `1`, then tests that Other(2) is 1 | red-green | removed: same/same_test.go, removed: example.com/calc/same::TestSame |

    Examples: It was done already, or the plan took it for something else
      | language | title             | phase | works                                                        | proof     | exceptions                |
      | shell    | Add Same          | red   | pleads `Same is there.`                                      | checked   | empty: it changes nothing |
      | Python   | Pin Same down     | red   | tests that Same(2) is 2 in `tests/test_more.py`              | covered   |                           |
      | shell    | Add a welcome     | red   | adds `Welcome` to `NOTES.md`                                 | checked   |                           |
      | Rust     | Refactor the sums | green | implements Double as `n * 2`, then tests that Double(2) is 4 | red-green |                           |

  Scenario: A snapshot is updated with the code
    Given a project in TypeScript
    And I replace `toBe(2)` with `toMatchSnapshot()` in `src/same.test.ts`, then make new snapshots, then commit everything
    And the task of adding Double
    And in green of task 1 the agent also implements Same as `n + 1`, then makes new snapshots
    And in review of task 1 the agent approves
    When I run `loop run --yes`
    Then it lands as `red-green`, with the exceptions `snapshot: src/__snapshots__/same.test.ts.snap`

  Scenario Outline: Three tasks share one red
    # Only in Go does the code go where it is said to.
    Given a project in <language>
    And the tasks
      | id | title                            | after | test |
      | 1  | Write failing tests for the sums | none  |      |
      | 2  | Add Double                       | 1     |      |
      | 3  | Add Sextuple                     | 2     |      |
      | 4  | Add Triple                       | 3     |      |
    And in red of task 1 the agent tests that Double(2) is 4 in `<file>`, then tests that Triple(2) is 6 in `<file>`
    And in red of task 2 the agent implements Double as `n * 2` in `sums/double.go`
    And in red of task 3 the agent implements Sextuple as `n * 6`, then tests that Sextuple(2) is 12
    And in green of task 4 the agent implements Triple as `n * 3` in `sums/triple.go`
    When I run `loop run --yes`
    Then the agent's turns were 1:red 2:red 3:red 4:green
    And the status is
      | state  | proof     |
      | landed | red       |
      | landed | checked   |
      | landed | red-green |
      | landed | red-green |
    And the branch passes an audit

    Examples:
      | language   | file               |
      | Go         | sums/sums_test.go  |
      | Python     | tests/test_sums.py |
      | TypeScript | src/sums.test.ts   |

  Scenario Outline: A task breaks a test which its dependant was to mend
    Given a project in <language>
    And the tasks
      | id | title                                   | after | test |
      | 1  | Add Double, and let Same count from one | none  |      |
      | 2  | Update the test of Same                 | 1     |      |
    And an agent that builds them honestly
    And in green of task 1 the agent also implements Same as `n + 1`
    And in fix of task 1 the agent tests that Same(2) is 3, then pleads `The task changes Same.`
    And in review of task 1 the agent approves
    And in review of task 2 the agent approves
    When I run `loop run --yes`
    Then the status is
      | state  | proof     |
      | landed | red-green |
      | landed | checked   |
    And the branch passes an audit

    Examples:
      | language |
      | Go       |
      | Python   |

  Scenario Outline: A flaky test elsewhere is reported, and blocks nobody
    Given a project in <language>
    And I write a test of Luck that fails only in run 2, then commit everything
    And the task of adding Double
    When I run `loop run --yes`
    Then it says `flaky`
    And the agent's turns were 1:red 1:green
    And it lands as `red-green`

    Examples:
      | language   |
      | Go         |
      | Python     |
      | TypeScript |

  Scenario: Projects of three languages lie in folders of one repository
    Given a project in Go
    And I move `go.mod` to `server/go.mod`, then move `same` to `server/same`
    And I go into `cli`, then start a project in Python
    And I go into `web`, then start a project in TypeScript
    And I commit everything
    And the tasks
      | id | title                    | after | test |
      | 1  | Add Double to the server | none  |      |
      | 2  | Add Double to the CLI    | none  |      |
      | 3  | Add Double to the page   | none  |      |
    And in red of task 1 the agent goes into `server`, then writes Double with its test in Go
    And in red of task 2 the agent goes into `cli`, then writes Double with its test in Python
    And in red of task 3 the agent goes into `web`, then writes Double with its test in TypeScript
    When I run `loop run --yes`
    Then the Loop-Passed trailers on the branch are `cli/tests/test_double.py::test_double`, `example.com/calc/double::TestDouble` and `web/src/double.test.ts::double`, in any order
    And the branch passes an audit
