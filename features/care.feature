Feature: Care
  Being told, keeping up with the base branch, and looking after the repository.

  Background:
    Given 2 parts to build

  Scenario: The notify command hears of a question, a block and the end, as data
    Given the settings say:
      """
      jobs: 1
      attempts: 1
      notify: 'echo "$LOOP_EVENT/$LOOP_TASK/$LOOP_OUTCOME/$LOOP_TEXT" >> ../heard; cat >> ../json'
      """
    And in red of task 1 the agent asks `$(touch ../hit) "; touch ../hit`
    And in green of task 2 the agent deletes `2`
    When I run `loop run --yes`
    Then the file `../heard` says:
      """
      question/1//$(touch ../hit) "; touch ../hit blocked/2//
      end//stuck/0 of 2 tasks landed; task 1 is waiting
      """
    And the file `../json` says `"spec":"calc"` 3 times
    And there is no file `../hit`

  Scenario: A notify command that fails is reported, and stops nothing
    Given the settings say `notify: echo no route; exit 4`
    When I run `loop run --yes`
    Then it exits with 0
    And it says `failed: exit status 4: no route`

  Scenario: An update merges the base branch, and keeps every proof
    Given I commit everything
    And I have run `loop run --yes --only 1`
    And I create `newer`, then replace `Add part 1` with `Add part 1 ` in the task list, then commit everything
    And in green of task 2 the agent finds `newer`
    When I run `loop run --update --yes && loop run --update`
    Then it exits with 0
    And the Loop-Kind trailers on the branch are `task`, `update`, `spec` and `task`
    And the task list on the branch says `[x]` twice
    And the branch passes an audit

  Scenario Outline: An update that does not fit changes nothing
    Given the settings say `test: {suite: 'test ! -f 1 || test ! -f clash'}`
    And I have run `loop run --yes`
    And I note `git rev-parse loop/calc`
    And I write `true` to `<file>`, then commit `<file>`
    When I run `loop run --update --yes`
    Then it exits with 2
    And it says `<why>`
    And `git rev-parse loop/calc` is as it was

    Examples:
      | file       | why                                                |
      | tests/1.sh | your commits conflict with loop/calc in tests/1.sh |
      | clash      | loop/calc would break                              |

  Scenario: The doctor checks everything, spends nothing and leaves nothing
    Given the settings say `test: {setup: mkdir .venv, suite: test -d .venv}`
    And the program `.git/hooks/pre-commit` holds `touch "$SCRATCH/hooked"`
    When I run `loop doctor`
    Then it says `skipped tests there is no terminal to ask on`
    And there is no file `../hooked`
    When I run `loop doctor --yes`
    Then it exits with 0
    And the files in `..` include `hooked`
    And it says:
      """
      ok git
      ok agent scripted
      ok setup mkdir .venv
      ok tests test -d .venv: passed
      ok hook
      free for git
      """
    And the agent's turns were none
    And git has no other worktree
    And the refs are `refs/heads/main`
    And the files in `../cache/loop` are none

  Scenario Outline: The doctor names what would stop a run
    Given <harm>
    When I run `loop doctor --yes`
    Then it exits with 1
    And it says `<finding>`

    Examples:
      | harm                                                                                    | finding                                    |
      | I have run `git config --unset user.email`                                              | failed git git has no identity             |
      | the settings say `job: 2`                                                               | failed settings                            |
      | the settings say `agent: codex`                                                         | failed agent agent codex: cannot run codex |
      | I create `a.sh`, then write `agents: {scripted: {command: [sh, a.sh]}}` to the settings | names a.sh, which is not committed         |
      | the settings say `test: {setup: exit 3}`                                                | failed setup the set-up command            |
      | the settings say `test: {suite: nonesuch}`                                              | failed tests                               |
      | the program `.git/hooks/pre-commit` holds `nonesuch`                                    | failed hook the pre-commit hook            |

  Scenario Outline: Cleaning keeps unlanded work, unless it is told otherwise
    Given in green of task 2 the agent adds `begun` to `half`, then stalls
    And I have run `loop run --yes --only 1 && loop take 2 && loop retry 2`
    When I start `loop run --yes` and it stalls
    Then `loop clean --unlanded` prints `calc is running, and is left alone`
    When I kill it
    And I run:
      """
      loop clean --dry-run --unlanded
      loop clean docs/specs/calc
      git gc -q --prune=now
      """
    Then it says:
      """
      calc would remove 4 worktrees
      calc removed 2 worktrees
      which may have a turn that the next run saves
      which a person has taken
      kept the saved work of 2
      """
    And the tasks with saved work are `2`
    And the tasks with logs are `2`
    When I have run `loop clean <flags> && git gc -q --prune=now`
    Then the tasks with saved work are <saved>
    When I run `loop run`
    Then `half` on the branch reads `<half>`
    And the branch passes an audit

    Examples:
      | flags      | saved | half        |
      | --dry-run  | `2`   | begun begun |
      | --unlanded | none  | begun       |

  Scenario: A flood of output fills neither the log nor the journal
    Given in red of task 1 the agent prints 30 MB, then says `the end`
    When I run `loop run --yes --only 1`
    Then no file in loop's records is larger than 5 MB
    And `loop logs 1` says `the end` once

  Scenario: A landing that no branch has is unlanded work
    Given I have run `loop run --yes && git branch -D loop/calc`
    When I run `loop clean && loop clean clac`
    Then it exits with 2
    And it says:
      """
      kept the saved work of 1
      no spec named "clac" has been run here
      """
