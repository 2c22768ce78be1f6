Feature: A spec's commands
  They test the task's worktree, and do nothing else.

  Background:
    Given a Go project
    And the tasks
      | id | title      | after | test                               |
      | 1  | Add Double | none  | `cd CHECKOUT && go test ./double/` |
    And an agent that builds them honestly

  Scenario Outline: A path into the checkout leads into the worktree
    Given I have run `ln -s "$PWD" ../link; spec=$(cat docs/specs/calc/tasks.md); echo "${spec%%CHECKOUT*}'<path>'${spec##*CHECKOUT}" > docs/specs/calc/tasks.md`
    And I have run `echo "test: {suite: go -C '<path>' test ./...}" > loop.yaml`
    When I run `loop run --yes`
    Then it exits with 0
    And the status is
      | id | proof     |
      | 1  | red-green |
    And `git log -1 --format=%B loop/calc | grep -e ^Loop-Test -e ^Loop-Suite:` prints `Loop-Test: go test ./double/ Loop-Suite: go -C . test ./...`
    And `grep -cF '<text>' ../prompt-1 || true` prints `0`
    And `loop status | grep -c stale || true` prints `0`

    Examples:
      | path                      | text       |
      | ${PWD%/*}/link            | /link      |
      | /Users/ann/code/calculate | /Users/ann |

  Scenario: A suite that would test another folder stops the run
    Given I have run `mkdir ../other; echo "test: {suite: cd '${PWD%/*}/other' && go test ./...}" > loop.yaml`
    When I run `loop run --yes`
    Then it exits with 2
    And it says `which is no part of this checkout`
    And the agent's turns were none

  Scenario: A command that deploys is never run
    Given the tasks
      | id | title      | after | test                                     |
      | 1  | Add Double | none  | `go test ./double/ && sh deploy.sh test` |
    And I have run `echo 'touch "$SCRATCH/deployed"' > deploy.sh; git add deploy.sh; git commit -qm deploy`
    When I run `loop plan`
    Then it says `will not be run, because it pushes, publishes or deploys`
    When I run `loop run --yes`
    Then it exits with 0
    And the status is
      | id | proof     |
      | 1  | red-green |
    And `test ! -e ../deployed` prints ``
