package landing_test

import (
	"testing"

	"github.com/loop/loop/runner/internal/landing"
	"github.com/loop/loop/runner/state"
)

func TestExceptions(t *testing.T) {
	runTrials(t, []trial{
		{name: "a test is weakened", green: "echo true > tests/old.sh", want: "raised [rewritten: tests/old.sh]"},
		{name: "a test is added to", green: "echo 'test -f 1' >> tests/old.sh", want: "landed red-green"},
		{name: "a test vanishes from the suite", green: "touch mute-old.sh", want: "raised [removed: tap::tests/old.sh]"},
		{
			name: "a test of the baseline is not on the tip either",
			arrange: func(p *project, _ *landing.Landing) {
				p.rules.Baseline.Tests = []string{testID("at-noon"), testID("old")}
			},
			want: "landed red-green",
		},
		{
			name: "settings are changed for the red, and put back", before: "echo '[pytest]' > pytest.ini",
			red: "echo 'addopts = -x' >> pytest.ini", green: "echo '[pytest]' > pytest.ini",
			want: "raised [settings: pytest.ini]",
		},
		{
			name: "the attempt has asked for one",
			arrange: func(_ *project, l *landing.Landing) {
				l.Work.Asked = []state.Exception{{Kind: state.ExceptAmended, Subject: "tests/1.sh"}}
			},
			want: "raised [amended: tests/1.sh]",
		},
		{
			name: "an approved one lands on the record", green: "echo true > tests/old.sh", arrange: approve, want: "landed red-green",
			run: "git log -1 $TIP | grep -e Exception -e Approved", shows: "Loop-Exception: rewritten: tests/old.sh Loop-Approved-By: Ann",
		},
		{
			name: "an approval holds for one version of a file", green: "echo true > tests/old.sh",
			arrange: func(p *project, l *landing.Landing) {
				approve(p, l)
				l.Work.Green.Commit = p.commit(l.Work.Green.Commit, "echo : > tests/old.sh")
			},
			want: "raised [rewritten: tests/old.sh]",
		},
		{
			name: "junk", green: `mkdir env; touch env/pyvenv.cfg; echo started > server.log; printf '\177ELF' > tool; chmod +x tool`,
			want: "raised [junk: env/ junk: server.log junk: tool]",
		},
		{
			name: "a test that shares its file with code is weakened after the red",
			red:  "printf '#[cfg(test)]\\nmod tests {\\n#[test]\\nfn a() { assert!(f()); }\\n}\\n' > lib.rs", green: "echo 'fn f() {}' > lib.rs",
			arrange: func(_ *project, l *landing.Landing) { l.Work.Red.Unseparated = true },
			want:    "raised [rewritten: lib.rs]",
		},
		{name: "junk in the red commit alone", red: "echo started > server.log", green: "rm server.log", want: "raised [junk: server.log]"},
	})
}

func TestATaskThatChangesNothingNeedsApproval(t *testing.T) {
	p := newProject(t, "")
	p.expect("outcome", describe(p.try(p.chore("1", "true"))), "raised [empty: it changes nothing]")
}

func TestWorkThatIsSentBackLeavesItsJunkOutOfHistory(t *testing.T) {
	p := newProject(t, "")
	refused := as[state.LandingRefused](p, p.try(p.task("1", "", "touch clash; echo started > server.log")))
	p.expect("what the next turn starts with", p.sh("git ls-tree --name-only "+refused.Merge+" clash server.log"), "clash server.log")
	p.expect("what history gets", p.sh("git log --format= --name-only "+refused.Parents[0]+" -- clash server.log"), "clash")
}
