Feature: Projects that are tested with unittest or mocha

  Background:
    Given a project in Python
    And I have run `git rm -qr --ignore-unmatch '*.py' '*.ini' '*.toml'; git commit -qm empty`

  Rule: unittest needs no settings, and no pytest

    Background:
      Given python3 is on PATH, and pytest is not
      And I have run `mkdir tests; echo 'def same(n): return n' > calc.py; printf 'import unittest, calc\nclass Same(unittest.TestCase):\n  def test_two(self): self.assertEqual(calc.same(2), 2)\n' > tests/test_same.py; git add -A; git commit -qm python`
      And the tasks
        | id | title           | after |
        | 1  | Add calc.double | none  |
      And in red of task 1 the agent runs `printf 'import unittest\nfrom calc import double\nclass Double(unittest.TestCase):\n  def test_two(self): self.assertEqual(double(2), 4)\n' > tests/test_double.py`

    Scenario: unittest is detected, and read test by test
      Given in green of task 1 the agent runs `echo 'def double(n): return n * 2' >> calc.py`
      When I run `loop run --yes`
      Then it exits with 0
      And `git log --format=%B loop/calc | grep -e Test: -e Red-By -e Passed` prints:
        """
        Loop-Test: LOOP_TEST_FILES=tests/test_double.py python3 -m unittest discover -s tests
        Loop-Red-By: build
        Loop-Passed: tests/test_double.py::Double::test_two
        """
      When I run `loop audit --yes`
      Then it exits with 0

    Scenario: Source that has an old unittest test skipped does not land
      Given in green of task 1 the agent runs `printf 'import unittest\ndef same(n): raise unittest.SkipTest()\ndef double(n): return n * 2\n' > calc.py`
      When I run `loop run --yes`
      Then it exits with 1
      And it says `skipped`
      And it says `Same::test_two`

  Rule: mocha is read behind a package's script

    Scenario: mocha runs only the task's tests for its proof
      Given I have run `mkdir test; echo '{"scripts": {"test": "mocha"}}' > package.json; echo 'it("is old", () => {})' > test/old.js; git add -A; git commit -qm node`
      And the tasks
        | id | title      | after |
        | 1  | Add double | none  |
      And in red of task 1 the agent runs `echo 'const double = require("../double"); describe("double", () => it("doubles two", () => require("assert").equal(double(2), 4)))' > test/double.js`
      And in green of task 1 the agent runs `echo 'module.exports = (n) => n * 2' > double.js`
      When I run `loop run --yes`
      Then it exits with 0
      And `git log --format=%B loop/calc | grep -e Test: -e Red-By -e Passed` prints:
        """
        Loop-Test: LOOP_TEST_FILES=test/double.js npm run test
        Loop-Red-By: build
        Loop-Passed: test/double.js::double > doubles two
        """
