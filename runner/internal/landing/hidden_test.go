package landing_test

import (
	"testing"

	"github.com/loop/loop/runner/internal/landing"
	"github.com/loop/loop/runner/internal/store"
)

// withHidden gives a task one hidden test, after it has used some of its three attempts.
func withHidden(test string, failures int) func(*project, *landing.Landing) {
	return func(p *project, l *landing.Landing) {
		p.rules.Hidden = true
		l.Work.Failures = failures
		l.Work.Hidden.Kept = test != ""
		l.Task.Requirements = []string{"R1"}
		l.Hidden = store.HiddenTests{"tests/secret.sh": []byte(test + " # tests/secret.sh tests/more_secret.sh\n")}
	}
}

func TestHiddenTests(t *testing.T) {
	const listing = "git log -1 $TIP | grep Loop-Hidden:; git ls-tree --name-only $TIP tests/ | grep secret"
	runTrials(t, []trial{
		{
			name: "they land with the task", arrange: withHidden("test -f 1", 0), want: "landed red-green",
			run: listing, shows: "Loop-Hidden: tests/secret.sh tests/secret.sh",
		},
		{
			name: "their name has been taken", meanwhile: "echo true > tests/secret.sh", arrange: withHidden("test -f 1", 0),
			want: "landed red-green",
			run:  listing, shows: "Loop-Hidden: tests/more_secret.sh tests/more_secret.sh tests/secret.sh",
		},
		{name: "a failure gives away only the requirement", arrange: withHidden("false", 0), want: "refused: a hidden test of R1 fails"},
		{
			name: "a review decides on the last attempt", arrange: withHidden("false", 2),
			want: "raised [hidden-tests: a hidden test of R1 fails]",
		},
		{
			name:    "an old test is flaky when the suite runs with them",
			before:  `echo 'test ! -f tests/secret.sh || mkdir "$SCRATCH/first" || ` + failsOnce + "' > tests/old.sh",
			arrange: withHidden("true", 0), want: "landed red-green", flaky: testID("old"),
		},
		{name: "none were written", arrange: withHidden("", 0), want: "raised [hidden-tests: none could be written]"},
		{
			name: "a checkpoint fails with them",
			arrange: func(p *project, l *landing.Landing) {
				withHidden("true", 0)(p, l)
				p.rules.Each = []string{"test ! -f tests/secret.sh"}
			},
			want: "raised [hidden-tests: they pass, and the suite or a checkpoint fails with them]",
		},
	})
}
