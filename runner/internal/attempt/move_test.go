package attempt

import (
	"slices"
	"testing"

	"github.com/loop/loop/runner/internal/schedule"
	"github.com/loop/loop/runner/state"
)

// prerequisite returns green work on the tip that has not landed.
func (f *fixture) prerequisite(script string) state.Prerequisite {
	ground := f.sh("git rev-parse HEAD")
	commit := f.commit(script)
	f.sh("git reset -q --hard " + ground)
	return state.Prerequisite{Task: "0", Version: commit, Ground: ground, Commit: commit}
}

// moveOnto has the next attempt begin with a move onto the tip, and some work that has not landed.
func (f *fixture) moveOnto(isChanged bool, early ...state.Prerequisite) {
	footing := state.Footing{Tip: f.sh("git rev-parse HEAD"), Early: early}
	f.in.Move = &schedule.Move{Number: f.in.Work.Moves + 1, Footing: footing, IsChanged: isChanged}
}

// beginEarly takes turns on a prerequisite's work, up to where the next one is not permitted.
func (f *fixture) beginEarly(p state.Prerequisite, turns ...string) {
	f.start()
	f.in.Work.Behind = true
	f.moveOnto(false, p)
	permit := f.env.Permit
	f.env.Permit = func(task string, aside state.Phase) schedule.Permit {
		if len(f.scripts) == 0 {
			return schedule.Permit{Denied: schedule.Denial{Reason: "no more"}}
		}
		return permit(task, aside)
	}
	f.run(turns...)
	f.env.Permit = permit
}

// Scenario: Work that began early is proved again on what has landed
func TestMovingOntoWhatHasLanded(t *testing.T) {
	// The task begins on a first version of its prerequisite, and another version lands.
	after := func(landed string, turns ...string) func(*fixture) {
		return func(f *fixture) {
			f.beginEarly(f.prerequisite("touch first"), turns...)
			f.commit(landed)
			f.moveOnto(true)
		}
	}
	// The prerequisite lands as it was, and so does another task.
	beside := func(landed string, turns ...string) func(*fixture) {
		return func(f *fixture) {
			after("touch first; "+landed, turns...)(f)
			f.in.Move.IsChanged = false
			f.in.Work.Behind = true
		}
	}
	const weaken = "echo true > tests/feature.sh"
	runStories(t, map[string]story{
		"green work costs no turn": {
			given: after("touch second", writeTest, writeCode), events: "WorkMoved, proof red-green", outcome: schedule.Ready, files: builtFiles,
		},
		"frozen tests stay frozen": {
			given: after("touch second", writeTest), turns: []string{weaken, writeCode},
			events: "WorkMoved, green turn, WorkRefused, green turn, proof red-green", outcome: schedule.Ready, files: builtFiles,
			dropped: "tests/feature.sh",
		},
		"the agent is told": {
			given: after("touch second", writeTest), turns: []string{"test -f second; test ! -f first; " + writeCode},
			events: "WorkMoved, green turn, proof red-green", outcome: schedule.Ready, files: builtFiles, told: []string{"has been moved"},
		},
		"work that relied on the first version is sent back": {
			given: after("touch second", "echo 'test -f feature -a -f first' > tests/feature.sh", writeCode), turns: []string{"touch first"},
			events: "WorkMoved, WorkRefused, green turn, proof red-green", outcome: schedule.Ready, files: "feature first tests/feature.sh",
		},
		"tests that pass there are no red": {
			given: after(writeCode, writeTest, writeCode), turns: []string{plead},
			events: "WorkMoved, RedWaived, green turn, proof covered", outcome: schedule.Ready, files: "tests/feature.sh",
		},
		"a conflict in code must be resolved": {
			given: beside("echo theirs > notes", writeTest, writeCode+"; echo ours > notes"), turns: []string{doNothing, "echo both > notes"},
			events: "WorkMoved, green turn, WorkRefused, green turn, proof red-green", outcome: schedule.Ready, files: "feature notes tests/feature.sh",
			told: []string{"notes still has conflict markers"},
		},
		"a file of the first version does not stay because the task has edited it": {
			given: after("touch second", writeTest, writeCode+"; echo ours >> first"), turns: []string{doNothing},
			events: "WorkMoved, green turn, proof red-green", outcome: schedule.Ready, files: builtFiles,
			told: []string{"was withdrawn", "+ours"},
		},
		"changes that were left out are still shown after the tests are frozen anew": {
			given: after(weaken, writeTest, writeCode+"; echo ours >> first"), turns: []string{writeTest + "; rm feature", writeCode},
			events: "WorkMoved, red turn, RedSeen, green turn, proof red-green", outcome: schedule.Ready, files: builtFiles,
			told: []string{"was withdrawn", "+ours"},
		},
		"changes to a file that the new version renames are shown": {
			given: func(f *fixture) {
				f.beginEarly(f.prerequisite("seq 20 > old"), writeTest, writeCode+"; echo ours >> old")
				f.commit("seq 20 > new; echo theirs >> new")
				f.moveOnto(true)
			},
			turns:  []string{doNothing},
			events: "WorkMoved, green turn, proof red-green", outcome: schedule.Ready, files: builtFiles, told: []string{"+ours"},
		},
		"changes that were left out have a turn of their own, though the rest passes the new tests": {
			given: after(weaken, writeTest, writeCode+"; echo ours >> first"), turns: []string{writeTest, "echo ours > first"},
			events: "WorkMoved, red turn, RedSeen, green turn, proof red-green", outcome: schedule.Ready, files: "feature first tests/feature.sh",
		},
		"a file that the task has renamed is there again if the new version conflicts with that": {
			given: func(f *fixture) {
				f.beginEarly(f.prerequisite("seq 20 > old; echo one >> old"), writeTest, writeCode+"; rm old; seq 20 > new; echo ours >> new")
				f.commit("seq 20 > old; echo two >> old")
				f.moveOnto(true)
			},
			turns:  []string{"grep -q two old; test ! -e new"},
			events: "WorkMoved, green turn, proof red-green", outcome: schedule.Ready, files: builtFiles, told: []string{"rename from old", "+ours"},
		},
		"a rename that does not conflict stays": {
			given: func(f *fixture) {
				f.beginEarly(f.prerequisite("seq 20 > old; touch first"), writeTest, writeCode+"; mv old new; echo ours >> first")
				f.commit("seq 21 > old")
				f.moveOnto(true)
			},
			turns:  []string{"grep -q 21 new; test ! -e old"},
			events: "WorkMoved, green turn, proof red-green", outcome: schedule.Ready, files: "feature new old tests/feature.sh",
		},
		"a conflict in tests has them frozen anew": {
			given: after(weaken, writeTest, writeCode), turns: []string{writeTest},
			events: "WorkMoved, red turn, RedSeen, proof red-green", outcome: schedule.Ready, files: builtFiles,
			told: []string{"conflicts with the tasks before it in tests/feature.sh"},
		},
		"an amendment still needs approval": {
			given:  after("touch second", writeTest, "echo 'test -f other' > tests/feature.sh; touch other"),
			events: "WorkMoved, proof red-green", outcome: schedule.Ready, files: "other tests/feature.sh", asked: "amended: tests/feature.sh",
		},
		"failures on the first version count for nothing": {
			given: after("touch second", writeTest, "touch a", "touch b"), turns: []string{"rm a b; " + writeCode},
			events: "WorkMoved, green turn, proof red-green", outcome: schedule.Ready, files: builtFiles,
		},
	})
}

