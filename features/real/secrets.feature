Feature: Secrets on workers
  A worker knows secrets that its run does not, and sends none of them.

  Scenario: A worker's secret reaches neither its agent, nor the remote, nor the run
    Given 1 part to build
    And the shared Temporal server, and a git remote
    And in red of task 1 the agent runs `test -z "${NPM_TOKEN:-}"; echo 'echo "with $NPM_TOKEN"; test -f 1' > tests/1.sh`
    And in green of task 1 the agent runs `if once first; then echo sesame-1npm > .npmrc; else rm .npmrc; fi`
    And the worker a, after `export NPM_TOKEN=sesame-1npm`
    When I run `loop run --yes --temporal $SERVER && loop logs 1`
    Then it exits with 0
    And it says:
      """
      .npmrc has the value of NPM_TOKEN
      with [redacted]
      """
    And `for r in . ../origin.git; do git -C $r cat-file --batch-all-objects --batch; done | grep -ac sesame- || true` prints `0`
    And `grep -rl sesame- .git ../a.log || true` prints ``
