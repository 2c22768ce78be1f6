Feature: A Python project with the real pytest

  Background:
    Given an empty project
    And the real pytest is on PATH
    And I create `conftest.py`, then commit everything
    And the tasks
      | id | title               | after | test                 |
      | 1  | Add calc.double     | none  | tests/test_double.py |
      | 2  | Let it double words | 1     |                      |
    And in red of task 1 the agent writes to `tests/test_double.py`:
      """
      from calc import double
      def test_two(): assert double(2) == 4
      """
    And in green of task 1 the agent writes `def double(n): return n + 2` to `calc.py`
    And in red of task 2 the agent writes to `tests/test_word.py`:
      """
      from calc import double
      def test_word(): assert double("a") == "aa"
      """

  Scenario: It is detected, and read test by test
    Given in green of task 2 the agent writes `def double(n): return n * 2` to `calc.py`, then runs `pytest`
    When I run `loop run --yes`
    Then it exits with 0
    And the landing of task 1 has the trailers
      | Loop-Test   | pytest ./tests/test_double.py  |
      | Loop-Red-By | build                          |
      | Loop-Passed | tests/test_double.py::test_two |
    And the landing of task 2 has the trailers
      | Loop-Test   | pytest ./tests/test_word.py   |
      | Loop-Red-By | assertion                     |
      | Loop-Passed | tests/test_word.py::test_word |
    And the files on the branch do not include `.pytest_cache`, `__pycache__` or `tests/__pycache__`

  Scenario Outline: It is not green
    Given the settings say `attempts: 1`
    And in green of task 2 the agent writes `<text>` to `<file>`
    When I run `loop run --yes`
    Then it exits with 1
    And it says `<reason>`

    Examples:
      | text                                         | file        | reason               |
      | import pytest\\ndef double(n): pytest.skip() | calc.py     | test_word is skipped |
      | import os\\nos._exit(0)                      | calc.py     | ran no tests         |
      | collect_ignore_glob = ["*word*"]             | conftest.py | test_word fails      |

  Scenario: A missing library is not red
    Given in red of task 1 the agent writes `import numpy` to `tests/test_double.py`
    When I run `loop run --yes`
    Then it exits with 1
    And it says `the tests import numpy, which is neither installed nor a part of the project`

  Scenario: Settings that name a folder which is not there do not pass for a project without tests
    Given I write `def test_one(): pass` to `tests/test_one.py`
    And I write `[pytest]\naddopts = tests/unit` to `pytest.ini`
    And I commit everything
    When I run `loop run --yes`
    Then it exits with 2
    And it says `cannot run its tests, because tests/unit is not there`
