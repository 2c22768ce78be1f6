Feature: A disk that really fills

  Scenario: A failure for want of room is no red, even where the room is back
    Given 1 part to build
    And PATH also has unshare mount
    And in red of task 1 the agent runs `echo 'head -c 64M /dev/zero > x || ! rm x' > tests/1.sh`
    When I run `mkdir ../cache; unshare --mount sh -c 'mount -t tmpfs -o size=48m none ../cache && loop run --yes'`
    Then it exits with 2
    And it says `the disk is full`
    And the agent's turns were 1:red

  Scenario Outline: The run stops without blaming a task, and goes on once there is room
    Given 2 parts to build
    And PATH also has unshare mount
    And the settings say:
      """
      attempts: 1
      jobs: 1
      test: {suite: '[ ! -f 1 ] || ! mkdir "$SCRATCH/once-suite" || [ <who> != suite ] || head -c 64M /dev/zero > "$SCRATCH/small/filler"'}
      """
    And in green of task 1 the agent runs `[ <who> != agent ] || ! once agent || head -c 64M /dev/zero > "$SCRATCH/small/filler" || true`
    And the file `../night.sh` holds:
      """
      mkdir ../small; mount -t tmpfs -o size=48m tmpfs ../small
      cp -R . ../small/project; cd ../small/project; export XDG_CACHE_HOME="$SCRATCH/small/cache"
      loop run --yes || echo "status $?"
      rm ../filler; loop run; git fsck --no-dangling
      """
    When I run `unshare --mount sh -e ../night.sh`
    Then it exits with 0
    And it says:
      """
      the disk is full
      status 2
      2 of 2 tasks landed
      """
    And `grep -c 1:red ../turns; grep -c fix ../turns || true` prints `1 0`

    Examples:
      | who   |
      | agent |
      | suite |
