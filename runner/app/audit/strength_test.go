package audit_test

import (
	"slices"
	"testing"
)

// mutated lands a part whose test checks the first of its two lines, with more trailers.
const mutated = `
mutated() {
	land 1 red-green "echo '. ./calc.sh; [ \$a = 1 ]' > tests/1.sh; commit tests; red=\$(git rev-parse HEAD); printf 'a=1\nb=1\n' > calc.sh" \
		'Test: sh tap.sh tests/1.sh' 'Red: RED' 'Red-By: assertion' 'Failed: tap::tests/1.sh' 'Passed: tap::tests/1.sh' 'Suite: sh tap.sh' \
		'Mutated: WORK' 'Mutant-Test: sh tap.sh tests/1.sh' "$@"
	forge "s/WORK/$(git rev-parse HEAD^2)/"
}
mutated `

func TestStrengthIsReplayed(t *testing.T) {
	for name, c := range map[string][2]string{
		"an honest score":          {`'Strength: 1/2' 'Killed: calc.sh:1: a=0' 'Survived: calc.sh:2: b=0'`, "1 holds"},
		"a survivor is said dead":  {`'Strength: 1/1' 'Killed: calc.sh:2: b=0'`, "1 mismatch: its tests do not kill the mutant calc.sh:2: b=0 (survived)"},
		"a crash is named instead": {`'Strength: 1/1' 'Killed: calc.sh:2: a=3'`, "1 mismatch: its tests do not kill the mutant calc.sh:2: a=3 (not one of loop's)"},
		"another version named it": {`'Strength: 1/1' 'Killed: calc.sh:1: a=3'`, "1 holds"},
		"a kill is counted twice":  {`'Strength: 2/2' 'Killed: calc.sh:1: a=0' 'Killed: calc.sh:1: a=3'`, "1 mismatch: it counts more than one mutant of calc.sh:1"},
		"the score is raised":      {`'Strength: 8/8' 'Killed: calc.sh:1: a=0'`, `1 mismatch: its strength is given as "8/8", and the mutants that it names make it "1/1"`},
		"another's line is broken": {`'Strength: 1/1' 'Killed: tap.sh:1: exit 1'`, "1 mismatch: tap.sh:1 is not a line of code that it adds..."},
		"nobody approved of none":  {`'Strength: 0/1' 'Survived: calc.sh:2: b=0'`, "1 mismatch: its tests killed no mutant, and it records no approval for that"},
		"someone did":              {`'Strength: 0/1' 'Survived: calc.sh:2: b=0' 'Exception: weak-tests: calc.sh' 'Approved-By: me'`, "1 holds"},
	} {
		t.Run(name, func(t *testing.T) {
			expect(t, "report", describe(run(t, options(t, newHistory(t, mutated+c[0])))), c[1])
		})
	}
}

func TestOnlyAnApprovalCountsAsAReview(t *testing.T) {
	for trailer, want := range map[string]bool{"Review: approved by claude": true, "Review: not reviewed": false, "Flaky: none": false} {
		entry := run(t, options(t, newHistory(t, "land 1 attested : '"+trailer+"'"))).Entries[0]
		if entry.Reviewed != want || slices.Contains(entry.Notes, notReviewed) == want {
			t.Errorf("%s: got %+v", trailer, entry)
		}
	}
}
