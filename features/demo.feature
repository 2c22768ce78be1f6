Feature: The demo
  It needs only Go and git: no consent, identity, settings or download.

  Scenario: It builds a program from its spec, and shows it at work
    When I run `loop demo . --plain`
    Then it exits with 0
    And it says:
      """
      No model is involved
      4 refused TestTiesAreAlphabetical fails
      fix it conflicts with the branch in main.go
      10 of 10 tasks landed on loop/wordfreq
      $ go run . -n 6 sample.txt test 7 █
      """
    And `git log --format=%B | grep -c 'Loop-Proof: red-green'` prints `8`
    And `loop plan --strict > /dev/null; git status --short; test ! -e "$XDG_CONFIG_HOME/loop"` prints ``

  Scenario: Stopped early, it points to itself and not to a real agent
    When I run `loop demo . 2> ../log & until grep -q agent ../log; do sleep 0.05; done; kill $!; wait $!`
    Then it exits with 130
    And it says `Next: loop demo`

  Scenario: It overwrites nothing
    Given the file `mine.txt` holds `mine`
    When I run `loop demo .`
    Then it exits with 2
    And it says `is not empty`
