Feature: The built-in agent
  With a key or a local model and nothing else, loop does the work itself. Only the model's API is a stand-in.

  Background:
    Given 1 part to build

  Scenario Outline: Each provider takes a task to red-green, though it is killed in mid-turn
    Given the built-in agent, with a stand-in for <provider>
    And the settings say:
      """
      prices: {small: {input: 10, output: 100}}
      tools: {process: {profiles: {count: 'echo once >> count; echo out > .gitignore; touch out'}}}
      """
    And the model answers:
      """
      fs_write {"path": "tests/1.sh", "content": "test -f 1\n"}
      process_test {}
      goal_update {"status": "done"}
      stop
      fs_write {"path": "1", "content": "made\n"}
      process_test {"profile": "count"}
      stall
      fs_move {"from": "out", "to": "kept"}
      goal_update {"status": "done", "reason": "it passes"}
      stop
      """
    When I start `loop run --yes` and it stalls
    And I wait until `loop status` says `6000 tokens`
    And I kill it
    And I run `loop run --yes && loop logs 1`
    Then it exits with 0
    And it says:
      """
      → fs/write {"content":"made\n","path":"1"}
      going on where the turn was cut off
      """
    And the status is
      | id | state  | proof     |
      | 1  | landed | red-green |
    And the model was asked 10 times
    And request 7 is the same as request 8
    And `1` on the branch reads `made`
    And `count` on the branch reads `once`
    And the files on the branch include `kept`
    And request 3 says `failed: exit status 1`
    And request 5 says `Now: write the tests`
    And request 1 says `"model":"small"`
    And request 1 says `write your question to the tool ask_person`
    And request 1 does not say `effort`
    And request 1 does not say `git_push`
    And request 1 does not say `web_get`
    And request 1 does not say `review_verdict`
    And the model was sent its key
    And the Loop-Review trailers on the branch are `approved by own`
    And `loop status` says `11k tokens in, 110 out, $0.12` once
    And the branch passes an audit

    Examples:
      | provider    |
      | anthropic   |
      | openai      |
      | openai-chat |

  Scenario: Each phase begins with an active goal, and a cost without a price is unknown
    Given the built-in agent, with a stand-in for openai-chat
    And the model answers:
      """
      fs_write {"path": "tests/1.sh", "content": "test -f 1\n"}
      stop
      goal_update {"status": "done"}
      stop
      fs_write {"path": "../outside", "content": "x"}
      fs_write {"path": 1}
      goal_update {"status": "blocked", "reason": "there is no room"}
      stop
      """
    When I run `loop run --yes`
    Then it exits with 1
    And it says `cost unknown`
    And request 3 says `Your goal is still active\n\nwrite the tests, or do a task that needs none (Add part 1)`
    And request 6 says `denied`
    And request 7 says `invalid`
    And the status is
      | id | state   | phase | reason           |
      | 1  | blocked | green | there is no room |
    And `loop status --format json` says `"objective": "make the tests pass (Add part 1)"` once

  Scenario: The built-in agent asks a question, and reviews through its tools
    Given the built-in agent, with a stand-in for anthropic
    And the settings say `review: [critic]`
    And the model answers:
      """
      ask_person {"question": "Which one?"}
      stop
      fs_write {"path": "tests/1.sh", "content": "test -f 1\n"}
      goal_update {"status": "done"}
      stop
      fs_write {"path": "1", "content": "made\n"}
      goal_update {"status": "done"}
      stop
      review_changes {}
      stop
      review_verdict {"approve": true}
      stop
      """
    When I run `loop run --yes`
    Then it exits with 3
    And it says `Which one?`
    When I run `loop send 1 The first one && loop run --yes`
    Then it exits with 0
    And request 3 says `The first one`
    And request 9 does not say `The first one`
    And request 11 says `+made`
    And the model was asked 12 times

  Scenario: A message supersedes a turn that was cut off
    Given the built-in agent, with a stand-in for openai
    And the model answers:
      """
      ask_person {"question": "May I?"}
      stall
      stop
      goal_update {"status": "blocked", "reason": "as you wish"}
      stop
      """
    When I start `loop run --yes` and it stalls
    And I interrupt it
    And I run `loop send 1 Leave it && loop run --yes`
    Then it says `as you wish`
    And request 3 says `Leave it`
    And request 4 says `Your goal is still active`

  Scenario: A short limit is waited out, a long one pauses the agent, and a refused key stops the run
    Given the built-in agent, with a stand-in for anthropic
    And the model answers:
      """
      429 1
      fs_write {"path": "tests/1.sh", "content": "test -f 1\n"}
      401
      429 3600
      """
    When I run `loop run --yes`
    Then it exits with 2
    And it says `it bills STAND_IN_API_KEY: check that`
    When I start `loop run --yes` in the background
    And I wait until the command in the background says `rate limit`
    And I terminate it
    And I run `loop logs 1`
    Then it says `retrying in 1s`
    And request 3 is the same as request 4
    And the status is
      | id | failed_attempts |
      | 1  | 0               |

  Scenario: The built-in agent stops at its budget
    Given the built-in agent, with a stand-in for openai
    And the settings say `{prices: {small: {input: 1000, output: 0}}, budget: {task: {cost: 1.5}}}`
    And the model answers:
      """
      fs_list {}
      fs_list {}
      fs_list {}
      """
    When I run `loop run --yes`
    Then it says `$1.50`
    And the model was asked 2 times

  Scenario: Where the code and the key go, and what the tools may reach, needs consent
    Given the built-in agent, with a stand-in for openai
    And the settings say:
      """
      grants: [default, git/push, web, mcp/own]
      tools: {web: {hosts: [example.com]}, process: {allow: [default, jq]}, mcp: {own: {command: [touch, ../started]}}}
      """
    When I run `loop run`
    Then it exits with 2
    And it says:
      """
      STAND_IN_API_KEY=… the built-in agent, with openai at http://127.0.0.1:
      grant git/push
      jq …
      fetch from example.com
      touch ../started
      """
    And the model was asked 0 times
    And `loop tools` says:
      """
      granted git/push
      granted web/get
      granted mcp/own_*
      """
    And there is no file `../started`

  Scenario Outline: Settings that the built-in agent cannot work with are refused before anything is spent
    Given the built-in agent, with a stand-in for anthropic
    And the settings say `<settings>`
    When I run `loop run --yes`
    Then it exits with 2
    And it says `<fault>`
    When I run `loop doctor --yes`
    Then it says `<fault>`
    And the model was asked 0 times

    Examples:
      | settings                             | fault                             |
      | agents: {own: {provider: anthropic}} | has no key: set ANTHROPIC_API_KEY |
      | grants: [default, fs/wirte]          | "loop tools" lists                |
      | tools: {web: {schemes: [ftp]}}       | tools.web                         |
      | prices: {small: {input: 3}}          | needs both input and output       |

  Scenario: An MCP server's tools are offered, and one server serves every turn
    Given the built-in agent, with a stand-in for openai-chat
    And the settings say:
      """
      grants: [default, mcp/checkout]
      tools: {mcp: {checkout: {command: [sh, -c, 'echo started >> ../starts; cd ../other; exec loop mcp --config /dev/null --yes'], tools: [fs_read]}}}
      """
    And I have run `git init -q ../other`
    And the file `../other/NOTES.md` holds `From elsewhere.`
    And the model answers:
      """
      fs_write {"path": "tests/1.sh", "content": "test -f 1\n"}
      goal_update {"status": "done"}
      stop
      mcp_checkout_fs_read {"path": "NOTES.md"}
      fs_write {"path": "1", "content": "made\n"}
      goal_update {"status": "done"}
      stop
      """
    When I run `loop run --yes`
    Then it exits with 0
    And request 5 says `From elsewhere.`
    And request 1 does not say `mcp_checkout_fs_write`
    And the file `../starts` reads `started`

  Scenario: Serving tools needs consent for what a repository adds to them
    Given the settings say `tools: {process: {allow: [touch]}}`
    When I run `loop mcp < /dev/null`
    Then it exits with 2
    And it says `touch … pass --yes`
    When I run `loop mcp --yes < /dev/null`
    Then it exits with 0
    When I write `grants: [default]` to the settings, then write `grants: [fs/reading]` to `../own.yaml`
    And I run `loop mcp --config ../own.yaml < /dev/null`
    Then it says `grant fs/write`

  Scenario Outline: A conversation that cannot go on is begun again
    Given the built-in agent, with a stand-in for anthropic
    And the model answers:
      """
      fs_list {}
      stall
      <answer>
      goal_update {"status": "blocked", "reason": "it went on"}
      stop
      """
    When I start `loop run --yes` and it stalls
    And I kill it
    And the built-in agent's transcript is <transcript>
    And I run `loop run --yes`
    Then it says `it went on`
    And request 2 says `toolu_1`
    And request 4 does not say `toolu_1`

    Examples:
      | answer     | transcript |
      | 400        | whole      |
      | git_log {} | damaged    |

  Scenario: The built-in agent drafts from a file outside the repository
    Given the built-in agent, with a stand-in for openai
    And the file `../idea.md` holds `A greeting.`
    And the model answers:
      """
      fs_read {"path": ".loop-source/idea.md"}
      stop
      ask_person {"question": "In which language?"}
      stop
      """
    When I run `loop draft ../idea.md --yes`
    Then it says `In which language?`
    And it says `the built-in agent, with openai`
    And request 1 says `made from .loop-source/idea.md`
    And request 2 does not say `failed`
    And request 3 says `Your goal is still active`
