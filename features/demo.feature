Feature: The demo
  It needs only Go and git: no consent, identity, settings or download. Its whole run is in real/demo.feature.

  Scenario: Stopped early, it points to itself and not to a real agent
    When I start `loop demo .` in the background
    And I wait until the command in the background says `open, agent`
    And I terminate it
    Then it exits with 130
    And it says `Next: loop demo`

  Scenario: It overwrites nothing
    Given the file `mine.txt` holds `mine`
    When I run `loop demo .`
    Then it exits with 2
    And it says `is not empty`
