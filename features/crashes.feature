Feature: Crashes
  Whatever ends a run, and wherever, the next one loses no turn and lands no task twice.

  Background:
    Given 1 part to build

  @slow
  Scenario Outline: A fault at any write, and a kill during the resume, change nothing in the end
    Given in every turn the agent also adds `{LOOP_TASK}:{LOOP_PHASE}` to `turns`
    Then a run that meets `<fault>` at any write ends as a sound one does

    Examples:
      | fault  |
      | before |
      | after  |
      | full   |

  @slow
  Scenario: The same holds if the worktrees are gone after the kill
    Given in every turn the agent builds its part, then creates `turns`
    Then a run that is killed after any write to the journal, and loses its cache, ends as a sound one does

  Scenario Outline: A worktree or the whole cache is deleted under a live run
    Given in the first green of task 1 the agent deletes <what>
    When I run `loop run --yes`
    Then it exits with 0
    And the agent's turns were 1:red 1:green 1:green
    And the repository is sound
    And git has no other worktree

    Examples:
      | what         |
      | its worktree |
      | the cache    |

  Scenario: The locks of a git that was killed are removed
    Given in green of task 1 the agent stalls
    When I start `loop run --yes` and it stalls
    And I kill it
    And a git that was killed long ago has left its locks
    And I run `loop run`
    Then it exits with 0
    And the repository is sound

  @linux
  Scenario: A process that left its group is ended before its worktree is used again
    Given in the first green of task 1 the agent leaves a process behind that ignores SIGTERM, then waits for `../go`
    And in green of task 1 the agent finds that process gone
    When I start `loop run --yes` and it stalls
    And I kill it
    Then the stalled process is alive
    When I run `loop run`
    Then it exits with 0
    And it says `ended the processes that the last run left behind`
    And the agent's turns were 1:red 1:green 1:green

  @linux
  Scenario: A process that a turn leaves behind ends with the turn
    Given in red of task 1 the agent leaves a process behind
    When I run `loop run --yes`
    Then it exits with 0
    And the stalled process is gone

  Scenario: A damaged journal is left as it is, and the run goes on from git
    Given 2 parts to build
    And I have run `loop run --yes --only 1`
    And the journal is damaged
    And I note the journal in the checkout
    When I run `loop status`
    Then it says:
      """
      1 of 2 tasks landed
      it is damaged
      It is left as it is
      """
    When I run `loop run --yes`
    Then it exits with 0
    And it says `A new one begins beside it`
    And the agent's turns were 1:red 1:green 2:red 2:green
    And the journal in the checkout is as it was
    And `loop status` does not say `damaged`

  Scenario: A newer loop's journal is left as it is, and git still shows what has landed
    Given 2 parts to build
    And I have run `loop run --yes --only 1`
    And the journal has the format 99
    And I note the journal in the checkout
    When I run `loop status && loop run --yes`
    Then it exits with 2
    And it says:
      """
      1 of 2 tasks landed
      a newer loop wrote it: it has format 99
      upgrade loop
      """
    And the journal in the checkout is as it was

  Scenario: A turn that was cut off is saved even without its journal
    Given in the first green of task 1 the agent creates `half`, then stalls
    When I start `loop run --yes` and it stalls
    And I kill it
    And I delete loop's records
    And I run `loop run --yes`
    Then it exits with 0
    And the files in the saved work of unknown include `half`

  @linux
  Scenario: A server that set-up starts lives until the run ends, and is started again by the next
    Given 2 parts to build
    And the file `../serve.sh` holds:
      """
      setsid sh -c 'echo $$ > "$SCRATCH/stalled"; exec sleep 600' < /dev/null > /dev/null 2>&1 &
      until [ -s "$SCRATCH/stalled" ]; do sleep 0.05; done
      """
    And the settings say `test: {setup: 'sh "$SCRATCH/serve.sh"', suite: '! grep -q ") Z" "/proc/$(cat "$SCRATCH/stalled")/stat" && kill -0 "$(cat "$SCRATCH/stalled")"'}`
    When I have run `loop run --yes --only 1`
    And I delete `../stalled`
    And I run `loop run --yes`
    Then it exits with 0
    And the stalled process is gone
