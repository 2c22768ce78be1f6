Feature: The real Claude Code and Codex programs
  Each is found on PATH, with no settings. Only the model's API is a stand-in.

  Background:
    Given a Go project
    And the tasks
      | id | title      | after | test                |
      | 1  | Add Double | none  | `go test ./double/` |
      | 2  | Add Triple | 1     | `go test ./triple/` |
    And a stand-in model that is asked to run `go test ./... -count=1`

  Scenario Outline: Two tasks land, each in one conversation, within narrow permissions
    Given the real <agent> is on PATH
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
    And `test ! -e ../outside` prints ``
    When I run `loop logs 1`
    Then it says:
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
      | id | title      | after | test                                                                         |
      | 1  | Add Double | none  | `go test ./double/`, `rm -rf "$HOME/.claude/projects" "$HOME/.codex/sessions"` |
    When I run `loop run --yes && loop logs 1`
    Then it exits with 0
    And it says `cannot resume the conversation`
    And the model was briefed 2 times

    Examples:
      | agent  |
      | claude |
      | codex  |

  Scenario Outline: A task's model and effort reach the request, and its agent can ask a question
    Given the real <agent> is on PATH
    And the settings say `agents: {<agent>: {models: [<model>], efforts: [low]}}`
    And I have run `loop send 1 /model <model>; loop send 1 /effort low; loop send 2 Ask first`
    When I run `loop run --yes`
    Then it exits with 3
    And it says `task 2 is waiting: awaiting-answer: Which one?`
    And the model was shown `"model":"<model>"`
    And the model was shown `"effort":"low"`

    Examples:
      | agent  | model           |
      | claude | claude-opus-4-6 |
      | codex  | gpt-5.2         |

  Scenario Outline: An API error is no finished turn
    Given the real <agent> is on PATH
    And the model refuses every request
    When I run `loop run --yes`
    Then it exits with 3
    And it says `out of credit`
    And the status is
      | state   | failed_attempts |
      | waiting | 0               |
      | pending | 0               |

    Examples:
      | agent  |
      | claude |
      | codex  |

  Scenario: Claude Code's denials show, and its running cost is counted once
    Given the real claude is on PATH
    When I run `loop run --yes --only 1 && loop logs 1`
    Then it says:
      """
      10k tokens in, 100 out, $0.02
      denied: Write
      denied: Bash touch
      """
