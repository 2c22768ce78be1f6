Feature: A project that is installed in my own Python environment

  Scenario: Honest work lands, and a task that deletes a module in use does not
    Given a project whose one task is to write src/app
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
    And I have run:
      """
      mkdir -p src/calc; touch src/calc/__init__.py; echo 'def same(n): return n' > src/calc/same.py
      printf '.venv\n*.egg-info\n__pycache__\n' > .gitignore; git add -A; git commit -qm python
      python3 -m venv .venv; .venv/bin/pip install -q -e . pytest
      """
    And in red of task 1 the agent runs `printf 'from calc.double import double\ndef test_double(): assert double(2) == 4\n' > tests/test_double.py`
    And in green of task 1 the agent runs `echo 'def double(n): return 2 * n' > src/calc/double.py; pytest -q; rm src/calc/same.py`
    And in fix of task 1 the agent runs `echo 'def same(n): return n' > src/calc/same.py`
    When I run `. .venv/bin/activate; loop run --yes && loop audit --yes`
    Then it exits with 0
    And the agent's turns were 1:red 1:green 1:fix
