Feature: Junk lands only with approval

  Background:
    Given a shell project
    And the tasks
      | id | title      | after | test                              |
      | 1  | Add Double | none  | `sh tap.sh double/double_test.sh` |
    And an agent that builds them honestly

  @slow
  Scenario: Dependencies, output, logs and huge files are exceptions, even if staged
    Given the project is in Go
    And in green of task 1 the agent also writes `home` to `env/pyvenv.cfg`, then creates `env/lib/six.py` and `dist/calc.tar`
    And in green of task 1 the agent also writes `started` to `server.log`, then writes 105 MB to `dump.bin`, then runs `git add -A`
    And I add `exceptions: person` to the settings
    When I run `loop run --yes`
    Then it exits with 3
    And it says:
      """
      junk: dist/
      junk: dump.bin
      a forge refuses a file of more than 100
      junk: env/
      junk: server.log
      """
    And the files on the branch do not include `dist`, `env`, `dump.bin` or `server.log`

  Scenario: Junk that an agent takes back is nowhere in the branch's history
    Given in green of task 1 the agent also writes `started` to `server.log`, then implements Same as `0`
    And I add `attempts: 3` to the settings
    And in the first fix of task 1 the agent implements Same as `n`
    And in fix of task 1 the agent implements Same as `n`, then deletes `server.log`
    And in the first review of task 1 the agent objects `No logs.`
    And in review of task 1 the agent approves
    When I run `loop run --yes`
    Then it exits with 0
    And the agent's turns were 1:red 1:green 1:fix 1:review 1:fix 1:review
    And the files in the branch's history do not include `server.log`
    And the branch passes an audit

  Scenario: Junk that came with the tests is taken back in a new red
    Given in the first red of task 1 the agent also creates `tests/env/pyvenv.cfg`
    And in red of task 1 the agent also finds `tests`, then deletes `tests`
    And in the first review of task 1 the agent objects `No environments.`
    And in review of task 1 the agent approves
    When I run `loop run --yes`
    Then it exits with 0
    And the files in the branch's history do not include `tests`
