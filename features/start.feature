Feature: Before any agent is paid
  A run asks for consent, and stops at once where it could not succeed.

  Background:
    Given a shell project
    And the tasks
      | id | title      | after | test                              |
      | 1  | Add Double | none  | `sh tap.sh double/double_test.sh` |
      | 2  | Add Triple | 1     | `sh tap.sh triple/triple_test.sh` |
    And an agent that builds them honestly

  Scenario: Commands are agreed to once, and again when they change
    Given the settings say `test: {setup: touch "$SCRATCH/ran"}`
    When I run `loop run`
    Then it exits with 2
    And it says:
      """
      setup touch "$SCRATCH/ran"
      suite sh tap.sh
      task 2 sh tap.sh triple/triple_test.sh
      pass --yes
      """
    And there is no file `../ran`
    Given I have run `loop run --yes --only 1`
    When I run `loop run`
    Then it exits with 2
    And it says `sh tap.sh triple/triple_test.sh (new)`
    And the agent's turns were 1:red 1:green

  Scenario: A loop do that is refused leaves nothing for a later run
    Given I delete `docs`
    When I run `loop do Add Double`
    Then it exits with 2
    And it says `pass --yes`
    When I run `loop run --yes`
    Then it exits with 2
    And the agent's turns were none

  Scenario Outline: It cannot start
    Given the project is in <language>
    And I <situation>
    When I run `loop run --yes <flags>`
    Then it exits with 2
    And it says `<text>`
    And the agent's turns were none

    Examples: The repository
      | language | situation                                | flags | text                        |
      | shell    | delete `.git`                            |       | is not in a git repository  |
      | shell    | have run `git update-ref -d HEAD`        |       | has no commits to build on  |
      | shell    | have run `git config --unset user.email` |       | git has no identity         |
      | shell    | have run `git switch -qc loop/calc`      |       | loop/calc is checked out in |
      | shell    | have run `git branch loop`               |       | git branch -m loop NAME     |

    Examples: The environment
      | language | situation                                                                  | flags | text                                               |
      | shell    | write `test: {setup: echo no network; exit 1}` to the settings             |       | so no agent was started: the set-up command        |
      | shell    | write `test: {suite: "false"}` to the settings                             |       | exits with status 1                                |
      | Go       | have run `git rm -q --cached go.mod && git commit -qm less`                |       | Commit what is missing                             |
      | Go       | delete `go.mod`, then commit `go.mod`                                      |       | no test runner was found                           |
      | shell    | replace `sh tap.sh triple/triple_test.sh` with `tox -e x` in the task list |       | tasks.md:6: task 2 needs tox, which is not on PATH |

    Examples: The settings
      | language | situation                                                                       | flags                  | text                                               |
      | shell    | write `job: 2` to the settings                                                  |                        | loop.yaml:1: job: unknown key; did you mean "jobs" |
      | Go       | delete my own settings                                                          |                        | no agent: install Claude Code, Codex               |
      | shell    | move `../config/loop` to `../config/real`, then link `../config/loop` to `real` |                        | is a symbolic link                                 |
      | Go       | write `agent: codex` to `../other.yaml`                                         | --config ../other.yaml | agent codex: cannot run codex                      |
      | shell    | do nothing                                                                      | --config none.yaml     | cannot read the configuration                      |
      | shell    | do nothing                                                                      | --agent scriptd        | did you mean "scripted"                            |
      | shell    | do nothing                                                                      | -j 0                   | jobs is 0; it must be at least 1                   |
      | shell    | do nothing                                                                      | --only 9               | has no task "9"                                    |
      | shell    | do nothing                                                                      | --only 2               | task 2 waits for 1; add --only 1                   |

  Scenario: A failed baseline leaves no branch behind to go stale
    Given the settings say `test: {suite: test -f needed}`
    When I run `loop run --yes`
    Then it exits with 2
    Given I create `needed`, then commit `needed`
    When I run `loop run`
    Then it exits with 0

  Scenario: The user's configuration is made on first need, and is private
    Given I delete `../config`, then create `../other.yaml`
    And I have run `loop status && loop init`
    When I run `loop run --config ../other.yaml`
    Then it exits with 2
    And there is no file `../config`
    When I run `loop run`
    Then the file `../config/loop` has the mode drwx------
    And the file `../config/loop/config.yaml` has the mode -rw-------

  Scenario: loop init writes what the repository shows, once
    Given the project is in Go
    And I am in the folder `same`
    When I run `loop init`
    Then the file `loop.yaml`, without its comments, reads `test: suite: go test ./...`
    Given I am back in the project
    When I run `loop init`
    Then it exits with 2
    And it says `loop.yaml is there already`
