Feature: No time is spent twice

  Scenario: A command that has passed on a tree is not run there again
    Given 1 part to build
    And the settings say `test: {suite: 'git rev-parse HEAD: >> "$SCRATCH/trees"'}`
    And I have run `edit docs/specs/calc/tasks.md 's/_Test:_.*/_Kind:_ chore/'`
    And I have run `printf '\n## Checkpoints\n\n- After task 1: \140git rev-parse HEAD: >> "$SCRATCH/trees"\140\n' >> docs/specs/calc/tasks.md`
    When I run `loop run --yes`
    Then it exits with 0
    # The third run is the rebuild's.
    And `loop status | grep -c passed; sort ../trees | wc -l; sort -u ../trees | wc -l` prints `1 3 2`

  Scenario: A task does not begin while another has touched a file that it names
    Given 3 parts to build
    And I have run `edit docs/specs/calc/tasks.md 's/part 3/part 3 to `shared.txt`/; /part 3/,+1s/none/2/'`
    And in red of task 1 the agent runs `echo one > shared.txt`
    And in green of task 1 the agent runs `until git -C "$SCRATCH/project" cat-file -e loop/calc:2 2> /dev/null; do sleep 0.05; done; sleep 0.5`
    And in green of task 2 the agent runs `until grep -q 1:green "$SCRATCH/turns"; do sleep 0.05; done`
    And in green of task 3 the agent runs `echo three >> shared.txt`
    When I run `loop run --yes`
    Then it exits with 0
    And `git show loop/calc:shared.txt; grep -c fix ../turns || true` prints `one three 0`
