Feature: A spec's commands
  They test the task's worktree, and do nothing else.

  Background:
    Given a Go project
    And the tasks
      | id | title      | after | test                               |
      | 1  | Add Double | none  | `cd CHECKOUT && go test ./double/` |
    And an agent that builds them honestly

  @slow
  Scenario Outline: A path into the checkout leads into the worktree
    Given I link `../link` to `{PWD}`, then replace `CHECKOUT` with `'<path>'` in the task list
    And I write `test: {suite: go -C '<path>' test ./...}` to the settings
    When I run `loop run --yes`
    Then it exits with 0
    And the status is
      | id | proof     |
      | 1  | red-green |
    And the last commit has the trailers
      | Loop-Test  | go test ./double/  |
      | Loop-Suite | go -C . test ./... |
    And the last prompt of task 1 does not say `<text>`
    And `loop status` does not say `stale`

    Examples:
      | path                      | text       |
      | {SCRATCH}/link            | /link      |
      | /Users/ann/code/calculate | /Users/ann |

  Scenario: A suite that would test another folder stops the run
    Given I create the folder `../other`, then write `test: {suite: cd '{SCRATCH}/other' && go test ./...}` to the settings
    When I run `loop run --yes`
    Then it exits with 2
    And it says `which is not part of this checkout`
    And the agent's turns were none

  Scenario: A command that deploys is never run
    Given the project is in shell
    And the tasks
      | id | title      | after | test                             |
      | 1  | Add Double | none  | `sh tap.sh && sh deploy.sh test` |
    And I write `touch "$SCRATCH/deployed"` to `deploy.sh`, then commit `deploy.sh`
    When I run `loop plan`
    Then it says `will not be run, because it pushes, publishes or deploys`
    When I run `loop run --yes`
    Then it exits with 0
    And the status is
      | id | proof     |
      | 1  | red-green |
    And there is no file `../deployed`
