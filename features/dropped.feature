Feature: A commit that the user's branch has dropped
  No merge is advised that would bring it back.

  Background:
    Given 1 part to build
    And I write `dummy` to `creds.txt`, then commit `creds.txt` as `oops`

  Scenario Outline: The commit is named, and each remedy leaves it out
    Given I have run `loop run --yes && git reset -q --hard HEAD~1`
    When I run `loop status`
    Then it says `would bring back what your branch has dropped`
    And it says `"oops"`
    And it does not say `git merge`
    When I follow its advice to run `<remedy>`
    Then it exits with 0
    And the files on `<result>` include `tests/1.sh`
    And the files on `<result>` do not include `creds.txt`

    Examples:
      | remedy        | result    |
      | git branch -m | loop/calc |
      | git stash     | main      |

  Scenario: It is not pushed
    Given the project is on a stand-in for GitHub
    And I add `more` to `creds.txt`, then commit `creds.txt` as `again`
    And I have run `loop run --yes && git reset -q --hard HEAD~1`
    When I run `loop pr`
    Then it exits with 1
    And it says `"again", so nothing was pushed`
    And the branches on the forge are `main`
