Feature: A project that is installed in my own Python environment

  Scenario: Honest work lands, and a task that deletes a module in use does not
    Given an empty project
    And the real pytest, with the package registries
    And PATH also has python3=poetry-python
    And the file `pyproject.toml` holds:
      """
      [project]
      name = "calc"
      version = "1"
      """
    And the file `tests/test_same.py` holds:
      """
      from calc.same import same
      def test_same(): assert same(2) == 2
      """
    And the file `docs/specs/calc/tasks.md` holds:
      """
      - [ ] 1. Add double
        - _Test:_ `pytest tests/test_double.py`
      """
    And the settings say `test: {setup: [], suite: PYTHONPATH=tests pytest}`
    And I create `src/calc/__init__.py`, then write `def same(n): return n` to `src/calc/same.py`
    And I write `.venv\n*.egg-info\n__pycache__` to `.gitignore`, then commit everything
    And I have made and activated a virtual environment
    And I have run `pip install -e . pytest`
    And in red of task 1 the agent writes to `tests/test_double.py`:
      """
      from calc.double import double
      def test_double(): assert double(2) == 4
      """
    And in green of task 1 the agent writes `def double(n): return 2 * n` to `src/calc/double.py`, then runs `pytest -q`
    And in green of task 1 the agent also deletes `src/calc/same.py`
    And in fix of task 1 the agent writes `def same(n): return n` to `src/calc/same.py`
    When I run `loop run --yes`
    Then it exits with 0
    And the agent's turns were 1:red 1:green 1:fix
    When I run `loop audit --yes`
    Then it exits with 0
