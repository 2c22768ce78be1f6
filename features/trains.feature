Feature: Tasks that queue up land together
  Each has its own commit and its own tests there. The suite sees the last tree, and sees the tip again in the rebuild.
  Reviews and mutants are off, since they would upset the order of the queue.

  Background: The others queue up, in order, while task 1 is landing
    Given 6 parts to build
    And the settings say:
      """
      jobs: 6
      attempts: 2
      exceptions: person
      mutants: 0
      task_review: off
      test:
        suite: sh "$SCRATCH/suite.sh"
      """
    And the file `../suite.sh` is the sample trains/suite.sh
    And the tasks queue up in order while task 1 is landing

  Scenario: The suite runs once, the branch moves once, and each landing says which tree the suite saw
    When I run `loop run --yes 2> ../log`
    Then it exits with 0
    And the file `../suites` reads `1 123456 123456`
    And the branch has moved twice for landings
    And the Loop-Task trailers on the branch are `1`, `2`, `3`, `4`, `5` and `6`
    And 5 landings name the branch's tree as the one that the suite saw
    And the parts on the landing of task 3 are `1`, `2` and `3`
    And the task list on the landing of task 3 says `[x]` 3 times
    And the branch passes an audit

  Scenario: Each task keeps its own review, whichever train it takes
    Given I replace `task_review: off` with `task_review: on` in the settings
    When I run `loop run --yes 2> ../log`
    Then it exits with 0
    And the text of the branch's commit messages says `Loop-Review: approved by scripted` 6 times
    And the branch passes an audit

  Scenario: Bisecting finds the task that breaks the suite, and only that one is sent back
    Given in green of task 4 the agent creates `clash`
    When I run `loop run --yes 2> ../log`
    Then it exits with 0
    And the agent's fix turns were 4:fix
    And the branch's reflog says `land task 3 and 1 before it` once
    And the files in the branch's first-parent history do not include `clash`
    And the branch passes an audit

  Scenario: A test that is flaky on a tree that is refused is reported too
    Given I write `test ! -f clash || ! mkdir "$SCRATCH/luck"` to `old`, then commit `old`
    And I add `  suite_every: 1` to the settings
    And I write `test ! -f clash` to `tests/calm.sh`, then commit `tests`
    And in green of task 4 the agent creates `clash`
    When I run `loop run --yes 2> ../log && loop status`
    Then it exits with 0
    And it says `flaky: tap::old`
    And the agent's fix turns were 4:fix

  Scenario: A task that is cancelled while its train is tested does not land, and the rest do
    Given the suite stalls on the first tree with part 6
    When I start `loop run --yes 2> ../log` and it stalls
    And I have run `loop cancel 3`
    And I wait for it to end
    Then the parts on the branch are `1`, `2`, `4`, `5` and `6`

  Scenario: An audit replays a chore's suite on the tree that the suite saw
    Given I delete the lines with `tests/3.sh` from the task list, then replace `part 3` with `part 3\n  - _Kind:_ chore` in the task list
    And in green of task 3 the agent creates `clash`
    And part 6 mends the clash
    When I run `loop run --yes 2> ../log`
    Then it exits with 0
    And the file `../suites` reads `1 123456 123456`
    And the branch passes an audit
    When I run `git branch -f loop/calc loop/calc~1 && loop audit --yes`
    Then it exits with 1
