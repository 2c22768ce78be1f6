Feature: Files that a full disk cuts short

  Background:
    Given 1 part to build
    And PATH also has unshare mount
    And the settings say `attempts: 1`
    And I have run `echo notes > NOTES; git add -A; git commit -qm notes`

  Scenario Outline: What a turn writes on a full disk does not land, and its earlier work does
    Given the file `../fill.sh` holds:
      """
      echo early > early; sleep 0.3
      cd "$SCRATCH/small/filler"; <fill>
      """
    And in green of task 1 the agent runs `trap '' TERM; set +e; ! once full || sh "$SCRATCH/fill.sh" 2> /dev/null; { cat NOTES > new; echo more >> new; mv new NOTES; } 2> /dev/null; <then>; true`
    And the file `../night.sh` holds:
      """
      mkdir ../small; mount -t tmpfs -o size=48m,nr_inodes=2000 tmpfs ../small; mkdir ../small/filler
      <where>; export XDG_CACHE_HOME="$SCRATCH/small/cache"
      loop run --yes || echo "status $?"
      rm -r "$SCRATCH/small/filler"; loop run
      echo landed: $(git show loop/calc:NOTES loop/calc:early)
      """
    When I run `unshare --mount sh -e ../night.sh`
    Then it exits with 0
    And it says `landed: notes more early`
    And the agent's turns were 1:red 1:green 1:green

    Examples:
      | fill                                      | then                                     | where                                           |
      | cat /dev/zero > x                         | true                                     | true                                            |
      | cat /dev/zero > x                         | true                                     | cp -R . ../small/project; cd ../small/project   |
      | cat /dev/zero > x                         | sleep 0.3; rm -f "$SCRATCH"/small/filler/* | true                                          |
      | n=0; while true > $n; do n=$((n+1)); done | true                                     | true                                            |

  Scenario: What a formatter writes on a full disk does not land
    Given the settings say:
      """
      attempts: 1
      test:
        format: |
          [ -f 1 ] && mkdir "$SCRATCH/once" || exit 0
          cat /dev/zero > "$SCRATCH/cache/filler"; echo cut > 1; sleep 0.3; rm "$SCRATCH/cache/filler"; echo short >> 1
      """
    And in green of task 1 the agent runs `echo whole > 1`
    When I run `mkdir ../cache; unshare --mount sh -c 'mount -t tmpfs -o size=48m none ../cache && loop run --yes'`
    Then it exits with 0
    And it says `the disk was full for a while`
    And `git show loop/calc:1` prints `whole`
