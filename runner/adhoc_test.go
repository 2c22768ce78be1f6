package runner_test

import (
	"errors"
	"testing"

	"github.com/loop/loop/runner"
)

func TestARefusedAdHocTaskIsDiscardedAndAStartedOneIsKept(t *testing.T) {
	o := options(t)
	root, err := runner.Root(t.Context(), o.Spec)
	if err != nil {
		t.Fatal(err)
	}
	runAndDiscard := func() []runner.Trace {
		o.Spec, err = runner.AdHoc(t.Context(), root, "Update the README")
		if err != nil {
			t.Fatal(err)
		}
		_, _ = runner.Run(t.Context(), o)
		errDiscard := runner.DiscardAdHoc(t.Context(), o.Spec)
		left, errRecent := runner.Recent(t.Context(), root)
		if err := errors.Join(errDiscard, errRecent); err != nil {
			t.Fatal(err)
		}
		return left
	}

	if left := runAndDiscard(); len(left) > 0 {
		t.Errorf("without consent, it left %v", left)
	}
	o.Consent = func([]runner.Command) error { return nil }
	o.Config.Test.Setup = []string{"false"}
	if left := runAndDiscard(); len(left) > 0 {
		t.Errorf("with a project that cannot be set up, it left %v", left)
	}
	o.Config.Test.Setup = nil
	if left := runAndDiscard(); len(left) != 1 || left[0].Name != "do-update-the-readme" {
		t.Errorf("after a run, it left %v", left)
	}
}
