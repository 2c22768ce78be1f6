Feature: Plugins
  A folder adds packs and slash commands. Nothing of it runs without consent.

  Background:
    Given 1 part to build
    And the file `.loop/plugins/house/plugin.json` is example 1 of plugins.md
    And the file `.loop/plugins/house/commands.json` is example 2 of plugins.md

  Scenario: A plugin adds a command, overrides a built-in one, and refuses another beforehand
    Given in the first green of task 1 the agent leaves its goal blocked
    When I run `loop run --yes`
    Then it exits with 1
    And it says `# may refuse /complete, in ".loop/plugins/house"`
    And `loop send 1 /status` prints `task 1 is in good hands`
    When I run `loop complete 1`
    Then it exits with 1
    And it says `the plugin house: every task here needs a proof`
    When I run `loop send 1 /again && loop run`
    Then it exits with 0
    And the agent's turns were 1:red 1:green 1:red 1:green

  Scenario: A plugin's program needs consent, and again when its line changes
    Given the file `.loop/plugins/house/commands.json` holds `{"commands": [{"name": "again", "run": ["sh", "-c", "cat > asked"]}]}`
    When I run `loop send 1 /again`
    Then it exits with 2
    And it says `# answers /again`
    And the files in `.loop/plugins/house` are `commands.json` and `plugin.json`
    When I run `loop send 1 /again --yes && loop send 1 /again`
    Then it exits with 0
    And the file `.loop/plugins/house/asked` has the JSON of example 3 of plugins.md, from whichever sender
    When I replace `asked` with `other` in `.loop/plugins/house/commands.json`
    And I run `loop send 1 /again`
    Then it exits with 2
    When I run `loop run`
    Then it exits with 2
    And it says `cat > other'  # answers /again, in ".loop/plugins/house"`

  Scenario: A live run has a plugin of the user's answer, and goes on when that fails
    Given the file `../config/loop/plugins/mine/plugin.json` holds `{"vendor": "mine"}`
    And the file `../config/loop/plugins/mine/commands.json` holds:
      """
      {"commands": [
        {"name": "again", "run": ["true"]},
        {"name": "hang", "run": ["sleep", "600"], "timeout_seconds": 0.2},
        {"name": "Bad"}
      ]}
      """
    And in green of task 1 the agent stalls
    When I start `loop run --yes` and it stalls
    And I run `loop send 1 /hang`
    Then it exits with 1
    And it says:
      """
      mine/commands.json:2: this command is skipped:
      mine/commands.json:4: this command is skipped:
      /hang failed: the plugin mine: timed out after 200ms
      """
    When I replace `"again"` with `"skip", "before": true` in `../config/loop/plugins/mine/commands.json`
    And I run `loop skip 1`
    Then it exits with 2
    And it says `the live run has not taken in`
    When I release it
    Then it exits with 0

  Scenario: An interrupted run ends a plugin's program, and the next asks it again
    Given the file `.loop/plugins/house/commands.json` holds `{"commands": [{"name": "slow", "run": ["sh", "-c", "mkdir once && exec sleep 600; echo second"], "timeout_seconds": 30}]}`
    And in green of task 1 the agent stalls
    When I start `loop run --yes` and it stalls
    And I start `loop send 1 /slow` in the background
    And I wait for `.loop/plugins/house/once`
    And I terminate it
    And I interrupt it
    Then it exits with 130
    When I run `loop run`
    Then it exits with 0
    And it says `second`

  Scenario: A plugin's pack has its vendor, starts only when granted, and gets only the keys that it lists
    Given the built-in agent, with a stand-in for openai-chat
    And the file `.loop/plugins/house/tracker-mcp` holds:
      """
      #!/bin/sh
      echo "$TRACKER_TOKEN/$DATABASE_URL/$STAND_IN_API_KEY" > given
      git init -q; echo 'A ticket.' > ticket; exec loop mcp --config /dev/null
      """
    And I write `---\nuses: [acme/tracker]\n---` to the prompts
    And the model answers:
      """
      tracker_fs_read {"path": "ticket"}
      fs_write {"path": "tests/1.sh", "content": "test -f 1\n"}
      goal_update {"status": "done"}
      stop
      fs_write {"path": "1", "content": "made\n"}
      goal_update {"status": "done"}
      stop
      """
    When I run `loop tools && loop run --yes`
    Then it exits with 2
    And it says:
      """
      tracker, by acme: Our tickets
      the pack tracker is not granted
      """
    When I write `grants: [default, tracker]` to the settings
    And I run `loop mcp < /dev/null`
    Then it exits with 2
    And it says `TRACKER_TOKEN=… ./tracker-mcp  # the pack acme/tracker`
    And the files in `.loop/plugins/house` are `commands.json`, `plugin.json` and `tracker-mcp`
    When I run `loop doctor --yes`
    Then it exits with 1
    And it says `the pack tracker: cannot run`
    When I make `.loop/plugins/house/tracker-mcp` executable
    And I run `TRACKER_TOKEN=listed DATABASE_URL=unlisted loop run --yes && loop logs 1`
    Then it exits with 0
    And it says `→ tracker/fs_read (acme) {"path":"ticket"}`
    And request 2 says `A ticket.`
    And the file `.loop/plugins/house/given` reads `listed//`
