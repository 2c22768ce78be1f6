Feature: The last attempt
  Before a task blocks, its last attempt is made in a fresh conversation that is told what was tried.

  Scenario: The last attempt is told why each earlier one was refused, and finds their work
    Given 1 part to build
    And the settings say `attempts: 3`
    And in the first red of task 1 the agent deletes `tests/1.sh`
    And in the first green of task 1 the agent moves `1` to `draft`
    And in the second green of task 1 the agent finds `draft`, then deletes `draft`
    When I run `loop run --yes`
    Then it exits with 0
    And it says `making the change, attempt 3 of 3, in a fresh conversation`
    And `loop logs 1` says `green turn, attempt 3 of 3, in a fresh conversation`
    And the first green prompt of task 1 does not say `last attempt`
    And the second green prompt of task 1 says:
      """
      This is the last attempt
      Earlier conversations failed
      Attempt 1, in the red phase, was refused
      Attempt 2, in the green phase, was refused
      """

  Scenario: The last attempt begins one new conversation, which outlasts a kill
    Given 1 part to build
    And the built-in agent, with a stand-in for anthropic
    And the settings say `attempts: 2`
    And the model answers:
      """
      goal_update {"status": "done", "reason": "OLD-WORDS"}
      stop
      fs_write {"path": "tests/1.sh", "content": "test -f 1 # NEW-WORDS\n"}
      stall
      goal_update {"status": "done"}
      stop
      fs_write {"path": "1", "content": "made\n"}
      goal_update {"status": "done"}
      stop
      """
    When I start `loop run --yes` and it stalls
    And I kill it
    And I run `loop run --yes`
    Then it exits with 0
    And request 2 says `OLD-WORDS`
    And request 3 says `Attempt 1, in the red phase, was refused`
    And request 3 does not say `OLD-WORDS`
    And request 4 is the same as request 5
    And request 7 says `NEW-WORDS`
    And request 7 says `This is the last attempt` once
    And `loop logs 1` says `in a fresh conversation` once

  Scenario: The last attempt is told nothing of hidden tests
    Given a shell project
    And the task of adding Double
    And the settings say `{hidden_tests: true, attempts: 3}`
    And in hidden of task 1 the agent tests that Double(21) is 42 in `double/unseen_test.sh` as TestUnseen
    And in green of task 1 the agent implements Double as `4`
    And in the first fix of task 1 the agent implements Double as `2 + 2`
    And in the second fix of task 1 the agent implements Double as `n * 2`
    When I run `loop run --yes`
    Then it exits with 0
    And the second fix prompt of task 1 says `Attempt 1, in the green phase, was refused: a hidden test`
    And the second fix prompt of task 1 does not say `TestUnseen`, `unseen_test` or `Double(21)`
