Feature: Worktrees with real package managers, hook managers, LFS and signing
  Every dependency is a local one, so nothing needs a network.

  Background:
    Given a project whose one task is to write src/app

  Scenario Outline: A JavaScript project is installed once in each worktree
    Given PATH also has node <programs>
    And the file `web/package.json` holds `{"name": "web", "dependencies": {"dep": "file:./dep"}}`
    And the file `web/dep/package.json` holds `{"name": "dep", "version": "1.0.0"}`
    And I have run `printf 'node_modules\n.pnp.*\n.yarn\n' > .gitignore; cd web; touch dep/index.js; chmod -R go+rX .; <lock>; git add .. ; git commit -qm web`
    And the settings say `test: {suite: "cd web && test ! -L node_modules && <node> -e 'require(\"dep\")'"}`
    When I run `loop run --yes`
    Then it exits with 0
    And it says `setup cd web && <install>`
    And `cat .git/loop/runs/calc/logs/baseline.log .git/loop/runs/calc/logs/1.log | grep -c '^\$ cd web && <install>'` prints `2`
    And `git diff --name-only loop/calc^ loop/calc` prints `docs/specs/calc/tasks.md src/app tests/app.sh`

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
    And I have run `<manager> lock; git add pyproject.toml *.lock; git commit -qm python`
    And the settings say `test: {suite: .venv/bin/python -c pass}`
    When I run `loop run --yes`
    Then it exits with 0
    And `cat .git/loop/runs/calc/logs/baseline.log .git/loop/runs/calc/logs/1.log | grep -c '^\$ <manager> '` prints `2`

    Examples:
      | manager |
      | uv      |
      | poetry  |

  Scenario: A task adds the first dependency, and with it the lock file
    Given PATH also has node npm
    And I have run `echo {} > package.json; git add package.json; git commit -qm node`
    And in red of task 1 the agent runs `mkdir tests; echo 'node -p "require(\"dep\")" | grep works' > tests/app.sh`
    And in green of task 1 the agent runs:
      """
      mkdir dep; echo '{"name": "dep"}' > dep/package.json; echo 'module.exports = "works"' > dep/index.js
      npm install --no-audit ./dep
      """
    When I run `loop run --yes`
    Then it lands as `red-green`, with the exceptions ``

  Scenario: Husky's hook runs from what set-up generates
    Given PATH also has node npm husky basename dirname
    And the file `.husky/pre-commit` holds `! git diff --cached | grep TODO`
    And I have run:
      """
      echo '{"scripts": {"prepare": "husky"}}' > package.json; npm install --no-audit
      git add package*.json .husky; git commit -qnm husky; rm -r .husky/_; git config core.hooksPath ./.husky/_
      """
    And in green of task 1 the agent also runs `echo TODO >> src/app`
    And in fix of task 1 the agent runs `echo works > src/app`
    When I run `loop run --yes`
    Then it exits with 0
    And the last prompt of task 1 says `husky - pre-commit script failed`
    And `git config core.hooksPath; ls -A .husky` prints `./.husky/_ pre-commit`

  Scenario: The pre-commit framework formats a task's files
    Given PATH also has pre-commit bash dirname
    And the file `.pre-commit-config.yaml` holds:
      """
      repos:
        - repo: local
          hooks: [{id: trim, name: trim, language: system, entry: "sed -i 's/ *$//'"}]
      """
    And I have run `git add .pre-commit-config.yaml; git commit -qm hooks; pre-commit install`
    And the settings say `test: {suite: "true", setup: pre-commit install -t pre-push}`
    And in green of task 1 the agent also runs `echo 'works   ' > src/app`
    When I run `loop run --yes`
    Then it lands as `red-green`, with the exceptions ``
    And `git show loop/calc:src/app | wc -c` prints `6`
    And `ls .git/hooks | grep -v sample` prints `pre-commit`

  Scenario: Worktrees have the files of Git LFS, and commits their pointers
    Given PATH also has git-lfs
    And I have run `git lfs install; git lfs track '*.bin' src/app; echo large > data.bin; git add .gitattributes data.bin; git commit -qm lfs`
    And the settings say `test: {suite: grep -x large data.bin}`
    And the program `.git/hooks/pre-commit` holds `git checkout-index -f data.bin && grep -x large data.bin`
    When I run `loop run --yes; loop audit --yes`
    Then it exits with 0
    And `git show loop/calc:src/app | tail -n 1; git diff --name-only loop/calc^ loop/calc` prints `size 6 docs/specs/calc/tasks.md src/app tests/app.sh`
    When I run `git lfs uninstall; loop audit --yes`
    Then it exits with 2
    And it says `is kept in Git LFS, which is not set up here`

  Scenario: Every commit on the branch is signed
    Given PATH also has ssh-keygen
    And I have run:
      """
      ssh-keygen -q -t ed25519 -N '' -f ../key; echo "test@example.com $(cat ../key.pub)" > ../signers
      git config gpg.format ssh; git config user.signingKey "$SCRATCH/key"; git config gpg.ssh.allowedSignersFile "$SCRATCH/signers"
      git config commit.gpgsign true
      """
    When I run `loop run --yes`
    Then it lands as `red-green`, with the exceptions ``
    And `git log --format=%G? main..loop/calc` prints `G G G G`
