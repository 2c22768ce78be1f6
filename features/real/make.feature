Feature: What a Makefile includes

  Background:
    Given a project in Go
    And I write `include vars.inc\ntest:\n\tgo test $(PACKAGES)` to `Makefile`
    And I write `PACKAGES = ./...\nIMAGE = calc` to `vars.inc`, then commit everything
    And the settings say `test: {suite: make test}`
    And the task of adding Double, with 1 attempt to do it

  Scenario: Tests that are narrowed in an included file do not land without approval
    Given in green of task 1 the agent also replaces `./...` with `./same ./double` in `vars.inc`
    And in review of task 1 the agent objects `It leaves out later packages.`
    When I run `loop run --yes`
    Then nothing lands, and the reviewer was asked about `settings: vars.inc`

  Scenario: Another change to an included file needs no approval
    Given in green of task 1 the agent also replaces `calc` with `calculator` in `vars.inc`
    When I run `loop run --yes`
    Then it lands as `red-green`
