package proof

import (
	"testing"

	"github.com/loop/loop/runner/internal/toolchain/results"
	"github.com/loop/loop/specs"
)

func TestWhichOwedFailuresAreForOtherTasks(t *testing.T) {
	for name, c := range map[string]struct {
		reports results.Reports
		want    bool
	}{
		"another's test":  {ran("TestOwn:passed TestB:failed"), true},
		"its own test":    {ran("TestOwn:failed"), false},
		"its own skipped": {ran("TestOwn:skipped"), false},
		"code to come":    {ran("", results.Fault{Kind: results.Unbuilt}), true},
		"an exit status":  {exited("make test"), true},
		"a crash":         {ran("", results.Fault{Kind: results.Exited}), false},
		"an old fault":    {ran("", results.Fault{Kind: results.Broken, ID: "oldpackage"}), true},
	} {
		if rules.MayStayOwed(specs.Task{Text: "Make TestOwn pass"}, c.reports) != c.want {
			t.Errorf("%s: want %t", name, c.want)
		}
	}
}

func TestNotFailing(t *testing.T) {
	for want, reports := range map[string]results.Reports{
		"":          ran("TestA:failed", results.Fault{Kind: results.Unbuilt}),
		"they pass": ran("TestA:passed"),
		"that is not a failing test: a syntax error": ran("", results.Fault{Kind: results.Broken, Summary: "a syntax error"}),
	} {
		if got := NotFailing(reports); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestWhatGetsOwedTestsFurther(t *testing.T) {
	unbuilt := func(output string) results.Reports {
		return results.Reports{{Output: output, Faults: []results.Fault{{Kind: results.Unbuilt, ID: "a"}}}}
	}
	before := unbuilt("undefined: Double\nundefined: Triple")
	source := []File{{Path: "a.go", Before: []byte("package a\n"), After: []byte("package a\nfunc Double() {}\n")}}
	for output, want := range map[string]bool{"undefined: Triple. Did you mean Double?\n  4 | Double()": true, "undefined: Double": false} {
		if got := Advances(before, unbuilt(output), source); got != want {
			t.Errorf("%q: got %t", output, got)
		}
	}
}
