package proof

import (
	"strings"
	"testing"

	"github.com/loop/loop/runner/internal/toolchain/results"
)

// denying has the sandbox be the cause of the first test's failure, or else of the first fault.
func denying(reports results.Reports) results.Reports {
	r := &reports[0]
	r.Hint = "allow it"
	if len(r.Tests) > 0 {
		r.Tests[0].Denied = true
	} else {
		r.Faults[0].Denied = true
	}
	return reports
}

func TestADenialIsNoRed(t *testing.T) {
	quoting := []File{{Path: "a_test.go", After: []byte(`func TestA() { want := "open /a: permission denied" }`)}}
	for name, c := range map[string]struct {
		RedClaim
		want string // the red tests, or the refusal
	}{
		"alone":                  {RedClaim{Files: written, Reports: denying(ran("TestA:failed"))}, onlyDenied + "; allow it"},
		"by exit status":         {RedClaim{Files: written, Reports: denying(exited("make test"))}, onlyDenied + "; allow it"},
		"beside a true failure":  {RedClaim{Files: written, Reports: denying(ran("TestA:failed TestB:failed"))}, "p::TestB"},
		"of an old failure":      {RedClaim{Files: written, Reports: denying(ran("TestOld:failed TestA:passed"))}, passesAlready},
		"in the test's own text": {RedClaim{Files: quoting, Reports: denying(ran("TestA:failed"))}, "p::TestA"},
	} {
		red, refusal := rules.Red(c.RedClaim)
		if got := strings.Join(red.Tests, " ") + reasonOf(refusal); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
	if got := NotFailing(denying(ran("TestA:failed"))); got != onlyDenied+"; allow it" {
		t.Errorf("a check that expects a failure: %q", got)
	}
}

func TestARefusalSaysHowToAllowAWrite(t *testing.T) {
	if got := reasonOf(rules.Passing(denying(ran("TestA:failed")), nil)); got != "TestA fails; allow it" {
		t.Errorf("got %q", got)
	}
}
