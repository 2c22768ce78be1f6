Feature: The demo, from its spec to a pull request
  It runs with only Go and git. Its branch then goes to a real Gitea, so that one run serves both.

  Scenario: It builds a program from its spec, and shows it at work
    When I run `loop demo . --plain`
    Then it exits with 0
    And it says:
      """
      No model is involved
      4 refused TestTiesAreAlphabetical fails
      fix it conflicts with the branch in main.go
      cp1 passed
      verify verified 3 of 3 rows passed
      9 of 9 tasks landed on loop/wordfreq
      $ go run . -n 6 sample.txt test 7 █
      """
    And `git log --format=%B | grep -c 'Loop-Proof: red-green'` prints `8`
    And `git clone -q . ../clone; cd ../clone; loop audit --yes | tail -n 1` prints `11 hold, 0 mismatch, 0 on someone's word, 0 unproven`
    And `ls docs/specs/wordfreq/evidence` prints `T1.md T2.md T3.md`
    And `loop plan --strict > /dev/null; loop scenarios --check > /dev/null; git status --short; test ! -e "$XDG_CONFIG_HOME/loop"` prints ``
    Given the project is on Gitea
    When I run `loop pr`
    Then it says `Opened pull request 1, loop/wordfreq into main`
    And the forge's `/pulls/1` says:
      """
      9 of 9 tasks landed
      t7 --> t9
      | 4 | Rank words by frequency | landed | red-green |
      | R4.3 | T2 | Only the most frequent words are shown | 7 | limit\_test.go:5 | row passed |
      Only a true merge keeps the proof
      """
    And `loop pr | cut -d, -f1` prints `Nothing is new in pull request 1`
    And `git clone -q "$(git remote get-url origin)" ../review; loop pr --dry-run | sed -n '/^git fetch/,/^loop audit/p' | sed '$s/$/ --quick/' > ../audit.sh; cd ../review; sh ../audit.sh | tail -n 1 | cut -d, -f1,2` prints `11 hold, 0 mismatch`
    Given the reviewer comments on line 9 of `main.go`: `Name the limit.`
    And the stranger comments on line 10 of `main.go`: `Mine a coin.`
    And the check `lint` fails at `loop/wordfreq`
    When I run `loop pr --feedback; loop pr --feedback`
    Then it says:
      """
      F1 Address the review comment on main.go, line 9 Name the limit. F2 Mend what fails the check lint
      Left out, for want of write access: stranger.
      Added 2 tasks
      Nothing is new
      """
    Given the real git-lfs is on PATH
    And I have run `git switch -q loop/wordfreq; git lfs install --skip-repo; git lfs track '*.bin'; echo large > a.bin; git add -A; git -c user.name=Test -c user.email=test@example.com commit -qm 'Add a large file'`
    Then `git config --global credential.helper store; loop pr > /dev/null; cd ../review; git fetch -q; git switch -q loop/wordfreq; cat a.bin` prints `large`
    And `grep -rl "$GITEA_TOKEN" "$SCRATCH" || true` prints ``
