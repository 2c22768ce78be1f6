Feature: Steering a run
  What a person says to a task goes through the journal's inbox, whether or not a run is live.

  Background:
    Given a Go project
    And the tasks
      | id | title      | after | test                |
      | 1  | Add Double | none  | `go test ./double/` |
      | 2  | Add Triple | 1     | `go test ./triple/` |
    And an agent that builds them honestly

  Scenario: A message reaches the next turn, and an unknown /word is a message
    Given in red of task 1 the agent runs `stall; test_for Double 4`
    And I have run `loop send 2 /etc/triple is the place`
    When I start `loop run --yes` and it stalls
    And I have run `loop send 1 'Use a shift; $(touch no)'`
    And I release it
    Then it exits with 0
    And the last prompt of task 1 says `New from the person who runs this Use a shift; $(touch no)`
    And the last prompt of task 2 says `A person said: /etc/triple is the place`
    And the agent's turns were 1:red 1:green 2:red 2:green

  Scenario: A message during the last turn gets one more, and survives a kill
    Given in green of task 1 the agent runs `stall; code_for Double 4`
    And in green of task 2 the agent runs `[ -e "$SCRATCH/said" ] || (cd "$SCRATCH/project"; touch ../said; loop send 2 More); code_for Triple 6`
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
    And in red of task 1 the agent runs `if grep -q Wrap "$SCRATCH/prompt-1"; then test_for Double 4; else echo 'Which overflow?' > "$LOOP_QUESTION"; fi`
    And in red of task 2 the agent runs `stall; test_for Triple 6`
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
    Given in red of task 1 the agent runs `echo 'Which overflow?' > "$LOOP_QUESTION"`
    When I run `loop run --yes || loop run`
    Then it exits with 3
    And it says `loop send 1 --spec docs/specs/calc ANSWER`
    And the agent's turns were 1:red

  Scenario: /status answers without an agent
    When I run `loop send 2 /status`
    Then it says `task 2 is pending; waits for 1`
    And the agent's turns were none

  Scenario: /model and /effort are checked, kept, inherited, and absent when unset
    Given I have run `sed 's/]}$/], models: [small, big], efforts: [low, high]}/' "$XDG_CONFIG_HOME/loop/config.yaml" > loop.yaml`
    And in green of task 1 the agent runs `echo "1 ${LOOP_MODEL-unset} ${LOOP_EFFORT-unset}" >> "$SCRATCH/asked"; code_for Double 4`
    And in green of task 1a the agent runs `echo "1a ${LOOP_MODEL-unset} ${LOOP_EFFORT-unset}" >> "$SCRATCH/asked"; touch README.md`
    And in green of task 2 the agent runs `echo "2 ${LOOP_MODEL-unset} ${LOOP_EFFORT-unset}" >> "$SCRATCH/asked"; code_for Triple 6`
    And I have run `loop send 1 /model big; loop send 1 /effort high; loop send 1 /sub-task Update the README; loop send 1 /effort default`
    When I run `loop send 1 /model huge`
    Then it exits with 1
    And it says `/model failed: agent scripted has no model "huge"; use small, big or default`
    When I run `loop run --yes`
    Then `cat ../asked` prints `1a big high 1 big unset 2 unset unset`

  Scenario: /sub-task joins the graph and the document, and its parent goes on from it
    Given in red of task 1 the agent runs `stall; test_for Double 4`
    And in red of task 1a the agent runs `test_for Sextuple 12`
    And in green of task 1a the agent runs `code_for Sextuple 12`
    And in green of task 1 the agent runs `test -d sextuple; code_for Double 4`
    When I start `loop run --yes` and it stalls
    And I run `loop send 1 /sub-task Add Sextuple; loop complete 1`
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
    And `loop run > /dev/null; git show loop/calc:docs/specs/calc/tasks.md | grep -A1 1a` prints `- [x] 1a. Add Sextuple - _Sub-task of:_ 1`
    And every commit of the branch passes its tests

  Scenario Outline: /retry gives a blocked task new attempts
    Given in green of task 1 the agent runs `code_for Double 0`
    And I have run `! loop run --yes`
    And an agent that builds them honestly
    When I run `loop retry 1 <flags> && loop run --only 1`
    Then it exits with 0
    And the agent's turns were 1:red 1:green 1:green <then>

    Examples:
      | flags   | then          |
      |         | 1:green       |
      | --fresh | 1:red 1:green |

  Scenario Outline: Ending a task interrupts its turn
    Given in green of task 1 the agent runs `touch half; stall`
    When I start `loop run --yes` and it stalls
    And I have run `loop <command> 1`
    Then the stalled process is gone
    When I release it
    Then it exits with <status>
    And the status is
      | id | state   | proof   | reason   |
      | 1  | <state> | <proof> | <reason> |
      | 2  | <next>  | <its>   | <why>    |
    And `git log --oneline loop/calc -- half | wc -l; git log -1 --oneline --glob=refs/loop -- half | wc -l` prints `0 1`
    And `git show loop/calc:docs/specs/calc/tasks.md | grep -c '\[x\] 1' || true` prints `<ticks>`

    Examples:
      | command  | status | state     | proof    | reason       | ticks | next    | its       | why                            |
      | skip     | 0      | skipped   |          | skipped by   | 0     | landed  | red-green |                                |
      | cancel   | 1      | cancelled |          | cancelled by | 0     | pending |           | waits on 1, which is cancelled |
      | complete | 0      | landed    | attested |              | 1     | landed  | red-green |                                |

  Scenario: /complete needs no run, and a command on a finished task names its state
    When I run `loop complete 1; loop skip 2`
    Then the status is
      | state   | proof    |
      | landed  | attested |
      | skipped |          |
    When I run `loop cancel 1 || loop send 1 Hello || loop send 2 /pause || loop send 2 /skip it || loop skip 9`
    Then it says:
      """
      /cancel failed: task 1 is landed already
      /pause failed: task 2 is skipped already
      /skip failed: it does not take "it"
      has no task "9"
      """
    And the agent's turns were none

  Scenario Outline: /pause lets the turn end, and starts no other until /resume
    Given in red of task 1 the agent runs `stall; test_for Double 4`
    When I start `loop run --yes` and it stalls
    And I have run `loop send 1 /pause <scope>`
    And I release it
    Then it exits with 3
    And it says `paused`
    When I run `! loop run; loop send 1 /resume <scope>`
    Then the agent's turns were 1:red
    When I run `loop run`
    Then it exits with 0
    And the agent's turns were 1:red 1:green 2:red 2:green

    Examples:
      | scope |
      |       |
      | all   |

  Scenario Outline: A person takes a task, and their edits are judged as an agent's
    Given in red of task 1 the agent runs `test_for Double <want>`
    And in green of task 1 the agent runs `code_for Double 0`
    And I have run `! loop run --yes`
    When I run `(cd "$(loop take 1)"; grep -q 'return 0' double/double.go; code_for Double 4; test_for Double 4; loop retry 1 <flags>; loop run --only 1)`
    Then it exits with 0
    And the agent's turns were 1:red 1:green 1:green
    And every commit of the branch passes its tests

    Examples:
      | want | flags   |
      | 4    |         |
      | 5    | --fresh |

  Scenario: A person's edit of a frozen test needs approval too
    Given in green of task 1 the agent runs `stall`
    When I start `loop run --yes` and it stalls
    And I have run `cd "$(loop take 1)"; code_for Double 0; test_for Double 0`
    And I release it
    And I run `loop retry 1; loop run`
    Then it exits with 1
    And it says `not approved: amended: double/double_test.go`

  Scenario: Taken again, a task comes with the person's edits
    Given the tasks
      | id | title      | after | test |
      | 1  | Add Double | none  |      |
      | 2  | Add Triple | none  |      |
    And in red of task 1 the agent runs `echo 'Which?' > "$LOOP_QUESTION"`
    And in red of task 2 the agent runs `stall`
    When I start `loop run --yes -j1` and it stalls
    And I run `git worktree remove "$(loop take 1)"; touch "$(loop take 1)/mine"; loop retry 1; test -f "$(loop take 1)/mine"`
    Then it exits with 0

  Scenario: A live run can be steered while its document is broken, but must be named among several
    Given in red of task 1 the agent runs `stall; [ ! -e "$SCRATCH/nested" ] || { rm "$SCRATCH/nested"; cd "$SCRATCH/project"; ! loop skip 1 2> ../refused; }`
    When I start `loop run --yes` and it stalls
    And I run `touch ../nested; ! loop do --yes Add Double; cat ../refused; echo '  - Depends on: 9' >> docs/specs/calc/tasks.md; loop skip 2`
    Then it exits with 0
    And it says:
      """
      several runs are live
      calc: task 2 was pending, and is skipped
      """

  Scenario: loop do runs one task without a spec, and then waits for more
    Given I have run `rm -r docs`
    When I run `loop do --yes Add Double`
    Then it exits with 3
    And the status is
      | state   | sub_state             | proof     |
      | waiting | awaiting-next-message | red-green |
    When I run `! loop retry 1; loop send 1 Update the README; loop run`
    Then it says `has nothing to retry`
    And it exits with 1
    Given in green of task 1 the agent runs `echo '# calc' > README.md`
    When I run `loop retry 1 --fresh; loop run`
    Then it exits with 3
    When I run `loop complete 1; loop run do-add-double`
    Then it exits with 0
    And the agent's turns were 1:red 1:green 1:green 1:green 1:review 1:green
    And `git log --first-parent --format='%s %(trailers:key=Loop-Proof,valueonly)' main..loop/do-add-double` prints:
      """
      Task 1: Add Double attested
      Task 1: Update the README checked
      Task 1: Add Double red-green
      """
    And `git diff --name-only main loop/do-add-double` prints `README.md double/double.go double/double_test.go`

  Scenario: Events stream as JSON, from the run and from a watcher
    When I run `loop; loop run --yes --format json > ../events; loop watch --format json | cmp - ../events; loop watch; loop`
    Then it exits with 0
    And it says:
      """
      Nothing has been run here yet
      1 red double/double_test.go:6:12: undefined: Double
      """
    And `grep -vc '^{"version":1,' ../events || true; grep -c '"kind":"task-landed","task":"[12]"' ../events` prints `0 2`
