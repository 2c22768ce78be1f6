package proof

import (
	"testing"

	"github.com/loop/loop/runner/internal/toolchain/results"
	"github.com/loop/loop/runner/state"
)

func TestWhatHasBeenFlakyIsNoRedAndIsNotSaidToPass(t *testing.T) {
	byStatus := exited("make test")
	byStatus[0].Faults[0].ID = byStatus[0].ID()
	r := Rules{Baseline: state.Baseline{Flaky: []string{"p::TestA", byStatus[0].ID()}}}
	for _, reports := range []results.Reports{ran("TestA:failed"), byStatus} {
		if _, refusal := r.Red(RedClaim{Files: written, Reports: reports}); reasonOf(refusal) != onlyFlaky || !ShowsNothing(refusal) {
			t.Errorf("%+v", refusal)
		}
	}
	if _, refusal := r.Red(RedClaim{Files: written, Reports: ran("TestA:passed")}); reasonOf(refusal) != passesAlready {
		t.Errorf("%+v", refusal)
	}
}
