@linux
Feature: Sandbox
  Tests write to their worktree, temporary folders and caches, and elsewhere only by consent.

  Background:
    Given a shell project whose one task is to write src/app
    And a home that the sandbox guards

  @slow
  Scenario: Tests build, use git and write temporary files, with a cache that is not there yet
    Given the project is in Go
    And PATH also has npm=sh
    And I write `{}` to `package.json`, then commit `package.json`
    And the settings say:
      """
      test:
        suite:
          - go test ./...
          - git status --short && touch made "$TMPDIR/made" && mkdir -p ~/.npm/made
          - git clone -q . "$TMPDIR/clone" && cd "$TMPDIR/clone" && git branch made
      """
    When I run `loop run --yes`
    Then it lands as `red-green`

  Scenario: Code that writes elsewhere does not land, and the agent and the person are told how to allow it
    Given in red of task 1 the agent writes `test -f src/app && sh src/app` to `tests/app.sh`
    And in green of task 1 the agent writes `echo saved > ~/data/file` to `src/app`
    When I run `loop run --yes`
    Then nothing lands, because `sandbox: {write: [~/data]}`
    And the last prompt of task 1 says `the sandbox denied a write to`
    And the values of `reason` in `loop status --format json` mention `sandbox: off`
    And the files in `~/data` are none
    Given the settings say `{test: {suite: "true"}, sandbox: {write: [~/data]}}`
    When I run `loop retry 1 && loop run --yes`
    Then it exits with 0
    And the files in `~/data` are `file`
    When I delete the settings
    And I run `loop audit --yes`
    Then it exits with 1
    And it says `sandbox: {write: [~/data]}`

  Scenario: A test that fails only over a denial does not count as red
    Given in red of task 1 the agent writes `touch ~/data/file` to `tests/app.sh`
    When I run `loop run --yes`
    Then nothing lands, because `the tests fail only over where they write`
    And the agent's turns were 1:red 1:red

  Scenario: A suite that cannot run in the sandbox stops the run, and the doctor says so too
    Given the settings say `test: {suite: mkdir ~/.tool}`
    When I run `loop run --yes`
    Then it exits with 2
    And it says `sandbox: {write: [~/.tool]}`
    And the agent's turns were none
    When I run `loop doctor --yes`
    Then it exits with 1
    And it says:
      """
      ok sandbox tests write only to their worktree
      sandbox: {write: [~/.tool]}
      """

  Scenario: A test that the sandbox fails at the baseline is named, and counts again once it is allowed
    Given the settings say `test: {suite: sh suite.sh}`
    And the file `suite.sh` holds `echo 1..1; touch ~/data/file || printf 'not '; echo ok 1 - saves`
    And in red of task 1 the agent asks `Why?`
    When I commit `suite.sh`
    And I run `loop run --yes`
    Then it says `what fails at the baseline is blamed on no task; the sandbox denied a write`
    Given the settings say `{test: {suite: sh suite.sh}, sandbox: {write: ~/data}}`
    When I run `loop retry 1 && loop run --yes`
    Then the files in `~/data` are `file`
    And `loop logs baseline` says `baseline on` twice

  Scenario Outline: Settings that loosen the sandbox need consent, even where the commands have it
    Given the settings say `test: {suite: mkdir -p ~/new/made}`
    And I run `loop run --yes`
    And I add `sandbox: <setting>` to the settings
    When I run `loop run`
    Then it exits with 2
    And it says `sandbox <shown>`
    And no file in `~/` is named `new`
    When I run `loop run --yes`
    Then it exits with 0
    When I run `loop audit`
    Then it says `<shown>`
    When I run `loop doctor`
    Then it says `<shown>`

    Examples:
      | setting          | shown                    |
      | off              | tests may write anywhere |
      | {write: [~/new]} | tests may write to /     |

  Scenario: Set-up, the hook and verifying are outside the sandbox
    Given the settings say `test: {setup: touch ~/data/set-up, suite: "true"}`
    And the program `.git/hooks/pre-commit` holds `touch ~/data/hook`
    And I have run `loop run --yes`
    And the testing plan
      | id | type | where                    |
      | T1 | Unit | `touch ~/data/verifying` |
    When I run `loop verify --yes`
    Then the files in `~/data` are `hook`, `set-up` and `verifying`

  Scenario: Where there is no sandbox, the run says so once and goes on
    Given the settings say `test: {suite: touch ~/data/file}`
    When I run, on a kernel without Landlock, `loop run --yes && loop doctor --yes`
    Then it exits with 0
    And it says `warning sandbox there is none`
    And it says `there is no sandbox` once
    And the files in `~/data` are `file`
