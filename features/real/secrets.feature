Feature: Secrets on workers
  A worker knows secrets that its run does not, and sends none of them.

  Scenario: A worker's secret reaches neither its agent, nor the remote, nor the run
    Given 1 part to build
    And the shared Temporal server, and a git remote
    And in red of task 1 the agent writes `echo "with $NPM_TOKEN"; test -f 1` to `tests/1.sh`
    And in green of task 1 the agent deletes `.npmrc`
    And in the first green of task 1 the agent writes `sesame-1npm` to `.npmrc`
    And the worker a, whose environment has `NPM_TOKEN=sesame-1npm`
    When I run `loop run --yes --temporal $SERVER`
    Then it exits with 0
    And it says `.npmrc has the value of NPM_TOKEN`
    And `loop logs 1` says `with [redacted]`
    And the turns had the variables
      | turn  | WORKER | NPM_TOKEN |
      | 1:red | a      |           |
    And no git object in the project or the remote has `sesame-`
    And no file in `.git` has `sesame-`
    And the file `../a.log` does not say `sesame-`
