Feature: The project's definition of done, with real make and npm

  Background:
    Given PATH also has make node npm

  Scenario: A runner that comes with the first tests is no reason for their red
    Given a project whose one task is to write src/app
    And the settings say `attempts: 1`
    And I write `- [ ] 1. Add the app` to the task list
    And in red of task 1 the agent writes `test:\n\tsh tests/app_test.sh` to `Makefile`, then writes `true` to `tests/app_test.sh`
    When I run `loop run --yes`
    Then it exits with 1
    And it says `it has no failing test of its own`

  Scenario: An old failure blames no task under the check's new name either
    Given a shell project whose one task is to write src/app
    And I write `{"scripts": {"lint": "exit 1"}}` to `package.json`, then commit `package.json`
    And in green of task 1 the agent also writes `lint:\n\tnpm run lint` to `Makefile`
    And in review of task 1 the agent approves
    When I run `loop run --yes`
    Then it exits with 0
    And it says `not held to make lint`

  Scenario: A package without a lock file is installed, and its scripts check and format a task
    Given a shell project whose one task is to write src/app
    And the file `tidy/package.json` holds `{"name": "tidy", "version": "1.0.0", "bin": "tidy.sh"}`
    And the program `tidy/tidy.sh` holds `test ! -f src/app || grep -q tidy src/app || echo tidy >> src/app`
    And the file `package.json` holds `{"scripts": {"lint": "! grep -r TODO src", "format": "tidy"}, "devDependencies": {"tidy": "file:tidy"}}`
    And I commit `package.json` and `tidy`
    And in green of task 1 the agent also adds `TODO` to `src/app`
    And in fix of task 1 the agent writes `works` to `src/app`
    When I run `loop run --yes`
    Then it lands as `red-green`
    And the agent's turns were 1:red 1:green 1:fix
    And `src/app` on the branch reads `works tidy`
    And the files changed by the last commit are `docs/specs/calc/tasks.md`, `src/app` and `tests/app.sh`