func TestMovedWorkHasNothingOfItsOldBaseInItsHistory(t *testing.T) {
	f := newFixture(t)
	first := f.prerequisite("touch first")
	f.beginEarly(first, writeTest, writeCode)
	tip := f.commit("touch second")
	f.moveOnto(true)
	w := f.run().Work
	history := f.sh("git rev-list " + w.Green.Commit + " ^" + tip)
	if want := w.Green.Commit + "\n" + w.Red.Commit; history != want {
		t.Errorf("beyond the tip, its history is\n%s\nwant its work and its red\n%s", history, want)
	}
}

func TestWorkStaysOnABaseThatHasLanded(t *testing.T) {
	f := newFixture(t)
	p := f.prerequisite("touch first")
	f.beginEarly(p, writeTest, writeCode)
	green := f.in.Work.Green
	f.sh("git merge -q --no-ff -m landing " + p.Commit)
	f.moveOnto(false)
	w := f.run().Work
	if !slices.Equal(f.events, []string{"BaseLanded"}) || w.Green.Commit != green.Commit || w.IsEarly() {
		t.Errorf("after %q, its work is %+v", f.events, w)
	}
}

func TestBeginningEarly(t *testing.T) {
	on := func(landed string, scripts ...string) func(*fixture) {
		return func(f *fixture) {
			var early []state.Prerequisite
			for _, script := range scripts {
				early = append(early, f.prerequisite(script))
			}
			f.commit(landed)
			f.start()
			f.in.Work.Behind = true
			f.moveOnto(false, early...)
		}
	}
	runStories(t, map[string]story{
		"the base has the tip and each prerequisite": {
			given: on("touch c", "touch a", "touch b"), turns: []string{"ls a b c; " + writeTest, writeCode},
			events: "WorkMoved, red turn, RedSeen, green turn, proof red-green", outcome: schedule.Ready, files: builtFiles,
		},
		"prerequisites that conflict are not built on": {
			given: on("touch c", "echo 1 > a", "echo 2 > a"), outcome: schedule.TooEarly, reason: "conflicts in a",
		},
	})
}

func TestNamingWhatIsNeeded(t *testing.T) {
	ahead := func(f *fixture) {
		f.start()
		f.in.Work.Footing.Lacks = []string{"2.10"}
		f.in.Titles = map[string]string{"2.10": "Add the parser"}
	}
	needs := func(value string) string { return `echo '{"needs": ` + value + `}' > "$PRIVATE/EXCEPTION.json"` }
	for _, value := range []string{`["2.10"]`, `[2.10]`, `"Task 2.10"`} {
		f := newFixture(t)
		ahead(f)
		out := f.run(needs(value))
		if out.Outcome != schedule.NeedsTasks || !slices.Equal(out.Work.Plea.Needs, []string{"2.10"}) || out.Work.Failures > 0 {
			t.Errorf("%s: it ends as %s, with %+v", value, out.Outcome, out.Work)
		}
	}
	const built = "red turn, RedSeen, green turn, proof red-green"
	runStories(t, map[string]story{
		"the agent is told what it may lack": {
			given: ahead, turns: []string{writeTest + "; " + needs("[]"), writeCode}, events: built, outcome: schedule.Ready, files: builtFiles,
			told: []string{"- Task 2.10: Add the parser", `{"needs": ["ID"]`},
		},
		"a task in its document's order has nothing to wait for": {
			turns: []string{writeTest + "; " + needs(`["2.10"]`), writeCode}, events: built, outcome: schedule.Ready, files: builtFiles,
		},
	})
}
