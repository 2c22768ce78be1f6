Feature: A Python project with the real pytest

  Background:
    Given a Go project
    And the real pytest is on PATH
    And I have run `git rm -qr go.mod same; touch conftest.py; git add -A; git commit -qm python`
    And the tasks
      | id | title               | after | test                 |
      | 1  | Add calc.double     | none  | tests/test_double.py |
      | 2  | Let it double words | 1     |                      |
    And in red of task 1 the agent runs `mkdir -p tests; printf 'from calc import double\ndef test_two(): assert double(2) == 4\n' > tests/test_double.py`
    And in green of task 1 the agent runs `echo 'def double(n): return n + 2' > calc.py`
    And in red of task 2 the agent runs `printf 'from calc import double\ndef test_word(): assert double("a") == "aa"\n' > tests/test_word.py`

  Scenario: It is detected, and read test by test
    Given in green of task 2 the agent runs `echo 'def double(n): return n * 2' > calc.py; pytest`
    When I run `loop run --yes`
    Then it exits with 0
    And `git log --format=%B loop/calc | grep -e Test: -e Red-By -e Passed` prints:
      """
      Loop-Test: pytest ./tests/test_word.py
      Loop-Red-By: assertion
      Loop-Passed: tests/test_word.py::test_word
      Loop-Test: pytest ./tests/test_double.py
      Loop-Red-By: build
      Loop-Passed: tests/test_double.py::test_two
      """
    And `git ls-tree -r --name-only loop/calc | grep -c cache || true` prints `0`

  Scenario Outline: It is not green
    Given in green of task 2 the agent runs `<script>`
    When I run `loop run --yes`
    Then it exits with 1
    And it says `<reason>`

    Examples:
      | script                                                           | reason               |
      | printf 'import pytest\\ndef double(n): pytest.skip()' > calc.py  | test_word is skipped |
      | printf 'import os\\nos._exit(0)' > calc.py                       | ran no tests         |
      | echo 'collect_ignore_glob = ["*word*"]' > conftest.py            | test_word fails      |

  Scenario: A missing library is not red
    Given in red of task 1 the agent runs `mkdir -p tests; echo 'import numpy' > tests/test_double.py`
    When I run `loop run --yes`
    Then it exits with 1
    And it says `the tests import numpy, which is neither installed nor a part of the project`
