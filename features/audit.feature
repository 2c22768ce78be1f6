Feature: Anyone can replay the proofs
  An audit needs a clone, and neither a journal nor an agent.

  Background:
    Given a Go project
    And the task of adding Double
    And I have run:
      """
      loop run --yes; rm -r .git/loop ../config ../cache docs; git worktree prune; git merge -q --ff-only loop/calc; git branch -qD loop/calc
      cat > ../forge <<'END'
      # forge SED: put in the landing's place one with these files, and its message edited.
      git add -A; git reset -q --hard $(git log -1 --format=%B | sed "$1" | git commit-tree -p HEAD^ -p HEAD^2 $(git write-tree))
      END
      """

  Scenario: A merged branch holds, and what has no proof is listed
    Given I have run `echo '- [x] 2. Add Triple' >> docs/specs/calc/tasks.md; code_for Triple 6; git add -A; git commit -qm 'By hand'`
    When I run `loop audit`
    Then it exits with 2
    And it says `go test ./double`
    When I run `loop audit --yes`
    Then it exits with 0
    And it says:
      """
      its box is ticked, and history has no landing
      By hand
      1 hold, 0 mismatch, 0 on someone's word, 1 unproven
      """
    And `loop audit --quick --format json | grep verdict` prints `"verdict": "holds", "verdict": "unproven",`
    And `loop audit --quick --format junit | grep -c -e '<testcase' -e '<skipped'` prints `3`
    And `git status --short; git worktree list | wc -l` prints `1`

  Scenario Outline: A history that does not bear out its claims is a mismatch
    Given I have run `<tampering>`
    When I run `loop audit --quick`
    Then it exits with <quick>
    When I run `loop audit --yes`
    Then it exits with 1
    And it says `<fault>`

    Examples:
      | tampering                                                        | quick | fault                                  |
      | code_for Double 0; git commit -qam later                         | 0     | at the tip, TestDouble fails           |
      | git rm -q double/double_test.go; git commit -qm later            | 0     | at the tip, TestDouble does not run    |
      | code_for Double 0; sh ../forge ''                                | 0     | on its landing, TestDouble fails       |
      | code_for Double 0; test_for Double 0; sh ../forge ''             | 1     | is not as it was in its red commit     |
      | sh ../forge "s/^Loop-Red: .*/Loop-Red: $(git rev-parse HEAD^2)/" | 1     | is neither a test file nor a manifest  |
      | sh ../forge 's/^Loop-Test: .*/Loop-Test: go test .\/same/'       | 0     | must fail on the red commit            |
      | rm same/same_test.go; sh ../forge ''                             | 1     | it records no approval for removed     |
      | sh ../forge 's/red-green/checked/; /Loop-Suite/d'                | 1     | names no suite                         |
      | test_for Same 'Same(2)'; sh ../forge 's,^Loop-Proof,Loop-Paid: same/same_test.go\\n&,' | 1     | it records no approval for rewritten   |
      | ln -s "$PWD/same" double/near; sh ../forge ''                    | 1     | is a link to the user's checkout       |
      | sh ../forge 's/red-green/attested/'                              | 1     | it is only someone's word, and changes |

  Scenario: Squashed history is unproven, and no mismatch
    Given I have run `git reset -q --soft $(git rev-list --max-parents=0 HEAD); git commit -qm 'Add Double (squashed)'`
    When I run `loop audit --yes`
    Then it exits with 0
    And it says `0 hold, 0 mismatch, 0 on someone's word, 1 unproven`

  Scenario: A shallow clone cannot be audited
    When I run `git clone -q --depth 1 "file://$PWD" ../shallow; cd ../shallow; loop audit --yes`
    Then it exits with 2
    And it says `git fetch --unshallow`
