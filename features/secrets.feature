Feature: Secrets
  A secret reaches only those who need it, is masked in all that loop keeps or sends, and never lands.

  Background:
    Given 1 part to build
    And the file `../secrets.sh` holds:
      """
      export DATABASE_URL=postgres://app:sesame-0db@db.invalid/shop NPM_TOKEN=sesame-1npm AWS_SECRET_ACCESS_KEY=sesame-2aws
      export CHAT_WEBHOOK=https://chat.invalid/post/sesame-3hook HTTPS_PROXY=http://me:sesame-4proxy@proxy.invalid POSTGRES_PASSWORD=postgres
      """
    And the file `../seen.sh` holds `export -p | grep -e sesame- -e POSTGRES_ | cut -d= -f1 | cut -c8- | sort > "$SCRATCH/seen-by-$1"`

  Scenario: An agent gets the secrets that are listed and those that installs need, and tests get them all
    Given the settings say:
      """
      agents:
        scripted: {command: [sh, -c, 'sh "$SCRATCH/agent.sh"'], secrets: [DATABASE_URL]}
      test: {suite: 'sh "$SCRATCH/seen.sh" suite', setup: 'sh "$SCRATCH/seen.sh" setup'}
      """
    And in green of task 1 the agent runs `sh "$SCRATCH/seen.sh" agent`
    When I run `. ../secrets.sh; loop run --yes`
    Then it exits with 0
    And it says:
      """
      DATABASE_URL=… for scripted and its commands
      HTTPS_PROXY=… for installs
      """
    And `cat ../seen-by-agent` prints `DATABASE_URL HTTPS_PROXY POSTGRES_PASSWORD`
    And `cmp ../seen-by-suite ../seen-by-setup && grep -c . ../seen-by-suite` prints `6`

  Scenario: No value is kept or sent, even in the name of a test
    Given the file `suite.sh` holds:
      """
      echo "cannot reach $DATABASE_URL with $NPM_TOKEN, nor as ${DATABASE_URL#*app:}"; cat .env
      echo "<testsuite><testcase name='t[$DATABASE_URL]'>$(test -f 1 || echo '<failure/>')</testcase></testsuite>" > "$LOOP_JUNIT"
      test -f 1
      """
    And I have run `echo .env > .gitignore; git add suite.sh .gitignore; git commit -qm suite`
    And the file `.env` holds `MAIL_PASSWORD=sesame-5mail`
    And the settings say `{worktrees: {copy: [.env]}, notify: 'cat >> "$SCRATCH/notified"; : https://hooks.chat.invalid/sesame-6spelt'}`
    And in red of task 1 the agent runs `echo 'sh suite.sh' > tests/1.sh`
    And in green of task 1 the agent runs `cat .env; ! once first || rm 1`
    When I run `. ../secrets.sh; (loop run --yes && loop audit --yes && loop status --format json && loop logs 1 && git log -p -m loop/calc) > ../said 2>&1`
    Then it exits with 0
    And the last prompt of task 1 says `cannot reach [redacted] with [redacted], nor as [redacted]@db.invalid`
    And `git log loop/calc | grep -c 'Loop-Passed: .*t\[\[redacted\]\]'` prints `1`
    And `grep -rl sesame- ../said ../prompt-1 ../notified .git || true` prints ``

  Scenario: A command that spells out a secret is recorded without it, and still replays
    Given the settings say `test: {suite: "sh \"$SCRATCH/db.sh\" 'postgres://app:sesame-7spelt@db.invalid/x'"}`
    And the file `../db.sh` holds `test "$1" = postgres://app:sesame-7spelt@db.invalid/x && echo run >> "$SCRATCH/runs"`
    And the file `docs/specs/calc/tasks.md` holds `- [ ] 1. Write the README`
    And in every turn the agent runs `echo '# calc' > README.md`
    When I run `loop run --yes > ../said 2>&1 && rm ../runs && loop audit --yes >> ../said 2>&1 && git log loop/calc >> ../said`
    Then it exits with 0
    And `cat ../runs; grep -c 'Loop-Suite: .*app:__loop_secret_' ../said` prints `run 1`
    And `grep -rl sesame- ../said ../prompt-1 .git || true` prints ``

  Scenario Outline: Work that has a secret goes back to its agent, and no commit ever has the value
    Given in <phase> of task 1 the agent runs `if once first; then <leak>; else <mend>; fi`
    When I run `. ../secrets.sh; loop run --yes`
    Then it exits with 0
    And it says `a secret never lands, and <place> has the value of <name>`
    And the agent's turns were <turns>
    And `git log --all -p -m --text | grep -ac sesame- || true` prints `0`
    And `git log -p -m loop/calc | grep -c __loop_secret || true` prints `0`

    Examples:
      | phase | leak                                     | mend    | place                                 | name         | turns                 |
      | red   | echo '# sesame-0db' >> tests/1.sh        | true    | tests/1.sh                            | DATABASE_URL | 1:red 1:red 1:green   |
      | green | printf '\\0sesame-1npm' > dump; plead ok | rm dump | dump                                  | NPM_TOKEN    | 1:red 1:green 1:green |
      | green | touch sesame-1npm                        | rm __l* | the name of __loop_secret_NPM_TOKEN__ | NPM_TOKEN    | 1:red 1:green 1:green |

  Scenario: A value that is common, or that the base has, lands
    Given I have run `echo sesame-0db > old.txt; git add old.txt; git commit -qm old`
    And in green of task 1 the agent runs `echo "$POSTGRES_PASSWORD $DATABASE_URL" > compose.txt`
    When I run `. ../secrets.sh; loop run --yes`
    Then `git show loop/calc:compose.txt` prints `postgres postgres://app:sesame-0db@db.invalid/shop`

  Scenario: What the hook adds does not land either
    Given the program `.git/hooks/pre-commit` holds `test ! -f 1 || echo "$NPM_TOKEN" > 1`
    When I run `. ../secrets.sh; loop run --yes`
    Then it exits with 1
    And it says `1 has the value of NPM_TOKEN`
    And `git log -p -m loop/calc | grep -c sesame- || true` prints `0`

  Scenario: Hidden tests that have a secret are written again
    Given the settings say `{hidden_tests: true, test: {suite: 'for t in tests/*.sh; do test ! -f $t || sh $t || exit 1; done'}}`
    And in every turn the agent runs `test $LOOP_PHASE = hidden || part`
    And in hidden of task 1 the agent runs `echo 'test -f 1' > tests/more_test.sh; ! once first || echo '# sesame-1npm' >> tests/more_test.sh`
    When I run `. ../secrets.sh; loop run --yes`
    Then the agent's turns were 1:red 1:hidden 1:hidden 1:green
    And `git log -p -m loop/calc | grep -c sesame- || true` prints `0`

  Scenario: A person's work is held to the same rule, and stays in their worktree
    Given I have run `. ../secrets.sh; cd "$(loop take 1)"; pwd > "$SCRATCH/taken"; echo $NPM_TOKEN > mine.txt`
    And in red of task 1 the agent runs `rm mine.txt`
    When I run `. ../secrets.sh; loop retry 1; loop run --yes`
    Then it says `mine.txt has the value of NPM_TOKEN`
    And `cat "$(cat ../taken)/mine.txt"; git log -p -m loop/calc | grep -c sesame- || true` prints `sesame-1npm 0`

  Scenario: Tests that were frozen before a value became a secret are written again
    Given in red of task 1 the agent runs `! once first || echo '# sesame-1npm' >> tests/1.sh`
    And in green of task 1 the agent runs `! once asked || echo 'Go on?' > "$LOOP_QUESTION"`
    When I run `loop run --yes || true; . ../secrets.sh; loop send 1 yes; loop run --yes`
    Then it exits with 0
    And the agent's turns were 1:red 1:green 1:green 1:red 1:green
    And `git log -p -m loop/calc | grep -c sesame- || true` prints `0`

  Scenario: A spec that has a secret is not committed
    Given I have run `echo '  - Log in with sesame-1npm' >> docs/specs/calc/tasks.md`
    When I run `. ../secrets.sh; loop run --yes`
    Then it exits with 2
    And it says `docs/specs/calc/tasks.md has the value of NPM_TOKEN`
    And `git branch --list 'loop/*'` prints ``

  Scenario: A spec that git ignores may have a secret in a task's test
    Given I have run `echo docs > .gitignore; git add .gitignore; git commit -qm ignore; edit docs/specs/calc/tasks.md 's|sh tests/1.sh|& sesame-1npm|'`
    And I have run `edit docs/specs/calc/tasks.md 's|^- . . 1\. .*|& with sesame-1npm|'`
    And in red of task 1 the agent runs `echo 'test "$1" = "$NPM_TOKEN" && test -f 1' > tests/1.sh`
    When I run `. ../secrets.sh; loop run --yes > ../said 2>&1 && loop audit --yes >> ../said 2>&1 && git log -p -m loop/calc >> ../said`
    Then it exits with 0
    When I run `. ../secrets.sh; { loop plan; loop plan --format json; loop status; loop status --format json; } >> ../said 2>&1; loop status`
    Then it says `1 of 1 task landed`
    And `grep -rl sesame- ../said ../prompt-1 .git || true` prints ``

  Scenario: A branch that has a secret is not pushed
    Given the project is on a stand-in for GitHub
    And in green of task 1 the agent runs `echo sesame-1npm > 1`
    When I run `loop run --yes; NPM_TOKEN=sesame-1npm loop pr --yes`
    Then it says `nothing was pushed, because the commits of loop/calc hold a secret: 1 has the value of NPM_TOKEN`
    And `git ls-remote origin 'refs/heads/loop/*'` prints ``

  Scenario: The built-in agent sends no value to its model, and its programs get only what is listed
    Given the built-in agent, with a stand-in for anthropic
    And I have run `edit ../config/loop/config.yaml 's/keys: \[/secrets: [DATABASE_URL], &/'; printf '.env\nAGENTS.md\n' > .gitignore`
    And the file `.env` holds `MAIL_PASSWORD=sesame-5mail`
    And the file `AGENTS.md` holds `Publish with sesame-1npm.`
    And the settings say `{worktrees: {copy: [.env]}, tools: {process: {profiles: {seen: 'sh "$LOOP_SEEN" agent; cat .env'}, env: [LOOP_SEEN, SCRATCH]}}}`
    And the model answers:
      """
      process_test {"profile": "seen"}
      goal_update {"status": "blocked", "reason": "enough"}
      stop
      """
    When I run `. ../secrets.sh; LOOP_SEEN="$SCRATCH/seen.sh" loop run --yes`
    Then request 1 has `Publish with`
    And request 2 has `MAIL_PASSWORD=[redacted]`
    And request 2 lacks `sesame-`
    And `cat ../seen-by-agent` prints `DATABASE_URL HTTPS_PROXY`

  Scenario: A draft's agent gets no secret, and its documents have none
    Given in draft of task more the agent runs `sh "$SCRATCH/seen.sh" agent; mkdir -p docs/specs/more; echo 'Use sesame-1npm.' > docs/specs/more/design.md`
    When I run `. ../secrets.sh; loop draft --yes --name more 'Add more parts'`
    Then it says `HTTPS_PROXY=… for installs`
    And `cat ../seen-by-agent docs/specs/more/design.md` prints `HTTPS_PROXY POSTGRES_PASSWORD Use [redacted].`
