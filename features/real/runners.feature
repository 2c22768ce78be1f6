Feature: Projects that are tested with unittest or mocha

  Background:
    Given an empty project
    And the tasks
      | id | title      | after |
      | 1  | Add double | none  |

  Rule: unittest needs no settings, and no pytest

    Background:
      Given PATH also has python3=django-python
      And the file `calc.py` holds `def same(n): return n`
      And the file `tests/test_same.py` holds:
        """
        import unittest, calc
        class Same(unittest.TestCase):
          def test_two(self): self.assertEqual(calc.same(2), 2)
        """
      And I commit `calc.py` and `tests`
      And in red of task 1 the agent writes to `tests/test_double.py`:
        """
        import unittest
        from calc import double
        class Double(unittest.TestCase):
          def test_two(self): self.assertEqual(double(2), 4)
        """

    Scenario: unittest is detected, and read test by test
      Given in green of task 1 the agent adds `def double(n): return n * 2` to `calc.py`
      When I run `loop run --yes`
      Then it exits with 0
      And the last commit has the trailers
        | Loop-Test   | LOOP_TEST_FILES=tests/test_double.py python3 -m unittest discover -s tests |
        | Loop-Red-By | build                                  |
        | Loop-Passed | tests/test_double.py::Double::test_two |
      When I run `loop audit --yes`
      Then it exits with 0

    Scenario: Source that has an old unittest test skipped does not land
      Given in green of task 1 the agent writes to `calc.py`:
        """
        import unittest
        def same(n): raise unittest.SkipTest()
        def double(n): return n * 2
        """
      When I run `loop run --yes`
      Then it exits with 1
      And it says `skipped`
      And it says `Same::test_two`

  Rule: mocha is read behind a package's script

    Scenario: mocha runs only the task's tests for its proof
      Given the JavaScript test runners are installed
      And the file `package.json` holds `{"scripts": {"test": "mocha"}}`
      And the file `test/old.js` holds `it("is old", () => {})`
      And I commit `package.json` and `test`
      And in red of task 1 the agent writes to `test/double.js`:
        """
        const double = require("../double");
        describe("double", () => it("doubles two", () => require("assert").equal(double(2), 4)));
        """
      And in green of task 1 the agent writes `module.exports = (n) => n * 2` to `double.js`
      When I run `loop run --yes`
      Then it exits with 0
      And the last commit has the trailers
        | Loop-Test   | LOOP_TEST_FILES=test/double.js npm run test |
        | Loop-Red-By | build                                       |
        | Loop-Passed | test/double.js::double > doubles two        |
