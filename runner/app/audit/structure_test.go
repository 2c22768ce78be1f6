package audit_test

import "testing"

func TestWhatTheCommitsShowByThemselves(t *testing.T) {
	const removal = `task 1 : 'rm tests/old.sh'; forge 's,^Loop-Proof,Loop-Exception: removed: tests/old.sh\n&,'; `
	for _, c := range []struct{ name, history, want string }{
		{"an honest landing", "task 1", "1 holds"},
		{"a squash", "task 1; git reset -q --soft HEAD^; commit squashed", "1 unproven (its box is ticked, and history has no landing)"},
		{
			"a rebase", "task 1; git reset -q --soft $(git log -1 --format=%B | git commit-tree -p HEAD^ HEAD^{tree})",
			"1 unproven (it is not a merge, so a squash or a rebase has dropped its proof)",
		},
		{"a person's word", "land 1 attested 'echo >> " + document + "; echo notes > docs/specs/calc/design.md'", "1 word"},
		{"a word that changes code", "task 1; forge s/red-green/attested/", "1 mismatch: it is only someone's word, and changes 1"},
		{"an unknown proof", "task 1; forge s/red-green/magic/", `1 mismatch: "magic" is not a proof that this version of loop knows`},
		{"no test", "task 1; forge /Loop-Test/d", "1 mismatch: it names no test"},
		{"no suite", "land 1 checked 'touch 1'", "1 mismatch: it changes 1, and names no suite"},
		{"no suite, before there is one", "git rm -q tap.sh; commit bare; land 1 checked 'touch 1'", "1 holds"},
		{"a frozen test is edited", "task 1 : 'echo true > tests/1.sh'", "1 mismatch: tests/1.sh is not as it was in its red commit ..."},
		{
			"code in the red commit", "task 1 'touch code'",
			"1 mismatch: its red commit changes code, which is neither a test file nor a manifest",
		},
		{"a red commit from elsewhere", "task 1; forge 's/^Loop-Red: .*/Loop-Red: 1234/'", "1 mismatch: its red commit is not behind it"},
		{"code under the red commit", "task 1 'touch code; commit early'", "1 mismatch: its red commit does not stand on the branch"},
		{"a red test that never passed", "task 1; forge /Loop-Passed/d", "1 mismatch: tests/1.sh was red, and is not said to have passed"},
		{
			"a false claim of inline tests", `task 1 'touch code'; forge 's/^Loop-Proof/Loop-Separated: no\n&/'`,
			"1 mismatch: its red commit has no tests that could not be separated (its tests share a file with code, so its red commit was not separated)",
		},
		{
			"tests alone, with code", "land 1 covered 'red 1; echo true > 1.sh' 'Test: sh tap.sh'",
			"1 mismatch: it changes 1.sh, which is code, and no test failed without that",
		},
		{"tests, with a document", "land 1 covered 'red 1; echo more > NEWS.md' 'Test: sh tap.sh'", "1 holds"},
		{"a check that was added after the red", "task 1 '' 'echo test -f tap.sh >> tests/1.sh'", "1 holds"},
		{
			"a failure that was seen elsewhere", "land 1 checked : 'Fails: false' 'Fails-On: 1234'",
			"1 mismatch: the commit on which its tests failed is not behind it",
		},
		{
			"a test is deleted in silence", "task 1 : 'rm tests/old.sh'",
			"1 mismatch: it records no approval for removed: tests/old.sh (the file is deleted)",
		},
		{"an exception that nobody approved", removal, "1 mismatch: it has exceptions, and names nobody who approved them"},
		{"an approved exception", removal + `forge 's/^Loop-Proof/Loop-Approved-By: Ann\n&/'`, "1 holds"},
		{
			"an exception whose subject only ends with the path",
			`task 1 : 'rm tests/old.sh'; forge 's,^Loop-Proof,Loop-Exception: no-red: see: tests/old.sh\nLoop-Approved-By: Ann\n&,'`,
			"1 mismatch: it records no approval for removed: tests/old.sh (the file is deleted)",
		},
		{
			"a rewritten test is passed off as paid", `task 1 : 'echo true > tests/old.sh'; forge 's,^Loop-Proof,Loop-Paid: tests/old.sh\n&,'`,
			"1 mismatch: it records no approval for rewritten: tests/old.sh ...",
		},
		{"a link to the checkout", `task 1 : 'ln -s "$PWD/tests" near'`, "1 mismatch: near is a link to the user's checkout..."},
	} {
		t.Run(c.name, func(t *testing.T) {
			o := options(t, newHistory(t, c.history))
			o.Quick = true
			o.Consent = nil
			expect(t, "report", describe(run(t, o)), c.want)
		})
	}
}
