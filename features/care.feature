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
    And in red of task 1 the agent runs `echo '$(touch ../hit) "; touch ../hit' > "$LOOP_QUESTION"`
    And in green of task 2 the agent runs `rm 2`
    When I run `loop run --yes; true`
    And I run `cat ../heard; grep -c '"spec":"calc"' ../json; test ! -e ../hit`
    Then it exits with 0
    And it says:
      """
      question/1//$(touch ../hit) "; touch ../hit blocked/2//
      end//stuck/0 of 2 tasks landed; task 1 is waiting
      3
      """

  Scenario: A notify command that fails is reported, and stops nothing
    Given the settings say `notify: echo no route; exit 4`
    When I run `loop run --yes`
    Then it exits with 0
    And it says `failed: exit status 4: no route`

  Scenario: An update merges the base branch, and keeps every proof
    Given I have run `git add -A; git commit -qm spec; loop run --yes --only 1; touch newer; edit docs/specs/calc/tasks.md '1s/$/ /'; git add -A; git commit -qm newer`
    And in green of task 2 the agent runs `test -f newer`
    When I run `loop run --update --yes && loop run --update`
    Then it exits with 0
    And `git log --first-parent --format='%(trailers:key=Loop-Kind,valueonly)' main..loop/calc | grep -e task -e update` prints `task update task`
    And `git show loop/calc:docs/specs/calc/tasks.md | grep -c '\[x\]'` prints `2`
    And the branch passes an audit

  Scenario Outline: An update that does not fit changes nothing
    Given the settings say `test: {suite: 'test ! -f 1 || test ! -f clash'}`
    And I have run `loop run --yes; git branch before loop/calc; mkdir tests; echo true > <file>; git add <file>; git commit -qm newer`
    When I run `loop run --update --yes`
    Then it exits with 2
    And it says `<why>`
    And `git diff before loop/calc` prints ``

    Examples:
      | file       | why                                                |
      | tests/1.sh | your commits conflict with loop/calc in tests/1.sh |
      | clash      | loop/calc would break                              |

  Scenario: The doctor checks everything, spends nothing and leaves nothing
    Given the settings say `test: {setup: mkdir .venv, suite: test -d .venv}`
    And I have run `printf '#!/bin/sh\ntouch "$SCRATCH/hooked"\n' > .git/hooks/pre-commit; chmod +x .git/hooks/pre-commit`
    When I run `loop doctor; test ! -e ../hooked`
    Then it says `skipped tests there is no terminal to ask on`
    When I run `loop doctor --yes && test -e ../hooked`
    Then it exits with 0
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
    And `git worktree list | wc -l; git for-each-ref | wc -l; ls "$XDG_CACHE_HOME/loop"` prints `1 1`

  Scenario Outline: The doctor names what would stop a run
    Given I have run `<harm>`
    When I run `loop doctor --yes`
    Then it exits with 1
    And it says `<finding>`

    Examples:
      | harm                                                         | finding                                    |
      | git config --unset user.email                                | failed git git has no identity             |
      | echo 'job: 2' > loop.yaml                                    | failed settings                            |
      | echo 'agent: codex' > loop.yaml                              | failed agent agent codex: cannot run codex |
      | touch a.sh; echo 'agents: {scripted: {command: [sh, a.sh]}}' > loop.yaml | names a.sh, which is not committed |
      | echo 'test: {setup: exit 3}' > loop.yaml                     | failed setup the set-up command            |
      | echo 'test: {suite: nonesuch}' > loop.yaml                   | failed tests                               |
      | echo nonesuch > .git/hooks/pre-commit; chmod +x .git/hooks/* | failed hook the pre-commit hook            |

  Scenario Outline: Cleaning keeps unlanded work, unless it is told otherwise
    Given in green of task 2 the agent runs `echo begun >> half; stall`
    And I have run `loop run --yes --only 1; loop take 2 > /dev/null; loop retry 2`
    When I start `loop run --yes` and it stalls
    Then `loop clean --unlanded` prints `calc is running, and is left alone`
    When I kill it
    And I run `loop clean --dry-run --unlanded; loop clean docs/specs/calc; git gc -q --prune=now`
    Then it says:
      """
      calc would remove 3 worktrees
      calc removed 1 worktree
      which may have a turn that the next run saves
      which a person has taken
      kept the saved work of 2
      """
    And `git for-each-ref --format='%(refname)' refs/loop | cut -d/ -f4 | sort -u; ls .git/loop/runs/calc/logs | cut -c1 | sort -u` prints `2 2`
    When I run `<then>`
    Then `git show loop/calc:half` prints `<half>`
    And the branch passes an audit

    Examples:
      | then     | half        |
      | loop run | begun begun |
      | loop clean --unlanded; git gc -q --prune=now; test -z "$(git for-each-ref refs/loop)"; loop run | begun       |

  Scenario: A flood of output fills neither the log nor the journal
    Given in red of task 1 the agent runs `head -c 30000000 /dev/zero | tr '\0' x; echo; echo the end`
    When I run `loop run --yes --only 1`
    Then `find .git/loop -size +5M; loop logs 1 | grep -c 'the end'` prints `1`

  Scenario: A landing that no branch has is unlanded work
    Given I have run `loop run --yes; git branch -D loop/calc`
    When I run `loop clean; loop clean clac`
    Then it exits with 2
    And it says:
      """
      kept the saved work of 1
      no spec named "clac" has been run here
      """
