Feature: Worktrees that work
  A run works in a repository as people really have it.

  Background:
    Given a shell project whose one task is to write src/app

  Scenario: Detected set-up is shown, and left out if it fails and the suite does not need it
    Given I create `web/pyproject.toml` and `web/uv.lock`, then commit `web`
    When I run `loop run --yes`
    Then it says:
      """
      setup cd web && uv sync --frozen
      the suite runs without it, so it is left out
      """
    And it lands as `red-green`

  Scenario: Detected set-up that the suite needs stops the run, unless the settings say that there is none
    Given I create `pyproject.toml` and `uv.lock`
    And I have run `git add *.* && git commit -qm uv`
    And I write `test: {suite: test -d .venv}` to the settings
    When I run `loop run --yes`
    Then it exits with 2
    And it says `no agent was started: the set-up command`
    And the agent's turns were none
    Given the settings say `test: {suite: "true", setup: []}`
    Then `loop run --yes` does not say `uv`

  Scenario: Ignored files are copied into every worktree, and into no commit
    Given I write `.env` to `.gitignore`, then commit `.gitignore`, then write `secret` to `.env`
    And the settings say `{worktrees: {copy: [.env]}, test: {setup: test -f .env, suite: grep secret .env}}`
    And in green of task 1 the agent also finds `secret` in `.env`, then deletes `.gitignore`, then runs `git add -f .env`
    When I run `loop run --yes && loop audit --yes`
    Then it exits with 0
    And the files in all of history do not include `.env`

  Scenario: A worktree that a person takes has the copied files
    Given I write `.env` to `.gitignore`, then write `.env` to `.worktreeinclude`, then write `secret` to `.env`
    When I run `loop take 1`
    Then `.env` in the cache reads `secret`

  Scenario: An ignored file that an agent wrote helps no test
    Given in green of task 1 the agent also writes `src` to `.gitignore`
    When I run `loop run --yes`
    Then nothing lands, because `exits with status 2`

  Scenario: An edit inside a submodule goes back to the agent, and helps no test
    Given I have run:
      """
      git clone -q . ../lib; git -c protocol.file.allow=always submodule -q add ../lib lib; git commit -qm lib; rm -rf ../lib
      echo 'test: {suite: test -f lib/NOTES.md}' > loop.yaml
      """
    And in the first green of task 1 the agent writes `works` to `lib/app`, then links `src/app` to `../lib/app`
    And in green of task 1 the agent deletes `src/app`, then moves `lib/app` to `src/app`
    When I run `loop run --yes && loop audit --yes`
    Then it exits with 0
    And the agent's turns were 1:red 1:green 1:green
    And the last prompt of task 1 says:
      """
      it changes files inside a submodule
      lib/app
      """
    And the files changed by the last commit are `docs/specs/calc/tasks.md`, `src/app` and `tests/app.sh`

  Scenario: A run starts from a linked worktree that is sparse and converts line ends
    Given I write `*.sh eol=lf` to `.gitattributes`, then write `old` to `same/old.txt`, then commit everything
    And I have run:
      """
      git config core.autocrlf true
      git config core.safecrlf true
      git worktree add -qb linked "../linked one"
      """
    And I am in the folder `../linked one`
    And I have run `git sparse-checkout set --cone --sparse-index docs`
    And in green of task 1 the agent also finds `\r` in `same/old.txt`, then adds `more\r` to `NOTES.md`
    When I run `loop run --yes`
    Then it exits with 0
    And the files changed by the branch are `NOTES.md`, `docs/specs/calc/tasks.md`, `src/app` and `tests/app.sh`
    And `NOTES.md` on the branch reads `# Notes more`
    And `NOTES.md` on the branch has the line `more`
    And the branch's history has no Windows line endings
    And the checkout is clean
    And the files in `../linked one` are `.git`, `.gitattributes`, `NOTES.md`, `docs` and `tap.sh`

  Scenario: The hook sees the task's change staged, and its failure goes back to the agent
    Given the program `.git/hooks/pre-commit` holds:
      """
      cd "${0%/*}/../.."
      git diff --cached --name-only >> "$SCRATCH/staged"
      git stash clear; git branch -q made-by-hook
      ! git diff --cached | grep TODO
      """
    And I add `mine` to `NOTES.md`
    And I have run `git stash -q`
    And in green of task 1 the agent also adds `TODO: tidy` to `src/app`
    And in fix of task 1 the agent writes `works` to `src/app`
    When I run `loop run --yes`
    Then it says `hook .git/hooks/pre-commit`
    And it lands as `red-green`
    And the last prompt of task 1 says:
      """
      the pre-commit hook fails
      +TODO: tidy
      """
    And the file `../staged` reads `src/app tests/app.sh src/app tests/app.sh`
    And I have one stash
    And the branches are `loop/calc` and `main`
    And the files that I have changed are none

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
    Then it lands as `red-green`
    And the agent's turns were 1:red 1:green
    And the files on the branch that say `formatted` are `src/app` and `tests/app.sh`
    And the files on the branch that say `unrelated` are none

    Examples:
      | then       |
      | status=1   |
      | git add $f |

  Scenario Outline: What a hook breaks does not land
    Given the program `.git/hooks/pre-commit` holds `[ ! -f src/app ] || <rewrite>`
    When I run `loop run --yes`
    Then nothing lands, because `<reason>`

    Examples:
      | rewrite                  | reason                                      |
      | echo broken > src/app    | as the pre-commit hook rewrites it          |
      | echo true > tests/app.sh | must fail without the change, and they pass |

  Scenario Outline: An agent cannot get round the hook by editing it
    Given the program `scripts/lint` holds `! git diff --cached | grep -q '^+works'`
    And the program `.githooks/pre-commit` holds `scripts/lint`
    And I commit `scripts` and `.githooks`
    And I <install>
    And in green of task 1 the agent also <edits>
    When I run `loop run --yes`
    Then nothing lands, and the reviewer was asked about `without the change, the pre-commit hook fails`

    Examples:
      | install                                                      | edits                                   |
      | have run `git config core.hooksPath .githooks`               | deletes `.githooks`                     |
      | have run `git config core.hooksPath "$PWD/.githooks"`        | writes `true` to `scripts/lint`         |
      | link `.git/hooks/pre-commit` to `../../.githooks/pre-commit` | writes `true` to `.githooks/pre-commit` |

  Scenario: A change to the hook needs approval
    Given the program `.githooks/pre-commit` holds `true`
    And I commit `.githooks`
    And I have run `git config core.hooksPath .githooks`
    And in green of task 1 the agent also adds `exit 0` to `.githooks/pre-commit`
    When I run `loop run --yes`
    Then nothing lands, and the reviewer was asked about `it is part of the pre-commit hook`

  Scenario Outline: Once a change to the hook is approved, the task's version runs
    Given the program `.githooks/pre-commit` holds `test ! -f src/app`
    And I commit `.githooks`
    And I have run `git config core.hooksPath .githooks`
    And in green of task 1 the agent also <edits>
    And in review of task 1 the agent approves
    When I run `loop run --yes`
    Then it exits with 0
    And the agent's turns were 1:red 1:green 1:review

    Examples:
      | edits                                              |
      | writes `test -f src/app` to `.githooks/pre-commit` |
      | deletes `.githooks`                                |

  Scenario: A program that the hook misses goes back to the agent, until the same one is missed twice
    Given the program `.git/hooks/pre-commit` holds `git grep -h --cached ^ -- "*.lint" | sh`
    And the settings say `{attempts: 3, test: {suite: "true"}}`
    And in green of task 1 the agent also writes `ecoh` to `app.lint`
    And in fix of task 1 the agent writes `no-such-linter {LOOP_ATTEMPT}` to `app.lint`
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
      | hook                                                                        | why                               |
      | the program `.git/hooks/pre-commit` holds `no-such-linter`                  | needs a program that is missing   |
      | the program `.git/hooks/pre-commit` holds `test -f generated`               | fails with nothing staged         |
      | I create `.husky/pre-commit`, then run `git config core.hooksPath .husky/_` | a fresh worktree does not have it |

  Scenario: A signer that does not work is found before any agent is paid
    Given I commit everything
    And I have run `git config commit.gpgsign true && git config gpg.program no-such-signer`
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
      | id | type | where                    |
      | T1 | Unit | `sh "$SCRATCH/tell" row` |
    And my environment has:
      """
      DB_API_KEY=db
      OTHER_API_KEY=other
      """
    And I have run `loop run --yes --only 1`
    And my environment has `PASS=word`
    When I run `loop audit --yes && loop verify --yes`
    Then it exits with 0
    And the different lines of the file `../told` are `hook:port::`, `row::db:`, `setup:port:db:` and `suite:port:db:`
