Feature: What a Makefile includes

  Background:
    Given a project in Go
    And I have run `printf 'include vars.inc\ntest:\n\tgo test $(PACKAGES)\n' > Makefile; printf 'PACKAGES = ./...\nIMAGE = calc\n' > vars.inc; git add -A; git commit -qm make`
    And the settings say `test: {suite: make test}`
    And the task of adding Double

  Scenario: Tests that are narrowed in an included file do not land without approval
    Given in green of task 1 the agent also runs `edit vars.inc 's,\./\.\.\.,./same ./double,'`
    And in review of task 1 the agent runs `verdict '"It leaves out later packages."'`
    When I run `loop run --yes`
    Then nothing lands, and the reviewer was asked about `settings: vars.inc`

  Scenario: Another change to an included file needs no approval
    Given in green of task 1 the agent also runs `edit vars.inc s/calc/calculator/`
    When I run `loop run --yes`
    Then it lands as `red-green`, with the exceptions ``
