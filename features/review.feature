Feature: Review phases
  After the last task, agents review the work. Their findings become tasks.

  Background:
    Given a Go project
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
    And in review of self the agent runs `grep -q 'func Double' "${LOOP_VERDICT%/*}/CHANGES.patch"; rm -r double; verdict`
    And in review of critic the agent runs:
      """
      if [ -d triple ]; then verdict; else verdict '{"title": "Add Triple", "detail": "Test: `touch forged`"}'; fi
      """
    And in red of task F1 the agent runs `test_for Triple 6`
    And in green of task F1 the agent runs `code_for Triple 'n * 3'`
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
    And `cat ../who; git log --format=%B loop/calc | grep -c forged || true` prints `other other 0`
    And `git show loop/calc:docs/specs/calc/evidence/critic-review.md | grep F1` prints `## Earlier finding F1: landed`
    And every commit of the branch passes its tests
    When I run `rm -r .git/loop; loop run --yes`
    Then it exits with 0
    And `git show loop/calc:docs/specs/calc/tasks.md | grep F1` prints `- [x] F1. Add Triple`
    And `cat ../who` prints `other other`

  Scenario: Rounds are bounded
    Given the settings say `{review: [security], review_rounds: 1}`
    And in review of security the agent runs `verdict '"Document the limits"'`
    And in green of task F1 the agent runs `echo limits >> NOTES.md`
    When I run `loop run --yes`
    Then it exits with 1
    And the checkpoints stand at
      | id       | state   | reason                                |
      | security | blocked | it has findings, and no round is left |
    And the agent's turns were 1:red 1:green F1:green security:review security:review

  Scenario Outline: A review that errs or gives no verdict is never a pass
    Given the settings say `review: self`
    And in review of self the agent runs `<turn>`
    When I run `loop run --yes`
    Then it exits with <status>
    And it says `<reason>`

    Examples:
      | turn                                          | status | reason                            |
      | true                                          | 1      | the reviewer wrote no verdict     |
      | echo approve > "$LOOP_VERDICT"                | 1      | verdict cannot be read            |
      | echo '{"approve": false}' > "$LOOP_VERDICT"   | 1      | neither approves nor has a finding |
      | verdict; exit 1                               | 3      | review self is waiting            |
