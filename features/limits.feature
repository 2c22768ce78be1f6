Feature: Limits and money
  A run waits out what passes, stops at what does not, and spends no more than it may.

  Background:
    Given 2 parts to build

  Scenario Outline: A limit pauses the agent until its reset, and uses no attempt
    Given the settings say `{attempts: 1, jobs: 1}`
    And in green of task 1 the agent runs `! once limit || refused <cause> 1`
    When I run `loop run --yes`
    Then it exits with 0
    And it says `(<said>: not now)`
    And `cat ../turns` prints `1:red 1:green 1:green 2:red 2:green`

    Examples:
      | cause      | said       |
      | rate-limit | rate limit |
      | outage     | outage     |

  Scenario: A pause holds every task and outlasts a restart, until a person lifts it
    Given in red of task 1 the agent runs `! once limit || refused rate-limit 3000`
    And I have run `paused() { loop run --yes -j1 2> ../$1 & until grep -qs 'paused  *scripted' ../$1 && loop status | grep -q '2  *waiting'; do sleep 0.05; done; kill $!; wait $! || true; }; paused first; paused second`
    Then the status is
      | state   | sub_state      | failed_attempts |
      | waiting | awaiting-agent | 0               |
      | waiting | awaiting-agent | 0               |
    And the agent's turns were 1:red
    When I run `loop retry 1; loop run`
    Then it exits with 0

  Scenario: A pause beyond the run's time is not waited for
    Given in every turn the agent runs `refused rate-limit 600000`
    When I run `loop run --yes`
    Then it exits with 3
    And it says `which is beyond the run's 24h`

  Scenario: Another agent stands in while one is paused
    Given the settings say:
      """
      agent: first
      jobs: 1
      agents:
        first: {command: [sh, -c, 'sh "$SCRATCH/agent.sh" first'], model: big, fallback: scripted}
      """
    And in every turn the agent runs `echo "${1:-second}:${LOOP_MODEL:-}" >> "$SCRATCH/who"; [ -z "${1:-}" ] || refused rate-limit 3000; part`
    When I run `loop run --yes`
    Then it exits with 0
    And `cat ../who` prints `first:big second: second: second: second:`

  Scenario: Words about a limit are no limit
    Given in every turn the agent runs `echo "API Error: 429 rate_limit_error. You've hit your usage limit, resets 5pm"; part`
    When I run `loop run --yes 2> ../said; ! grep paused ../said`
    Then it exits with 0
    And the agent's turns were 1:red 1:green 2:red 2:green

  Scenario: An expired login stops the run at once, and loses nothing
    Given in green of task 1 the agent runs `await stalled; ! once login || refused login`
    And in green of task 2 the agent runs `echo begun >> half; stall`
    When I run `loop run --yes`
    Then it exits with 2
    And it says `scripted cannot work: not now`
    And the stalled process is gone
    When I run `loop run`
    Then it exits with 0
    And `git show loop/calc:half` prints `begun begun`

  Scenario: A silent turn is ended, and one that talks is not
    Given the settings say `{attempts: 1, timeouts: {idle: 3s}}`
    And in red of task 1 the agent runs `sleep 600`
    And in red of task 2 the agent runs `for n in 1 2 3 4 5 6 7 8; do echo busy; sleep 0.5; done`
    When I run `loop run --yes`
    Then the status is
      | state   | reason                                     |
      | blocked | the turn timed out after 3s without output |
      | landed  |                                            |

  Scenario: Three turns in a row that change nothing block a task, whatever its attempts
    Given the settings say `attempts: 20`
    And in every turn the agent runs `[ "$LOOP_PHASE" = green ] || part; [ "$LOOP_ATTEMPT" != 3 ] || touch other`
    When I run `loop run --yes --only 1`
    Then it says `task 1 is blocked: 3 turns in a row changed nothing`
    And the agent's turns were 1:red 1:green 1:green 1:green 1:green 1:green 1:green

  Scenario: Attempts step up, unless a task names its own agent, model and effort
    Given the settings say:
      """
      attempts: [default, strong, {agent: other, model: strongest, effort: max}]
      agents:
        other: {command: [sh, -c, 'sh "$SCRATCH/agent.sh" other']}
      """
    And I have run `echo '  - _Agent:_ other · _Model:_ own · _Effort:_ low' >> docs/specs/calc/tasks.md`
    And in every turn the agent runs `echo "${1:-}/${LOOP_MODEL:-}/${LOOP_EFFORT:-}" >> "$SCRATCH/who$LOOP_TASK"; [ "$LOOP_ATTEMPT" != 3 ] || part`
    When I run `loop run --yes`
    Then it exits with 0
    And `cat ../who1` prints `// /strong/ other/strongest/max other/strongest/max`
    And `sort -u ../who2` prints `other/own/low`

  Scenario: A task's unknown agent is found before any work
    Given I have run `echo '  - _Agent:_ scriptd' >> docs/specs/calc/tasks.md`
    When I run `loop run --yes`
    Then it exits with 2
    And it says `tasks.md:4: task 2: there is no agent "scriptd"; did you mean "scripted"?`
    And the agent's turns were none

  Scenario: Tasks that need one resource take turns
    Given I have run `edit docs/specs/calc/tasks.md 's/none$/none · _Resource:_ db/'`
    And in red of task 1 the agent runs `sleep 0.5`
    When I run `loop run --yes`
    Then `cat ../turns` prints `1:red 1:green 2:red 2:green`

  Scenario Outline: A budget holds across starts, until it is raised
    Given the settings say `{jobs: 1, budget: <budget>}`
    And in every turn the agent runs `part; spend 1000 1.5`
    When I run `loop run --yes || loop run`
    Then it exits with 3
    And it says `<reason>`
    And the agent's turns were <turns>
    Given the settings say `jobs: 1`
    When I run `loop run`
    Then it exits with 0
    And the agent's turns were 1:red 1:green 2:red 2:green

    Examples:
      | budget                | reason                                                      | turns         |
      | {run: {cost: 3}}      | the run has spent its $3.00; raise budget.run.cost          | 1:red 1:green |
      | {run: {tokens: 2k}}   | the run has spent its 2000 tokens                           | 1:red 1:green |
      | {task: {cost: 1}}     | the task has spent its $1.00; raise budget.task.cost        | 1:red 2:red   |
      | {task: {tokens: 500}} | the task has spent its 500 tokens; raise budget.task.tokens | 1:red 2:red   |

  Scenario Outline: A turn is ended where it reaches a cap, and its work is kept
    Given the settings say `{attempts: 1, budget: <budget>}`
    And in red of task 1 the agent runs `once spree || exit 0; touch begun; spend 9000 9; sleep 600`
    When I run `loop run --yes --only 1 <flags>`
    Then it exits with 3
    And it says `has spent its`
    Given the settings say `attempts: 1`
    When I run `loop run --only 1 && git show loop/calc:begun`
    Then it exits with 0

    Examples:
      | budget             | flags           |
      | {task: {time: 3s}} |                 |
      | {}                 | --max-time 5s   |
      | {}                 | --max-cost 5    |
      | {}                 | --max-tokens 5k |

  Scenario: What a killed turn had spent still counts, at the run's price where it told no cost
    Given in red of task 1 the agent runs `spend 1000 1`
    And in green of task 1 the agent runs `spend 3000 0; until (cd "$SCRATCH/project"; loop status) | grep -q '4000 tokens'; do sleep 0.1; done; stall`
    When I start `loop run --yes --only 1` and it stalls
    And I kill it
    And I run `loop run --yes --max-cost 4`
    Then it exits with 3
    And it says `spent $4.00, 4000 tokens`
    And the agent's turns were 1:red 1:green

  Scenario: The terms come first, even without consent
    When I run `loop run --max-cost 12.5`
    Then it exits with 2
    And it says:
      """
      agent scripted:
      caps $25.00, 100M tokens, 4h for a task; $12.50, 1000M tokens, 24h for the run
      """
    When I run `loop run --max-cost lots`
    Then it says `--max-cost: expected US dollars`

  Scenario Outline: A key reaches only an agent that is to have it, and is kept nowhere
    Given the settings say:
      """
      agent: mine
      agents:
        mine: {command: [sh, -c, 'sh "$SCRATCH/agent.sh"'], keys: <keys>}
        unused: {command: [sh], keys: OTHER_SECRET}
      test: {suite: 'test -z "${OPENAI_API_KEY:-}${OTHER_SECRET:-}"', setup: 'test -z "${OPENAI_API_KEY:-}"'}
      """
    And in every turn the agent runs `part; echo "[${OPENAI_API_KEY:-}${OTHER_SECRET:-}]" > "$SCRATCH/seen$LOOP_TASK"; cat "$SCRATCH/seen$LOOP_TASK"`
    And in green of task 2 the agent runs `echo "Is ${OPENAI_API_KEY:-it} right?" > "$LOOP_QUESTION"`
    When I run `OPENAI_API_KEY=sesame-0pen OTHER_SECRET=sesame-5hut loop run --yes > ../said 2>&1 || cat ../said`
    Then it says `<billing>`
    And `cat ../seen1` prints `<seen>`
    And `grep -rl sesame- ../said .git || true` prints ``
    And the status is
      | state   |
      | landed  |
      | waiting |

    Examples:
      | keys           | seen          | billing              |
      | []             | []            | withheld             |
      | OPENAI_API_KEY | [sesame-0pen] | bills OPENAI_API_KEY |

  Scenario: A review that meets a limit is no approval
    Given the settings say `{review: [critic], budget: {run: {time: 1h}}}`
    And in review of critic the agent runs `verdict; refused rate-limit 9000`
    When I run `loop run --yes`
    Then it exits with 3
    And the checkpoints stand at
      | id     | state   |
      | critic | waiting |

  Scenario: A prompt is longer than any command line may be
    Given I have run `head -c 300000 /dev/zero | tr '\0' x | sed 's/^/  - /' >> docs/specs/calc/tasks.md`
    When I run `loop run --yes --only 2 && test "$(wc -c < ../prompt-2)" -gt 300000`
    Then it exits with 0

  Scenario: A turn that tells only its tokens is priced as it goes
    Given in red of task 1 the agent runs `spend 1000 0.5`
    And in green of task 1 the agent runs `spend 60000 0; sleep 600`
    When I run `loop run --yes --only 1 --max-cost 1`
    Then it exits with 3

  Scenario: A draft has a task's caps
    Given the settings say `budget: {task: {cost: 1}}`
    And in every turn the agent runs `spend 1000 50; sleep 600`
    When I run `loop draft Double a number --yes`
    Then it exits with 2
    And it says `the task has spent its $1.00`

  Scenario: The tests' own key is asked about, and stays out of what they report
    Given the file `suite.sh` holds `echo "<testsuite><testcase name='t[$SHOP_API_KEY]'>$(test -n "$SHOP_API_KEY" || echo '<failure/>')</testcase></testsuite>" > "$LOOP_JUNIT"`
    And the settings say `test: {suite: sh suite.sh}`
    When I run `git add -A; git commit -qm suite; SHOP_API_KEY=sesame-0pen loop run --yes --only 1`
    Then it says `tests are not given SHOP_API_KEY`
    Given the settings say `test: {suite: sh suite.sh, keys: SHOP_API_KEY}`
    When I run `export SHOP_API_KEY=sesame-0pen; git branch -D loop/calc; loop run || loop run --yes; ! grep -r sesame- .git/loop`
    Then it exits with 0
    And it says `SHOP_API_KEY=… for set-up and tests (new)`
