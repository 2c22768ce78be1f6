package attempt

import (
	"testing"
	"time"

	"github.com/loop/loop/runner/internal/schedule"
	"github.com/loop/loop/runner/state"
)

// These are the turns of a task whose code is a shell function.
const (
	callDouble  = `echo '. ./calc.sh; double 2' > tests/feature.sh`
	checkDouble = `echo '. ./calc.sh; [ "$(double 2)" = 4 ]' > tests/double.sh`
	writeDouble = `printf 'double() {\n  echo $(($1 * 2))\n}\n' > calc.sh`

	toGreen = "red turn, RedSeen, green turn, proof red-green"
)

func withMutants(f *fixture) { f.in.Rules.Mutants = 8 }

func TestAnAgentHearsOfEachKindOfDoubtOnce(t *testing.T) {
	const mended = toGreen + ", doubted, green turn, proof red-green"
	asksFor := func(text string) func(*fixture) { return func(f *fixture) { f.in.Task.Text = text } }
	runStories(t, map[string]story{
		"strong tests raise none": {
			given: withMutants, turns: []string{checkDouble, writeDouble}, events: toGreen, outcome: schedule.Ready, files: "calc.sh tests/double.sh",
		},
		"weak tests are strengthened, at the cost of no attempt": {
			given: all(withMutants, func(f *fixture) { f.in.Attempts = 1 }), turns: []string{callDouble, writeDouble, checkDouble},
			events: mended, outcome: schedule.Ready, files: "calc.sh tests/double.sh tests/feature.sh",
			told: []string{"weak-tests: calc.sh (the tests still pass with calc.sh:2: ", "Add tests that check"},
		},
		"weak tests that stay are left to the review": {
			given: withMutants, turns: []string{callDouble, writeDouble, doNothing},
			events: mended, outcome: schedule.Ready, files: "calc.sh tests/feature.sh", doubts: "weak-tests: calc.sh",
		},
		"a new kind of doubt earns one more turn": {
			given: withMutants, turns: []string{callDouble, writeDouble, checkDouble + "; echo '# TODO: floats' >> calc.sh", doNothing},
			events: mended + ", doubted, green turn, proof red-green", outcome: schedule.Ready,
			files: "calc.sh tests/double.sh tests/feature.sh", doubts: "unfinished: calc.sh",
		},
		"a name and a file are missing": {
			given: asksFor("Add `double` and `halve`. Update README.md."), turns: []string{checkDouble, writeDouble, "echo text > README.md"},
			events: mended, outcome: schedule.Ready, files: "README.md calc.sh tests/double.sh", doubts: "untouched: halve",
			told: []string{"untouched: halve", "untouched: README.md"},
		},
		"a name is there already": {
			given: all(asksFor("Add `double` and `halve`."), func(f *fixture) { f.commit("echo 'halve() { :; }' > old.sh") }),
			turns: []string{checkDouble, writeDouble}, events: toGreen, outcome: schedule.Ready, files: "calc.sh tests/double.sh",
		},
	})
}

func TestAMutantThatHangsIsKilled(t *testing.T) {
	f := newFixture(t)
	f.in.Rules.Mutants = 8
	f.env.Judges.Limit = 3 * time.Second
	work := f.run(`echo '. ./calc.sh; finish; while [ "$done" != yes ]; do sleep 1; done' > tests/feature.sh`,
		`printf 'finish() {\n  done=yes\n}\n' > calc.sh`).Work
	if got := work.Examined; got.Strength.Score() != "1/1" || len(got.Doubts) > 0 {
		t.Errorf("got %+v", got)
	}
}

func TestMutantsReachNeitherTheWorkNorItsWorktree(t *testing.T) {
	f := newFixture(t)
	f.in.Rules.Mutants = 8
	work := f.run(checkDouble, writeDouble).Work
	want := state.Mutant{File: "calc.sh", Line: 2, Text: work.Examined.Strength.Mutants[0].Text, Was: "echo $(($1 * 2))", Killed: true}
	if got := work.Examined.Strength.Mutants[0]; got != want || got.Text == got.Was {
		t.Errorf("the mutant is %+v", got)
	}
	const source = "double() {\n  echo $(($1 * 2))\n}"
	if f.sh("git show "+work.Green.Commit+":calc.sh") != source || f.sh("cat '"+f.turns[1].Dir+"/calc.sh'") != source {
		t.Error("the work has a mutant in it")
	}
}
