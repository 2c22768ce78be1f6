Feature: Proving work that has no spec
  The work is a person's or any agent's, on a branch or not committed at all.

  Background:
    Given a shell project
    And I have run `git switch -qc work`

  Scenario: Honest work holds, in every format, and the checkout is left as it was
    Given I test that Double(2) is 4, then commit everything, then implement Double as `n * 2`
    And I note `git status --porcelain --ignored`
    And I note `git for-each-ref`
    When I run `loop prove --yes`
    Then it exits with 0
    And it says:
      """
      2 files changed since main
      red passed without the source, TestDouble fails
      green passed TestDouble passes
      strength passed its tests kill 1 of 1 mutants
      suite passed `sh tap.sh`
      The work holds, as red-green. It is not reviewed
      """
    And `loop prove -y --format json` says `"holds": true, "proof": "red-green", "reviewed": false`
    And `loop prove -y --format junit` says `<testcase name="strength" classname="prove" status="passed"`
    And `loop prove -y --format markdown` says `| strength | passed | its tests kill 1 of 1 mutants |`
    And `git status --porcelain --ignored` is as it was
    And `git for-each-ref` is as it was
    And git has no other worktree

  Scenario Outline: Work that a run would refuse, or ask about, does not hold
    Given I <work>
    When I run `loop prove --yes`
    Then it exits with 1
    And it says `<fault>`

    Examples:
      | work                                                                                                                    | fault                              |
      | test that Double(2) is 4, then implement Double as `n * 3`                                                              | green failed TestDouble fails      |
      | test that Double(2) is 4                                                                                                | it fails at green                  |
      | test that Double(2) is 4, then implement Double as `n * 2`, then implement Same as `0`                                  | TestSame fails                     |
      | test that Double(2) is 4, then implement Double as `4`, then write `test: {checks: [test ! -d double]}` to the settings | checks failed                      |
      | implement Double as `n * 2`                                                                                             | no-red: double/double.sh           |
      | test that Double(2) is 4, then implement Double as `4`, then add `# TODO` to `double/double.sh`                         | unfinished: double/double.sh       |
      | test that Double(2) is 4, then implement Double as `4`, then delete `same/same_test.sh`                                 | removed: same/same_test.sh         |
      | do nothing                                                                                                              | name an earlier commit as the base |

  Scenario: It runs nothing without consent, and says what is wrong with a base
    Given I test that Double(2) is 4, then implement Double as `n * 2`, then commit everything
    When I run `loop prove`
    Then it exits with 2
    And it says `--yes`
    When I run `loop prove --yes develop`
    Then it exits with 2
    And it says `there is no branch or commit "develop"`
    When I have run `git clone -q --depth 1 -b work "file://$PWD" ../shallow`
    And I am in the folder `../shallow`
    And I run `loop prove --yes main`
    Then it exits with 2
    And it says `This clone is shallow`
