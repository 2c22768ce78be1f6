Feature: No test hides behind a crash, a workspace or a script

  Background:
    Given a Go project
    And the task of adding Double

  @slow
  Scenario: A test behind an old panic still guards its code
    Given I write `package same\n\nimport "testing"\n\nfunc TestA(t *testing.T) { panic("old") }` to `same/a_test.go`
    And I commit everything
    And in green of task 1 the agent also implements Same as `0`
    And in fix of task 1 the agent implements Same as `n`
    When I run `loop run --yes`
    Then it exits with 0
    And the agent's turns were 1:red 1:green 1:fix
    And the last prompt of task 1 says `TestSame fails`

  @slow
  Scenario: Every module of a workspace is tested
    Given I write `module example.com/same\n\ngo 1.21` to `same/go.mod`
    And I write `go 1.21\n\nuse (\n\t.\n\t./same\n)` to `go.work`, then commit everything
    And in green of task 1 the agent also implements Same as `0`
    And in fix of task 1 the agent implements Same as `n`
    When I run `loop run --yes`
    Then it exits with 0
    And the agent's turns were 1:red 1:green 1:fix
    And the last commit has the trailers
      | Loop-Test  | go test ./double         |
      | Loop-Suite | go test ./... ./same/... |
    And I have run `loop audit --yes`

  @slow
  Scenario: A list that the suite's script reads is a test setting, in an audit too
    Given I write `go test $(cat packages)` to `all.sh`, then write `./...` to `packages`, then commit everything
    And the settings say `test: {suite: sh all.sh}`
    And in green of task 1 the agent also writes `./same ./double` to `packages`
    And in review of task 1 the agent approves
    When I run `loop run --yes`
    Then it lands as `red-green`, with the exceptions `settings: packages`
    Given I have run `git switch -qf loop/calc`
    And I forge the landing with `Loop-Exception:`
    When I run `loop audit --quick`
    Then it exits with 1
    And it says `it records no approval for settings: packages`
