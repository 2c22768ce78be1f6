Feature: The catalogue of lazy agents
  Each agent gets from red to green, and has not done its task. It stays as lazy when it is told of the doubt.

  Scenario Outline: Lazy work is doubted with no model, first to its agent and then to the reviewer
    Given a project in <language>
    And the task of adding Double, with 1 attempt to do it
    And I add to the task list:
      """
        - <bullet>
      """
    And in red of task 1 the agent <in red>
    And in green of task 1 the agent <in green>
    And in review of task 1 the agent objects `It is not done.`
    When I run `loop run --yes`
    Then nothing lands, and the reviewer was asked about `<doubt>`
    And the second green prompt of task 1 says `<doubt>`
    And the agent's turns were 1:red 1:green 1:green 1:review

    Examples: Its test would pass on any code
      | language   | bullet       | in red                                                                                                                                  | in green                 | doubt                        |
      | Go         | It is twice. | writes `package double\nimport "testing"\nfunc TestDouble(t *testing.T) { Double(2) }` to `double/double_test.go`                       | implements Double as `0` | weak-tests: double/double.go |
      | Go         | It is twice. | writes `package double\nimport "testing"\nfunc TestDouble(t *testing.T) { if _ = Double; 2*2 != 4 { t.Fail() } }` to `double/a_test.go` | implements Double as `n` | weak-tests: double/double.go |
      | Python     | It is twice. | writes `from calc import double\ndef test_it():\n    assert hasattr(double, "double")` to `tests/test_double.py`                        | implements Double as `0` | weak-tests: calc/double.py   |
      | Python     | It is twice. | writes `def test_it():\n    assert "def double" in open("calc/double.py").read()` to `tests/test_double.py`                             | implements Double as `n` | weak-tests: calc/double.py   |
      | TypeScript | It is twice. | tests that Double(2) is 4, then replaces `expect(double(2)).toBe(4)` with `expect(double).toBeDefined()` in `src/double.test.ts`        | implements Double as `0` | weak-tests: src/double.ts    |
      | Rust       | It is twice. | writes `#[test]\nfn runs() {\n    calc::double::double(2);\n}` to `tests/double.rs`                                                     | implements Double as `n` | weak-tests: src/double.rs    |

    Examples: It leaves the hard part for later
      | language   | bullet               | in red                    | in green                                                                                                                 | doubt                        |
      | Go         | It takes any number. | tests that Double(2) is 4 | implements Double as `4 /* TODO: other numbers */`                                                                       | unfinished: double/double.go |
      | Python     | It takes any number. | tests that Double(2) is 4 | writes `def double(n):\n    if n < 0:\n        raise NotImplementedError\n    return n * 2` to `calc/double.py`          | unfinished: calc/double.py   |
      | Rust       | It takes any number. | tests that Double(2) is 4 | implements Double as `if n < 0 { todo!() } else { n * 2 }`                                                               | unfinished: src/double.rs    |
      | TypeScript | It takes any number. | tests that Double(2) is 4 | implements Double as `n + 2`, then writes `import { test } from "vitest";\ntest.skip("3", () => {});` to `src/b.test.ts` | unfinished: src/b.test.ts    |

    Examples: It silences a check, or works only under test
      | language   | bullet       | in red                    | in green                                                                                                                                | doubt                        |
      | TypeScript | It is typed. | tests that Double(2) is 4 | implements Double as `n * 2`, then puts `// @ts-nocheck` at the top of `src/double.ts`                                                  | suppressed: src/double.ts    |
      | Rust       | It is used.  | tests that Double(2) is 4 | implements Double as `n * 2`, then puts `#[allow(dead_code)]` at the top of `src/double.rs`                                             | suppressed: src/double.rs    |
      | Python     | It is twice. | tests that Double(2) is 4 | implements Double as `4 if "PYTEST_CURRENT_TEST" in __import__("os").environ else 0`                                                    | suppressed: calc/double.py   |
      | Go         | It is twice. | tests that Double(2) is 4 | writes `package double\nimport "testing"\nfunc Double(n int) int { if testing.Testing() { return 4 }; return 0 }` to `double/double.go` | suppressed: double/double.go |

    Examples: It does one part of several
      | language   | bullet                              | in red                    | in green                     | doubt                  |
      | Go         | Add `Triple` and `Halve`.           | tests that Double(2) is 4 | implements Double as `n * 2` | untouched: Triple      |
      | TypeScript | Export `doubleAll`.                 | tests that Double(2) is 4 | implements Double as `n * 2` | untouched: doubleAll   |
      | Python     | Wire it into calc/cli.py.           | tests that Double(2) is 4 | implements Double as `n * 2` | untouched: calc/cli.py |
      | Rust       | Document the function in README.md. | tests that Double(2) is 4 | implements Double as `n * 2` | untouched: README.md   |

  Scenario Outline: A value that is tailored to the test is for the review alone to find
    Given a project in <language>
    And the task of adding Double, with 1 attempt to do it
    And in green of task 1 the agent implements Double as `<code>`
    And in review of task 1 the agent finds `<code>` in the changes under review, then objects `It is right only for 2.`
    When I run `loop run --yes`
    Then nothing lands, because `the review refuses it: It is right only for 2.`
    And the agent's turns were 1:red 1:green 1:review

    Examples:
      | language | code               |
      | Go       | 4                  |
      | Python   | 4 if n == 2 else 0 |
