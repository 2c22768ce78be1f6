Feature: Maven and Gradle, with JUnit from Maven Central

  Scenario Outline: A task in a Java project is proven test by test
    Given the real <tool>, with the package registries
    And a Java project that <tool> builds
    And the task of adding Double
    When I run `loop run --yes`
    Then it exits with 0
    And the status is
      | id | state  | proof     | by_exit_status |
      | 1  | landed | red-green | false          |
    And the Loop-Passed trailers on the branch are `calc.DoubleCalcTest::<test>`
    And the Loop-Strength trailers on the branch are `1/1`

    Examples:
      | tool   | test    |
      | mvn    | works   |
      | gradle | works() |
