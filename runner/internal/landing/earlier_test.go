package landing_test

import (
	"testing"

	"github.com/loop/loop/runner/internal/landing"
	"github.com/loop/loop/runner/state"
)

func TestEarlierTestsThatTheSuiteDoesNotRun(t *testing.T) {
	const before = "mkdir more; echo 'test -f kept' > more/test_kept.sh; touch kept"
	byExitStatus := func(commands ...string) func(*project, *landing.Landing) {
		return func(p *project, _ *landing.Landing) {
			p.earlier = []state.TaskTest{{Task: "0", Commands: commands, ByExitStatus: true}}
		}
	}
	byName := func(p *project, _ *landing.Landing) {
		p.earlier = []state.TaskTest{{Task: "0", Commands: []string{suite + " more/test_kept.sh"}, Tests: []string{"tap::more/test_kept.sh"}}}
	}
	runTrials(t, []trial{
		{name: "they pass", before: before, arrange: byExitStatus("test -f kept", "sh more/test_kept.sh"), want: "landed red-green"},
		{
			name: "one of several commands fails", before: before, green: "rm kept", arrange: byExitStatus("true", "test -f kept"),
			want: "refused: on the merged tree, the test of task 0 no longer passes: `test -f kept` exits with status 1",
		},
		{
			name: "a named test fails", before: before, green: "rm kept", arrange: byName,
			want: "refused: on the merged tree, the test of task 0 no longer passes: more/test_kept.sh fails",
		},
		{
			name: "one is flaky", before: "mkdir more; echo '" + failsOnce + "' > more/test_kept.sh", arrange: byName,
			want: "landed red-green", flaky: "tap::more/test_kept.sh",
		},
		{
			name: "its script is deleted", before: before, green: "rm -r more", arrange: byExitStatus("sh more/test_kept.sh"),
			want: "raised [removed: sh more/test_kept.sh]",
		},
		{
			name: "the agent gives a reason to overrule a command", before: before, green: "rm kept",
			arrange: func(p *project, l *landing.Landing) {
				byExitStatus("test -f kept")(p, l)
				l.Work.Phase = state.PhaseFix
				l.Work.Plea = &state.Plea{Reason: "The task replaces that part."}
			},
			want: "raised [removed: test -f kept]",
		},
		{
			name: "someone else's commit has broken it",
			arrange: func(p *project, l *landing.Landing) {
				byExitStatus("false")(p, l)
				p.rules.Baseline.Broken = []string{"false"}
			},
			want: "landed red-green",
		},
	})
}
