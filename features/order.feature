Feature: The real order
  One planning turn finds out what each task of a plain list needs. A wrong guess blocks nothing, and uses no attempt.

  Background:
    Given 6 parts to build in a plain list
    And I commit everything
    And in plan of task calc the agent answers that `2` needs `1`, and the others nothing

  Scenario: Tasks that need nothing are built at once, and the turn is paid for once
    Given in red of task 1 the agent waits until task 3 is at work, then stalls
    And in plan of task calc the agent also spends 500 tokens and $0.25
    When I start `loop run --yes 2> ../log` and it stalls
    And I kill it
    And I run `loop run --yes`
    Then it exits with 0
    And the file `../log` says `order 6 steps become 2`
    And the file `../turns` says `calc:plan` once
    And the plan prompt of task calc says:
      """
      Different files are not independence
      Task 6: 6. Add part 6
      """
    And `loop status` says `order: 6 steps become 2`
    And `loop status` says `$0.25`
    And `loop status` does not say `planning`
    And `loop logs planning` says `Done`
    And the checkout is clean
    And the branch passes an audit

  Scenario: Its files keep tasks apart, and its kinds and sections reach their agents
    Given I write `# Design\n\n## Wheels\n\nThey are round.\n\n## Doors\n\nThey swing.` to `docs/specs/calc/design.md`
    And I have run `sed -i.old /tests.3.sh/d docs/specs/calc/tasks.md && rm docs/specs/calc/tasks.md.old`
    And in plan of task calc the agent answers:
      """
      {"tasks": [{"id": "1", "needs": [], "files": ["shared"], "sections": ["Doors"]}, {"id": "2", "needs": [], "files": ["shared"]},
        {"id": "3", "needs": [], "kind": "chore"}, {"id": "4", "needs": []}, {"id": "5", "needs": []}, {"id": "6", "needs": []}]}
      """
    And in green of task 1 the agent waits until task 6 is at work
    And in green of task 3 the agent writes `true` to `tests/3.sh`
    And in red of task 2 the agent finds `1`
    When I run `loop run --yes`
    Then it exits with 0
    And the red prompt of task 1 says `# From design.md, Doors`
    And the red prompt of task 1 says `the task comes first. shared`
    And the file `../turns` does not say `3:red`

  Scenario Outline: An answer that is missing or unsound leaves the document's order
    Given in plan of task calc the agent <does>
    When I run `loop run --yes`
    Then it exits with 0
    And it says `the document's order stands: <why>`
    And the Loop-Task trailers on the branch are `1`, `2`, `3`, `4`, `5` and `6`
    And the file `../turns` says `calc:plan` once

    Examples:
      | does                                               | why                                     |
      | exits with 1                                       | no answer was written: the agent failed |
      | runs `echo 'They are all needed.' > "$LOOP_PLAN"`  | the answer gives no open task           |

  Scenario: An agent names what it needs, and goes on with its work once that has landed
    Given in red of task 1 the agent waits until the status says `task 3 began too soon`
    And in the first green of task 3 the agent creates `draft`, then needs task 1
    And in the second green of task 3 the agent finds `1`, then finds `draft`
    When I run `loop run --yes`
    Then it exits with 0
    And it says `3 waits its agent says that it needs 1: It builds on that.`
    And the red prompt of task 3 says `- Task 1: Add part 1`
    And it does not say `attempt 2`
    And `loop status --format json` says `"deferrals": [ { "cause": "needs", "needs": [ "1" ],`
    And the branch passes an audit

  Scenario Outline: A task that would block first has the document's order
    Given the settings say `attempts: 1`
    And in red of task 1 the agent waits until the status says `task 3 began too soon`
    And in red of task 3 the agent writes `test -f 3 -a -f 1` to `tests/3.sh`
    When I run `loop run --yes <flags>`
    Then it exits with 0
    And it says `3 waits it has its attempts anew behind 1`
    And the branch passes an audit

    Examples:
      | flags   |
      |         |
      | --eager |

  Scenario: An order file is written for people, and every command goes by it
    When I run `loop plan --refine --yes`
    Then it exits with 0
    And it says `Wrote docs/specs/calc/tasks.order.yaml, with 6 tasks placed`
    And it says `Order 6 steps become 2`
    And the file `docs/specs/calc/tasks.order.yaml` says `# Add part 2 "2": needs: "1": it builds on that`
    And `git status --short --branch` reads `## main ?? docs/specs/calc/tasks.order.yaml`
    And `git for-each-ref` does not say `loop`
    And `loop plan --explain` says `after 1: tasks.order.yaml, line 11: it builds on that`
    When I replace `"1": it builds on that` with `"1": my own reason` in `docs/specs/calc/tasks.order.yaml`
    And I add `- [ ] 7. Add part 7\n  - _Test:_ \0140sh tests/7.sh\0140` to the task list
    And I run `loop plan`
    Then it says `these tasks are missing here or have changed, so they keep their place in the document: 7;`
    When I run `loop plan --refine --yes && loop plan --refine && loop run --yes`
    Then it exits with 0
    And it says `has every open task, so no turn was taken`
    And it says `7 steps become 2`
    And the file `docs/specs/calc/tasks.order.yaml` says `my own reason`
    And the second plan prompt of task calc says `Task 2 (placed already, behind 1)`
    And the file `../turns` says `calc:plan` twice
    And the branch passes an audit

  Scenario: Refining asks first, and writes nothing of an answer that it cannot use
    Given in plan of task calc the agent does nothing
    When I run `loop plan --refine`
    Then it exits with 2
    And it says `pass --yes`
    When I run `loop plan --refine --yes`
    Then it exits with 2
    And it says `no answer was written, so nothing was written`
    And the checkout is clean
    And no file in `../cache` is named `.git`

  Scenario: The settings can keep the document's order
    Given I have run `loop plan --refine --yes`
    And the settings say `order: document`
    When I run `loop run --yes`
    Then it exits with 0
    And it does not say `steps become`
    And the Loop-Task trailers on the branch are `1`, `2`, `3`, `4`, `5` and `6`

  Scenario: The built-in agent plans through a tool
    Given the built-in agent, with a stand-in for anthropic
    And the model answers:
      """
      review_order {"tasks": [{"id": "1", "needs": []}, {"id": "2", "needs": ["1"], "why": {"1": "it calls that"}}]}
      stop
      """
    When I run `loop plan --refine --yes`
    Then it exits with 0
    And request 1 says `Write your answer as JSON to the tool review_order`
    And request 1 does not say `review_verdict`
    And the file `docs/specs/calc/tasks.order.yaml` says `"1": it calls that`
