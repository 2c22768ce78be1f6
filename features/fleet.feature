Feature: Before a server is reached
  The scenarios with a server are in real/workers.feature.

  Scenario Outline: A run or a worker that lacks a server or a remote says so, and runs nothing
    Given 1 part to build
    And <situation>
    When I run `<command>`
    Then it exits with 2
    And it says `<reason>`
    And the agent's turns were none

    Examples:
      | situation                                  | command                                                  | reason                                       |
      | I do nothing                               | loop worker --yes                                        | a worker needs the address of a server       |
      | I do nothing                               | loop run --yes --label gpu                               | --label needs the address of a server        |
      | I do nothing                               | loop run --yes --temporal unused --heartbeat-timeout 1ms | must be at least 1s                          |
      | I do nothing                               | loop run --yes --temporal unused                         | there is no git remote for commits to travel |
      | I have run `git remote add origin .`       | loop worker --temporal unused --remote up                | there is no git remote up                    |
      | I have run `git remote add origin .`       | loop run --temporal unused --label 'a b'                 | "a b" cannot be a label                      |
      | I have run `git remote add origin ../gone` | loop run --temporal unused                               | the remote origin cannot be reached          |
      | I am in a shallow clone                    | loop worker --temporal unused                            | git fetch --unshallow                        |
