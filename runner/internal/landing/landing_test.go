package landing_test

import (
	"slices"
	"testing"

	"github.com/loop/loop/runner/internal/landing"
	"github.com/loop/loop/runner/internal/report"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

func TestALandingIsAMergeThatTicksItsTaskAndRecordsItsProof(t *testing.T) {
	p := newProject(t, "")
	first, second := p.task("1", "", ""), p.task("2", "", "echo scribbles > "+document)
	tip := p.land(first).Commit
	landed := p.land(second)

	p.expect("parents", p.sh("git log -1 --format=%P "+landed.Commit), tip+" "+second.Work.Green.Commit)
	p.expect("ticks", p.sh("git show "+landed.Commit+":"+document+" | grep -F '[x]'"), "- [x] 1. Add part 1 - [x] 2. Add part 2")
	p.expect("red", p.trailer(landed.Commit, "Red"), second.Work.Red.Commit)
	p.expect("suite", p.trailer(landed.Commit, "Suite"), suite)
	p.expect("new in the suite", landed.Added, "[tap::tests/2.sh]")
	p.expect("test to keep passing", landed.Test.Commands, "[sh tap.sh tests/2.sh]")
	p.expect("trees that the suite saw", p.sh(`cat "$SCRATCH/suites"`), "1 12")
	p.expect("landings on a branch", p.sh("git rev-list --merges --count --branches"), "0")
}

func TestTheMergedTreeIsTested(t *testing.T) {
	runTrials(t, []trial{
		{name: "the suite fails", green: "touch clash", want: "refused: on the merged tree, tests/old.sh fails"},
		{
			name: "the task's own test fails", red: "echo 'test -f 1 && test ! -f other' > tests/1.sh", meanwhile: "touch other",
			want: "refused: on the merged tree, tests/1.sh fails",
		},
		{
			name: "an old failure is excused", before: "touch clash",
			arrange: func(p *project, _ *landing.Landing) { p.rules.Baseline.Failing = []string{testID("old")} },
			want:    "landed red-green",
		},
		{
			name: "a checkpoint after each task sees the task's files", green: "echo bad > 1",
			arrange: func(p *project, _ *landing.Landing) { p.rules.Each = []string{"! grep bad " + specs.Changed} },
			want:    "refused: on the merged tree, the checkpoint after each task fails: `! grep bad 1 tests/1.sh` exits with status 1",
		},
		{
			name: "another test is flaky", before: "echo '" + failsOnce + "' > tests/old.sh",
			want: "landed red-green", flaky: testID("old"),
			run: "git log -1 $TIP | grep Flaky", shows: "Loop-Flaky: tap::tests/old.sh",
		},
		{
			name: "a flaky test is reported although the tree is refused", before: "echo '" + failsOnce + "' > tests/shaky.sh", green: "touch clash",
			want: "refused: on the merged tree, tests/old.sh fails", flaky: testID("shaky"),
		},
		{
			name: "the task's own test is flaky", red: "echo '" + failsOnce + "' > tests/1.sh",
			want: "refused: on the merged tree, tap::tests/1.sh is flaky, and a task's own test must pass every time", flaky: testID("1"),
		},
		{
			name: "the settings require red-green",
			arrange: func(p *project, l *landing.Landing) {
				p.rules.Strict = true
				l.Work.Green.Proof = state.Checked
			},
			want: "refused: the settings require red-green, and no test that it makes pass would land with it",
		},
	})
}

func TestALandingNamesTheOldFailuresThatItMends(t *testing.T) {
	p := newProject(t, "touch clash")
	p.rules.Baseline.Failing = []string{testID("old")}
	p.expect("mended", p.land(p.task("1", "", "rm clash")).Mended, "[tap::tests/old.sh]")
}

func TestAConflictGoesBackWithItsMarkersAndUsesNoAttempt(t *testing.T) {
	p := newProject(t, "")
	l := p.task("2", "", "echo two >> NOTES")
	l.Work.Clashed = true
	p.land(p.task("1", "", "echo one >> NOTES"))
	refused := as[state.LandingRefused](p, p.try(l))

	p.expect("reason", refused.Refusal.Reason, "it conflicts with the branch in NOTES")
	p.expect("conflicts", refused.Conflicts, "[NOTES]")
	p.expect("blameless", refused.Blameless, "true")
	p.expect("parents", refused.Parents, "["+l.Work.Green.Commit+" "+p.tip+"]")
	p.expect("markers", p.sh("git show "+refused.Merge+":NOTES | cut -c1-5"), "notes <<<<< two ===== one >>>>>")
	p.expect("kept by a ref", p.sh("git for-each-ref --format='%(objectname)' refs/loop/calc/2"), refused.Merge)
}

func TestOnlyTheFirstClashWithNewerWorkIsExcused(t *testing.T) {
	for _, c := range []struct {
		name, meanwhile    string
		clashed, blameless bool
	}{
		{name: "nothing has landed meanwhile"},
		{name: "the first clash", meanwhile: "touch other", blameless: true},
		{name: "the second clash", meanwhile: "touch other", clashed: true},
	} {
		t.Run(c.name, func(t *testing.T) {
			p := newProject(t, "")
			l := p.chore("1", "touch clash")
			l.Work.Clashed = c.clashed
			p.tip = p.commit(p.tip, c.meanwhile)
			refused := as[state.LandingRefused](p, p.try(l))
			if refused.Blameless != c.blameless {
				t.Errorf("blameless is %t", refused.Blameless)
			}
			if hasTip := slices.Contains(refused.Parents, p.tip); hasTip != (c.meanwhile != "") {
				t.Errorf("the parents are %v, and the tip is %s", refused.Parents, p.tip)
			}
		})
	}
}

func TestAReworkTicksNothing(t *testing.T) {
	p := newProject(t, "")
	l := p.chore("1", "echo better > NOTES")
	l.Rework = true
	commit := as[state.ReworkLanded](p, p.try(l)).Commit
	p.expect("changes", p.sh("git diff --name-only "+p.tip+" "+commit), "NOTES")
	p.expect("trailer", p.trailer(commit, "Rework"), "1")
}

func TestACheckpointThatChangesNothingRunsNothingAndLandsItsPapers(t *testing.T) {
	p := newProject(t, "")
	p.rules.Given.Format = []string{"for f in {changed}; do echo tidy >> $f; done"}
	l := p.chore("verification", "")
	l.Node.Role = state.RoleVerification
	l.Task.Kind = specs.Check
	l.Work.Green.Commit = p.commit(p.base, "true")
	l.Work.Green.Commands = []string{`echo again > "$SCRATCH/own"`}
	l.Papers = report.Papers{Files: map[string]string{"docs/evidence/T1.md": "passed"}}
	commit := p.land(l).Commit
	p.expect("papers", p.sh("git show "+commit+":docs/evidence/T1.md"), "passed <!-- written by loop --> tidy")
	p.expect("traces of commands", p.sh(`ls "$SCRATCH"`), "")
}

func TestAttest(t *testing.T) {
	for _, c := range []struct {
		name, carrier  string
		role           state.Role
		proof, changes string
	}{
		{name: "a person's word", proof: "attested", changes: document},
		{name: "work that landed with another task", carrier: "2", proof: "checked", changes: document},
		{name: "a gate, with its papers", role: state.RoleGate, proof: "attested", changes: "docs/evidence/T1.md " + document},
	} {
		t.Run(c.name, func(t *testing.T) {
			p := newProject(t, "")
			l := p.onTip(p.chore("1", ""))
			l.Carrier = c.carrier
			l.Node.Role = c.role
			l.Papers = report.Papers{Files: map[string]string{"docs/evidence/T1.md": "attested"}}
			landed, err := l.Attest(t.Context())
			p.check(err)
			p.expect("proof", landed.Proof, c.proof)
			p.expect("changes", p.sh("git diff --name-only "+p.tip+" "+landed.Commit), c.changes)
			p.expect("carrier", p.trailer(landed.Commit, "Done-With"), c.carrier)
		})
	}
}
