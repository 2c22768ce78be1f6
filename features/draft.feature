Feature: Drafting a spec
  loop new writes a blank chain, and loop draft has the agent write what a chain lacks.

  Background:
    Given a shell project
    And the file `../good/requirements.md` holds:
      """
      ## Requirement 1 — doubling
      1. WHEN given two THEN it SHALL give four.
      2. WHEN given nothing THEN it SHALL give nothing.
      """
    And the file `../good/design.md` holds `## Doubling`
    And the file `../good/testing-plan.md` holds:
      """
      | # | Type | Applies? | Scope | Where it runs |
      |---|---|---|---|---|
      | T1 | Unit | yes | each function | `sh tap.sh` |
      """
    And the file `../good/tasks.md` holds:
      """
      - [ ] 1. Add Double
        - _Depends on:_ none
        - _Requirements:_ R1.1, R1.2
      """
    And in draft of task calc the agent copies `../good/*` into `docs/specs/calc`

  Scenario: A blank chain plans cleanly, and only what is missing is written
    Given I am in the folder `same`
    When I run `loop new calc`
    Then it says:
      """
      Wrote ../docs/specs/calc/requirements.md
      loop plan ../docs/specs/calc
      """
    Given I am back in the project
    And I have run `loop plan calc --strict`
    And I write `mine` to `docs/specs/calc/design.md`, then delete the task list
    When I run `loop new calc`
    Then it says `Wrote` once
    And it says `Wrote docs/specs/calc/tasks.md`
    And the file `docs/specs/calc/design.md` reads `mine`
    And `loop new calc` has the line `docs/specs/calc has all of its documents, so nothing was written.`

  Scenario: An idea becomes a chain, and nothing else of the agent's reaches the checkout
    Given in draft of task double-a-number the agent finds `same/same.sh`, then finds `unsaved` in `NOTES.md`
    And in draft of task double-a-number the agent also copies `../good/*` into `docs/specs/double-a-number`
    And in draft of task double-a-number the agent also writes `spoilt` to `link`, then writes `spoilt` to `NOTES.md`
    And in draft of task double-a-number the agent also creates `stray` and `docs/specs/double-a-number/stray`
    And I write `unsaved` to `NOTES.md`, then link `link` to `{PWD}/NOTES.md`
    And I note the file `.git/index`
    When I run `loop draft Double a number --yes`
    Then it exits with 0
    And its standard output says `Next: loop plan docs/specs/double-a-number`
    And the last prompt of double-a-number says:
      """
      Double a number
      docs/specs/double-a-number/testing-plan.md
      _Depends on:_
      """
    And its standard error says `Round 1 of 2` once
    And the file `NOTES.md` reads `unsaved`
    And no file in the cache is named `.git`
    And the file `.git/index` is as it was
    And the files that I have changed are `NOTES.md`
    And the files that git does not track are:
      """
      docs/specs/double-a-number/design.md
      docs/specs/double-a-number/requirements.md
      docs/specs/double-a-number/tasks.md
      docs/specs/double-a-number/testing-plan.md
      link
      """

  Scenario: Another tool's folder without tasks is a source
    Given the file `docs/specs/calc/proposal.md` holds `It doubles.`
    When I run `loop draft docs/specs/calc --yes`
    Then it exits with 0
    And the last prompt of calc says `It doubles.`

  Scenario Outline: Any document is a source
    Given I create the folder `docs/specs/calc`, then write `*.txt` to `.gitignore`
    And I write `# Calc\n\nIt doubles.` to `<file>`
    And in draft of task calc the agent also finds `It doubles` in what it was given
    When I run `loop draft <file> --yes`
    Then it exits with 0
    And the last prompt of calc says `It doubles.`
    And I have run `loop plan calc --strict`

    Examples:
      | file                     |
      | DESIGN.md                |
      | calc.txt                 |
      | ../issue                 |
      | docs/specs/calc/mail.eml |

  Scenario Outline: A chain gets only the documents that it lacks
    Given I move `../good/requirements.md` to `plans/bugfix.md`, then write `mine` to `plans/DESIGN.md`
    And I note the file `plans/bugfix.md`
    And in draft of task plans the agent finds `mine` in `plans/DESIGN.md`, then copies `../good/*` into `plans`
    And in draft of task plans the agent also writes `spoilt` to `plans/bugfix.md`, then writes `stray` to `plans/requirements.md`
    When I run `loop draft <source> --yes`
    Then it exits with 0
    And the files in `plans` are `DESIGN.md`, `bugfix.md`, `tasks.md` and `testing-plan.md`
    And the file `plans/DESIGN.md` reads `mine`
    And the file `plans/bugfix.md` is as it was
    When I run `loop draft <source>`
    Then it exits with 0
    And it says `plans has all of its documents`
    And the agent's turns were plans:draft

    Examples:
      | source          |
      | plans           |
      | plans/DESIGN.md |

  Scenario: The agent is given the diagnostics until the plan is clean
    Given I copy `../good/requirements.md` into `docs/specs/calc`
    And in every turn the agent finds `docs/specs/calc/requirements.md` the same as `../good/requirements.md`
    And in the first draft of task calc the agent also replaces `, R1.2` with `` in the task list
    And in the first draft of task calc the agent also deletes the lines with `give nothing` from `docs/specs/calc/requirements.md`
    When I run `loop draft calc --yes`
    Then it exits with 0
    And the last prompt of calc says `docs/specs/calc/requirements.md:3: warning: no task covers R1.2`
    And the agent's turns were calc:draft calc:draft

  Scenario: Drafts that never come clean are kept, with their diagnostics
    Given in draft of task calc the agent also replaces `none` with `7` in the task list
    And in draft of task calc the agent also links `docs/specs/calc/design.md` to `{SCRATCH}/good/design.md`
    When I run `loop draft calc --yes`
    Then it exits with 1
    And it says:
      """
      docs/specs/calc/tasks.md:2: error:
      docs/specs/calc/design.md was not written
      """
    And the agent's turns were calc:draft calc:draft
    And the files in `docs/specs/calc` are `requirements.md`, `tasks.md` and `testing-plan.md`

  Scenario: A fault in the user's own document costs no further round
    Given I copy `../good/tasks.md` into `docs/specs/calc`, then replace `none` with `7` in the task list
    When I run `loop draft docs/specs/calc --yes`
    Then it exits with 1
    And it says:
      """
      docs/specs/calc/tasks.md:2: error:
      in your own documents
      """
    And the agent's turns were calc:draft

  Scenario: A drafting agent's question is shown as text, and can be answered
    Given in the first draft of task calc the agent copies `../good/design.md` into `docs/specs/calc`
    And in the first draft of task calc the agent also asks `Which \033]0;numbers?`, then says `Which \033]0;numbers?`
    When I run `loop draft calc --yes`
    Then it exits with 3
    And it says:
      """
      Which �]0;numbers?
      Wrote docs/specs/calc/design.md
      """
    And it does not say `\033`
    When I run `loop draft docs/specs/calc Integers --yes`
    Then it exits with 0
    And the last prompt of calc says `Integers`

  Scenario: An agent's error loses no draft
    Given in draft of task calc the agent copies `../good/design.md` into `docs/specs/calc`, then says `out of credit`, then exits with 1
    When I run `loop draft calc --yes`
    Then it exits with 2
    And it says `scripted exited with status 1: out of credit`
    And the files in `docs/specs/calc` are `design.md`
    And no file in the cache is named `.git`

  Scenario: An interruption loses no draft
    Given in draft of task calc the agent copies `../good/design.md` into `docs/specs/calc`, then stalls
    When I start `loop draft calc --yes` and it stalls
    And I interrupt it
    Then it exits with 130
    And the stalled process is gone
    And the files in `docs/specs/calc` are `design.md`
    And no file in the cache is named `.git`

  Scenario: The drafts of a killed command are taken up by the next
    Given in the first draft of task calc the agent also stalls
    And in draft of task calc the agent does nothing
    When I start `loop draft calc --yes` and it stalls
    And I run `loop draft calc --yes`
    Then it says `is being drafted already`
    When I kill it
    And I run `loop draft calc --yes`
    Then it exits with 0
    And no file in the cache is named `.git`

  Scenario: A file that appears during a draft is not overwritten
    Given in draft of task calc the agent also stalls
    When I start `loop draft calc --yes` and it stalls
    And I write `mine` to `docs/specs/calc/design.md`
    And I release it
    Then it exits with 2
    And it says `the draft is kept at`
    And the file `docs/specs/calc/design.md` reads `mine`
    And `design.md` in the cache reads `## Doubling`

  Scenario Outline: Nothing is drafted on a wrong call, or without consent
    Given I create the folder `../away`, then <situation>
    When I run `loop <call>`
    Then it exits with 2
    And it says `<text>`
    And the agent's turns were none
    And the files in `../away` are none
    And no file in `.` is named `requirements.md`

    Examples:
      | situation                                  | call                          | text                       |
      | do nothing                                 | draft calc                    | pass --yes                 |
      | do nothing                                 | draft calc                    | agent.sh                   |
      | do nothing                                 | draft DESING.md -y            | DESING.md does not exist   |
      | do nothing                                 | draft 'docs/my idea.md' -y    | does not exist             |
      | do nothing                                 | draft NOTES.md tap.sh -y      | one file                   |
      | do nothing                                 | draft same -y                 | has no document of a chain |
      | do nothing                                 | draft ' ' -y                  | say what is to be built    |
      | create `empty.md`                          | draft empty.md -y             | empty.md is empty          |
      | do nothing                                 | draft calc --name ../x -y     | cannot be a spec's name    |
      | do nothing                                 | draft calc --agent scriptd -y | did you mean "scripted"    |
      | link `docs` to `../away`                   | draft calc -y                 | docs is a symbolic link    |
      | link `docs` to `../away`                   | new calc                      | docs is a symbolic link    |
      | do nothing                                 | new 'My idea'                 | such as my-idea            |
      | do nothing                                 | new ..                        | cannot be a spec's name    |
      | link the task list to `../../../../away/x` | draft calc -y                 | tasks.md cannot be read    |

  Scenario: The drafting agent has none of the user's git credentials
    Given I have run `git config --file ../global credential.helper store && git config --file ../global alias.mine status`
    And in draft of task calc the agent also finds that `git config credential.helper` prints ``
    And in draft of task calc the agent also finds that `git config alias.mine` prints `status`
    And in draft of task calc the agent also writes `[{SSH_AUTH_SOCK}]` to `../seen`
    And in draft of task calc the agent also runs `git config --global alias.mine log`
    When I run `GIT_CONFIG_GLOBAL="$SCRATCH/global" SSH_AUTH_SOCK="$SCRATCH/no-agent" loop draft Doubling --name calc --yes`
    Then it exits with 0
    And the file `../seen` reads `[]`
    And `git config --file ../global alias.mine` prints `status`
