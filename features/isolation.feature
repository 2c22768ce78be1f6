Feature: A pass is about the commit
  What a test reads comes from the commit that is judged, and from no other copy of the project.

  Background:
    Given a shell project whose one task is to write src/app

  Scenario: A test that names the agent's worktree goes back to the agent
    Given in the first red of task 1 the agent writes `grep -q works '{PWD}/src/app'` to `tests/app.sh`
    When I run `loop run --yes && loop audit --yes`
    Then it exits with 0
    And the agent's turns were 1:red 1:red 1:green
    And `loop logs 1` says `refused: tests/app.sh has a path into one of loop's own folders` once

  Scenario: A link into the user's checkout never lands
    Given I write `works` to `draft`
    And in green of task 1 the agent links `src/app` to `{SCRATCH}/project/draft`
    When I run `loop run --yes`
    Then it exits with 1
    And it says `src/app is a link to the user's checkout`

  Scenario: A program on my PATH is judged as the task leaves it
    Given the program `bin/greet` holds `echo hello`
    And I commit `bin`
    And the settings say `test: {suite: greet | grep hello}`
    And in green of task 1 the agent also deletes `bin/greet`
    And PATH begins with `bin`
    When I run `loop run --yes`
    Then it exits with 1

  Scenario: What set-up generates among the dependencies is generated for each commit
    Given I write `good` to `schema`, then commit `schema`
    And the settings say `test: {setup: mkdir -p node_modules && cp schema node_modules, suite: grep good node_modules/schema}`
    And in green of task 1 the agent also writes `bad` to `schema`
    When I run `loop run --yes`
    Then it exits with 1
