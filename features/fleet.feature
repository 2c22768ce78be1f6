Feature: Before a server is reached
  The scenarios with a server are in real/workers.feature.

  Scenario Outline: A run or a worker that lacks a server or a remote says so, and runs nothing
    Given 1 part to build
    When I run `<command>`
    Then it exits with 2
    And it says `<reason>`
    And the agent's turns were none

    Examples:
      | command                                                            | reason                                           |
      | loop worker --yes                                                  | a worker needs the address of a server           |
      | loop run --yes --label gpu                                         | --label needs the address of a server            |
      | loop run --yes --temporal unused --heartbeat-timeout 1ms           | must be at least 1s                              |
      | loop run --yes --temporal unused                                   | there is no git remote for commits to travel     |
      | git remote add origin .; loop worker --temporal unused --remote up | there is no git remote up                        |
      | git remote add origin .; loop run --temporal unused --label 'a b'  | "a b" cannot be a label                          |
      | git remote add origin ../gone; loop run --temporal unused          | the remote origin cannot be reached              |
      | git rev-parse HEAD > .git/shallow; git remote add origin .; loop worker --temporal unused | git fetch --unshallow     |
