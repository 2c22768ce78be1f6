Feature: A run ends by building its tip from nothing
  The suite here keeps a result for each worktree's path, as a careless build cache might.

  Background:
    Given a shell project
    And the tasks
      | id | title      | after | test                              |
      | 1  | Add Double | none  | `sh tap.sh double/double_test.sh` |
    And an agent that builds them honestly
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
    And the file `../suites` says `/rebuild-` once
    And the file `../checks` says `/rebuild-` once
    And `loop logs rebuild` says `set-ups`
    And the status has a rebuild of the branch's tip that passed
    When I add `` to the task list
    And I run `loop run`
    Then it exits with 0
    And the file `../suites` says `/rebuild-` once
    And no file in the cache is named `rebuild-*`

  Scenario: What passed only by a cache fails the run, until the branch is mended
    Given in green of task 1 the agent also creates `broken`
    When I run `loop run --yes`
    Then it exits with 1
    And it says:
      """
      loop/calc fails when it is built from nothing
      Next: loop logs rebuild
      """
    And `loop status` does not say `git merge`
    When I run `loop run`
    Then it exits with 1
    Given I have run `git worktree add -q ../mend loop/calc`
    And I go into `../mend`, then delete `broken`, then commit everything as `Mend`
    And I have run `git worktree remove ../mend`
    When I run `loop run`
    Then it exits with 0
    And it says `git merge loop/calc`
    And the agent's turns were 1:red 1:green

  Scenario: A later baseline does not excuse what the rebuild found
    Given the file `../check.sh` holds `case $PWD in */rebuild-*) touch "$SCRATCH/found" ;; esac; [ ! -e double ] || [ ! -e "$SCRATCH/found" ]`
    When I run `loop run --yes`
    Then it exits with 1
    When I add `` to the task list
    And I run `loop run`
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
    Then `loop status` ends with `has yet to be built from nothing`
    When I run `loop run`
    Then it exits with 0
    And it says `passes its set-up, tests and checks`
    And no file in the cache is named `rebuild-*`
