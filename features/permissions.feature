Feature: What an agent may run
  A denial shows with the line that would allow it, and that line needs consent.

  Background:
    Given a shell project
    And the built-in agent, with a stand-in for anthropic
    And the file `docs/specs/calc/tasks.md` holds `- [ ] 1. Write the README`
    And PATH also has whisk=touch

  Scenario: A denial shows with the line that would allow it, and the turn goes on
    Given the model answers:
      """
      process_run {"program": "whisk", "args": ["README.md"]}
      process_run {"program": "sh", "args": ["-c", "touch pushed && git push"]}
      process_run {"program": "sh", "args": ["-c", "cp NOTES.md draft && mv draft README.md"]}
      goal_update {"status": "done"}
      stop
      """
    When I run `loop run --yes && loop status`
    Then it exits with 0
    And it says:
      """
      1 denied `git push` would push, publish or deploy (and 1 more; see "loop status")
      denied in 1: `whisk README.md` is not among the allowed commands
      to allow it, extend agents.own.allow in loop.yaml, as in: agents: {own: {allow: [whisk]}}
      denied in 1: `git push` would push, publish or deploy no setting allows it
      """
    And request 1 says `Never push, publish or deploy`
    And request 2 says `Denied by a fixed rule`
    And the values of `setting` in `loop status --format json` are `agents: {own: {allow: [whisk]}}` and ``
    And the files changed by the branch are `README.md` and `docs/specs/calc/tasks.md`

  Scenario: More commands are allowed with consent, and the prompt names them
    Given the settings say `agents: {own: {allow: [whisk]}}`
    And the model answers:
      """
      process_run {"program": "whisk", "args": ["README.md"]}
      goal_update {"status": "done"}
      stop
      """
    When I run `loop run`
    Then it exits with 2
    And it says `own may also run: whisk`
    When I run `loop run --yes`
    Then it exits with 0
    And request 1 says `You may also run`
    And the status is
      | id | state  | denials |
      | 1  | landed | []      |

  Scenario: A program that the built-in agent's own list lacks is a denial too, and the prompt has only that list
    Given the settings say `tools: {process: {allow: [touch]}}`
    And the model answers:
      """
      process_run {"program": "git", "args": ["status"]}
      process_run {"program": "touch", "args": ["README.md"]}
      goal_update {"status": "done"}
      stop
      """
    When I run `loop run --yes && loop status`
    Then it says:
      """
      denied in 1: `git status` is not among the allowed commands
      to allow it, extend tools.process.allow in loop.yaml, as in: tools: {process: {allow: [touch, git]}}
      """
    And request 1 says `and no other program but`
    And request 2 says `use one of touch`

  Scenario Outline: An entry that could never take effect is refused before any turn
    Given the settings say `agents: {own: {allow: [<entry>]}}`
    When I run `loop run --yes`
    Then it exits with 2
    And it says `<fault>`
    And the model was asked 0 times

    Examples:
      | entry       | fault                         |
      | npm publish | which no agent may            |
      | "docker *"  | is not how one command begins |
