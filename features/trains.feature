Feature: Tasks that queue up land together
  Each has its own commit and its own tests there. The suite sees the last tree, and sees the tip again in the rebuild.

  Background: The others queue up, in order, while task 1 is landing
    Given 6 parts to build
    And the settings say:
      """
      jobs: 6
      attempts: 2
      exceptions: person
      test:
        suite: sh "$SCRATCH/suite.sh"
      """
    And the file `../suite.sh` holds:
      """
      echo $(ls | grep '^[0-9]') | tr -d ' ' >> "$SCRATCH/suites"
      if [ -f 1 ] && mkdir "$SCRATCH/landing" 2> /dev/null; then
        until grep -q ' 6  *green' "$SCRATCH/log"; do sleep 0.05; done; sleep 0.5
      fi
      for test in old tests/*.sh; do
        [ -f "mute-${test#tests/}" ] || { [ ! -f "$test" ] || sh "$test" > /dev/null || printf 'not '; echo "ok - $test"; }
      done | grep -v '\*' > "$TMPDIR/tap"
      echo "1..$(grep -c . "$TMPDIR/tap")"; cat "$TMPDIR/tap"
      ! grep -q '^not' "$TMPDIR/tap" && ! { [ -f 2 ] && [ -f clash ]; }
      """
    And the file `../script/every` holds:
      """
      part
      case $LOOP_TASK:$LOOP_PHASE in
      *:red) echo "echo 1..1; test -f $LOOP_TASK || { echo 'not ok - tests/$LOOP_TASK.sh'; exit 1; }; echo 'ok - tests/$LOOP_TASK.sh'" > "tests/$LOOP_TASK.sh" ;;
      2:green) await landing ;;
      [3-6]:green) until grep -q " $((LOOP_TASK - 1))  *green" "$SCRATCH/log"; do sleep 0.05; done; sleep 0.1 ;;
      *:fix) rm -f clash ;;
      esac
      """

  Scenario: The suite runs once, the branch moves once, and each landing says which tree the suite saw
    When I run `loop run --yes 2> ../log`
    Then it exits with 0
    And `cat ../suites` prints `1 123456 123456`
    And `git reflog loop/calc | grep -c land` prints `2`
    And `git log --first-parent --format=%s loop/calc | grep -c '^Task'` prints `6`
    And `git log --first-parent loop/calc | grep -c "Loop-Suite-Tree: $(git rev-parse 'loop/calc^{tree}')"` prints `5`
    And `git ls-tree --name-only loop/calc~3 | grep '^[0-9]'; git show loop/calc~3:docs/specs/calc/tasks.md | grep -c '\[x\]'` prints `1 2 3 3`
    And the branch passes an audit

  Scenario: A setting limits how many share a run of the suite
    Given I have run `echo '  suite_every: 2' >> loop.yaml`
    When I run `loop run --yes 2> ../log`
    Then it exits with 0
    And `cat ../suites` prints `1 123 12345 123456 123456`

  Scenario: Bisecting finds the task that breaks the suite, and only that one is sent back
    Given in green of task 4 the agent runs `touch clash`
    When I run `loop run --yes 2> ../log`
    Then it exits with 0
    And `grep fix ../turns` prints `4:fix`
    And `git reflog loop/calc | grep -c 'land task 3 and 1 before it'` prints `1`
    And `git log --first-parent --format=%s loop/calc -- clash` prints ``
    And the branch passes an audit

  Scenario: A task whose own test fails on its own tree is not carried by a later one that mends it
    Given in green of task 2 the agent runs `touch broken`
    And in red of task 3 the agent runs `echo 'test -f 3 && ! test -f broken || test -f mended' > tests/3.sh`
    And in green of task 4 the agent runs `touch mended`
    And in fix of task 3 the agent runs `rm broken`
    When I run `loop run --yes 2> ../log`
    Then it exits with 0
    And `grep fix ../turns` prints `3:fix`
    And the branch passes an audit

  Scenario: A test outside the suite is not broken by a later task of its train
    Given I have run `echo 'echo 1..1; echo ok - old; . "$SCRATCH/hold.sh"' > ../outside.sh; head -4 ../suite.sh > ../hold.sh; mv ../outside.sh ../suite.sh`
    And in red of task 3 the agent runs `echo 'test -f 3 && test ! -f clash' > tests/3.sh`
    And in green of task 5 the agent runs `touch clash`
    When I run `loop run --yes 2> ../log`
    Then it exits with 0
    And `grep fix ../turns` prints `5:fix`
    And the last prompt of task 5 says `the test of task 3 no longer passes`

  Scenario: A task that conflicts with one ahead of it is left behind, and the rest go on
    Given in green of task 2 the agent runs `echo two > NOTES`
    And in green of task 3 the agent runs `echo three > NOTES`
    And in fix of task 3 the agent runs `keep_both NOTES`
    When I run `loop run --yes 2> ../log`
    Then it exits with 0
    And `cat ../suites` prints `1 12456 123456 123456`
    And the last prompt of task 3 says `it conflicts with the branch in NOTES`

  Scenario Outline: A test that vanishes is an exception of the task that took it away, even if it came with the same train
    Given in red of task 2 the agent runs `<red>`
    And in green of task 5 the agent runs `touch mute-<test>`
    When I run `loop run --yes 2> ../log`
    Then it exits with 3
    And `git ls-tree --name-only loop/calc | grep '^[0-9m]'` prints `1 2 3 4 6`

    Examples:
      | test | red                           |
      | old  | true                          |
      | 2.sh | true                          |
      | 2.sh | echo 'test -f 2' > tests/2.sh |

  Scenario: An old failure that a task is proved by mending is not excused when a later one of its train brings it back
    Given I have run `mkdir -p tests; echo 'test -f 2 && test ! -f undo' > tests/old.sh; git add tests; git commit -qm old`
    And in red of task 2 the agent runs `echo 'test -f 2' > tests/2.sh`
    And in green of task 3 the agent runs `touch undo`
    And in fix of task 3 the agent runs `rm undo`
    When I run `loop run --yes 2> ../log`
    Then it exits with 0
    And `grep fix ../turns` prints `3:fix`

  Scenario: A task's own test that is flaky in the train's suite is reported, and blocks nobody
    Given in red of task 3 the agent runs `echo 'test ! -f 6 || ! mkdir "$SCRATCH/luck" || exit 1' >> tests/3.sh`
    When I run `loop run --yes 2> ../log && loop status`
    Then it exits with 0
    And it says `flaky: tap::tests/3.sh`
    And `grep -c fix ../turns || true; git log loop/calc | grep -c Loop-Flaky || true` prints `0 0`

  Scenario: A task's own test that is flaky on its tree in a train is reported
    Given in red of task 3 the agent runs `echo 'test ! -f 2 || ! mkdir "$SCRATCH/luck" || exit 1' >> tests/3.sh`
    When I run `loop run --yes 2> ../log && loop status | grep flaky:`
    Then it exits with 0
    And it says `sh tests/3.sh`

  Scenario: A test that is flaky on a tree that is refused is reported too
    Given I have run `echo 'test ! -f clash || ! mkdir "$SCRATCH/luck"' > old; git add old; git commit -qm old; echo '  suite_every: 1' >> loop.yaml`
    And I have run `mkdir -p tests; echo 'test ! -f clash' > tests/calm.sh; git add tests; git commit -qm calm`
    And in green of task 4 the agent runs `touch clash`
    When I run `loop run --yes 2> ../log && loop status`
    Then it exits with 0
    And it says `flaky: tap::old`
    And `grep fix ../turns` prints `4:fix`

  Scenario: A task that is cancelled while its train is tested does not land, and the rest do
    Given I have run `echo 'if [ -f 6 ] && mkdir "$SCRATCH/train" 2> /dev/null; then sleep 600; fi' | cat - ../suite.sh > ../new; mv ../new ../suite.sh`
    When I run `loop run --yes 2> ../log & await train; loop cancel 3; wait $! || true`
    Then `git ls-tree --name-only loop/calc | grep '^[0-9]'` prints `1 2 4 5 6`

  Scenario: An audit replays a chore's suite on the tree that the suite saw
    Given I have run `edit docs/specs/calc/tasks.md '/part 3/,+2s/_Test:_.*/_Kind:_ chore/'`
    And in green of task 3 the agent runs `touch clash`
    And I have run `edit ../suite.sh 's/\[ -f clash \]/[ -f clash ] \&\& [ ! -f 6 ]/'`
    When I run `loop run --yes 2> ../log`
    Then it exits with 0
    And `cat ../suites` prints `1 123456 123456`
    And the branch passes an audit
    When I run `git branch -f loop/calc loop/calc~1; loop audit --yes`
    Then it exits with 1
