Feature: A run ends by building its tip from nothing
  The suite here keeps a result for each worktree's path, as a careless build cache might.

  Background:
    Given a Go project
    And the task of adding Double
    And the file `../suite.sh` holds:
      """
      pwd >> "$SCRATCH/suites"
      key="$SCRATCH/passed-$(pwd | tr -dc a-z0-9 | tail -c 20)"
      [ -e "$key" ] || { [ ! -e broken ] && touch "$key"; }
      """
    And the settings say:
      """
      jobs: 1
      test: {suite: 'sh "$SCRATCH/suite.sh"', setup: ['echo >> "$SCRATCH/set-ups"'], checks: ['sh "$SCRATCH/check.sh"'], jobs: 1}
      """
    And the file `../check.sh` holds `pwd >> "$SCRATCH/checks"`

  Scenario: Set-up, the suite and the checks run at a new path, once for each tip
    When I run `loop run --yes`
    Then it exits with 0
    And it says `passes its set-up, tests and checks`
    And `cat ../suites ../checks | grep -c /rebuild-` prints `2`
    And `loop logs rebuild | grep -c -m 1 set-ups` prints `1`
    And `loop status --format json | grep -A2 '"rebuild"' | grep -c -e "$(git rev-parse loop/calc)" -e '"passed": true'` prints `2`
    When I run `echo >> docs/specs/calc/tasks.md; loop run`
    Then it exits with 0
    And `grep -c /rebuild- ../suites; find ../cache -name 'rebuild-*'` prints `1`

  Scenario: What passed only by a cache fails the run, until the branch is mended
    Given in green of task 1 the agent also runs `touch broken`
    When I run `loop run --yes`
    Then it exits with 1
    And it says:
      """
      loop/calc fails when it is built from nothing
      Next: loop logs rebuild
      """
    And `loop status | grep -c 'git merge' || true` prints `0`
    When I run `loop run`
    Then it exits with 1
    When I run:
      """
      git worktree add -q ../mend loop/calc; git -C ../mend rm -q broken; git -C ../mend commit -qm Mend; git worktree remove ../mend
      loop run
      """
    Then it exits with 0
    And it says `git merge loop/calc`
    And the agent's turns were 1:red 1:green

  Scenario: A later baseline does not excuse what the rebuild found
    Given the file `../check.sh` holds `case $PWD in */rebuild-*) touch "$SCRATCH/found" ;; esac; [ ! -e double ] || [ ! -e "$SCRATCH/found" ]`
    And I have run `! loop run --yes`
    When I run `echo >> docs/specs/calc/tasks.md; loop run`
    Then it exits with 1
    And it says `checks that fail already`
    And it says `fails when it is built from nothing: the project's check`

  Scenario: Neither a flake nor a failure of the baseline's fails it
    Given the file `../suite.sh` holds:
      """
      echo 1..2; echo not ok - old
      case $PWD in */rebuild-*) mkdir "$SCRATCH/flaked" 2> /dev/null && printf 'not ' ;; esac; echo ok - shaky
      exit 1
      """
    When I run `loop run --yes`
    Then it exits with 0
    And it says `flaky: tap::shaky`

  Scenario: A run that is killed during its rebuild is not done
    Given the file `../check.sh` holds `case $PWD in */rebuild-*) [ -e "$SCRATCH/stalled" ] || { echo $$ > "$SCRATCH/stalled"; sleep 600; } ;; esac`
    And I start `loop run --yes` and it stalls
    And I kill it
    Then `loop status | tail -1 | grep -c 'has yet to be built from nothing'` prints `1`
    When I run `loop run`
    Then it exits with 0
    And it says `passes its set-up, tests and checks`
    And `find ../cache -name 'rebuild-*'` prints ``
