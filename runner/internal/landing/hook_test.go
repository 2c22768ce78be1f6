package landing_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/loop/loop/runner/internal/landing"
	"github.com/loop/loop/runner/state"
)

// hook returns a script that installs a pre-commit hook, as a file of the project.
func hook(text string) string {
	return fmt.Sprintf(`mkdir .githooks; git config core.hooksPath .githooks
cat > .githooks/pre-commit <<'END'
#!/bin/sh
%s
END
chmod +x .githooks/pre-commit
`, text)
}

func TestPreCommitHook(t *testing.T) {
	const formats = `for f in $(git diff --cached --name-only); do grep -q tidy $f || { echo '# tidy' >> $f; status=1; }; done
echo tidy >> NOTES; exit ${status:-0}`
	runTrials(t, []trial{
		{
			name: "it sees the task's change staged", before: hook(`git diff --cached --name-only > "$SCRATCH/staged"; false`),
			want: "refused: the pre-commit hook fails", run: `cat "$SCRATCH/staged"`, shows: "1 tests/1.sh",
		},
		{
			name: "what it formats lands, with a new red commit", before: hook(formats), want: "landed red-green",
			run:   "git grep -l '# tidy' $TIP -- 1 tests NOTES | cut -d: -f2; git show $TIP^2^:tests/1.sh | tail -1",
			shows: "1 tests/1.sh # tidy",
		},
		{
			name: "it breaks the code", before: hook("echo broken > 1"), red: "echo 'grep -q part 1' > tests/1.sh",
			want: "refused: on the merged tree, as the pre-commit hook rewrites it, tests/1.sh fails",
		},
		{
			name: "it guts a frozen test", before: hook("echo true > tests/1.sh"),
			want: "refused: its tests, as the pre-commit hook rewrites them, must fail without the change, and they pass",
		},
		{name: "it never stops rewriting", before: hook("echo more >> 1; false"), want: "refused: the pre-commit hook fails"},
		{
			name: "a change to it needs approval", before: hook("true"), green: "echo : >> .githooks/pre-commit",
			want: "raised [settings: .githooks/pre-commit]",
		},
		{
			name: "so does a change to its settings in a manifest", before: hook("true") + `echo '{}' > package.json`,
			green: `echo '{"lint-staged": {}}' > package.json`, want: "raised [settings: package.json]",
		},
		{
			name: "the task's version runs once it is approved", before: hook("test ! -f 1"), green: "echo 'test -f 1' > .githooks/pre-commit",
			arrange: approve, want: "landed red-green",
		},
		{name: "its removal is approved", before: hook("test ! -f 1"), green: "rm -r .githooks", arrange: approve, want: "landed red-green"},
	})
}

func TestAnAgentCannotGetRoundTheHookByEditingWhatItCalls(t *testing.T) {
	p := newProject(t, hook("sh scripts/lint.sh")+"mkdir scripts; echo 'echo untidy; false' > scripts/lint.sh")
	raised := as[state.ExceptionsRaised](p, p.try(p.task("1", "", "echo true > scripts/lint.sh"))).Exceptions
	p.expect("exceptions", raised, "[settings: scripts/lint.sh]")
	p.expect("detail", raised[0].Detail, "it is part of the pre-commit hook; without the change, the pre-commit hook fails: untidy")
}

func TestAProgramThatTheHookMissesTwiceIsTheEnvironmentsFault(t *testing.T) {
	p := newProject(t, hook(`git grep -h --cached ^ -- "*.lint" | sh`))
	l := p.chore("1", "echo ecoh > app.lint")
	fix := func(refusal state.TaskEvent, script string) {
		l.Work.Apply(as[state.LandingRefused](p, refusal))
		l.Work.Green.Commit = p.commit(l.Work.Start, script)
	}
	fix(p.try(l), "echo no-such-linter > app.lint")
	fix(p.try(l), "echo no-such-linter --please > app.lint")
	if _, err := l.Try(t.Context()); err == nil || !strings.Contains(err.Error(), "it needs a program that is missing") {
		t.Errorf("got the error %v", err)
	}
}

func TestFormatters(t *testing.T) {
	formatter := func(edit string) func(*project, *landing.Landing) {
		return func(p *project, _ *landing.Landing) {
			p.rules.Given.Format = []string{"for f in {changed}; do sed '" + edit + "' $f > t; mv t $f; done"}
		}
	}
	runTrials(t, []trial{
		{
			name: "the task's files are formatted", arrange: formatter("s/part/tidy/"), want: "landed red-green",
			run: "git show $TIP:1", shows: "tidy",
		},
		{
			name: "a frozen test gets a new layout, and a new red commit", red: "echo 'test  -f  1' > tests/1.sh",
			arrange: formatter("s/  */ /g"), want: "landed red-green",
			run:   "git show $TIP:tests/1.sh $TIP^2^:tests/1.sh | tr ' ' _; git log -1 --format=%s $TIP^2^",
			shows: "test_-f_1 test_-f_1 Tests for task 1: Add part 1",
		},
		{
			name: "a frozen test is not weakened", arrange: formatter("s/test -f 1/true/"), want: "landed red-green",
			run: "git show $TIP:tests/1.sh", shows: "test -f 1 # tests/1.sh",
		},
	})
}
