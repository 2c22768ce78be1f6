Feature: An agent's workspace
  An agent has a repository of its own, and only what its turn changed can land.

  Background:
    Given a shell project whose one task is to write src/app

  Scenario: What an agent does with git stays in its workspace
    Given I add `draft` to `NOTES.md`
    And I have run `git stash -q && git branch mine && git remote add origin ../forge.git`
    And I note `git config --list`
    And in green of task 1 the agent also runs `git stash`, then fails to run `git stash pop`, then finds that `git remote` prints ``
    And in green of task 1 the agent also creates `.git/hooks/pre-push`, then commits everything, then runs:
      """
      git config user.email agent@example.com
      git config --global alias.own status
      git branch -D mine
      git branch -f main
      git gc -q --prune=now
      """
    When I run `loop run --yes`
    Then it lands as `red-green`
    And the files changed by the last commit are `docs/specs/calc/tasks.md`, `src/app` and `tests/app.sh`
    And `git config --list` is as it was
    And I have one stash
    And the files changed by the branch `mine` are none
    And there is no file `.git/hooks/pre-push`

  Scenario Outline: Nothing that came or went with a move of HEAD lands
    Given I create `experiment`, then commit `experiment` on a new branch `experiment`
    And in green of task 1 the agent runs `<move>`, then writes `works` to `src/app`
    When I run `loop run --yes`
    Then it lands as `red-green`
    And the files changed by the last commit are `docs/specs/calc/tasks.md`, `src/app` and `tests/app.sh`

    Examples:
      | move                           |
      | git reset -q --hard main       |
      | git checkout -q experiment     |
      | git checkout -q loop/calc      |
      | git merge --no-edit experiment |

  Scenario: A half-done merge is refused, and the turn's own work is kept
    Given I write `theirs` to `NOTES.md`, then create `experiment`, then commit `NOTES.md` and `experiment` on a new branch `experiment`
    And in the first green of task 1 the agent also writes `mine` to `NOTES.md`, then commits everything
    And in the first green of task 1 the agent also fails to run `git merge experiment`
    And in green of task 1 the agent does nothing
    When I run `loop run --yes`
    Then it lands as `red-green`
    And it says `a merge was left half done`
    And the agent's turns were 1:red 1:green 1:green
    And the last prompt of task 1 says:
      """
      the changes to NOTES.md could not be carried back
      +theirs
      """
    And the files changed by the last commit are `NOTES.md`, `docs/specs/calc/tasks.md`, `src/app` and `tests/app.sh`
    And `NOTES.md` on the branch reads `mine`

  Scenario Outline: A turn that was killed on another branch is carried back too
    Given I create `experiment`, then commit `experiment` on a new branch `experiment`
    And in the first green of task 1 the agent runs `git checkout -q experiment`, then writes `works` to `src/app`, then stalls
    And in green of task 1 the agent does nothing
    When I start `loop run --yes` and it stalls
    And I kill it
    And I <meanwhile>
    And I run `<resume>`
    Then it lands as `red-green`
    And the files changed by the last commit are `docs/specs/calc/tasks.md`, `src/app` and `tests/app.sh`
    And no file in the cache is named `agent-*`

    Examples:
      | meanwhile                   | resume         |
      | do nothing                  | loop run       |
      | rename the project's folder | loop run --yes |

  Scenario: A worktree that a person has taken follows a repository that is moved
    Given I am in the worktree that I take for task 1
    When I rename the project's folder
    And I have run `loop take 1`
    And I am in the worktree that I took
    And I have run `git status --short`
    And I write `works` to `src/app`, then write `grep -q works src/app` to `tests/app.sh`
    And I have run `loop retry 1 && loop run --yes`
    And I am back in the project
    And I run `loop clean --unlanded`
    Then it lands as `red-green`
    And the agent's turns were none
    And git has no other worktree
    And no file in the cache is named `.git`

  Scenario: A run that is named after the repository's folder keeps its name when that is renamed
    Given I move the task list to `tasks.md`, then delete `docs/specs`, then commit everything
    And in the first green of task 1 the agent also stalls
    And in green of task 1 the agent does nothing
    When I start `loop run --yes` and it stalls
    And I kill it
    And I rename the project's folder
    And I run `loop run --yes && loop audit --yes && loop clean tasks.md`
    Then it exits with 0
    And the branches are `loop/project` and `main`
    And `src/app` on the branch `loop/project` reads `works`

  Scenario: An ignored file that an agent adds by force goes back to it, and a squashed branch does not land
    Given I create `other`, then commit `other` on a new branch `other`
    And I add `.env*` to `.gitignore`, then commit `.gitignore`
    And in the first red of task 1 the agent also runs `git merge --squash other`
    And in the first green of task 1 the agent also writes `A=1` to `.env.example`, then runs `git add -f .env.example && git commit -m example`
    And in green of task 1 the agent also adds `!.env.example` to `.gitignore`
    When I run `loop run --yes`
    Then the last prompt of task 1 says `git ignores .env.example`
    And the files changed by the last commit are `.env.example`, `.gitignore`, `docs/specs/calc/tasks.md`, `src/app` and `tests/app.sh`

  Scenario: A scaffolder's folder lands as files
    Given in green of task 1 the agent also runs `git init -q src`, then runs `git init -q web`, then writes `page` to `web/index.html`
    When I run `loop run --yes`
    Then it lands as `red-green`
    And `web/index.html` on the branch reads `page`

  Scenario: A folder beside the checkout is found in every worktree, and is left alone
    Given I write `shared` to `../dep/file`, then write `grep shared ../dep/file` to `check.sh`, then commit `check.sh`
    And the settings say `test: {suite: sh check.sh}`
    And in green of task 1 the agent also runs `sh check.sh`
    Then `loop doctor --yes` says `ok tests`
    When I run `loop run --yes && loop audit --yes && loop clean --unlanded`
    Then it lands as `red-green`
    And the file `../dep/file` reads `shared`

  Scenario: A repository that borrows its objects is built like any other
    Given I have run:
      """
      git clone -q --bare . ../first.git; git clone -q --bare --shared ../first.git ../second.git
      echo ../../first.git/objects > ../second.git/objects/info/alternates
      rm -rf .git/objects; mkdir -p .git/objects/info; echo ../../../second.git/objects > .git/objects/info/alternates
      """
    And in green of task 1 the agent also runs `git log main`
    When I run `loop run --yes && loop audit --yes`
    Then it lands as `red-green`

  Scenario Outline: A run that the first release began goes on
    Given 2 parts to build
    And an agent that builds only parts
    And I have run `loop take 2`
    And in the first green of task 1 the agent stalls
    When I start `loop run --yes` and it stalls
    And I kill it
    And the first release began that run
    And I have run `git -C "$XDG_CACHE_HOME"/loop/*/calc/agent-1 checkout -q loop/calc`
    And I <meanwhile>
    And I am in the worktree that I take for task 2
    And I create `2`, then write `test -f 2` to `tests/2.sh`, then run `loop retry 2`
    And I am back in the project
    And I run `loop run --yes`
    Then it exits with 0
    And the agent's turns were 1:red 1:green 1:green
    And the files changed by the branch are `1`, `2`, `docs/specs/calc/tasks.md`, `tests/1.sh` and `tests/2.sh`
    When I have run `loop clean --unlanded`
    Then git has no other worktree
    And no file in the cache is named `.git`

    Examples:
      | meanwhile                   |
      | do nothing                  |
      | rename the project's folder |
