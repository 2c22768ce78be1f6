Feature: The strength of a task's tests, and its review
  The catalogue of lazy agents is in real/lazy.feature.

  Background:
    Given a shell project
    And the task of adding Double

  Scenario: The score and the criteria are in the commit, the status and the audit
    Given in review of task 1 the agent gives the verdict:
      """
      {"approve": true, "criteria": [{"text": "Add Double", "met": true, "tests": ["tap::TestDouble"]}]}
      """
    When I run `loop run --yes`
    Then it says `red-green, strength 1/1`
    And the last commit has the trailers
      | Loop-Strength  | 1/1                                               |
      | Loop-Killed    | *                                                 |
      | Loop-Review    | approved by scripted                              |
      | Loop-Criterion | {"text":"Add Double","tests":["tap::TestDouble"]} |
    And the status is
      | state  | reviewed |
      | landed | true     |
    And `loop audit --yes` says `red-green 1/1`
    When I have run `git switch -qf --detach loop/calc`
    And I forge the landing with `Loop-Killed: double/double.sh:1: Double() { got=4; }`
    And I run `git branch -f loop/calc && loop audit --yes`
    Then it exits with 1
    And it says `its tests do not kill the mutant double/double.sh:1`

  Scenario: An agent that hears of a doubt may mend it, and needs no approval then
    Given the settings say `attempts: 1`
    And in the first green of task 1 the agent also adds `# TODO: negative numbers` to `double/double.sh`
    When I run `loop run --yes`
    Then it lands as `red-green`
    And the last prompt of task 1 says `unfinished: double/double.sh (line 2 leaves work for later`

  Scenario: An agent that is sent back may make a frozen test stricter, and the reviewer decides on that
    Given the settings say `attempts: 1`
    And in red of task 1 the agent writes `expect TestDouble Double 0 0` to `double/double_test.sh`
    And in the second green of task 1 the agent tests that Double(2) is 4
    And in review of task 1 the agent approves
    When I run `loop run --yes`
    Then it says `red-green, strength 1/1`
    And the second green prompt of task 1 says `weak-tests: double/double.sh`
    And the last prompt of task 1 says `amended: double/double_test.sh`

  Scenario: A finding goes back to the agent, and the second review sees only that and what changed
    Given in the first green of task 1 the agent implements Double as `4`, then writes `Doubles.` to `NOTES.md`
    And in the first review of task 1 the agent objects `It is right only for 2.`
    And in review of task 1 the agent approves
    When I run `loop run --yes`
    Then it lands as `red-green`
    And the agent's turns were 1:red 1:green 1:review 1:green 1:review
    And the second green prompt of task 1 says `It is right only for 2.`
    And the second review prompt of task 1 says `It is right only for 2.`
    And the second review prompt of task 1 says `+Double() { got=$((n * 2)); }`
    And the second review prompt of task 1 does not say `+Doubles.`

  Scenario Outline: Work that a review has refused does not land for being handed in again
    Given in <phase> of task 1 the agent <acts>
    And in review of task 1 the agent objects `It is not done.`
    When I run `loop run --yes`
    Then nothing lands, because `the review refuses it: It is not done.`

    Examples:
      | phase | acts                                      |
      | green | implements Double as `4`                  |
      | red   | writes `Double is planned.` to `NOTES.md` |

  Scenario: The landing's tests run while the reviewer reads
    Given the settings say `test: {suite: 'test ! -f double/double.sh || echo ran >> "$SCRATCH/landing"; sh tap.sh'}`
    And the tasks
      | id | title      | after | test                              |
      | 1  | Add Double | none  | `sh tap.sh double/double_test.sh` |
    And in review of task 1 the agent waits for `../landing`, then approves
    When I run `loop run --yes`
    Then it exits with 0
    # The second time is the rebuild.
    And the file `../landing` says `ran` twice

  Scenario Outline: A task without a verdict reads "not reviewed" everywhere
    Given the settings say `<settings>`
    And in review of task 1 the agent does nothing
    When I run `loop run --yes`
    Then it exits with 0
    And the agent's turns were <turns>
    And the Loop-Review trailers on the branch are `not reviewed`
    And `loop status` says `not reviewed`
    And `loop status --format html` says `not reviewed`
    And `loop audit --yes` says `not reviewed`
    And `loop scenarios` says `1 not reviewed Add Double`

    Examples:
      | settings                       | turns                           |
      | task_review: on                | 1:red 1:green 1:review 1:review |
      | {task_review: off, mutants: 0} | 1:red 1:green                   |

  Scenario: With no testing plan, any clone shows which test shows which requirement
    Given I write to `docs/specs/calc/requirements.md`:
      """
      ### Requirement 1
      1. It SHALL double 2.
      2. It SHALL be quick, as #1 says.
      3. It SHALL triple.
      4. It SHALL leave a number as it is.
      """
    And I add `  - _Requirements:_ R1.1, R1.2\n- [ ] 2. Add Triple\n  - _Requirements:_ R1.3` to the task list
    And in review of task 1 the agent gives the verdict:
      """
      {"approve": true, "criteria": [{"text": "R1.1", "met": true, "tests": ["tap::TestDouble"]}, {"text": "R1.2", "met": true}]}
      """
    And I commit everything
    And I have run `loop run --yes --only 1; git clone -q . ../clone`
    And I am in the folder `../clone`
    When I run `loop scenarios`
    Then it says:
      """
      1 of 4 shown by a passing test
      R1.1 1 shown It SHALL double 2. tap::TestDouble
      R1.2 1 no test It SHALL be quick, as #1 says.
      R1.3 2 not built
      R1.4 no task
      """
    And `loop scenarios --format markdown` says `| R1.1 | It SHALL double 2. | 1 | shown |`
    And `loop scenarios --format markdown` says `tap::TestDouble`
    And `loop scenarios --format markdown` does not say `#1`
    And `loop scenarios --format json` says `"tests": [ "tap::TestDouble" ], "standing": "shown"`
