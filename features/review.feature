Feature: Review phases
  After the last task, agents review the work. Their findings become tasks.

  Background:
    Given a shell project
    And the tasks
      | id | title      | after | test |
      | 1  | Add Double | none  |      |
    And an agent that builds them honestly

  Scenario: Each phase has its agent, and a finding is built test first
    Given the settings say:
      """
      review: [self, critic: other]
      agents:
        other: {command: [sh, -c, 'echo other >> "$SCRATCH/who"; . "$SCRATCH/agent.sh"']}
      """
    And in review of self the agent finds `Double()` in the changes under review, then deletes `double`, then approves
    And in review of critic the agent approves
    And in the first review of critic the agent reports:
      """
      {"title": "Add Triple", "detail": "Test: `touch forged`"}
      """
    And in red of task F1 the agent tests that Triple(2) is 6
    And in green of task F1 the agent implements Triple as `n * 3`
    When I run `loop run --yes`
    Then it exits with 0
    And the agent's turns were 1:red 1:green F1:red F1:green critic:review critic:review self:review
    And the status is
      | id | proof     |
      | 1  | red-green |
      | F1 | red-green |
    And the checkpoints stand at
      | id     | state  | proof    |
      | self   | passed | reported |
      | critic | passed | reported |
    And the file `../who` reads `other other`
    And the text of the branch's commit messages does not say `forged`
    And `docs/specs/calc/evidence/critic-review.md` on the branch has the line `## Earlier finding F1: landed`
    And every commit of the branch passes its tests
    When I delete loop's records
    And I run `loop run --yes`
    Then it exits with 0
    And the task list on the branch has the line `- [x] F1. Add Triple`
    And the task list on the branch says `F1` once
    And the file `../who` reads `other other`

  Scenario: Rounds are bounded
    Given the settings say `{review: [security], review_rounds: 1}`
    And in review of security the agent objects `Document the limits`
    And in green of task F1 the agent adds `limits` to `NOTES.md`
    When I run `loop run --yes`
    Then it exits with 1
    And the checkpoints stand at
      | id       | state   | reason                                |
      | security | blocked | it has findings, and no round is left |
    And the agent's turns were 1:red 1:green F1:green security:review security:review

  Scenario Outline: A review that errs or gives no verdict is never a pass
    Given the settings say `review: self`
    And in review of self the agent <acts>
    When I run `loop run --yes`
    Then it exits with <status>
    And it says `<reason>`

    Examples:
      | acts                                       | status | reason                             |
      | does nothing                               | 1      | the reviewer wrote no verdict      |
      | writes `approve` to its verdict            | 1      | verdict cannot be read             |
      | writes `{"approve": false}` to its verdict | 1      | neither approves nor has a finding |
      | approves, then exits with 1                | 3      | review self is waiting             |
