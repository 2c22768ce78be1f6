package landing_test

import (
	"fmt"
	"testing"

	"github.com/loop/loop/runner/internal/toolchain"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

func TestChecks(t *testing.T) {
	const lint = "sh lint.sh"
	for _, c := range []struct {
		name, check, work string
		baseline          state.Baseline
		want              string
	}{
		{name: "it passes", check: "test -f 1", work: "touch 1", want: "passed [test -f 1], not held to [], brings []"},
		{
			name: "the task breaks it", check: "test ! -f 1", work: "touch 1",
			want: "refused: on the merged tree, the project's check `test ! -f 1` fails",
		},
		{
			name: "it failed at the baseline", check: "test ! -f 1", work: "touch 1", baseline: state.Baseline{FailingChecks: []string{"test ! -f 1"}},
			want: "passed [], not held to [test ! -f 1], brings []",
		},
		{name: "it fails on the tip too", check: "false", work: "touch 1", want: "passed [], not held to [false], brings []"},
		{
			name: "it fails on the task's own files", check: "false " + specs.Changed, work: "touch 1",
			want: "refused: on the merged tree, the project's check `false 1` fails",
		},
		{name: "the task leaves it no files", check: "false " + specs.Changed, work: "rm NOTES", want: "passed [], not held to [], brings []"},
		{
			name: "its script is yet to be written", check: lint, work: "touch 1", baseline: state.Baseline{Absent: []string{lint}},
			want: "passed [], not held to [], brings []",
		},
		{
			name: "the task writes its script", check: lint, work: "echo true > lint.sh", baseline: state.Baseline{Absent: []string{lint}},
			want: "passed [sh lint.sh], not held to [], brings [sh lint.sh]",
		},
		{
			name: "the script that the task writes fails", check: lint, work: "echo false > lint.sh", baseline: state.Baseline{Absent: []string{lint}},
			want: "refused: on the merged tree, the project's check `sh lint.sh` fails",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			p := newProject(t, "")
			p.rules.Given.Checks = []string{c.check}
			p.rules.Baseline = c.baseline
			event := p.try(p.chore("1", c.work))
			got := describe(event)
			if e, ok := event.(state.TaskLanded); ok {
				got = fmt.Sprintf("passed %v, not held to %v, brings %v", e.ChecksPassed, e.ChecksFailing, e.Brings)
			}
			p.expect("outcome", got, c.want)
		})
	}
}

func TestDoingAwayWithACheckNeedsApproval(t *testing.T) {
	p := newProject(t, `printf 'lint:\n\ttrue\n' > Makefile`)
	raised := as[state.ExceptionsRaised](p, p.try(p.chore("1", "rm Makefile"))).Exceptions
	p.expect("first exception", raised[0], "settings: `make lint` is gone")
}

func TestASuiteThatATaskBringsNeedNotHaveATestYet(t *testing.T) {
	p := newProject(t, "rm -r tests")
	p.rules.Given = toolchain.Given{Suite: []string{"sh all.sh"}}
	p.rules.Baseline = state.Baseline{Absent: []string{"sh all.sh"}}
	landed := p.land(p.chore("1", "echo 'echo 1..0' > all.sh"))
	p.expect("brings", landed.Brings, "[sh all.sh]")
	p.expect("excused", landed.Excused, "[no tests: sh all.sh]")
	p.expect("trailer", p.trailer(landed.Commit, "Excused"), "no tests: sh all.sh")
}
