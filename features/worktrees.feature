Feature: Worktrees that work
  A run works in a repository as people really have it.

  Background:
    Given a project whose one task is to write src/app

  Scenario: Detected set-up is shown, and left out if it fails and the suite does not need it
    Given I have run `mkdir web; touch web/pyproject.toml web/uv.lock; git add web; git commit -qm web`
    When I run `loop run --yes`
    Then it says:
      """
      setup cd web && uv sync --frozen
      the suite runs without it, so it is left out
      """
    And it lands as `red-green`, with the exceptions ``

  Scenario: Detected set-up that the suite needs stops the run, unless the settings say that there is none
    Given I have run `touch pyproject.toml uv.lock; git add *.*; git commit -qm uv; echo 'test: {suite: test -d .venv}' > loop.yaml`
    When I run `loop run --yes`
    Then it exits with 2
    And it says `no agent was started: the set-up command`
    And the agent's turns were none
    Given the settings say `test: {suite: "true", setup: []}`
    Then `loop run --yes 2>&1 | grep -c uv || true` prints `0`

  Scenario: Ignored files are copied into every worktree, and into no commit
    Given I have run `echo .env > .gitignore; git add .gitignore; git commit -qm ignore; echo secret > .env`
    And the settings say `{worktrees: {copy: [.env]}, test: {setup: test -f .env, suite: grep secret .env}}`
    And in green of task 1 the agent also runs `grep secret .env; rm .gitignore; git add -f .env`
    When I run `loop run --yes; loop audit --yes`
    Then it exits with 0
    And `git log --all --oneline -- .env` prints ``

  Scenario: A worktree that a person takes has the copied files
    Given I have run `echo .env > .gitignore; cp .gitignore .worktreeinclude; echo secret > .env; loop take 1`
    Then `find "$XDG_CACHE_HOME" -name .env -exec cat {} +` prints `secret`

  Scenario: An ignored file that an agent wrote helps no test
    Given in green of task 1 the agent also runs `echo src > .gitignore`
    When I run `loop run --yes`
    Then nothing lands, because `exits with status 2`

  Scenario: An edit inside a submodule goes back to the agent, and helps no test
    Given I have run:
      """
      git clone -q . ../lib; git -c protocol.file.allow=always submodule -q add ../lib lib; git commit -qm lib; rm -rf ../lib
      echo 'test: {suite: test -f lib/NOTES.md}' > loop.yaml
      """
    And in green of task 1 the agent runs:
      """
      mkdir -p src
      if [ $LOOP_ATTEMPT = 1 ]; then echo works > lib/app; ln -s ../lib/app src/app; else rm src/app; mv lib/app src/app; fi
      """
    When I run `loop run --yes; loop audit --yes`
    Then it exits with 0
    And the agent's turns were 1:red 1:green 1:green
    And the last prompt of task 1 says:
      """
      it changes files inside a submodule
      lib/app
      """
    And `git diff --name-only loop/calc^ loop/calc` prints `docs/specs/calc/tasks.md src/app tests/app.sh`

  Scenario: A run starts from a linked worktree that is sparse and converts line ends
    Given I have run:
      """
      echo '*.sh eol=lf' > .gitattributes; git add -A; git commit -qm spec
      git config core.autocrlf true; git config core.safecrlf true
      git worktree add -qb linked "../linked one"; cd "../linked one"; git sparse-checkout set --cone --sparse-index docs
      """
    And in green of task 1 the agent also runs `grep -q "$(printf '\r')" same/same.go; printf 'more\r\n' >> NOTES.md`
    When I run `cd "../linked one"; loop run --yes`
    Then it exits with 0
    And `git diff --numstat main loop/calc` prints `1 0 NOTES.md 1 1 docs/specs/calc/tasks.md 1 0 src/app 1 0 tests/app.sh`
    And `git show loop/calc:NOTES.md | wc -c; cd "../linked one"; git status --porcelain; ls -d */` prints `13 docs/`

  Scenario: The hook sees the task's change staged, and its failure goes back to the agent
    Given the program `.git/hooks/pre-commit` holds:
      """
      cd "${0%/*}/../.."
      git diff --cached --name-only >> "$SCRATCH/staged"
      git stash clear; git branch -q made-by-hook
      ! git diff --cached | grep TODO
      """
    And I have run `echo mine >> NOTES.md; git stash -q`
    And in green of task 1 the agent also runs `echo 'TODO: tidy' >> src/app`
    And in fix of task 1 the agent runs `echo works > src/app`
    When I run `loop run --yes`
    Then it says `hook .git/hooks/pre-commit`
    And it lands as `red-green`, with the exceptions ``
    And the last prompt of task 1 says:
      """
      the pre-commit hook fails
      +TODO: tidy
      """
    And `cat ../staged` prints `src/app tests/app.sh src/app tests/app.sh`
    And `git stash list | wc -l; git branch --list 'made*'; git diff HEAD` prints `1`

  Scenario Outline: What a hook formats lands, tested and with its proof
    Given the program `.git/hooks/pre-commit` holds:
      """
      for f in $(git diff --cached --name-only); do
        grep -q formatted $f || { echo '# formatted' >> $f; <then>; }
      done
      echo unrelated >> NOTES.md
      exit ${status:-0}
      """
    When I run `loop run --yes`
    Then it lands as `red-green`, with the exceptions ``
    And the agent's turns were 1:red 1:green
    And `git grep -l -e formatted -e unrelated loop/calc` prints `loop/calc:src/app loop/calc:tests/app.sh`

    Examples:
      | then       |
      | status=1   |
      | git add $f |

  Scenario Outline: What a hook breaks does not land
    Given the program `.git/hooks/pre-commit` holds `[ ! -f src/app ] || <rewrite>`
    When I run `loop run --yes`
    Then nothing lands, because `<reason>`

    Examples:
      | rewrite                  | reason                                     |
      | echo broken > src/app    | as the pre-commit hook rewrites it         |
      | echo true > tests/app.sh | must fail without the change, and they pass |

  Scenario Outline: An agent cannot get round the hook by editing it
    Given the program `scripts/lint` holds `! git diff --cached | grep -q '^+works'`
    And the program `.githooks/pre-commit` holds `scripts/lint`
    And I have run `git add scripts .githooks; git commit -qm hook; <installation>`
    And in green of task 1 the agent also runs `<edit>`
    When I run `loop run --yes`
    Then nothing lands, and the reviewer was asked about `without the change, the pre-commit hook fails`

    Examples:
      | installation                                | edit                             |
      | git config core.hooksPath .githooks         | rm -rf .githooks                 |
      | git config core.hooksPath "$PWD/.githooks"  | echo true > scripts/lint         |
      | ln -s ../../.githooks/pre-commit .git/hooks | echo true > .githooks/pre-commit |

  Scenario: A change to the hook needs approval
    Given the program `.githooks/pre-commit` holds `true`
    And I have run `git add .githooks; git commit -qm hook; git config core.hooksPath .githooks`
    And in green of task 1 the agent also runs `echo 'exit 0' >> .githooks/pre-commit`
    When I run `loop run --yes`
    Then nothing lands, and the reviewer was asked about `it is part of the pre-commit hook`

  Scenario Outline: Once a change to the hook is approved, the task's version runs
    Given the program `.githooks/pre-commit` holds `test ! -f src/app`
    And I have run `git add .githooks; git commit -qm hook; git config core.hooksPath .githooks`
    And in green of task 1 the agent also runs `<edit>`
    And in review of task 1 the agent runs `echo '{"approve": true, "findings": []}' > "$LOOP_VERDICT"`
    When I run `loop run --yes`
    Then it exits with 0
    And the agent's turns were 1:red 1:green 1:review

    Examples:
      | edit                                          |
      | echo 'test -f src/app' > .githooks/pre-commit |
      | rm -r .githooks                               |

  Scenario: A program that the hook misses goes back to the agent, until the same one is missed twice
    Given the program `.git/hooks/pre-commit` holds `git grep -h --cached ^ -- "*.lint" | sh`
    And the settings say `{attempts: 3, test: {suite: "true"}}`
    And in green of task 1 the agent also runs `echo ecoh > app.lint`
    And in fix of task 1 the agent runs `echo "no-such-linter $LOOP_ATTEMPT" > app.lint`
    When I run `loop run --yes`
    Then it says `it needs a program that is missing`
    And the agent's turns were 1:red 1:green 1:fix 1:fix

  Scenario Outline: A hook that cannot run stops the run, until it is turned off
    Given <hook>
    When I run `loop run --yes`
    Then it exits with 2
    And it says:
      """
      <why>
      "hooks: false"
      """
    And the agent's turns were none
    Given the settings say `{worktrees: {hooks: false}, test: {suite: "true"}}`
    When I run `loop run --yes`
    Then it exits with 0

    Examples:
      | hook                                                                                 | why                               |
      | the program `.git/hooks/pre-commit` holds `no-such-linter`                           | needs a program that is missing   |
      | the program `.git/hooks/pre-commit` holds `test -f generated`                        | fails with nothing staged         |
      | I have run `mkdir .husky; touch .husky/pre-commit; git config core.hooksPath .husky/_` | a fresh worktree does not have it |

  Scenario: A signer that does not work is found before any agent is paid
    Given I have run `git add -A; git commit -qm spec; git config commit.gpgsign true; git config gpg.program no-such-signer`
    When I run `loop run --yes`
    Then it exits with 2
    And it says `cannot make a signed commit`
    And the agent's turns were none

  Scenario: Set-up, tests and the hook have the slot's folder and ports, and only the first two have the tests' keys
    Given the program `../tell` holds `test -d "$TMPDIR" && echo "$1:${LOOP_PORT:+port}:$DB_API_KEY:$OTHER_API_KEY$PASS" >> "$SCRATCH/told"`
    And the program `.git/hooks/pre-commit` holds `"$SCRATCH/tell" hook`
    And the settings say:
      """
      agents: {other: {command: [other], keys: [PASS]}}
      test: {keys: [DB_API_KEY], setup: '"$SCRATCH/tell" setup', suite: '"$SCRATCH/tell" suite'}
      """
    And the testing plan
      | id | type | where                   |
      | T1 | Unit | `sh "$SCRATCH/tell" row` |
    When I run `export DB_API_KEY=db OTHER_API_KEY=other; loop run --yes --only 1; export PASS=word; loop audit --yes; loop verify --yes`
    Then it exits with 0
    And `sort -u ../told` prints `hook:port:: row::db: setup:port:db: suite:port:db:`
