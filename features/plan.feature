Feature: Planning
  "loop plan" reads a spec and shows what follows from it. It needs no repository.

  Background:
    Given the tasks
      | id | title        | after | test                              |
      | 1  | Add Double   | none  | `sh tap.sh double/double_test.sh` |
      | 2  | Add Triple   | none  | `touch ran`                       |
      | 3  | Add Sextuple | 1, 2  |                                   |

  Scenario: The plan shows waves, tests, the critical path and what to do next
    When I run `loop plan`
    Then it exits with 0
    And it says:
      """
      Wave 1 ● ★ 1 Add Double $ sh tap.sh double/double_test.sh
      Wave 2 ○ ★ 3 Add Sextuple after 1, 2
      Critical path 1 → 3
      Ready now 1, 2
      2 worth running
      loop run docs/specs/calc -j 2
      """

  Scenario: Planning, help, version and completion run nothing and write nothing
    Given I note the list of all files
    When I run:
      """
      loop plan calc
      loop --help
      loop run --help
      loop --version
      loop completion zsh
      loop __complete logs ""
      """
    Then it says:
      """
      loop version
      #compdef loop
      1 2 3 :4
      """
    And the list of all files is as it was

  Scenario Outline: Other formats
    When I run `loop plan docs/specs/calc/tasks.md --format <format>`
    Then it says `<text>`

    Examples:
      | format  | text                        |
      | json    | "depends_on": [ "1", "2" ]  |
      | mermaid | s1t1 ==> s1t3 s1t2 --> s1t3 |
      | dot     | "2" -> "3";                 |

  Scenario: All errors come in one pass, and JSON is still printed
    Given the tasks
      | id | title | after |
      | 1  | A     | 2     |
      | 2  | B     | 1, 7  |
      | 2  | C     | none  |
    When I run `loop plan --format json`
    Then it exits with 1
    And it says:
      """
      docs/specs/calc/tasks.md:4: error: dependency cycle: 1 → 2 → 1; remove one of its edges
      docs/specs/calc/tasks.md:7: error: task 2 depends on 7, which does not exist
      docs/specs/calc/tasks.md:9: error: the id 2 is used again (first on line 6)
      "critical_path": [],
      """
    When I run `loop run --yes`
    Then it exits with 1

  Scenario: A warning fails only a strict plan
    Given I add `\nCritical path: 1 → 2 → 3.` to the task list
    When I run `loop plan`
    Then it exits with 0
    And it says `warning: the stated critical path has 3 tasks, but the longest chain has 2`
    When I run `loop plan --strict`
    Then it exits with 1

  Scenario: Several specs are all planned, but one must be named for a run
    Given the file `specs/other/tasks.md` holds `- [ ] 1. Something else`
    When I run `loop plan && loop run`
    Then it exits with 2
    And it says:
      """
      Add Sextuple
      Something else
      there are several specs; name one of them
      """

  Scenario Outline: A wrong call says what is right
    When I run `<call>`
    Then it exits with 2
    And it says `<text>`

    Examples:
      | call                    | text                                    |
      | loop plan clac          | there is no spec "clac"; these are here |
      | loop plan docs          | docs has no tasks.md                    |
      | cd ../home && loop plan | no spec was found                       |
      | loop plan --format xml  | use one of text, json, mermaid, dot     |
      | loop run --jbos 2       | unknown flag: --jbos                    |
      | loop logs               | usage: loop logs TASK                   |
      | loop pln                | Did you mean this? plan                 |
      | loop completion ksh     | unknown command "ksh"                   |
