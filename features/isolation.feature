Feature: A pass is about the commit
  What a test reads comes from the commit that is judged, and from no other copy of the project.

  Background:
    Given a project whose one task is to write src/app

  Scenario: A test that names the agent's worktree goes back to the agent
    Given in red of task 1 the agent also runs `[ $LOOP_ATTEMPT != 1 ] || echo "grep -q works '$PWD/src/app'" > tests/app.sh`
    When I run `loop run --yes && loop audit --yes`
    Then it exits with 0
    And the agent's turns were 1:red 1:red 1:green
    And `loop logs 1 | grep -c "refused: tests/app.sh has a path into one of loop's own folders"` prints `1`

  Scenario: A link into the user's checkout never lands
    Given I have run `echo works > draft`
    And in green of task 1 the agent runs `mkdir -p src; ln -sf "$(cat "$SCRATCH/root")/draft" src/app`
    When I run `pwd > ../root; loop run --yes`
    Then it exits with 1
    And it says `src/app is a link to the user's checkout`

  Scenario: A program on my PATH is judged as the task leaves it
    Given the program `bin/greet` holds `echo hello`
    And I have run `git add bin; git commit -qm greet`
    And the settings say `test: {suite: greet | grep hello}`
    And in green of task 1 the agent also runs `git rm -qf --ignore-unmatch bin/greet`
    When I run `PATH=$PWD/bin:$PATH loop run --yes`
    Then it exits with 1

  Scenario: What set-up generates among the dependencies is generated for each commit
    Given I have run `echo good > schema; git add schema; git commit -qm schema`
    And the settings say `test: {setup: mkdir -p node_modules && cp schema node_modules, suite: grep good node_modules/schema}`
    And in green of task 1 the agent also runs `echo bad > schema`
    When I run `loop run --yes`
    Then it exits with 1
