Feature: Limits and money
  A run waits out what passes, stops at what does not, and spends no more than it may.

  Background:
    Given 2 parts to build

  Scenario Outline: A limit pauses the agent until its reset, and uses no attempt
    Given the settings say `{attempts: 1, jobs: 1}`
    And in the first green of task 1 the agent meets <cause> of 1 second
    When I run `loop run --yes`
    Then it exits with 0
    And it says `(<said>: not now)`
    And the turns came in the order 1:red 1:green 1:green 2:red 2:green

    Examples:
      | cause        | said       |
      | a rate limit | rate limit |
      | an outage    | outage     |

  Scenario: Another agent stands in while one is paused
    Given the settings say:
      """
      agent: first
      jobs: 1
      agents:
        first: {command: [sh, -c, 'sh "$SCRATCH/agent.sh" first'], model: big, fallback: scripted}
      """
    And in the first red of task 1 the agent meets a rate limit of 3000 seconds
    When I run `loop run --yes`
    Then it exits with 0
    And the turns came in the order 1:red 1:red 1:green 2:red 2:green
    And the turns had the variables
      | turn    | AGENT    | LOOP_MODEL |
      | 1:red   | first    | big        |
      | 1:red   | scripted |            |
      | 1:green | scripted |            |
      | 2:red   | scripted |            |
      | 2:green | scripted |            |

  Scenario: Words about a limit are no limit
    Given in every turn the agent says `API Error: 429 rate_limit_error. You've hit your usage limit, resets 5pm`, then builds its part
    When I run `loop run --yes`
    Then it exits with 0
    And it does not say `paused`
    And the agent's turns were 1:red 1:green 2:red 2:green

  Scenario: An expired login stops the run at once, and loses nothing
    Given in the first green of task 1 the agent waits until something stalls, then meets an expired login
    And in green of task 2 the agent adds `begun` to `half`, then stalls
    When I run `loop run --yes`
    Then it exits with 2
    And it says `scripted cannot work: not now`
    And the stalled process is gone
    When I run `loop run`
    Then it exits with 0
    And `half` on the branch reads `begun begun`

  Scenario: A silent turn is ended, and one that talks is not
    Given the settings say `{attempts: 1, timeouts: {idle: 3s}}`
    And in red of task 1 the agent hangs
    And in red of task 2 the agent talks for 4 seconds
    When I run `loop run --yes`
    Then the status is
      | state   | reason                                     |
      | blocked | the turn timed out after 3s without output |
      | landed  |                                            |

  Scenario: Three turns in a row that change nothing block a task, whatever its attempts
    Given the settings say `attempts: 20`
    And in every turn the agent does nothing
    And in red of task 1 the agent builds its part
    And in the third green of task 1 the agent creates `other`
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
    And I add `  - _Agent:_ other · _Model:_ own · _Effort:_ low` to the task list
    And in every turn the agent builds its part only at attempt 3
    When I run `loop run --yes`
    Then it exits with 0
    And the agent's turns were 1:red 1:red 1:red 1:green 2:red 2:red 2:red 2:green
    And the turns had the variables
      | turn    | AGENT    | LOOP_MODEL | LOOP_EFFORT |
      | 1:red   | scripted |            |             |
      | 1:red   | scripted | strong     |             |
      | 1:red   | other    | strongest  | max         |
      | 1:green | other    | strongest  | max         |
      | 2:red   | other    | own        | low         |
      | 2:red   | other    | own        | low         |
      | 2:red   | other    | own        | low         |
      | 2:green | other    | own        | low         |

  Scenario: A task's unknown agent is found before any work
    Given I add `  - _Agent:_ scriptd` to the task list
    When I run `loop run --yes`
    Then it exits with 2
    And it says `tasks.md:4: task 2: there is no agent "scriptd"; did you mean "scripted"?`
    And the agent's turns were none

  Scenario: A budget holds across starts, until it is raised
    Given the settings say `{jobs: 1, budget: {run: {cost: 3}}}`
    And in every turn the agent builds its part, then spends 1000 tokens and $1.5
    When I run `loop run --yes`
    Then it exits with 3
    When I run `loop run`
    Then it exits with 3
    And it says `the run has spent its $3.00; raise budget.run.cost`
    And the agent's turns were 1:red 1:green
    Given the settings say `jobs: 1`
    When I run `loop run`
    Then it exits with 0
    And the agent's turns were 1:red 1:green 2:red 2:green

  Scenario Outline: A turn is ended where it reaches a cap, and its work is kept
    Given the settings say `attempts: 1`
    And in the first red of task 1 the agent creates `begun`, then spends 9000 tokens and $9, then hangs
    When I run `loop run --yes --only 1 <flags>`
    Then it exits with 3
    And it says `has spent its`
    When I run `loop run --only 1`
    Then it exits with 0
    And the files on the branch include `begun`

    Examples:
      | flags           |
      | --max-time 5s   |
      | --max-cost 5    |
      | --max-tokens 5k |

  Scenario: What a killed turn had spent still counts, at the run's price where it told no cost
    Given in red of task 1 the agent spends 1000 tokens and $1
    And in green of task 1 the agent spends 3000 tokens, then waits until the status says `4000 tokens`, then stalls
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
    And in every turn the agent also says `[{OPENAI_API_KEY}] [{OTHER_SECRET}]`
    And in green of task 2 the agent asks `Is {OPENAI_API_KEY} right?`
    When I run `OPENAI_API_KEY=sesame-0pen OTHER_SECRET=sesame-5hut loop run --yes`
    Then it says `<billing>`
    And the turns had the variables
      | turn    | OPENAI_API_KEY | OTHER_SECRET |
      | 1:red   | <seen>         |              |
      | 1:green | <seen>         |              |
    And `sesame-` is in no output, prompt, commit or record
    And the status is
      | state   |
      | landed  |
      | waiting |

    Examples:
      | keys           | seen        | billing              |
      | []             |             | withheld             |
      | OPENAI_API_KEY | sesame-0pen | bills OPENAI_API_KEY |

  Scenario: A review that meets a limit is no approval
    Given the settings say `{review: [critic], budget: {run: {time: 1h}}}`
    And in review of critic the agent approves, then meets a rate limit of 9000 seconds
    When I run `loop run --yes`
    Then it exits with 3
    And the checkpoints stand at
      | id     | state   |
      | critic | waiting |

  Scenario: A prompt is longer than any command line may be
    Given I add a step of 300000 characters to the task list
    When I run `loop run --yes --only 2`
    Then it exits with 0
    And the last prompt of task 2 is longer than 300000 bytes

  Scenario: A draft has a task's caps
    Given the settings say `budget: {task: {cost: 1}}`
    And in every turn the agent spends 1000 tokens and $50, then hangs
    When I run `loop draft Double a number --yes`
    Then it exits with 2
    And it says `the task has spent its $1.00`

  Scenario: The tests' own key is asked about, and stays out of what they report
    Given the file `suite.sh` holds `echo "<testsuite><testcase name='t[$SHOP_API_KEY]'>$(test -n "$SHOP_API_KEY" || echo '<failure/>')</testcase></testsuite>" > "$LOOP_JUNIT"`
    And the settings say `test: {suite: sh suite.sh}`
    When I commit everything
    And I run `SHOP_API_KEY=sesame-0pen loop run --yes --only 1`
    Then it says `tests are not given SHOP_API_KEY`
    Given the settings say `test: {suite: sh suite.sh, keys: SHOP_API_KEY}`
    And my environment has `SHOP_API_KEY=sesame-0pen`
    And I have run `git branch -D loop/calc`
    When I run `loop run`
    Then it says `SHOP_API_KEY=… for set-up and tests (new)`
    When I run `loop run --yes`
    Then it exits with 0
    And no file in loop's records has `sesame-`
