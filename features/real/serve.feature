Feature: Real clients of loop serve
  The clients are in testdata/clients, and each starts the server itself.

  Background: Task 1 is at work, 2 has a question, 3 is blocked, 4 has landed before a gate, and 5 comes last
    Given 5 parts to build
    And the clients of a server
    And I replace `part 3` with the code `<img src=x onerror=alert(1)>` in the task list
    And I make task 5 depend on `1, 2, 4`
    And the checkpoints `- After task 1: `test -f 1``
    And the testing plan
      | id | type | where  |
      | T1 | Unit | `true` |
    And the settings say `{attempts: 1, gates: [4]}`
    And in red of task 1 the agent says `</pre><script>alert(1)</script> \033[31mred`, then waits for `../loud`
    And in red of task 1 the agent also says `more output`, then waits for `../go`
    And in the first red of task 2 the agent asks `Which <b>part</b>?`
    And in green of task 3 the agent deletes `3`

  Scenario: The official JavaScript client drives a run to its end
    When I run `node ../clients/a2a.mjs`
    Then it exits with 0
    And the last prompt of task 2 says `A person said: The second`
    And the status is
      | id | state     | proof     |
      | 1  | landed    | red-green |
      | 2  | landed    | red-green |
      | 3  | landed    | attested  |
      | 3a | cancelled |           |
      | 4  | landed    | red-green |
      | 5  | landed    | red-green |
    And the task list on the branch says:
      """
      Review comments
      **bot** approved
      Looks right
      """

  Scenario: Chromium follows and steers a run, by keyboard too, and axe finds no fault
    When I run `node ../clients/page.mjs`
    Then it exits with 0
    And the last prompt of task 2 says `A person said: The second`
    And the status is
      | id | state     |
      | 1  | landed    |
      | 2  | landed    |
      | 3  | landed    |
      | 3a | cancelled |
      | 4  | landed    |
      | 5  | landed    |
