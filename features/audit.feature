Feature: Anyone can replay the proofs
  An audit needs a clone, and neither a journal nor an agent.

  Background:
    Given a shell project
    And the tasks
      | id | title      | after | test                              |
      | 1  | Add Double | none  | `sh tap.sh double/double_test.sh` |
    And an agent that builds them honestly
    And I have run `loop run --yes`
    And I delete loop's records, `../config`, the cache and `docs`
    And I have run `git worktree prune`
    And I merge the branch
    And I have run `git branch -qD loop/calc`

  Scenario: A merged branch holds, and what has no proof is listed
    Given I add `- [x] 2. Add Triple` to the task list, then implement Triple as `6`
    And I commit everything as `By hand`
    When I run `loop audit`
    Then it exits with 2
    And it says `sh tap.sh double/double_test.sh`
    When I run `loop audit --yes`
    Then it exits with 0
    And it says:
      """
      its box is ticked, and history has no landing
      By hand
      1 hold, 0 mismatch, 0 on someone's word, 1 unproven
      """
    And the values of `verdict` in `loop audit --quick --format json` are `holds` and `unproven`
    And `loop audit --quick --format junit` says `<testcase` twice
    And `loop audit --quick --format junit` says `<skipped` once
    And the checkout is clean
    And git has no other worktree

  Scenario Outline: A history that does not bear out its claims is a mismatch
    Given I <change>
    And I <record>
    When I run `loop audit --quick`
    Then it exits with <quick>
    When I run `loop audit --yes`
    Then it exits with 1
    And it says `<fault>`

    Examples:
      | change                                                 | record                                                                             | quick | fault                                  |
      | implement Double as `0`                                | commit everything                                                                  | 0     | at the tip, TestDouble fails           |
      | delete `double/double_test.sh`                         | commit everything                                                                  | 0     | at the tip, TestDouble does not run    |
      | implement Double as `0`                                | forge the landing                                                                  | 0     | on its landing, TestDouble fails       |
      | implement Double as `0`, then test that Double(2) is 0 | forge the landing                                                                  | 1     | is not as it was in its red commit     |
      | do nothing                                             | forge the landing with `Loop-Red: HEAD^2`                                          | 1     | is neither a test file nor a manifest  |
      | do nothing                                             | forge the landing with `Loop-Test: sh tap.sh same/same_test.sh` and `Loop-Failed:` | 0     | must fail on the red commit            |
      | delete `same/same_test.sh`                             | forge the landing                                                                  | 1     | it records no approval for removed     |
      | write `test: {suite: sh tap.sh}` to my own settings    | forge the landing with `Loop-Proof: checked` and `Loop-Suite:`                     | 1     | names no suite                         |
      | test that Same(2) is 1+1                               | forge the landing with `Loop-Paid: same/same_test.sh`                              | 1     | it records no approval for rewritten   |
      | link `double/near` to `{PWD}/same`                     | forge the landing                                                                  | 1     | is a link to the user's checkout       |
      | do nothing                                             | forge the landing with `Loop-Proof: attested`                                      | 1     | it is only someone's word, and changes |

  Scenario: Squashed history is unproven, and no mismatch
    Given I have run `git reset -q --soft HEAD~2`
    And I commit everything as `Add Double (squashed)`
    When I run `loop audit --yes`
    Then it exits with 0
    And it says `0 hold, 0 mismatch, 0 on someone's word, 1 unproven`

  Scenario: A shallow clone cannot be audited
    Given I am in a shallow clone
    When I run `loop audit --yes`
    Then it exits with 2
    And it says `git fetch --unshallow`
