Feature: Files that a full disk cuts short

  Background:
    Given 1 part to build
    And the settings say `attempts: 1`
    And I write `notes` to `NOTES`, then commit everything

  Scenario Outline: What a turn writes on a full disk does not land, and its earlier work does
    Given a small disk holds <what>
    And in green of task 1 the agent rewrites `NOTES` to add `more`
    And in the first green of task 1 the agent ignores errors and SIGTERM, then writes `early` to `early`, then works for 0.3 seconds
    And in the first green of task 1 the agent also <fills>, then rewrites `NOTES` to add `more`, then <ends>
    When I run `loop run --yes`
    And I make room on the disk
    And I run `loop run`
    Then it exits with 0
    And `NOTES` on the branch reads `notes more`
    And `early` on the branch reads `early`
    And the agent's turns were 1:red 1:green 1:green

    Examples:
      | what                      | fills                     | ends                                               |
      | the cache                 | fills the disk            | does nothing                                       |
      | the cache and the project | fills the disk            | does nothing                                       |
      | the cache                 | fills the disk            | works for 0.3 seconds, then makes room on the disk |
      | the cache                 | uses up the disk's inodes | does nothing                                       |

  Scenario: What a formatter writes on a full disk does not land
    Given a small disk holds the cache
    And the settings say:
      """
      attempts: 1
      task_review: off # A review that began while the disk is full would stop the run.
      test:
        format: |
          [ -f 1 ] && mkdir "$SCRATCH/once" || exit 0
          cat /dev/zero > "$SCRATCH/small/x"; echo cut > 1; sleep 0.3; rm "$SCRATCH/small/x"; echo short >> 1
      """
    And in green of task 1 the agent writes `whole` to `1`
    When I run `loop run --yes`
    Then it exits with 0
    And it says `the disk was full for a while`
    And `1` on the branch reads `whole`
