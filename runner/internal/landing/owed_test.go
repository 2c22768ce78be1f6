package landing_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/loop/loop/runner/internal/branch"
	"github.com/loop/loop/runner/internal/landing"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

// testsOnly returns the work of a task that only writes the tests of some parts.
func (p *project) testsOnly(id string, parts ...string) *landing.Landing {
	p.Helper()
	red := state.Red{By: state.ByAssertion}
	var script strings.Builder
	for _, part := range parts {
		file := "tests/" + part + ".sh"
		fmt.Fprintf(&script, "echo 'test -f %s # %s, by task %s' > %[2]s\n", part, file, id)
		red.Files = append(red.Files, file)
		red.Commands = append(red.Commands, suite+" "+file)
		red.Tests = append(red.Tests, testID(part))
	}
	l := p.chore(id, script.String())
	red.Commit = l.Work.Green.Commit
	l.Work.Red = red
	l.Work.Green = state.Green{Commit: red.Commit, Proof: state.RedOnly, Commands: red.Commands}
	return l
}

// payer returns the work of a task that has the open debts in its worktree.
func (p *project) payer(id, script string) *landing.Landing {
	p.Helper()
	p.base = p.tip
	for _, debt := range p.debts {
		script = "git checkout -q " + debt.Red + " " + debt.File + "\n" + script
	}
	l := p.chore(id, script)
	l.Task.Kind = specs.Code
	l.Work.Owed = p.debts
	l.Work.Red.Owed = true
	return l
}

func (p *project) testFiles() string { return p.sh("git ls-tree --name-only " + p.tip + ":tests") }

func TestEachOwedFileLandsWithTheFirstTaskThatMakesItPass(t *testing.T) {
	p := newProject(t, "")
	p.expect("proof", p.land(p.testsOnly("1", "2", "3")).Proof, "red")
	p.expect("debts", branch.OwedPaths(p.debts), "[tests/2.sh tests/3.sh]")
	p.expect("on the branch", p.testFiles(), "old.sh")
	for i, debt := range p.debts { // This runner cannot be narrowed to a file, so each debt gets a command of its own.
		p.debts[i].Commands = []string{suite + " " + debt.File}
	}

	p.expect("proof of a task that pays nothing", p.land(p.payer("4", "touch 4")).Proof, "checked")
	p.expect("on the branch", p.testFiles(), "old.sh")

	landed := p.land(p.payer("2", "touch 2"))
	p.expect("proof", landed.Proof, "red-green")
	p.expect("paid", landed.Paid, "[tests/2.sh]")
	p.expect("on the branch", p.testFiles(), "2.sh old.sh")
	p.expect("its red commit", p.sh("git show --format= --name-only "+p.trailer(landed.Commit, "Red")), "tests/2.sh")

	landed = p.land(p.payer("3", "touch 3"))
	p.expect("tests that passed", p.trailer(landed.Commit, "Passed"), testID("3"))
	p.expect("debts", p.debts, "[]")
}

func TestPayingADebt(t *testing.T) {
	for _, c := range []struct {
		name, meanwhile, work string
		role                  state.Role
		want                  string
	}{
		{name: "it passed already, and so proves nothing", meanwhile: "touch 2", work: "touch other", want: "landed checked"},
		{
			name: "the payer weakens it", work: "echo 'test -f other # tests/2.sh' > tests/2.sh; touch other",
			want: "raised [amended: tests/2.sh rewritten: tests/2.sh]",
		},
		{name: "it falls due, and fails", role: state.RoleDebt, work: "touch other", want: "refused: tests/2.sh fails"},
		{name: "it falls due, and passes", role: state.RoleDebt, work: "touch 2", want: "landed red-green"},
	} {
		t.Run(c.name, func(t *testing.T) {
			p := newProject(t, "")
			p.land(p.testsOnly("1", "2"))
			p.tip = p.commit(p.tip, c.meanwhile)
			l := p.payer("2", c.work)
			l.Node.Role = c.role
			p.expect("outcome", describe(p.try(l)), c.want)
		})
	}
}

func TestAnOwedFileKeepsWhatTheBranchHasAddedToIt(t *testing.T) {
	p := newProject(t, "")
	p.land(p.testsOnly("1", "2"))
	l := p.payer("2", "touch 2")
	l.Work.Green.Commit = p.commit(p.tip, "touch 2")
	p.tip = p.commit(p.tip, "echo '# by hand' > tests/2.sh")
	p.expect("landed file", p.sh("git show "+p.land(l).Commit+":tests/2.sh"), "# by hand test -f 2 # tests/2.sh, by task 1")
}

func TestTestsAreWrittenAgainIfAnotherTaskHasComeToOweTheirFile(t *testing.T) {
	p := newProject(t, "")
	first, second := p.testsOnly("1", "3"), p.testsOnly("2", "3")
	p.land(first)
	reopened := as[state.TestsReopened](p, p.try(second))
	p.expect("base", reopened.Base, p.tip)
	p.expect("version to build on", reopened.Owed[0].Red, first.Work.Red.Commit)
	p.expect("lesson", reopened.Lesson.Reason,
		"Another task has changed tests/3.sh too. "+
			"The worktree now has its version and none of your work, which is in commit "+second.Work.Red.Commit[:12])
}
