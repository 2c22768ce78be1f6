Feature: No test hides behind a crash, a workspace or a script

  Background:
    Given a Go project
    And the task of adding Double

  Scenario: A test behind an old panic still guards its code
    Given I have run `printf 'package same\n\nimport "testing"\n\nfunc TestA(t *testing.T) { panic("old") }\n' > same/a_test.go; git add -A; git commit -qm panic`
    And in green of task 1 the agent also runs `code_for Same 0`
    And in fix of task 1 the agent runs `code_for Same n`
    When I run `loop run --yes`
    Then it exits with 0
    And the agent's turns were 1:red 1:green 1:fix
    And the last prompt of task 1 says `TestSame fails`

  Scenario: Every module of a workspace is tested
    Given I have run:
      """
      printf 'module example.com/same\n\ngo 1.21\n' > same/go.mod
      printf 'go 1.21\n\nuse (\n\t.\n\t./same\n)\n' > go.work
      git add -A; git commit -qm workspace
      """
    And in green of task 1 the agent also runs `code_for Same 0`
    And in fix of task 1 the agent runs `code_for Same n`
    When I run `loop run --yes`
    Then it exits with 0
    And the agent's turns were 1:red 1:green 1:fix
    And `git log -1 --format='%(trailers:key=Loop-Test,key=Loop-Suite,valueonly)' loop/calc` prints `go test ./double go test ./... ./same/...`
    And I have run `loop audit --yes`

  Scenario: A list that the suite's script reads is a test setting, in an audit too
    Given I have run `echo 'go test $(cat packages)' > all.sh; echo ./... > packages; git add -A; git commit -qm script`
    And the settings say `test: {suite: sh all.sh}`
    And in green of task 1 the agent also runs `echo ./same ./double > packages`
    And in review of task 1 the agent runs `verdict`
    When I run `loop run --yes`
    Then it lands as `red-green`, with the exceptions `settings: packages`
    When I run:
      """
      git log -1 --format=%B loop/calc | grep -v '^Loop-Exception' > ../message
      git branch -f loop/calc $(git commit-tree -p loop/calc^ -p loop/calc^2 'loop/calc^{tree}' < ../message)
      loop audit --quick
      """
    Then it exits with 1
    And it says `it records no approval for settings: packages`
