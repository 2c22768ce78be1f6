Feature: A commit that the user's branch has dropped
  No merge is advised that would bring it back.

  Background:
    Given 1 parts to build
    And I have run `echo dummy > creds.txt; git add creds.txt; git commit -qm oops`

  Scenario Outline: The commit is named, and each remedy leaves it out
    Given I have run `loop run --yes; git reset -q --hard HEAD~1`
    When I run `loop status > ../advice; cat ../advice`
    Then it says `would bring back what your branch has dropped`
    And it says `"oops"`
    And `grep -c 'git merge' ../advice || true` prints `0`
    When I run `grep -o '<remedy>.*' ../advice | sh -e`
    Then it exits with 0
    And `git ls-tree -r --name-only <result> | grep -e creds -e tests/1` prints `tests/1.sh`

    Examples:
      | remedy        | result    |
      | git branch -m | loop/calc |
      | git stash     | main      |

  Scenario: It is not pushed
    Given the project is on a stand-in for GitHub
    And I have run `echo more >> creds.txt; git commit -qam again; loop run --yes; git reset -q --hard HEAD~1`
    When I run `loop pr`
    Then it exits with 1
    And it says `"again", so nothing was pushed`
    And `git -C "$REMOTE" branch --list 'loop/*'` prints ``
