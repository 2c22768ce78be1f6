Feature: Junk lands only with approval

  Background:
    Given a Go project
    And the task of adding Double

  Scenario: Dependencies, output, logs and huge files are exceptions, even if staged
    Given in green of task 1 the agent also runs:
      """
      mkdir -p env/lib dist; echo home > env/pyvenv.cfg; touch env/lib/six.py dist/calc.tar
      echo started > server.log; head -c 105000000 /dev/zero > dump.bin; git add -A
      """
    And I have run `echo 'exceptions: person' >> loop.yaml`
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
    And `git ls-tree --name-only loop/calc dist env dump.bin server.log` prints ``

  Scenario: Junk that an agent takes back is nowhere in the branch's history
    Given in green of task 1 the agent also runs `echo started > server.log; code_for Same 0`
    And I have run `echo 'attempts: 3' >> loop.yaml`
    And in fix of task 1 the agent runs `code_for Same n; [ $LOOP_ATTEMPT = 2 ] || rm server.log`
    And in review of task 1 the agent runs `verdict '"No logs."'`
    When I run `loop run --yes`
    Then it exits with 0
    And the agent's turns were 1:red 1:green 1:fix 1:review 1:fix
    And `git log --format= --name-only -m loop/calc -- server.log` prints ``
    And the branch passes an audit

  Scenario: Junk that came with the tests is taken back in a new red
    Given in red of task 1 the agent also runs `if once junk; then mkdir -p tests/env; touch tests/env/pyvenv.cfg; else rm -r tests; fi`
    And in review of task 1 the agent runs `verdict '"No environments."'`
    When I run `loop run --yes`
    Then it exits with 0
    And `git log --format= --name-only -m loop/calc -- tests` prints ``
