Feature: A run is served to browsers and to other agents
  The scenarios with a real browser and the official A2A client are in real/serve.feature.

  Background:
    Given 3 parts to build

  Scenario: Only the card and the page's files are for anyone
    Given it is served
    Then these requests are answered
      | who      | request                                  | status | says                                                                             |
      | nobody   | GET /.well-known/agent-card.json         | 200    | urn:loop:a2a:status:v1 & "name":"sub-task" & "Bearer" & !"required":true & !calc |
      | nobody   | GET /                                    | 200    | page.js & default-src 'none' & frame-ancestors 'none' & !calc                    |
      | nobody   | GET /page.js                             | 200    | text/javascript & nosniff                                                        |
      | nobody   | GET /page.css                            | 200    | text/css & !url( & !@import                                                      |
      | nobody   | GET /api/run                             | 401    | Www-Authenticate: Bearer & loop token add                                        |
      | nobody   | GET /api/matrix                          | 401    | token                                                                            |
      | nobody   | GET /api/tasks/1                         | 401    | token                                                                            |
      | nobody   | POST /api/tasks/1                        | 401    | token                                                                            |
      | nobody   | POST /a2a                                | 401    | token                                                                            |
      | nobody   | POST /                                   | 401    | token                                                                            |
      | nobody   | GET /elsewhere                           | 401    | token                                                                            |
      | stranger | GET /api/tasks/1                         | 401    | token                                                                            |
      | link     | GET /api/tasks/1                         | 200    | Add part 1                                                                       |
      | viewer   | GET /api/tasks/..%2Fjournal?tab=activity | 404    | there is no task                                                                 |
    And the link is the server's address with a token
    And the file `.git/loop/tokens.json` does not say `loop_`
    When I stop serving
    Then it exits with 0

  Scenario: Another host and another origin are refused, even with a token
    Given it is served with `--url https://loop.example.com:443/`
    Then these requests are answered
      | who    | request                          | header                                                    | body               | status | says                          |
      | nobody | GET /                            | Host: rebound.example.com                                 |                    | 403    | start it with --url           |
      | nobody | GET /.well-known/agent-card.json | Host: localhost.example.com                               |                    | 403    | does not answer as            |
      | bot    | POST /api/tasks/1                | Host: rebound.example.com                                 | {"text": "/skip"}  | 403    | does not answer as            |
      | bot    | POST /api/tasks/1                | Origin: https://other.example.com                         | {"text": "/skip"}  | 403    | may not call & !Access-Control |
      | bot    | POST /api/tasks/1                | Origin: http://127.0.0.1:1                                | {"text": "/skip"}  | 403    | may not call                  |
      | bot    | POST /api/tasks/1                | Origin: null                                              | {"text": "/skip"}  | 403    | may not call                  |
      | bot    | POST /api/tasks/1                | Origin: http://loop.example.com & Host: loop.example.com  | {"text": "/skip"}  | 403    | may not call                  |
      | bot    | POST /api/tasks/1                | Origin: $URL                                              | {"text": "/status"} | 200   | task 1 is pending             |
      | bot    | POST /api/tasks/1                | Origin: https://loop.example.com & Host: loop.example.com | {"text": "/status"} | 200   | task 1 is pending             |
      | nobody | GET /.well-known/agent-card.json | Host: loop.example.com                                    |                    | 200    | https://loop.example.com/a2a  |
      | nobody | GET /.well-known/agent-card.json | Host: localhost:8000                                      |                    | 200    | https://loop.example.com/a2a  |
    And the file `../link` says `https://loop.example.com/#token=`

  Scenario: A watcher reads, and nothing that it sends reaches the inbox or ends a turn
    Given the settings say `{jobs: 1, gates: [1], agents: {scripted: {command: [sh, -c, 'exec sh "$SCRATCH/agent.sh"'], models: [big]}}}`
    And in red of task 1 the agent stalls
    And I start `loop run --yes --only 1` and it stalls
    And it is served
    Then these A2A calls are answered
      | who    | method               | params                                                            | says                    |
      | viewer | GetTask              | {"id": "1"}                                                       | TASK_STATE_WORKING      |
      | viewer | SendMessage          | 1: Hello                                                          | -31403 & is a watcher's |
      | viewer | SendStreamingMessage | 1: Hello                                                          | -31403                  |
      | viewer | SendMessage          | 1: "parts": [{"data": {"kind": "control", "action": "complete"}}] | -31403                  |
      | viewer | SendMessage          | 1: /model big                                                     | -31403                  |
      | viewer | SendMessage          | 1: /sub-task More                                                 | -31403                  |
      | viewer | SendMessage          | gate1: /approve                                                   | -31403                  |
      | viewer | CancelTask           | {"id": "1"}                                                       | -31403                  |
    And these requests are answered
      | who    | request               | body                       | status | says           |
      | viewer | POST /api/tasks/1     | {"text": "Hello"}          | 403    | is a watcher's |
      | viewer | POST /api/tasks/1     | {"text": "/complete"}      | 403    | is a watcher's |
      | viewer | POST /api/tasks/1     | {"text": "/cancel"}        | 403    | is a watcher's |
      | viewer | POST /api/tasks/1     | {"text": "/model big"}     | 403    | is a watcher's |
      | viewer | POST /api/tasks/1     | {"text": "/sub-task More"} | 403    | is a watcher's |
      | viewer | POST /api/tasks/gate1 | {"text": "/approve"}       | 403    | is a watcher's |
    When I release it
    Then the agent's turns were 1:red 1:green
    And the event stream does not say `input-handled`

  Scenario: A send does not wait for a task that the live run leaves out
    Given in red of task 1 the agent stalls
    And I start `loop run --yes --only 1` and it stalls
    And it is served
    Then these A2A calls are answered
      | who | method      | params                                                                                            | says                 |
      | bot | SendMessage | {"message": {"messageId": "m", "role": "ROLE_USER", "taskId": "2", "parts": [{"text": "Hello"}]}} | TASK_STATE_SUBMITTED |

  Scenario: A cancel that comes during the baseline is answered once it has taken effect
    Given the settings say `test: {suite: 'sh "$SCRATCH/suite.sh"'}`
    And the file `../suite.sh` holds `echo $$ > "$SCRATCH/stalled"; ! mkdir "$SCRATCH/slow" 2> /dev/null || sleep 13`
    And I start `loop run --yes` and it stalls
    And it is served
    Then these A2A calls are answered
      | who | method     | params      | says                |
      | bot | CancelTask | {"id": "3"} | TASK_STATE_CANCELED |

  Scenario: A client sets a lifecycle, a model or an effort only by a command, which is journalled with its sender
    Given the settings say `agents: {scripted: {command: [sh], models: [big], efforts: [high]}}`
    And it is served
    Then these A2A calls are answered
      | who | method      | params                                                                                | says                                |
      | bot | SendMessage | 1: "parts": [{"text": "Hi"}], "metadata": {"model": "big"}                            | -32602 & is the run's to set        |
      | bot | SendMessage | 1: "parts": [{"text": "Hi", "metadata": {"reasoningEffort": "high"}}]                 | -32602 & is the run's to set        |
      | bot | SendMessage | 1: "parts": [{"text": "Hi"}], "metadata": {"urn:loop:a2a:status:v1": {"state": "landed"}} | -32602 & is the run's to set    |
      | bot | SendMessage | 1: "parts": [{"data": {"lifecycle": "conversation"}}]                                 | -32602 & is the run's to set        |
      | bot | SendMessage | 1: "parts": [{"data": {"kind": "control", "action": "complete", "proof": "red-green"}}] | -32602 & the only data            |
      | bot | SendMessage | 1: "parts": [{"data": {"kind": "control", "action": "land"}}]                         | -32602 & the only data              |
      | bot | CancelTask  | {"id": "1", "metadata": {"state": "TASK_STATE_COMPLETED"}}                            | -32602 & is the run's to set        |
      | bot | SendMessage | 1: /model huge                                                                        | -32004 & has no model "huge"        |
      | bot | GetTask     | {"id": "1"}                                                                           | TASK_STATE_SUBMITTED & !"model":    |
      | bot | SendMessage | 1: /model big                                                                         | "message" & has the model big       |
      | bot | SendMessage | 1: /unknown word                                                                      | "task" & "model":"big" & gets this at its next turn |
    And these requests are answered
      | who | request           | body                               | status | says             |
      | bot | POST /api/tasks/1 | {"text": "Hi", "effort": "high"}   | 400    | and no more      |
      | bot | POST /api/tasks/1 | {"text": "Hi", "sender": "boss"}   | 400    | and no more      |
      | bot | POST /api/tasks/1 | {"text": "/skip", "spec": "other"} | 409    | nothing was sent |
      | bot | POST /api/tasks/1 | {"text": "/effort high"}           | 200    | has the effort   |
    And the event stream says `"sender":"bot"` 4 times

  Scenario: A control message completes a task, unless it has ended or has open sub-tasks
    Given it is served
    Then these A2A calls are answered
      | who | method          | params                                                            | says                                      |
      | bot | SendMessage     | 1: /sub-task Write it down                                        | sub-task 1a                               |
      | bot | SendMessage     | 1: "parts": [{"data": {"kind": "control", "action": "complete"}}] | -32004 & has open sub-tasks: 1a           |
      | bot | CancelTask      | {"id": "1a"}                                                      | TASK_STATE_CANCELED & "parent":"1"        |
      | bot | SendMessage     | 1: "parts": [{"data": {"kind": "control", "action": "complete"}}] | TASK_STATE_COMPLETED & "proof":"attested" |
      | bot | SendMessage     | 1: "parts": [{"data": {"kind": "control", "action": "complete"}}] | -32004 & is landed already                |
      | bot | CancelTask      | {"id": "1"}                                                       | -32002 & is landed already                |
      | bot | SubscribeToTask | {"id": "1a"}                                                      | -32004 & is cancelled already             |

  Scenario: A run that waits goes on when its gate is approved from afar
    Given the settings say `gates: [end]`
    And in red of task 1 the agent stalls
    And I start `loop run --yes --wait` and it stalls
    And it is served
    When I let the agent go on
    And I wait until `loop status` says `awaiting-approval`
    Then these requests are answered
      | who | request                  | body                 | status | says                          |
      | bot | POST /api/tasks/gate-end | {"text": "/approve"} | 200    | is approved & !no run is live |
    When I release it
    Then it exits with 0

  Scenario: A call that cannot be answered says why
    Given it is served
    Then these A2A calls are answered
      | who | method                           | params                                             | says                              |
      | bot | GetTask                          | {"id": "9"}                                        | -32001 & ListTasks has their ids  |
      | bot | GetTask                          | {"id": "1", "historyLength": -1}                   | -32602                            |
      | bot | ListTasks                        | {"pageSize": 101}                                  | -32602                            |
      | bot | ListTasks                        | {"pageToken": "made up"}                           | -32602                            |
      | bot | ListTasks                        | {"contextId": "other"}                             | "tasks":[] & "totalSize":0        |
      | bot | SendMessage                      | {}                                                 | -32602                            |
      | bot | SendMessage                      | : Build something new                              | -32602 & /sub-task TEXT           |
      | bot | SendMessage                      | 1: "parts": []                                     | -32602 & needs some text          |
      | bot | SendMessage                      | 1: "parts": [null]                                 | -32602                            |
      | bot | SendMessage                      | 1: "parts": [{"text": "Hi"}], "contextId": "other" | -32602 & is in the context "calc" |
      | bot | SendMessage                      | 1: "parts": [{"raw": "AA=="}]                      | -32005                            |
      | bot | GetExtendedAgentCard             | {}                                                 | -32004                            |
      | bot | CreateTaskPushNotificationConfig | {"taskId": "1"}                                    | -32003                            |

  Scenario: A request that is too large, or one too many, is refused and changes nothing
    Given it is served with `--rate 4`
    Then these requests are answered
      | who | request           | body                     | status | says           |
      | bot | POST /a2a         | LONGLONGLONG             | 413    | 256 KB at most |
      | bot | POST /api/tasks/1 | {"text": "LONGLONGLONG"} | 413    | 256 KB at most |
      | bot | POST /api/tasks/1 | {"text": "LONG"}         | 400    | at most 64 KB  |
    And these A2A calls are answered
      | who    | method      | params            | status | says                              |
      | bot    | SendMessage | 1: LONG           | 200    | -32602 & at most 64 KB            |
      | bot    | SendMessage | 1: /sub-task More | 429    | Retry-After: 15 & a higher --rate |
      | viewer | ListTasks   | {}                | 200    | "totalSize":3                     |

  Scenario: A token that is revoked ends at once, with its streams
    Given it is served
    Then the stream of viewer ends after `loop token revoke viewer`
    And these requests are answered
      | who    | request          | status | says       |
      | viewer | GET /api/tasks/1 | 401    | token      |
      | bot    | GET /api/tasks/1 | 200    | Add part 1 |
    And `loop token list` says `participant bot`
    And `loop token list` does not say `viewer`
    And `loop token list` says `a link` once

  Scenario: A server follows edits to the spec, and takes no input while that has errors
    Given it is served
    When I add `- [ ] 4. Add part 4` to the task list
    Then these requests are answered
      | who | request           | body                | status | says              |
      | bot | POST /api/tasks/4 | {"text": "/status"} | 200    | task 4 is pending |
    When I add `  - _Depends on:_ 9` to the task list
    Then these requests are answered
      | who | request           | body              | status | says       |
      | bot | POST /api/tasks/1 | {"text": "/skip"} | 400    | has errors |

  Scenario Outline: A wrong call of serve or token says what to do
    When I run `<command>`
    Then it exits with 2
    And it says `<reason>`

    Examples:
      | command                                   | reason                          |
      | loop serve --listen 127.0.0.1             | give --listen a free address    |
      | loop serve --url https://example.com/loop | a scheme and a host and no path |
      | loop serve --rate 0                       | must be at least 1              |
      | loop token add bot --role admin           | use watcher or participant      |
      | loop token add bot && loop token add bot  | revoke it first                 |
      | loop token revoke bot                     | there is no token named "bot"   |

  Scenario: The status as HTML is one file, in which text stays text and secrets are redacted
    Given the tasks
      | id | title                      | after | test            |
      | 1  | Add `</script><img src=x>` | none  | `sh tests/1.sh` |
      | 2  | Add part 2                 | none  | `sh tests/2.sh` |
    And in green of task 1 the agent says `MARKED </script><!-- {PWD} password=hunter2hunter2`
    And in green of task 1 the agent also writes `password=hunter2hunter2` to `settings`
    When I run `loop run --yes --only 1 && loop status --format html > ../status.html`
    Then it exits with 0
    And the file `../status.html` says `MARKED` once
    And the file `../status.html` says `</script>` twice
    And the file `../status.html` does not say `<img`, `<!--` or `hunter2`
    And the file `../status.html` refers to no other file

  Scenario: The help has the everyday commands first, in groups
    Then the headings of `loop --help` are:
      """
      Usage
      Every day
      Steer a task
      Check and ship
      Get started
      Machines and tools
      Additional Commands
      Flags
      """
    And the commands under `Every day` in `loop --help` begin with `plan`, `run` and `status`
