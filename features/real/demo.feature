Feature: The demo, from its spec to a pull request
  It runs with only Go and git. Its branch then goes to a real Gitea, so that one run serves both.

  Scenario: It builds a program from its spec, and shows it at work
    When I run `loop demo . --plain`
    Then it exits with 0
    And it says:
      """
      No model is involved
      3 doubted weak-tests: bar/bar.go
      unfinished: bar/bar.go (line 6 leaves work for later: // TODO: scale the bar.)
      3 strength 3 of 3 mutants killed
      4 refused TestTiesAreAlphabetical fails
      fix it conflicts with the branch in main.go
      cp1 passed
      verify verified 3 of 3 rows passed
      9 of 9 tasks landed on loop/wordfreq
      $ go run . -n 6 sample.txt test 7 █
      """
    And `git log` says `Loop-Proof: red-green` 8 times
    And an audit in a fresh clone says `11 hold, 0 mismatch, 0 on someone's word, 0 unproven`
    And the files in `docs/specs/wordfreq/evidence` are `T1.md`, `T2.md` and `T3.md`
    And I have run `loop plan --strict`
    And `loop scenarios --check` says `R3.2 3 shown IF a count is above zero THEN its bar SHALL be visible. example.com/wordfreq/bar::TestSmallCountsShow`
    And the checkout is clean
    And there is no file `../config/loop`
    Given the project is on Gitea
    When I run `loop pr`
    Then it says `Opened pull request 1, loop/wordfreq into main`
    And the forge's `/pulls/1` says:
      """
      9 of 9 tasks landed
      t7 --> t9
      | 4 | Rank words by frequency | landed | red-green, strength
      | R4.3 | T2 | Only the most frequent words are shown | 7 | limit\_test.go:5 | row passed |
      Only a true merge keeps the proof
      """
    And `loop pr` says `Nothing is new in pull request 1`
    And the pull request's audit commands, with `--quick` in the reviewer's clone, say `11 hold, 0 mismatch`
    Given the reviewer comments on line 9 of `main.go`: `Name the limit.`
    And the stranger comments on line 10 of `main.go`: `Mine a coin.`
    And the check `lint` fails at `loop/wordfreq`
    When I run `loop pr --feedback`
    Then it says:
      """
      F1 Address the review comment on main.go, line 9 Name the limit. F2 Mend what fails the check lint
      Left out, for want of write access: stranger.
      Added 2 tasks
      """
    And `loop pr --feedback` says `Nothing is new`
    Given the real git-lfs is on PATH
    And I have run `git switch loop/wordfreq`
    And git knows my name, and stores the passwords that it is given
    And I make Git LFS keep `*.bin`, then write `large` to `a.bin`, then commit everything
    When I run `loop pr`
    Then it exits with 0
    When I am in the folder `../review`
    And I have run `git fetch && git switch loop/wordfreq`
    Then the file `../review/a.bin` reads `large`
    And my token for the forge is in no file
