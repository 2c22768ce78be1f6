Feature: Secrets
  A secret reaches only those who need it, is masked in all that loop keeps or sends, and never lands.

  Background:
    Given 1 part to build
    And the file `../secrets` holds:
      """
      DATABASE_URL=postgres://app:sesame-0db@db.invalid/shop
      NPM_TOKEN=sesame-1npm
      AWS_SECRET_ACCESS_KEY=sesame-2aws
      CHAT_WEBHOOK=https://chat.invalid/post/sesame-3hook
      HTTPS_PROXY=http://me:sesame-4proxy@proxy.invalid
      POSTGRES_PASSWORD=postgres
      """
    And the file `../seen.sh` holds `export -p | grep -e sesame- -e POSTGRES_ | cut -d= -f1 | cut -c8- | sort > "$SCRATCH/seen-by-$1"`

  Scenario: An agent gets the secrets that are listed and those that installs need, and tests get them all
    Given the settings say:
      """
      agents:
        scripted: {command: [sh, -c, 'sh "$SCRATCH/agent.sh"'], secrets: [DATABASE_URL]}
      test: {suite: 'sh "$SCRATCH/seen.sh" suite', setup: 'sh "$SCRATCH/seen.sh" setup'}
      """
    And my environment has the variables in `../secrets`
    When I run `loop run --yes`
    Then it exits with 0
    And it says:
      """
      DATABASE_URL=… for scripted and its commands
      HTTPS_PROXY=… for installs
      """
    And the variables of the last turn include `DATABASE_URL`, `HTTPS_PROXY` and `POSTGRES_PASSWORD`
    And the variables of the last turn do not include `NPM_TOKEN`, `AWS_SECRET_ACCESS_KEY` or `CHAT_WEBHOOK`
    And the file `../seen-by-suite` reads `AWS_SECRET_ACCESS_KEY CHAT_WEBHOOK DATABASE_URL HTTPS_PROXY NPM_TOKEN POSTGRES_PASSWORD`
    And the file `../seen-by-setup` is the same as the file `../seen-by-suite`

  Scenario: No value is kept or sent, even in the name of a test
    Given the file `suite.sh` holds:
      """
      echo "cannot reach $DATABASE_URL with $NPM_TOKEN, nor as ${DATABASE_URL#*app:}"; cat .env
      echo "<testsuite><testcase name='t[$DATABASE_URL]'>$(test -f 1 || echo '<failure/>')</testcase></testsuite>" > "$LOOP_JUNIT"
      test -f 1
      """
    And I write `.env` to `.gitignore`, then commit `suite.sh` and `.gitignore`
    And the file `.env` holds `MAIL_PASSWORD=sesame-5mail`
    And the settings say `{worktrees: {copy: [.env]}, notify: 'cat >> "$SCRATCH/notified"; : https://hooks.chat.invalid/sesame-6spelt'}`
    And in red of task 1 the agent writes `sh suite.sh` to `tests/1.sh`
    And in green of task 1 the agent prints `.env`
    And in the first green of task 1 the agent also deletes `1`
    And my environment has the variables in `../secrets`
    When I run `loop run --yes && loop audit --yes && loop status --format json && loop logs 1`
    Then it exits with 0
    And the last prompt of task 1 says `cannot reach [redacted] with [redacted], nor as [redacted]@db.invalid`
    And the last commit has the trailers
      | Loop-Passed | junit::t[[redacted]] |
    And `sesame-` is in no output, prompt, commit or record
    And the file `../notified` does not say `sesame-`

  Scenario: A command that spells out a secret is recorded without it, and still replays
    Given the settings say `test: {suite: "sh \"$SCRATCH/db.sh\" 'postgres://app:sesame-7spelt@db.invalid/x'"}`
    And the file `../db.sh` holds `test "$1" = postgres://app:sesame-7spelt@db.invalid/x && echo run >> "$SCRATCH/runs"`
    And the file `docs/specs/calc/tasks.md` holds `- [ ] 1. Write the README`
    And in every turn the agent writes `# calc` to `README.md`
    When I have run `loop run --yes`
    And I delete `../runs`
    And I run `loop audit --yes`
    Then it exits with 0
    And the file `../runs` reads `run`
    And the message of the last commit says `Loop-Suite: sh "$SCRATCH/db.sh" 'postgres://app:__loop_secret_` once
    And `sesame-` is in no output, prompt, commit or record

  Scenario Outline: Work that has a secret goes back to its agent, and no commit ever has the value
    Given in the first <phase> of task 1 the agent <leaks>
    And in <phase> of task 1 the agent <mends>
    And my environment has the variables in `../secrets`
    When I run `loop run --yes`
    Then it exits with 0
    And it says `a secret never lands, and <place> has the value of <name>`
    And the agent's turns were <turns>
    And all of history does not say `sesame-`
    And the branch's history does not say `__loop_secret`

    Examples:
      | phase | leaks                                               | mends          | place                                 | name         | turns                 |
      | red   | adds `# sesame-0db` to `tests/1.sh`                 | does nothing   | tests/1.sh                            | DATABASE_URL | 1:red 1:red 1:green   |
      | green | writes `\\0sesame-1npm` to `dump`, then pleads `ok` | deletes `dump` | dump                                  | NPM_TOKEN    | 1:red 1:green 1:green |
      | green | creates `sesame-1npm`                               | deletes `__l*` | the name of __loop_secret_NPM_TOKEN__ | NPM_TOKEN    | 1:red 1:green 1:green |

  Scenario: A value that is common, or that the base has, lands
    Given I write `sesame-0db` to `old.txt`, then commit `old.txt`
    And in green of task 1 the agent writes `{POSTGRES_PASSWORD} {DATABASE_URL}` to `compose.txt`
    And my environment has the variables in `../secrets`
    When I run `loop run --yes`
    Then `compose.txt` on the branch reads `postgres postgres://app:sesame-0db@db.invalid/shop`

  Scenario: What the hook adds does not land either
    Given the program `.git/hooks/pre-commit` holds `test ! -f 1 || echo "$NPM_TOKEN" > 1`
    And my environment has the variables in `../secrets`
    When I run `loop run --yes`
    Then it exits with 1
    And it says `1 has the value of NPM_TOKEN`
    And the branch's history does not say `sesame-`

  Scenario: Hidden tests that have a secret are written again
    Given the settings say `{hidden_tests: true, test: {suite: 'for t in tests/*.sh; do test ! -f $t || sh $t || exit 1; done'}}`
    And in hidden of task 1 the agent deletes `1`, then writes `test -f 1` to `tests/more_test.sh`
    And in the first hidden of task 1 the agent also adds `# sesame-1npm` to `tests/more_test.sh`
    And my environment has the variables in `../secrets`
    When I run `loop run --yes`
    Then the agent's turns were 1:red 1:hidden 1:hidden 1:green
    And the branch's history does not say `sesame-`

  Scenario: A person's work is held to the same rule, and stays in their worktree
    Given my environment has the variables in `../secrets`
    And I am in the worktree that I take for task 1
    And I write `sesame-1npm` to `mine.txt`
    And I am back in the project
    And in red of task 1 the agent deletes `mine.txt`
    When I run `loop retry 1 && loop run --yes`
    Then it says `mine.txt has the value of NPM_TOKEN`
    And the file `mine.txt` in the worktree that I took reads `sesame-1npm`
    And the branch's history does not say `sesame-`

  Scenario: Tests that were frozen before a value became a secret are written again
    Given in the first red of task 1 the agent adds `# sesame-1npm` to `tests/1.sh`
    And in the first green of task 1 the agent asks `Go on?`
    When I run `loop run --yes`
    And my environment has the variables in `../secrets`
    And I run `loop send 1 yes && loop run --yes`
    Then it exits with 0
    And the agent's turns were 1:red 1:green 1:green 1:red 1:green
    And the branch's history does not say `sesame-`

  Scenario: A spec that has a secret is not committed
    Given I add `  - Log in with sesame-1npm` to the task list
    And my environment has the variables in `../secrets`
    When I run `loop run --yes`
    Then it exits with 2
    And it says `docs/specs/calc/tasks.md has the value of NPM_TOKEN`
    And the branches are `main`

  Scenario: A spec that git ignores may have a secret in a task's test
    Given I write `docs` to `.gitignore`, then commit `.gitignore`
    And the tasks
      | id | title                       | after | test                        |
      | 1  | Add part 1 with sesame-1npm | none  | `sh tests/1.sh sesame-1npm` |
    And in red of task 1 the agent writes `test "$1" = "$NPM_TOKEN" && test -f 1` to `tests/1.sh`
    And my environment has the variables in `../secrets`
    When I run `loop run --yes && loop audit --yes`
    Then it exits with 0
    When I run `loop plan && loop plan --format json && loop status --format json && loop status`
    Then it says `1 of 1 task landed`
    And `sesame-` is in no output, prompt, commit or record

  Scenario: A branch that has a secret is not pushed
    Given the project is on a stand-in for GitHub
    And in green of task 1 the agent writes `sesame-1npm` to `1`
    When I run:
      """
      loop run --yes
      NPM_TOKEN=sesame-1npm loop pr --yes
      """
    Then it says `nothing was pushed, because the commits of loop/calc hold a secret: 1 has the value of NPM_TOKEN`
    And the branches on the forge are `main`

  Scenario: The built-in agent sends no value to its model, and its programs get only what is listed
    Given the built-in agent, with a stand-in for anthropic
    And I replace `keys: [` with `secrets: [DATABASE_URL], keys: [` in my own settings
    And I write `.env\nAGENTS.md` to `.gitignore`
    And the file `.env` holds `MAIL_PASSWORD=sesame-5mail`
    And the file `AGENTS.md` holds `Publish with sesame-1npm.`
    And the settings say `{worktrees: {copy: [.env]}, tools: {process: {profiles: {seen: 'sh "$LOOP_SEEN" agent; cat .env'}, env: [LOOP_SEEN, SCRATCH]}}}`
    And the model answers:
      """
      process_test {"profile": "seen"}
      goal_update {"status": "blocked", "reason": "enough"}
      stop
      """
    And my environment has the variables in `../secrets`
    When I run `LOOP_SEEN="$SCRATCH/seen.sh" loop run --yes`
    Then request 1 says `Publish with`
    And request 2 says `MAIL_PASSWORD=[redacted]`
    And request 2 does not say `sesame-`
    And the file `../seen-by-agent` reads `DATABASE_URL HTTPS_PROXY`

  Scenario: A draft's agent gets no secret, and its documents have none
    Given in draft of task more the agent writes `Use sesame-1npm.` to `docs/specs/more/design.md`
    And my environment has the variables in `../secrets`
    When I run `loop draft --yes --name more 'Add more parts'`
    Then it says `HTTPS_PROXY=… for installs`
    And the variables of the last turn include `HTTPS_PROXY` and `POSTGRES_PASSWORD`
    And the variables of the last turn do not include `DATABASE_URL`, `NPM_TOKEN`, `AWS_SECRET_ACCESS_KEY` or `CHAT_WEBHOOK`
    And the file `docs/specs/more/design.md` reads `Use [redacted].`
