Feature: A spec that git ignores
  It is built, and no commit has it.

  Background:
    Given 2 parts to build
    And the testing plan
      | id | type                 | where  |
      | T1 | Unit, confidentially | `true` |
    And I write `# Design, confidentially` to `docs/specs/calc/design.md`

  Scenario: Nothing of an ignored spec is committed or published
    Given I add `docs/` to `.git/info/exclude`, then add `  - Do it confidentially.` to the task list
    And the settings say `review: [self]`
    And in review of self the agent finds `confidentially` in `docs/specs/calc/design.md`, then runs `git add -f docs`, then approves
    When I run `loop run --yes --only 1`
    Then it says `git ignores these documents, so they are not committed or ticked`
    And `loop pr --dry-run` does not say `confidentially` or `part 2`
    When I run `loop run --yes`
    Then it exits with 0
    And all of history does not say `confidentially` or `docs/specs`
    Given I have run `git clone -q -b loop/calc . ../clone`
    And I am in the folder `../clone`
    When I run `loop audit calc --yes`
    Then it exits with 0
    Given I am back in the project
    When I merge the branch, then delete loop's records
    And I run `loop run --yes`
    Then it says `Every task is done, and there is nothing to merge.`
    And the agent's turns were 1:red 1:green 2:red 2:green self:review

  Scenario: Ignored documents beside a tracked task list stay out
    Given I add `design.md\ntesting-plan.md` to `.git/info/exclude`
    When I run `loop run --yes`
    Then it exits with 0
    And the files on the branch in `docs` are `docs/specs/calc/tasks.md`
    And the task list on the branch says `[x]` twice
    And all of history does not say `confidentially`
    And `loop pr --dry-run` does not say `confidentially`

  Scenario: A document that was committed before git ignored it is not pushed
    Given I have run `loop run --yes --only 1`
    And I add `design.md` to `.git/info/exclude`
    And I have run `loop run --yes`
    Then the files on the branch do not include `docs/specs/calc/design.md`
    When I run `loop pr --dry-run`
    Then it exits with 1
    And it says `git ignores docs/specs/calc/design.md, but an earlier run committed it`
