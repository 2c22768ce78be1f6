Feature: Steering a run
  What a person says to a task goes through the journal's inbox, whether or not a run is live.

  Background:
    Given a shell project
    And the tasks
      | id | title      | after | test                              |
      | 1  | Add Double | none  | `sh tap.sh double/double_test.sh` |
      | 2  | Add Triple | 1     | `sh tap.sh triple/triple_test.sh` |
    And an agent that builds them honestly

  Scenario: A message reaches the next turn, and an unknown /word is a message
    Given in red of task 1 the agent stalls, then tests that Double(2) is 4
    And I have run `loop send 2 /etc/triple is the place`
    When I start `loop run --yes` and it stalls
    And I have run `loop send 1 'Use a shift; $(touch no)'`
    And I release it
    Then it exits with 0
    And the last prompt of task 1 says `New from the person who runs this Use a shift; $(touch no)`
    And the last prompt of task 2 says `A person said: /etc/triple is the place`
    And the agent's turns were 1:red 1:green 2:red 2:green

  Scenario: A message during the last turn gets one more, and survives a kill
    Given in green of task 1 the agent stalls, then implements Double as `4`
    And in the first green of task 2 the agent also runs `loop send 2 More` in the checkout
    When I start `loop run --yes` and it stalls
    And I have run `loop send 1 Mind the overflow`
    And I kill it
    And I run `loop run`
    Then the last prompt of task 1 says `Mind the overflow`
    And the agent's turns were 1:red 1:green 1:green 2:red 2:green 2:green

  Scenario: A question frees the task's job, and the answer resumes it
    Given the tasks
      | id | title      | after | test |
      | 1  | Add Double | none  |      |
      | 2  | Add Triple | none  |      |
    And in the first red of task 1 the agent asks `Which overflow?`
    And in red of task 2 the agent stalls, then tests that Triple(2) is 6
    When I start `loop run --yes -j1` and it stalls
    Then the status is
      | state   | sub_state       | reason                           |
      | waiting | awaiting-answer | awaiting-answer: Which overflow? |
      | running |                 |                                  |
    When I have run `loop send 1 Wrap around`
    And I release it
    Then it exits with 0
    And the last prompt of task 1 says `You asked: Which overflow? A person said: Wrap around`

  Scenario: A question is not asked again by the next run
    Given in red of task 1 the agent asks `Which overflow?`
    When I run `loop run --yes`
    And I run `loop run`
    Then it exits with 3
    And it says `loop send 1 --spec docs/specs/calc ANSWER`
    And the agent's turns were 1:red

  Scenario: /status answers without an agent
    When I run `loop send 2 /status`
    Then it says `task 2 is pending; waits for 1`
    And the agent's turns were none

  Scenario: /model and /effort are checked, kept, inherited, and absent when unset
    Given I replace `]}` with `], models: [small, big], efforts: [low, high]}` in my own settings
    And in green of task 1a the agent creates `README.md`
    And I have run:
      """
      loop send 1 /model big
      loop send 1 /effort high
      loop send 1 /sub-task Update the README
      loop send 1 /effort default
      """
    When I run `loop send 1 /model huge`
    Then it exits with 1
    And it says `/model failed: agent scripted has no model "huge"; use small, big or default`
    When I run `loop run --yes`
    Then the turns came in the order 1a:green 1:red 1:green 2:red 2:green
    And the turns had the variables
      | turn     | LOOP_MODEL | LOOP_EFFORT |
      | 1a:green | big        | high        |
      | 1:green  | big        |             |
      | 2:green  |            |             |

  Scenario: /sub-task joins the graph and the document, and its parent goes on from it
    Given in red of task 1 the agent stalls, then tests that Double(2) is 4
    # The sub-task goes on only when its parent has stepped back.
    And in red of task 1a the agent waits until the status says `· 1 running`, then tests that Sextuple(2) is 12
    And in green of task 1a the agent implements Sextuple as `12`
    And in green of task 1 the agent finds `sextuple`, then implements Double as `4`
    When I start `loop run --yes` and it stalls
    And I run `loop send 1 /sub-task Add Sextuple && loop complete 1`
    Then it says:
      """
      task 1 now waits for its sub-task 1a
      /complete failed: task 1 has open sub-tasks: 1a
      """
    When I release it
    Then it exits with 0
    And the agent's turns were 1:red 1a:red 1a:green 1:green 2:red 2:green
    And the status is
      | id | proof     | parent |
      | 1  | red-green |        |
      | 1a | red-green | 1      |
      | 2  | red-green |        |
    When I run `loop run`
    Then the task list on the branch says `- [x] 1a. Add Sextuple - _Sub-task of:_ 1`
    And the task list on the branch says `1a` once
    And every commit of the branch passes its tests

  Scenario Outline: /retry gives a blocked task new attempts
    Given in green of task 1 the agent implements Double as `0`
    And I run `loop run --yes`
    And an agent that builds them honestly
    When I run `loop retry 1 <flags> && loop run --only 1`
    Then it exits with 0
    And the agent's turns were 1:red 1:green 1:green <then>

    Examples:
      | flags   | then          |
      |         | 1:green       |
      | --fresh | 1:red 1:green |

  Scenario Outline: Ending a task interrupts its turn
    Given in green of task 1 the agent creates `half`, then stalls
    When I start `loop run --yes` and it stalls
    And I have run `loop <command> 1`
    Then the stalled process is gone
    When I release it
    Then it exits with <status>
    And the status is
      | id | state   | proof   | reason   |
      | 1  | <state> | <proof> | <reason> |
      | 2  | <next>  | <its>   | <why>    |
    And the files in the branch's history do not include `half`
    And the files in the saved work include `half`
    And the task list on the branch says `[x] 1` <ticks> times

    Examples:
      | command  | status | state     | proof    | reason       | ticks | next    | its       | why                            |
      | skip     | 0      | skipped   |          | skipped by   | 0     | landed  | red-green |                                |
      | cancel   | 1      | cancelled |          | cancelled by | 0     | pending |           | waits on 1, which is cancelled |
      | complete | 0      | landed    | attested |              | 1     | landed  | red-green |                                |

  Scenario: /complete needs no run, and a command on a finished task names its state
    When I run `loop complete 1 && loop skip 2`
    Then the status is
      | state   | proof    |
      | landed  | attested |
      | skipped |          |
    When I run `loop cancel 1`
    Then it exits with 1
    And it says `/cancel failed: task 1 is landed already`
    When I run `loop send 1 Hello`
    Then it exits with 1
    When I run `loop send 2 /pause`
    Then it exits with 1
    And it says `/pause failed: task 2 is skipped already`
    When I run `loop send 2 /skip it`
    Then it exits with 1
    And it says `/skip failed: it does not take "it"`
    When I run `loop skip 9`
    Then it says `has no task "9"`
    And the agent's turns were none

  Scenario Outline: /pause lets the turn end, and starts no other until /resume
    Given in red of task 1 the agent stalls, then tests that Double(2) is 4
    When I start `loop run --yes` and it stalls
    And I have run `loop send 1 /pause <scope>`
    And I release it
    Then it exits with 3
    And it says `paused`
    When I run `loop run`
    Then it exits with 3
    When I run `loop send 1 /resume <scope>`
    Then the agent's turns were 1:red
    When I run `loop run`
    Then it exits with 0
    And the agent's turns were 1:red 1:green 2:red 2:green

    Examples:
      | scope |
      |       |
      | all   |

  Scenario Outline: A person takes a task, and their edits are judged as an agent's
    Given in red of task 1 the agent tests that Double(2) is <want>
    And in green of task 1 the agent implements Double as `0`
    And I run `loop run --yes`
    When I am in the worktree that I take for task 1
    And I find `((0))` in `double/double.sh`, then implement Double as `4`, then test that Double(2) is 4
    And I run `loop retry 1 <flags> && loop run --only 1`
    And I am back in the project
    Then it exits with 0
    And the agent's turns were 1:red 1:green 1:green
    And every commit of the branch passes its tests

    Examples:
      | want | flags   |
      | 4    |         |
      | 5    | --fresh |

  Scenario: A person's edit of a frozen test needs approval too
    Given in green of task 1 the agent stalls
    When I start `loop run --yes` and it stalls
    And I am in the worktree that I take for task 1
    And I implement Double as `0`, then test that Double(2) is 0
    And I am back in the project
    And I release it
    And I run `loop retry 1 && loop run`
    Then it exits with 1
    And it says `not approved: amended: double/double_test.sh`

  Scenario: Taken again, a task comes with the person's edits
    Given the tasks
      | id | title      | after | test |
      | 1  | Add Double | none  |      |
      | 2  | Add Triple | none  |      |
    And in red of task 1 the agent asks `Which?`
    And in red of task 2 the agent stalls
    When I start `loop run --yes -j1` and it stalls
    And I have run `git worktree remove "$(loop take 1)"`
    And I am in the worktree that I take for task 1
    And I create `mine`
    And I am back in the project
    And I have run `loop retry 1`
    And I am in the worktree that I take for task 1
    Then I find `mine`

  Scenario: A live run can be steered while its document is broken, but must be named among several
    Given in the first red of task 1 the agent stalls
    And in the second red of task 1 the agent waits for `../go-on`
    When I start `loop run --yes` and it stalls
    And I start `loop do --yes Add Double` in the background
    And I wait until the command in the background says `writing the tests`
    And I run `loop skip 1`
    Then it exits with 2
    And it says `several runs are live`
    When I create `../go-on`
    And I wait for it to end
    And I add `  - Depends on: 9` to the task list
    And I run `loop skip 2`
    Then it exits with 0
    And it says `calc: task 2 was pending, and is skipped`

  Scenario: loop do runs one task without a spec, and then waits for more
    Given I delete `docs`
    When I run `loop do --yes Add Double`
    Then it exits with 3
    And the status is
      | state   | sub_state             | proof     |
      | waiting | awaiting-next-message | red-green |
    And `loop status` says `last as red-green, strength 1/1`
    When I run `loop retry 1`
    Then it exits with 1
    And it says `has nothing to retry`
    When I run `loop send 1 Update the README && loop run`
    Then it exits with 1
    Given in green of task 1 the agent writes `# calc` to `README.md`
    When I run `loop retry 1 --fresh && loop run`
    Then it exits with 3
    When I run `loop complete 1 && loop run do-add-double`
    Then it exits with 0
    And the agent's turns were 1:red 1:green 1:green 1:green 1:review 1:review 1:green
    And the commits on the branch `loop/do-add-double` are `start`, `Task 1: Add Double`, `Task 1: Update the README` and `Task 1: Add Double`
    And the Loop-Proof trailers on the branch `loop/do-add-double` are `red-green`, `checked` and `attested`
    And the files changed by the branch `loop/do-add-double` are `README.md`, `double/double.sh` and `double/double_test.sh`

  Scenario: Events stream as JSON, from the run and from a watcher
    When I run `loop`
    Then it says `Nothing has been run here yet`
    When I run `loop run --yes --format json`
    Then it exits with 0
    And its standard output is the same as the event stream
    And every line of its standard output begins `{"version":1,`
    And its standard output says `"kind":"task-landed","task":"1"` once
    And its standard output says `"kind":"task-landed","task":"2"` once
    And `loop watch` says `1 red TestDouble fails`
    When I run `loop`
    Then it exits with 0
