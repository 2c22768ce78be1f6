package proof

import (
	"errors"
	"strings"
	"testing"

	"github.com/loop/loop/runner/internal/toolchain/results"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

func TestWhatHasBeenFlakyIsNoRedAndIsNotSaidToPass(t *testing.T) {
	byStatus := exited("make test")
	byStatus[0].Faults[0].ID = byStatus[0].ID()
	r := Rules{Baseline: state.Baseline{Flaky: []string{"p::TestA", byStatus[0].ID()}}}
	for _, reports := range []results.Reports{ran("TestA:failed"), byStatus} {
		if _, refusal := r.Red(RedClaim{Files: written, Reports: reports}); reasonOf(refusal) != onlyFlaky || !LacksFailingTest(refusal) {
			t.Errorf("%+v", refusal)
		}
	}
	if _, refusal := r.Red(RedClaim{Files: written, Reports: ran("TestA:passed")}); reasonOf(refusal) != passesAlready {
		t.Errorf("%+v", refusal)
	}
}

func TestHowOftenAFailureIsRetried(t *testing.T) {
	r := Rules{
		Suite:    []string{"make test"},
		Baseline: state.Baseline{Tests: []string{"p::TestFlaky", "p::TestKnown"}, Failing: []string{"p::TestOld"}, Flaky: []string{"p::TestFlaky"}},
	}
	own := []string{"p::TestOwn"}
	for _, c := range []struct {
		id                     string
		landing, coding, check int
	}{
		{"p::TestKnown", 2, 2, 2},
		{"p::TestFlaky", 5, 5, 5},
		{"p::TestOld", 0, 0, 0},
		{"p::TestOwn", 0, 0, 0},
		{"p::TestNew", 2, 0, 2},
		{results.CommandID("make test"), 2, 2, 2},
		{results.CommandID("sh own.sh"), 2, 0, 2},
	} {
		landing := r.Retries(own)(c.id)
		coding := r.TaskRetries(specs.Task{Kind: specs.Code}, own)(c.id)
		check := r.TaskRetries(specs.Task{Kind: specs.Check}, own)(c.id)
		if landing != c.landing || coding != c.coding || check != c.check {
			t.Errorf("got %d, %d and %d, want %+v", landing, coding, check, c)
		}
	}
}

func TestRetry(t *testing.T) {
	exit := results.Fault{Kind: results.Exited, ID: "p"}
	twice := func(string) int { return 2 }
	for name, c := range map[string]struct {
		runs           []results.Reports // Every one of these must be asked for, and no more.
		retries        Retries
		flaky, failing string
	}{
		"a pass":                   {[]results.Reports{ran("TestA:passed")}, twice, "", ""},
		"without retries":          {[]results.Reports{ran("TestA:failed")}, nil, "", "p::TestA"},
		"it fails every time":      {[]results.Reports{ran("TestA:failed"), ran("TestA:failed")}, RetryOnce, "", "p::TestA"},
		"it passes at last":        {[]results.Reports{ran("TestA:failed"), ran("TestA:failed"), ran("TestA:passed")}, twice, "p::TestA", ""},
		"a skip is no pass":        {[]results.Reports{ran("TestA:failed"), ran("TestA:skipped")}, RetryOnce, "", "p::TestA"},
		"a later failure":          {[]results.Reports{ran("TestA:failed TestB:passed"), ran("TestA:passed TestB:failed")}, twice, "p::TestA", ""},
		"a test behind a crash":    {[]results.Reports{ran("TestA:failed"), ran("TestA:passed TestB:failed")}, RetryOnce, "p::TestA", "p::TestB"},
		"an exit that goes away":   {[]results.Reports{ran("", exit), ran("TestA:passed")}, twice, "p", ""},
		"an exit that stays":       {[]results.Reports{ran("", exit), ran("", exit)}, RetryOnce, "", "p"},
		"what does not build":      {[]results.Reports{ran("", results.Fault{Kind: results.Unbuilt, ID: "p"})}, twice, "", "p"},
		"it cannot be run a while": {[]results.Reports{ran("TestA:failed"), nil, ran("TestA:passed")}, twice, "p::TestA", ""},
	} {
		report := c.runs[0][0]
		next := 1
		flaky, err := Retry(&report, c.retries, func(string) (results.Reports, error) {
			next++
			return c.runs[next-1], nil
		})
		if err != nil || next != len(c.runs) {
			t.Errorf("%s: %d runs, %v", name, next, err)
		}
		if strings.Join(flaky, " ") != c.flaky || strings.Join(report.Failing(), " ") != c.failing {
			t.Errorf("%s: %q are flaky, and %q fail", name, flaky, report.Failing())
		}
	}
}

func TestARetryThatCannotRunIsAnError(t *testing.T) {
	broken := errors.New("no worktree")
	_, err := Retry(&ran("TestA:failed")[0], RetryOnce, func(string) (results.Reports, error) { return nil, broken })
	if !errors.Is(err, broken) {
		t.Errorf("got %v", err)
	}
}

func TestATasksOwnTestMayNotBeFlaky(t *testing.T) {
	for flaky, want := range map[string]string{
		"p::TestOther":                 "",
		"p::TestOwn":                   "p::TestOwn is flaky, and a task's own test must pass every time",
		results.CommandID("sh own.sh"): "$ sh own.sh is flaky, and a task's own test must pass every time",
	} {
		if got := reasonOf(OwnFlaky([]string{flaky}, []string{"p::TestOwn"}, []string{"sh own.sh"})); got != want {
			t.Errorf("%s: got %q", flaky, got)
		}
	}
}
