Feature: A spec that git ignores
  It is built, and no commit has it.

  Background:
    Given 2 parts to build
    And the testing plan
      | id | type                 | where  |
      | T1 | Unit, confidentially | `true` |
    And I have run `echo '# Design, confidentially' > docs/specs/calc/design.md`

  Scenario: Nothing of an ignored spec is committed or published
    Given I have run `echo docs/ >> .git/info/exclude; echo '  - Do it confidentially.' >> docs/specs/calc/tasks.md`
    And the settings say `review: [self]`
    And in review of self the agent runs `grep -q confidentially docs/specs/calc/design.md && git add -f docs && verdict`
    When I run `loop run --yes --only 1`
    Then it says `git ignores these documents, so they are not committed or ticked`
    And `loop pr --dry-run | grep -c -e confidentially -e 'part 2' || true` prints `0`
    When I run `loop run --yes`
    Then it exits with 0
    And `git log --all -m -p | grep -c -e confidentially -e docs/specs || true` prints `0`
    When I run `git clone -q -b loop/calc . ../clone && cd ../clone && loop audit calc --yes`
    Then it exits with 0
    When I run `git merge -q loop/calc; rm -r .git/loop; loop run --yes`
    Then it says `Every task is done, and there is nothing to merge.`
    And the agent's turns were 1:red 1:green 2:red 2:green self:review

  Scenario: Ignored documents beside a tracked task list stay out
    Given I have run `printf 'design.md\ntesting-plan.md\n' >> .git/info/exclude`
    When I run `loop run --yes`
    Then it exits with 0
    And `git ls-tree -r --name-only loop/calc docs` prints `docs/specs/calc/tasks.md`
    And `git show loop/calc:docs/specs/calc/tasks.md | grep -cF '[x]'` prints `2`
    And `(git log --all -m -p; loop pr --dry-run) | grep -c confidentially || true` prints `0`

  Scenario: A document that was committed before git ignored it is not pushed
    Given I have run `loop run --yes --only 1; echo design.md >> .git/info/exclude; loop run --yes`
    Then `git ls-tree -r --name-only loop/calc | grep -c design.md || true` prints `0`
    When I run `loop pr --dry-run`
    Then it exits with 1
    And it says `git ignores docs/specs/calc/design.md, but an earlier run committed it`
