package attempt

import (
	"slices"
	"strings"
	"testing"

	"github.com/loop/loop/runner/internal/schedule"

	"github.com/loop/loop/runner/internal/agent"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

const (
	built      = "red turn, RedSeen, green turn, proof red-green"
	builtFiles = "feature tests/feature.sh"
)

func TestRedAndGreen(t *testing.T) {
	runStories(t, map[string]story{
		"tests, and then code": {
			turns:  []string{writeTest, writeCode + "; echo ticked > tasks.md"},
			events: built, outcome: schedule.Ready, files: builtFiles,
			told: []string{"# Now: make the tests pass", "The whole suite:\n\n    sh run.sh"},
		},
		"code written with the tests needs no second turn": {
			turns:  []string{writeTest + "; " + writeCode},
			events: "red turn, RedSeen, proof red-green", outcome: schedule.Ready, files: builtFiles,
		},
		"tests that pass already use up the attempts": {
			given:  func(f *fixture) { f.in.Rules.Strict = true },
			turns:  []string{"echo true > tests/feature.sh", "echo : > tests/feature.sh"},
			events: "red turn, WorkRefused, red turn, WorkRefused", outcome: schedule.Blocked, reason: "prove nothing (after 2 attempts)",
			told: []string{"# What went wrong\n\nthe tests pass without the change"},
		},
		"turns that change nothing": {
			given:   func(f *fixture) { f.in.Attempts = 9 },
			turns:   slices.Repeat([]string{doNothing}, agent.MaxUnchangedTurns),
			events:  strings.Join(slices.Repeat([]string{"red turn, WorkRefused"}, agent.MaxUnchangedTurns), ", "),
			outcome: schedule.Blocked, reason: "in a row changed nothing: no test was written",
		},
		"a weakened test is put back": {
			turns:  []string{writeTest, "echo true > tests/feature.sh; echo x > other", "grep -q feature tests/feature.sh; rm other; " + writeCode},
			events: "red turn, RedSeen, green turn, WorkRefused, green turn, proof red-green", outcome: schedule.Ready, files: builtFiles,
			told: []string{"its edits to frozen tests were dropped: tests/feature.sh"},
		},
		"a needless edit of an older test is dropped": {
			turns:  []string{writeTest, writeCode + "; echo : > tests/old.sh"},
			events: built, outcome: schedule.Ready, files: builtFiles,
		},
		"a wrong test is amended": {
			turns:  []string{"echo false > tests/feature.sh", writeTest + "; " + writeCode},
			events: "red turn, RedSeen, green turn, RedSeen, proof red-green", outcome: schedule.Ready, files: builtFiles,
			asked: "amended: tests/feature.sh",
		},
		"red is waived on a plea": {
			turns:  []string{writeCode + "; " + plead},
			events: "red turn, RedWaived, proof checked", outcome: schedule.Ready, files: "feature", asked: "no-red: no test was written",
		},
		"the agent says that it is a chore": {
			turns:  []string{writeCode + `; echo '{"kind": "chore", "reason": "only a file"}' > "$PRIVATE/EXCEPTION.json"`},
			events: "red turn, RedWaived, proof checked", outcome: schedule.Ready, files: "feature", asked: "kind: chore, and not code",
		},
		"a chore must change something": {
			given: all(ofKind(specs.Chore), func(f *fixture) { f.in.Attempts = 3 }), turns: []string{doNothing, writeCode},
			events: "green turn, WorkRefused, green turn, proof checked", outcome: schedule.Ready, files: "feature",
			told: []string{"nothing was changed"},
		},
		"a link into the worktree": {
			given: ofKind(specs.Chore), turns: []string{`ln -s "$PWD/run.sh" link`, "rm link; " + writeCode},
			events: "green turn, WorkRefused, green turn, proof checked", outcome: schedule.Ready, files: "feature",
			told: []string{"A commit must pass in any clone."},
		},
	})
}

func TestSecrets(t *testing.T) {
	const value = "q7Zp3LwX9vTn5RkB2mYc8HdF"
	know := func(f *fixture) { f.t.Setenv("SERVICE_API_KEY", value) }
	runStories(t, map[string]story{
		"in a turn's files": {
			given:  all(know, ofKind(specs.Chore)),
			turns:  []string{"echo " + value + " > feature", "! grep -q " + value + " feature || exit 1; " + writeCode},
			events: "green turn, WorkRefused, green turn, proof checked", outcome: schedule.Ready, files: "feature",
			told: []string{"SERVICE_API_KEY"},
		},
		"in tests that were frozen before it was known": {
			given: func(f *fixture) {
				f.run(writeTest+"; echo '# "+value+"' >> tests/feature.sh", writeCode)
				f.in.Work.Step = state.StepJudge
				know(f)
			},
			turns: []string{writeTest, writeCode}, events: "TestsReopened, " + built, outcome: schedule.Ready, files: builtFiles,
		},
	})
}

func TestATaskThatOnlyAddsTests(t *testing.T) {
	tests := ofKind(specs.Tests)
	mustFail := func(f *fixture) { f.in.Task.Test.MustFail = true }
	runStories(t, map[string]story{
		"they pass": {
			given: tests, turns: []string{"echo true > tests/feature.sh; " + writeCode},
			events: "red turn, proof covered", outcome: schedule.Ready, files: "tests/feature.sh",
			told: []string{"are to pass on the code as it is"},
		},
		"they fail, and the agent first checks them": {
			given: tests, turns: []string{writeTest, doNothing},
			events: "red turn, WorkRefused, red turn, proof red", outcome: schedule.Ready, files: "tests/feature.sh",
			told: []string{"leave it as it is"},
		},
		"they must fail": {
			given: all(tests, mustFail), turns: []string{"echo true > tests/feature.sh", writeTest},
			events: "red turn, WorkRefused, red turn, proof red", outcome: schedule.Ready, files: "tests/feature.sh",
			told: []string{"must fail, and they pass"},
		},
	})
}

func TestOwedTests(t *testing.T) {
	owe := func(f *fixture) { f.owe("tests/feature.sh", "test -f feature") }
	mustFail := func(f *fixture) { f.in.Task.Test.MustFail = true }
	runStories(t, map[string]story{
		"they are the red of a task that names their subject": {
			given: all(func(f *fixture) { f.in.Task.Title = "Add `feature`" }, owe), turns: []string{writeCode},
			events: "RedSeen, green turn, proof red-green", outcome: schedule.Ready, files: builtFiles,
			told: []string{"An earlier task wrote these tests."},
		},
		"and of the one task that follows them": {
			given: all(func(f *fixture) { f.in.Dependencies = []Dependency{{ID: "0", Title: "Test it"}} }, owe), turns: []string{writeCode},
			events: "RedSeen, green turn, proof red-green", outcome: schedule.Ready, files: builtFiles, told: []string{"- Task 0: Test it\n"},
		},
		"and of a task whose agent writes none": {
			given: owe, turns: []string{"test -f tests/feature.sh; " + writeCode},
			events: "red turn, RedSeen, proof red-green", outcome: schedule.Ready, files: builtFiles,
		},
		"a check sees them fail": {
			given: all(ofKind(specs.Check), mustFail, owe), events: "proof checked", outcome: schedule.Ready,
		},
		"a check expects a failure in vain": {
			given: all(ofKind(specs.Check, "sh run.sh"), mustFail), outcome: schedule.Blocked, reason: "it expects the tests to fail, and",
		},
	})
}

func TestFixingAConflict(t *testing.T) {
	runStories(t, map[string]story{
		"markers are refused": {
			given: func(f *fixture) { f.conflict("feature", "theirs") }, turns: []string{"touch other", "rm other; echo both > feature"},
			events: "fix turn, WorkRefused, fix turn, proof red-green", outcome: schedule.Ready, files: builtFiles,
			told: []string{"# Now: get it ready to land", "feature still has conflict markers"},
		},
		"tests that do not fit go back to red": {
			given:  func(f *fixture) { f.conflict("tests/feature.sh", "test -f run.sh") },
			turns:  []string{writeTest, "echo 'test -f feature' > tests/mine.sh; " + writeCode},
			events: "fix turn, TestsReopened, red turn, RedSeen, proof red-green", outcome: schedule.Ready, files: "feature tests/mine.sh",
			told: []string{"the resolution of tests/feature.sh drops a line of a test"},
		},
	})
}

func TestMovingOntoSubTasks(t *testing.T) {
	behind := func(script string) func(*fixture) {
		return func(f *fixture) {
			f.run(writeTest, writeCode)
			f.in.Work.Step = state.StepTurn
			f.in.Work.Behind = true
			f.in.Onto = f.commit(script)
		}
	}
	runStories(t, map[string]story{
		"a clean merge costs no turn": {
			given: behind("touch other"), events: "WorkRebased, RedSeen, proof red-green", outcome: schedule.Ready, files: builtFiles,
		},
		"a conflict is for the agent": {
			given: behind("echo true > tests/feature.sh"), turns: []string{writeTest},
			events: "WorkRebased, red turn, RedSeen, proof red-green", outcome: schedule.Ready, files: builtFiles,
			told: []string{"conflicts to resolve in tests/feature.sh"},
		},
	})
}
