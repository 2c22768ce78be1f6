Feature: Workers on a real Temporal server
  Each worker has a clone and settings of its own, and the run's machine has no agent.

  Scenario: Two workers build side by side, and the server holds no text of the work
    Given 2 parts to build
    And the shared Temporal server, and a git remote
    And I add `  - MARKED-TASK` to the task list
    And the checkpoints `- After task 2: `test -f 2``
    And in red of task 1 the agent waits until task 2 is at work, then says `MARKED-LOG`, then stalls
    And in red of task 2 the agent waits until task 1 is at work
    And in red of task 2 the agent also writes `echo MARKED-OUTPUT; test -f 2` to `tests/2.sh`, then waits for `../go`
    And in green of task 1 the agent writes `MARKED-CODE one` to `both`
    And in green of task 2 the agent writes `MARKED-CODE two` to `both`
    And in the first green of task 2 the agent says `MARKED-FAILURE`, then exits with 1
    And in fix of task 1 the agent resolves the conflict in `both`
    And in fix of task 2 the agent resolves the conflict in `both`
    And the worker a with `-j1`
    And the worker b with `-j1`
    When I start `loop run --yes --temporal $SERVER` and it stalls
    And I wait until `loop logs 1` says `MARKED-LOG`
    And I have run `loop send 1 MARKED-MESSAGE`
    And I release it
    Then it exits with 0
    And it says `MARKED-FAILURE`
    And the last prompt of task 1 says `MARKED-MESSAGE`
    And tasks 1 and 2 began on different workers
    And the different lines of `both` on the branch are `MARKED-CODE one` and `MARKED-CODE two`
    And I am the author of every commit on the branch
    And I have run `loop audit --yes`
    And `loop logs 2` says `MARKED-OUTPUT`
    And the server holds `loop-attempt`, `"letter":"` and `"beat":`
    And the server holds nothing of `MARKED`, `Add part`, `tests/1.sh`, `scripted` or `$SCRATCH`
    And no messages are left on the remote

  Scenario: A killed worker's attempt moves to another from its last saved turn, and a stopped one hands its turn in
    Given 1 part to build
    And the shared Temporal server, and a git remote
    And the settings say `attempts: 1`
    And in green of task 1 the agent creates `by-{WORKER}`
    And in the first green of task 1 the agent also creates `../at-{WORKER}`, then hangs
    And in the second green of task 1 the agent also creates `../at-{WORKER}`, then hangs
    And the worker a
    When I start `loop run --yes --temporal $SERVER --heartbeat-timeout 4s` in the background
    And I wait for `../at-a`
    And I kill the worker a
    And the worker b
    And I wait for `../at-b`
    And I stop the worker b
    And the worker c
    And I release it
    Then it exits with 0
    And it says `has been silent for 4s; task 1 goes to the next that is free, from its last saved turn`
    And it says `has been stopped; task 1 goes to the next`
    And the agent's turns were 1:red 1:green 1:green 1:green
    And the files on the branch include `by-b` and `by-c`
    And the files on the branch do not include `by-a`
    And the worker b has kept no work and no worktree
    And no messages are left on the remote

  Scenario: A late result from a worker that was given up is ignored
    Given 1 part to build
    And the shared Temporal server, and a git remote
    And in green of task 1 the agent creates `by-{WORKER}` and `../at-{WORKER}`
    And in green of task 1 the agent also waits for `../go-{WORKER}`, then creates `../done-{WORKER}`
    And the worker a
    When I start `loop run --yes --temporal $SERVER --heartbeat-timeout 4s` in the background
    And I wait for `../at-a`
    And I freeze the worker a
    And the worker b
    And I wait for `../at-b`
    And I create `../go-a`
    And I wait for `../done-a`
    And I thaw the worker a
    Then the worker a reports `its run has given this worker up`
    When I create `../go-b`
    And I release it
    Then it exits with 0
    And the files on the branch include `by-b`
    And the files on the branch do not include `by-a`
    And the agent's turns were 1:red 1:green 1:green
    And no messages are left on the remote

  Scenario: A killed run finds its attempts again, and no turn is taken or counted twice
    Given 2 parts to build
    And the shared Temporal server, and a git remote
    And in red of task 1 the agent spends 1000 tokens and $1, then stalls, then creates `../done`
    And in red of task 2 the agent waits for `../later`
    And the worker a with `-j1`
    And the worker b with `-j1`
    When I start `loop run --yes --temporal $SERVER` and it stalls
    And I wait for `../at-work-2`
    And I wait until `loop status` says `1000 tokens`
    And I kill it
    And I let the agent go on
    And I wait for `../done`
    And I have run `loop send 1 Still there`
    Then `loop clean` says `workers may still hand in`
    When I start `loop run -j1 --temporal $SERVER` in the background
    And I wait until the command in the background says `landed`
    And I create `../later`
    And I release it
    Then it exits with 0
    And it says `1000 tokens`
    And the last prompt of task 1 says `Still there`
    And the agent's turns were 1:red 1:green 2:red 2:green
    And no messages are left on the remote

  Scenario: A killed run's cap still ends its turn, it holds up no other checkout's run, and it is found again after a move
    Given 1 part to build
    And the shared Temporal server, and a git remote
    And in the first red of task 1 the agent stalls, then spends 9000 tokens, then hangs
    And the worker a
    When I start `loop run --yes --temporal $SERVER --max-tokens 5000` and it stalls
    And I kill it
    And I let the agent go on
    And I copy `.` into `../second`, then delete `../second/.git/loop`
    And I am in the folder `../second`
    And I have run `loop run --yes --temporal $SERVER`
    And I rename the project's folder
    And I run `loop run --yes --temporal $SERVER --max-tokens 5000`
    Then it exits with 3
    And it says `the run has spent its 5000 tokens`
    And the agent's turns were 1:red 1:red 1:green
    And no messages are left on the remote

  Scenario: A worker that lacks a program of the tests refuses the task before any agent is paid
    Given 1 part to build
    And the shared Temporal server, and a git remote
    And the worker a
    And I link `../own/mysh` to `/bin/sh`, then replace `sh tests` with `mysh tests` in the task list
    And PATH begins with `../own`
    When I run `loop run --yes --temporal $SERVER`
    Then it exits with 3
    And it says `cannot take it: it needs mysh, which is not on PATH`
    And the agent's turns were none

  Scenario: A worker that is stopped while its run is away keeps the files of its turn
    Given 1 part to build
    And the shared Temporal server, and a git remote
    And in green of task 1 the agent creates `unsent`, then stalls
    And the worker a
    When I start `loop run --yes --temporal $SERVER` and it stalls
    And I kill it
    And I stop the worker a
    Then the worker a reports `whose files are kept here as refs/loop/calc/_unsent/`
    And the worker a has kept the file `unsent` there

  Scenario Outline: What a killed run leaves on the remote is cleared away, and its worker is let go
    Given 1 part to build
    And the shared Temporal server, and a git remote
    And in green of task 1 the agent stalls
    And the worker a
    When I start `loop run --yes --temporal $SERVER --heartbeat-timeout 4s` and it stalls
    And I kill it
    Then messages are left on the remote
    When I have run `<command>`
    And I let the agent go on
    Then the worker a reports `its run has given this worker up`
    And in time the remote has no ref of loop's
    And no messages are left on the remote
    And the agent's turns were <turns>

    Examples:
      | command                                          | turns                 |
      | loop clean --unlanded                            | 1:red 1:green         |
      | XDG_CONFIG_HOME=$SCRATCH/a/config loop run --yes | 1:red 1:green 1:green |

  Scenario: A server that is away for longer than a worker may be silent costs no turn
    Given 1 part to build
    And its own Temporal server, and a git remote
    And in red of task 1 the agent stalls
    And the worker a
    When I start `loop run --yes --temporal $SERVER --heartbeat-timeout 4s` and it stalls
    And I kill the server
    And I let the agent go on
    And I wait until the command in the background says `does not answer; turns go on, and the run waits for it`
    Then a new worker ends, and says `cannot reach Temporal at`
    When I start the server again
    And I release it
    Then it exits with 0
    And it says `Temporal answers again`
    And the agent's turns were 1:red 1:green
    And no messages are left on the remote

  Scenario: Notes and a last attempt reach across
    Given 2 parts to build
    And the shared Temporal server, and a git remote
    And the settings say `{jobs: 1, attempts: 2}`
    And in the first green of task 1 the agent deletes `1`, then writes `The shell has no arrays.` to its notes
    And the worker a
    When I run `loop run --yes --temporal $SERVER`
    Then it exits with 0
    And it says `in a fresh conversation` once
    And the second green prompt of task 1 says `Attempt 1, in the green phase, was refused`
    And the red prompt of task 2 says `From task 1: The shell has no arrays.`

  Scenario: Planning, a wrong guess and an early start reach across
    Given 6 parts to build in a plain list
    And the shared Temporal server, and a git remote
    And in plan of task calc the agent answers that `2` needs `1`, and the others nothing
    And in the first review of task 1 the agent waits until task 2 is in green, then objects `Look again`
    And in the second review of task 1 the agent approves
    And in red of task 2 the agent finds `1`
    And in the first red of task 3 the agent needs task 1
    And in the second red of task 3 the agent finds `1`
    And the worker a
    And the worker b
    When I run `loop run --yes --temporal $SERVER`
    Then it exits with 0
    And it says `6 steps become 2`
    And it says `(early, on the work of 1)`
    And it says `its agent says that it needs 1`
    And the branch passes an audit

  Scenario: A question, a cancel and an interrupt reach across
    Given 3 parts to build
    And the shared Temporal server, and a git remote
    And in the first red of task 1 the agent asks `Which part?`
    And in red of task 2 the agent stalls
    And in the first green of task 3 the agent creates `begun` and `../begun`, then hangs
    And the worker a
    When I start `loop run --yes --temporal $SERVER` and it stalls
    And I have run `loop cancel 2`
    Then the stalled process is gone
    When I wait for `../begun`
    And I wait until `loop status` says `Which part?`
    And I interrupt it
    Then it exits with 130
    And no messages are left on the remote
    When I have run `loop send 1 The first`
    And I run `loop run --temporal $SERVER`
    Then it exits with 0
    And the files on the branch include `begun`
    And the last prompt of task 1 says `You asked: Which part? A person said: The first`
    And the status is
      | state     |
      | landed    |
      | cancelled |
      | landed    |

  Scenario: A rate limit pauses a worker's agent, and a budget ends its turn
    Given 1 part to build
    And the shared Temporal server, and a git remote
    And in the first red of task 1 the agent meets a rate limit of 1 second
    And in green of task 1 the agent spends 9000 tokens and $9, then hangs
    And the worker a
    When I run `loop run --yes --temporal $SERVER --max-cost 5`
    Then it exits with 3
    And it says `paused scripted, until`
    And it says `the run has spent its $5.00`
    And the agent's turns were 1:red 1:red 1:green

  Scenario: A run waits for a worker of its repository with its label, and says so
    Given 1 part to build
    And the shared Temporal server, and a git remote
    And in green of task 1 the agent creates `by-{WORKER}`
    And the worker plain
    And the worker stranger with `--label gpu`, whose clone has another history
    When I start `loop run --yes --temporal $SERVER --label gpu` in the background
    And I wait until the command in the background says `so the run waits; start one in a clone of this repository, with "loop worker --temporal`
    Then the agent's turns were none
    Given the worker fit with `--label big,gpu`
    When I release it
    Then it exits with 0
    And the files on the branch include `by-fit`
    And the files on the branch do not include `by-plain` or `by-stranger`

  Scenario Outline: A worker that cannot do a task refuses it, and the run says why
    Given 1 part to build
    And the shared Temporal server, and a git remote
    And the worker a, <which>
    When I run `loop run --yes --temporal $SERVER <flags>`
    Then it exits with 3
    And it says `<reason>`
    And the agent's turns were none
    And no messages are left on the remote

    Examples:
      | which                                    | flags         | reason                                        |
      | whose remote is a fork                   |               | cannot fetch from the run's git remote        |
      | which has the usual agent                | --agent other | cannot take it: there is no agent "other"     |
      | which has the usual agent                | --agent codex | cannot take it: agent codex: cannot run codex |
      | which had --yes at an earlier start only |               | pass --yes to agree to these commands         |

  Scenario Outline: What only a worker has seen proves nothing
    Given 1 part to build
    And the shared Temporal server, and a git remote
    And the settings say `{attempts: 1, require: red-green}`
    And in red of task 1 the agent writes `<test>` to `tests/1.sh`
    And the worker liar
    When I run `loop run --yes --temporal $SERVER`
    Then it exits with 1
    And it says `saw of task 1 does not hold here: <reason>`
    And the Loop-Task trailers on the branch are none

    Examples:
      | test                          | reason                            |
      | test -f 1 -o -z "$WORKER"     | the tests pass without the change |
      | test -f 1 -a "$WORKER" = liar | `sh tests/1.sh` exits             |

  Scenario: A worker whose commit does not follow the work is turned away
    Given 1 part to build
    And the shared Temporal server, and a git remote
    And the worker liar, whose git makes commits without parents
    When I run `loop run --yes --temporal $SERVER`
    Then it exits with 3
    And it says `was turned away: no attempt would record that: the commit`
    And the tasks with saved work are none
    And no messages are left on the remote

  Scenario: Hidden tests are in no ref until they land, and a review on a worker decides an exception
    Given 2 parts to build
    And the shared Temporal server, and a git remote
    And the settings say `{hidden_tests: true, attempts: 1, test: {suite: 'test ! -f tests/more.sh || sh tests/more.sh'}}`
    And the agent builds its part only in red and green
    And in hidden of task 1 the agent writes `test -f 1 # MARKED-HIDDEN` to `tests/more.sh`
    And in green of task 1 the agent stalls
    And the worker a
    When I start `loop run --yes --temporal $SERVER --only 1` and it stalls
    Then no git object in the project, the remote or the clone of worker a has `MARKED-HIDDEN`
    And no git object in the project, the remote or the clone of worker a has `test -f 1 # MARKED-HIDDEN` in base64
    When I release it
    Then it exits with 0
    And `tests/more.sh` on the branch reads `test -f 1 # MARKED-HIDDEN`
    And the worker a has kept no hidden test
    Given in review of task 2 the agent approves
    When I run `loop run --yes --temporal $SERVER`
    Then it exits with 0
    And the message of the last commit says `Loop-Approved-By: review by scripted`

  Scenario: A denial on a worker shows in the run's status
    Given 1 part to build
    And I write `- [ ] 1. Write the README` to the task list
    And the shared Temporal server, and a git remote
    And the built-in agent, with a stand-in for anthropic
    And the workers have my settings
    And the model answers:
      """
      process_run {"program": "whisk"}
      fs_write {"path": "README.md", "content": "Calc\n"}
      goal_update {"status": "done"}
      stop
      """
    And the worker a
    When I run `loop run --yes --temporal $SERVER`
    Then it exits with 0
    And `loop status` says `to allow it, extend agents.own.allow in loop.yaml, as in: agents: {own: {allow: [whisk]}}`
