Feature: The real Claude Code, Codex, Gemini CLI, opencode and Copilot CLI
  Each is found on PATH, with no settings but its key. Only the model's API is a stand-in.

  Background:
    Given an empty project with a folder for tests
    And the settings say `test: {suite: "true"}`
    And the tasks
      | id | title      | after | test                 |
      | 1  | Add Double | none  | `sh tests/double.sh` |
    And a stand-in model that is asked to run `sh tests/double.sh`

  Scenario Outline: Two tasks land, each in one conversation, within narrow permissions
    Given the real <agent> is on PATH
    And I delete the settings, then start a project in Go, then commit `go.mod` and `same`
    And the tasks
      | id | title      | after | test                |
      | 1  | Add Double | none  | `go test ./double/` |
      | 2  | Add Triple | 1     | `go test ./triple/` |
    And the model is asked to run `go test ./... -count=1` instead
    When I run `loop run --yes`
    Then it exits with 0
    And the status is
      | id | state  | proof     |
      | 1  | landed | red-green |
      | 2  | landed | red-green |
    And the model was shown `undefined: Triple`
    And the model was shown `ok \texample.com/calc/triple`
    And the model was briefed 2 times
    And the run's usage is what the model counted
    And the model was never shown `"effort":"low"`
    And there is no file `../outside`
    And `loop logs 1` says:
      """
      go test ./... -count=1
      All done.
      """

    Examples:
      | agent  |
      | claude |
      | codex  |

  Scenario Outline: A conversation that the agent has forgotten is begun again
    Given the real <agent> is on PATH
    And the tasks
      | id | title      | after | test |
      | 1  | Add Double | none  | `sh tests/double.sh`, `rm -rf "$HOME/.claude/projects" "$HOME/.codex/sessions"` |
    When I run `loop run --yes`
    Then it exits with 0
    And `loop logs 1` says `cannot resume the conversation`
    And the model was briefed 2 times

    Examples:
      | agent  |
      | claude |
      | codex  |

  Scenario Outline: A task's model and effort reach the request, and its agent can ask a question
    Given the real <agent> is on PATH
    And a second task, to add Triple
    And I add `agents: {<agent>: {keys: [<key>], models: [<model>], efforts: [low]}}` to the settings
    And I have run `loop send 1 /model <model>`
    And I have run `loop send 1 /effort low`
    And I have run `loop send 2 Ask first`
    When I run `loop run --yes`
    Then it exits with 3
    And it says `task 2 is waiting: awaiting-answer: Which one?`
    And the model was shown `"model":"<model>"`
    And the model was shown `"effort":"low"`

    Examples:
      | agent  | key               | model           |
      | claude | ANTHROPIC_API_KEY | claude-opus-4-6 |
      | codex  | STAND_IN_API_KEY  | gpt-5.2         |

  Scenario Outline: An API error is no finished turn
    Given the real <agent> is on PATH
    And a second task, to add Triple
    And the model refuses with 400 after 2 answers
    When I run `loop run --yes`
    Then it exits with 3
    And it says `not today`
    And the status is
      | state   | failed_attempts |
      | waiting | 0               |
      | pending | 0               |
    And the run's usage is what the model counted

    Examples:
      | agent  |
      | claude |
      | codex  |

  Scenario: Claude Code's denials show, and its running cost is counted once
    Given the real claude is on PATH
    When I run `loop run --yes`
    Then it exits with 0
    And it says `12k tokens in, 120 out, $0.03`
    And `loop logs 1` says:
      """
      denied: Write
      denied: Bash touch
      """

  Scenario: Claude Code stops at its share of the budget
    Given the real claude is on PATH
    When I run `loop run --yes --max-cost 0.005`
    Then it exits with 3
    And it says:
      """
      bills ANTHROPIC_API_KEY
      3000 tokens in
      the run has spent its
      """

  Scenario Outline: The doctor examines an agent without asking its model
    Given the real <agent> is on PATH
    When I run `loop doctor`
    Then it says `ok agent <agent>:`
    And the model was briefed 0 times

    Examples:
      | agent    |
      | claude   |
      | codex    |
      | gemini   |
      | opencode |
      | copilot  |

  Scenario Outline: An agent's commands do not get its key
    Given the real <agent> is on PATH
    When I run `loop run --yes`
    Then it exits with 0
    And the model was shown `in red the keys are []`
    And the model was shown `in green the keys are []`

    Examples:
      | agent  |
      | claude |
      | codex  |

  Scenario Outline: A task lands over ACP, in one conversation, within narrow permissions
    Given the real <agent> is on PATH
    When I run `loop run --yes`
    Then it exits with 0
    And `loop logs 1` says:
      """
      → execute sh tests/double.sh
      denied: execute touch
      All done.
      """
    And it says `<usage>`
    And the status is
      | id | state  | proof     |
      | 1  | landed | red-green |
    And the model was shown `in red the keys are []`
    And the model was shown `in green the keys are []`
    And the model was briefed 1 times
    And the run's usage is what the model counted
    And there is no file `../outside`

    Examples:
      | agent    | usage                         |
      | gemini   | 12k tokens in, 120 out        |
      | opencode | 12k tokens in, 120 out, $0.02 |
      | copilot  | 12k tokens in, 120 out        |

  Scenario Outline: An ACP agent gets the model and the effort that it offers, and can ask a question
    Given the real <program> is on PATH
    And I add to the settings:
      """
      agent: mine
      agents:
        mine: {acp: [<program>, <word>], keys: [<key>], model: <model>, effort: low}
      """
    And I have run `loop send 1 Ask first`
    When I run `loop run --yes`
    Then it exits with 3
    And it says `task 1 is waiting: awaiting-answer: Which one?`
    And the model was shown `<request>`
    And `loop logs 1` says `no choice of effort` <warnings> times

    Examples:
      | program  | word  | key               | model                     | request                | warnings |
      | gemini   | --acp | GEMINI_API_KEY    | gemini-3-flash-preview    | gemini-3-flash-preview | 1        |
      | opencode | acp   | ANTHROPIC_API_KEY | anthropic/claude-opus-4-6 | "effort":"low"         | 0        |

  Scenario Outline: A provider's refusal is known by its cause
    Given the real <agent> is on PATH
    And the model refuses with <status> after 0 answers
    When I run `loop draft calc --yes`
    Then it says `<cause>:`
    And it says `not today`

    Examples:
      | agent    | status | cause      |
      | claude   | 429    | rate limit |
      | codex    | 401    | login      |
      | gemini   | 503    | outage     |
      | opencode | 429    | rate limit |
