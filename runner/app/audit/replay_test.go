package audit_test

import "testing"

func TestWhatAReplayShows(t *testing.T) {
	const (
		chore      = "land 1 checked 'touch clash' 'Suite: sh tap.sh'"
		byExit     = "land 1 red-green 'red 1; touch 1' 'Test: sh tests/1.sh' 'Results: exit-status' 'Red: RED' 'Red-By: exit-status'; "
		takeAway   = "land 2 checked 'rm tests/1.sh' 'Suite: sh tap.sh' 'Exception: removed: tests/1.sh' 'Approved-By: Ann' "
		takeAwayID = takeAway + "'Exception: removed: tap::tests/1.sh'"
		// The suite of this train saw the tree of task 2, which mends what task 1 breaks.
		train = `tree=$(touch 2; git add 2; git write-tree; git rm -qf 2)
			land 1 checked 'touch clash' 'Suite: sh tap.sh' "Suite-Tree: $tree"
			land 2 checked 'rm clash; touch 2' 'Suite: sh tap.sh' "Suite-Tree: $tree"; `
	)
	for _, c := range []struct{ name, history, want string }{
		{"honest landings", "task 1; task 2", "1 holds; 2 holds"},
		{"the red commit passes", "touch 1; commit early; task 1", "1 mismatch: tests/1.sh does not fail on the red commit"},
		{
			"another test is named", "task 1; forge '/Loop-Failed/d; s,^Loop-Test: .*,Loop-Test: sh tap.sh tests/old.sh,'",
			"1 mismatch: its tests must fail on the red commit, and they pass: on its landing, tests/1.sh did not run, and must pass",
		},
		{"no failure is named", "task 1; forge /Loop-Failed/d", "1 mismatch: its tests build on the red commit, and it names none that fails"},
		{"the landing lacks the code", "task 1 : 'rm 1'", "1 mismatch: on its landing, tests/1.sh fails"},
		{"a later commit breaks it", "task 1; rm 1; commit later", "1 mismatch: at the tip, tests/1.sh fails"},
		{"a later commit deletes its test", "task 1; rm tests/1.sh; commit later", "1 mismatch: at the tip, tests/1.sh does not run"},
		{"a later exception takes its test away", "task 1; " + takeAwayID, "1 holds (tests/1.sh was taken away or renamed by 2); 2 holds"},
		{"another spec takes its test away", "task 1; SPEC=other; " + takeAwayID, "1 holds (tests/1.sh was taken away or renamed by other 2)"},
		{
			"its box is open again", "task 1; rm 1; echo '- [ ] 1. Add part 1' > " + document + "; commit later",
			"1 holds (its box is open again, so its tests need not pass at the tip)",
		},
		{
			"a command fails at the tip", byExit + "rm 1; commit later",
			"1 mismatch: at the tip, `sh tests/1.sh` exits with status 1 (by exit status)",
		},
		{
			"a later exception changes a command", byExit + takeAway,
			"1 holds (by exit status) (`sh tests/1.sh` was changed by an exception of 2); 2 holds",
		},
		{"tests alone", "land 1 covered 'echo true > tests/1.sh' 'Test: sh tap.sh' 'Passed: tap::tests/1.sh'", "1 holds"},
		{
			"a helper alone, which breaks the suite", "land 1 covered 'echo false > tests/1.sh' 'Suite: sh tap.sh'",
			"1 mismatch: on its landing, tests/1.sh fails",
		},
		{"a chore breaks the suite", chore, "1 mismatch: on its landing, tests/old.sh fails"},
		{"a chore after an old failure", "echo false > tests/old.sh; commit old; " + chore, "1 holds"},
		{"a failure does not come again", `echo '! mkdir "$SCRATCH/luck" 2>/dev/null' > tests/old.sh; commit old; ` + chore, "1 holds"},
		{"a check fails", "land 1 checked : 'Check: false'", "1 mismatch: on its landing, `false` exits with status 1"},
		{"a failure was expected", "land 1 checked 'red 2; rm tests/2.sh' 'Fails: sh tap.sh' 'Fails-On: RED'", "1 holds"},
		{
			"an expected failure passes", "land 1 checked 'red 2; rm tests/2.sh' 'Fails: true' 'Fails-On: RED'",
			"1 mismatch: it expects the tests to fail, and they pass",
		},
		{"a train's suite is replayed on its last tree", train, "1 holds; 2 holds"},
		{"a train without its last landing", train + "git reset -q --hard HEAD^", "1 mismatch: on its landing, tests/old.sh fails"},
		{
			"the first release left the checkout's path in a command",
			`land 1 checked 'touch 1' "Suite: test ! -f $PWD/untracked"; touch untracked`, "1 holds",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			expect(t, "report", describe(run(t, options(t, newHistory(t, c.history)))), c.want)
		})
	}
}

func TestOwedTestsAreListedUntilTheyArePaid(t *testing.T) {
	root := newHistory(t, `echo 'test -f 3' > tests/3.sh
		land 1 red 'red 2; rm tests/2.sh tests/3.sh' 'Test: sh tap.sh' 'Red: RED' 'Failed: tap::tests/2.sh' 'Owed: tests/2.sh' 'Owed: tests/3.sh'
		task 2; forge 's,^Loop-Proof,Loop-Paid: tests/2.sh\n&,'`)
	report := run(t, options(t, root))
	expect(t, "report", describe(report), "1 holds; 2 holds")
	expect(t, "owed", report.Owed, "[tests/3.sh]")
}
