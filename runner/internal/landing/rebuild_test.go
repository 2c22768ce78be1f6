package landing_test

import (
	"io"
	"strings"
	"testing"

	"github.com/loop/loop/runner/internal/landing"
	"github.com/loop/loop/runner/state"
)

func TestRebuild(t *testing.T) {
	const check = "test ! -f untidy"
	for _, c := range []struct {
		name, tip              string
		baseline               state.Baseline
		last                   state.Rebuild
		reason, failing, flaky string
	}{
		{name: "all passes", tip: "touch 1"},
		{name: "the suite fails", tip: "touch 1 clash", reason: "tests/old.sh fails", failing: testID("old")},
		{
			name: "a task's test fails", tip: "true",
			reason: "the test of task 1 no longer passes: `test -f 1` exits with status 1", failing: "test -f 1",
		},
		{name: "a check fails", tip: "touch 1 untidy", reason: "the project's check `test ! -f untidy` fails", failing: check},
		{name: "a test is flaky", tip: "touch 1; echo '" + failsOnce + "' > tests/old.sh", flaky: testID("old")},
		{
			name: "the baseline's failures are excused", tip: "touch 1 clash untidy",
			baseline: state.Baseline{Failing: []string{testID("old")}, FailingChecks: []string{check}},
		},
		{
			name: "a later baseline does not excuse what the last rebuild found", tip: "touch 1 untidy",
			baseline: state.Baseline{FailingChecks: []string{check}}, last: state.Rebuild{Failing: []string{check}},
			reason: "the project's check `test ! -f untidy` fails", failing: check,
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			p := newProject(t, "")
			p.rules.Given.Checks = []string{check}
			p.rules.Baseline = c.baseline
			tip := p.commit(p.base, c.tip)
			result, err := landing.Rebuild{
				Repo: p.repo, Judges: p.judges, Log: io.Discard, Rules: p.rules, Fork: p.base, Tip: tip, Last: c.last,
				Earlier: []state.TaskTest{{Task: "1", Commands: []string{"test -f 1"}, ByExitStatus: true}},
			}.Try(t.Context())
			p.check(err)
			p.expect("commit", result.Commit, tip)
			p.expect("reason", result.Failure.Reason, c.reason)
			p.expect("failing", strings.Join(result.Failing, " "), c.failing)
			p.expect("flaky", strings.Join(result.Flaky, " "), c.flaky)
		})
	}
}
