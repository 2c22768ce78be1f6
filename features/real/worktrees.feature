Feature: Worktrees with real package managers, hook managers, LFS and signing
  Every dependency is a local one, so nothing needs a network.

  Background:
    Given a shell project whose one task is to write src/app

  Scenario Outline: A JavaScript project is installed once in each worktree
    Given PATH also has node <programs>
    And the file `web/package.json` holds `{"name": "web", "dependencies": {"dep": "file:./dep"}}`
    And the file `web/dep/package.json` holds `{"name": "dep", "version": "1.0.0"}`
    And I write `node_modules\n.pnp.*\n.yarn` to `.gitignore`, then create `web/dep/index.js`, then make `web` readable for all
    And I go into `web`, then run `<lock>`
    And I commit everything
    And the settings say `test: {suite: "cd web && test ! -L node_modules && <node> -e 'require(\"dep\")'"}`
    When I run `loop run --yes`
    Then it exits with 0
    And it says `setup cd web && <install>`
    And the baseline and task 1 have run `cd web && <install>` once each for judge, agent and reviewer
    And the files changed by the last commit are `docs/specs/calc/tasks.md`, `src/app` and `tests/app.sh`

    Examples:
      | programs   | lock                   | install                        | node      |
      | npm        | npm install --no-audit | npm ci                         | node      |
      | pnpm       | pnpm install           | pnpm install --frozen-lockfile | node      |
      | yarn       | yarn install           | yarn install --frozen-lockfile | node      |
      | yarn=berry | yarn install           | yarn install --immutable       | yarn node |
      | bun        | bun install            | bun install --frozen-lockfile  | node      |

  Scenario Outline: A Python project gets an environment in each worktree
    Given PATH also has python3=poetry-python <manager>
    And the file `pyproject.toml` holds:
      """
      [project]
      name = "calc"
      version = "1"
      requires-python = ">=3.9"
      dependencies = []
      [tool.uv]
      offline = true
      [tool.poetry]
      package-mode = false
      """
    And I have run `<manager> lock`
    And I commit `pyproject.toml` and `*.lock`
    And the settings say `test: {suite: .venv/bin/python -c pass}`
    When I run `loop run --yes`
    Then it exits with 0
    And the baseline and task 1 have run `<manager>` once each for judge, agent and reviewer

    Examples:
      | manager |
      | uv      |
      | poetry  |

  Scenario: A task adds the first dependency, and with it the lock file
    Given PATH also has node npm
    And I write `{}` to `package.json`, then commit `package.json`
    And in red of task 1 the agent writes `node -p 'require("dep")' | grep works` to `tests/app.sh`
    And in green of task 1 the agent writes `{"name": "dep"}` to `dep/package.json`, then writes `module.exports = "works"` to `dep/index.js`
    And in green of task 1 the agent also runs `npm install --no-audit ./dep`
    When I run `loop run --yes`
    Then it lands as `red-green`

  Scenario: Husky's hook runs from what set-up generates
    Given PATH also has node npm husky basename dirname
    And the file `.husky/pre-commit` holds `! git diff --cached | grep TODO`
    And the file `package.json` holds `{"scripts": {"prepare": "husky"}}`
    And I have run `npm install --no-audit`
    And I delete `.husky/_`, then commit `package*.json` and `.husky`
    And I have run `git config core.hooksPath ./.husky/_`
    And in green of task 1 the agent also adds `TODO` to `src/app`
    And in fix of task 1 the agent writes `works` to `src/app`
    When I run `loop run --yes`
    Then it exits with 0
    And the last prompt of task 1 says `husky - pre-commit script failed`
    And `git config core.hooksPath` reads `./.husky/_`
    And the files in `.husky` are `pre-commit`

  Scenario: The pre-commit framework formats a task's files
    Given PATH also has pre-commit bash dirname
    And the file `.pre-commit-config.yaml` holds:
      """
      repos:
        - repo: local
          hooks: [{id: trim, name: trim, language: system, entry: "sed -i 's/ *$//'"}]
      """
    And I commit `.pre-commit-config.yaml`
    And I have run `pre-commit install`
    And the settings say `test: {suite: "true", setup: pre-commit install -t pre-push}`
    And in green of task 1 the agent writes `works   ` to `src/app`
    When I run `loop run --yes`
    Then it lands as `red-green`
    And `src/app` on the branch has the line `works`
    And the files in `.git/hooks` are `pre-commit`

  Scenario: Worktrees have the files of Git LFS, and commits their pointers
    Given PATH also has git-lfs
    And I make Git LFS keep `*.bin` and `src/app`
    And I write `large` to `data.bin`, then commit `.gitattributes` and `data.bin`
    And the settings say `test: {suite: grep -x large data.bin}`
    And the program `.git/hooks/pre-commit` holds `git checkout-index -f data.bin && grep -x large data.bin`
    When I run `loop run --yes`
    Then it exits with 0
    When I run `loop audit --yes`
    Then it exits with 0
    And `src/app` on the branch ends with `size 6`
    And the files changed by the last commit are `docs/specs/calc/tasks.md`, `src/app` and `tests/app.sh`
    When I have run `git lfs uninstall`
    And I run `loop audit --yes`
    Then it exits with 2
    And it says `is kept in Git LFS, which is not set up here`

  Scenario: Every commit on the branch is signed
    Given PATH also has ssh-keygen
    And git signs my commits with an SSH key
    When I run `loop run --yes`
    Then it lands as `red-green`
    And the branch has 4 new commits, each with a good signature
