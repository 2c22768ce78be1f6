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
			turns:  []string{writeTest, writeCode + "; echo '- [x] 1' > tasks.md"},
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
			dropped: "tests/feature.sh",
			told:    []string{"its edits to frozen tests were undone: tests/feature.sh"},
		},
		"new tests and edits of older ones are left to the landing": {
			turns:  []string{writeTest, writeCode + "; echo : > tests/old.sh; echo true >> tests/feature.sh; echo true > tests/new.sh"},
			events: built, outcome: schedule.Ready, files: "feature tests/feature.sh tests/new.sh tests/old.sh",
		},
		"a needless edit of a frozen test is undone, and so is one of the task document": {
			turns:  []string{writeTest, writeCode + "; echo true > tests/feature.sh; echo more >> tasks.md"},
			events: built, outcome: schedule.Ready, files: builtFiles, dropped: "tasks.md tests/feature.sh",
		},
		"code that is only named like a test is code": {
			turns:  []string{"echo 'test -f ab_test.py' > tests/feature.sh", "echo 'split = 1' > ab_test.py"},
			events: built, outcome: schedule.Ready, files: "ab_test.py tests/feature.sh",
		},
		"an ignored file goes back by name, and uses no attempt": {
			given:  func(f *fixture) { f.commit("echo lib > .gitignore"); f.in.Attempts = 1 },
			turns:  []string{writeTest, writeCode + "; mkdir lib; echo 1 > lib/api.js", "mv lib/api.js ."},
			events: "red turn, RedSeen, green turn, WorkRefused, green turn, proof red-green", outcome: schedule.Ready,
			files: "api.js " + builtFiles, told: []string{"git ignores lib/api.js"},
		},
		"an ignored file outlives its worktree": {
			given: func(f *fixture) {
				f.commit("echo lib > .gitignore")
				ofKind(specs.Chore)(f)
				f.run(`mkdir lib; echo 1 > lib/api.js; echo Which? > "$PRIVATE/QUESTION.md"`)
				f.sh("rm -rf " + f.in.Work.TurnIn)
			},
			turns:  []string{doNothing, "echo other > .gitignore"},
			events: "green turn, WorkRefused, green turn, proof checked", outcome: schedule.Ready, files: ".gitignore lib/api.js",
		},
		"an ignored file is left out for a reason that follows the notice": {
			given:  func(f *fixture) { f.commit("echo '*.md' > .gitignore") },
			turns:  []string{writeTest + "; echo 1 > a.md; " + plead, plead, writeCode},
			events: "red turn, WorkRefused, " + built, outcome: schedule.Ready, files: builtFiles, dropped: "a.md",
		},
		"an ignored file goes back until it is gone": {
			given:  func(f *fixture) { f.commit("echo '*.md' > .gitignore"); ofKind(specs.Chore)(f); f.in.Attempts = 1 },
			turns:  []string{writeCode + "; echo 1 > a.md", doNothing},
			events: "green turn, WorkRefused, green turn, WorkRefused", outcome: schedule.Blocked, reason: "git ignores a.md",
		},
		"a wrong test is amended": {
			turns:  []string{"echo false > tests/feature.sh", writeTest + "; " + writeCode},
			events: "red turn, RedSeen, green turn, RedSeen, proof red-green", outcome: schedule.Ready, files: builtFiles,
			asked: "amended: tests/feature.sh",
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

func TestTheChangeDecidesTheProof(t *testing.T) {
	const onlyTests = `; echo '{"kind": "tests", "reason": "only tests"}' > "$PRIVATE/EXCEPTION.json"`
	const handOver = `echo '{"kind": "Manual", "reason": "Enter the key."}' > "$PRIVATE/EXCEPTION.json"`
	oneAttempt := func(f *fixture) { f.in.Attempts = 1 }
	runStories(t, map[string]story{
		"a chore that was taken for code takes one turn": {
			turns: []string{"echo hello > README.md"}, events: "red turn, proof checked", outcome: schedule.Ready, files: "README.md",
		},
		"code that was taken for a chore is red and green": {
			given: ofKind(specs.Chore), turns: []string{writeTest + "; " + writeCode},
			events: "green turn, RedSeen, proof red-green", outcome: schedule.Ready, files: builtFiles,
		},
		"failing tests in a chore use no attempt": {
			given: all(ofKind(specs.Chore), oneAttempt), turns: []string{writeTest, writeCode},
			events: "green turn, RedSeen, green turn, proof red-green", outcome: schedule.Ready, files: builtFiles,
		},
		"a reason is followed by a turn for the change": {
			given: oneAttempt, turns: []string{plead, writeCode},
			events: "red turn, RedWaived, green turn, proof checked", outcome: schedule.Ready, files: "feature",
			told: []string{"Do all of the task in this turn"},
		},
		"and so are tests that pass": {
			given: oneAttempt, turns: []string{"echo true > tests/new_test.sh", doNothing},
			events: "red turn, RedWaived, green turn, proof covered", outcome: schedule.Ready, files: "tests/new_test.sh",
		},
		"a folder for tests is not a test": {
			given: ofKind(specs.Chore), turns: []string{"touch tests/.keep"},
			events: "green turn, proof checked", outcome: schedule.Ready, files: "tests/.keep",
		},
		"a helper alone": {
			turns: []string{"echo 1 > tests/data.txt" + onlyTests}, events: "red turn, proof covered", outcome: schedule.Ready, files: "tests/data.txt",
		},
		"failing tests that are the whole task": {
			turns:  []string{writeTest + "; echo more > CHANGELOG.md" + onlyTests},
			events: "red turn, proof red", outcome: schedule.Ready, files: "CHANGELOG.md tests/feature.sh",
		},
		"even if the agent says so only once they are frozen": {
			turns:  []string{writeTest, doNothing + onlyTests},
			events: "red turn, RedSeen, green turn, proof red", outcome: schedule.Ready, files: "tests/feature.sh",
		},
		"but not if the task names its test": {
			given: all(ofKind(specs.Code, "sh tests/feature.sh"), oneAttempt), turns: []string{writeTest, doNothing + onlyTests},
			events: "red turn, RedSeen, green turn, WorkRefused", outcome: schedule.Blocked,
		},
		"a person's step without which the tests fail": {
			given: oneAttempt, turns: []string{writeTest, "touch other; " + handOver},
			events: "red turn, RedSeen, green turn, WorkRefused", outcome: schedule.Asked, reason: "This step is for you: Enter the key.",
		},
		"a person's step": {
			turns: []string{handOver}, events: "red turn, proof attested", outcome: schedule.Ready,
		},
		"a person's step in a check": {
			given: ofKind(specs.Check), turns: []string{handOver}, events: "review turn, proof attested", outcome: schedule.Ready,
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
		"they pass, and its other files land too": {
			given: tests, turns: []string{"echo true > tests/feature.sh; echo more > CHANGELOG.md"},
			events: "red turn, proof covered", outcome: schedule.Ready, files: "CHANGELOG.md tests/feature.sh",
			told: []string{"The tests are to pass."},
		},
		"they pass with its fix": {
			given: tests, turns: []string{writeTest + "; " + writeCode},
			events: "red turn, RedSeen, proof red-green", outcome: schedule.Ready, files: builtFiles,
		},
		"they must fail, and it has written the code": {
			given: all(tests, mustFail), turns: []string{writeTest + "; " + writeCode, "rm feature"},
			events: "red turn, WorkRefused, red turn, proof red", outcome: schedule.Ready, files: "tests/feature.sh",
			told: []string{"they pass with its changes to feature", "Do not write the code"},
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
	others := func(f *fixture) { f.in.Others = true }
	mustFail := func(f *fixture) { f.in.Task.Test.MustFail = true }
	runStories(t, map[string]story{
		"the last task that could pay them has no red turn": {
			given: owe, turns: []string{"test -f tests/feature.sh; " + writeCode},
			events: "RedWaived, green turn, proof checked", outcome: schedule.Ready, files: "feature",
			told: []string{"all of them must pass now"},
		},
		"nor has one whose own test fails with them": {
			given: all(ofKind(specs.Code, "sh tests/feature.sh"), others, owe), turns: []string{writeCode},
			events: "RedWaived, green turn, proof checked", outcome: schedule.Ready, files: "feature",
		},
		"a title that names their subject decides nothing": {
			given:  all(func(f *fixture) { f.in.Task.Title = "Add `feature`" }, others, owe),
			turns:  []string{"echo 'test -f own' > tests/own.sh; touch own"},
			events: "red turn, RedSeen, proof red-green", outcome: schedule.Ready, files: "own tests/own.sh",
			told: []string{"Do the same if the earlier task's tests below"},
		},
		"correcting an old test does not hide them": {
			given: all(others, owe), turns: []string{"echo true >> tests/old.sh", writeCode},
			events: "red turn, RedWaived, green turn, proof checked", outcome: schedule.Ready, files: "feature tests/old.sh",
		},
		"an edit of theirs does not amend the task's own red": {
			given:  all(others, owe, func(f *fixture) { f.in.Attempts = 1 }),
			turns:  []string{"echo 'test -f own' > tests/own.sh", "echo 'touch own' > tests/feature.sh"},
			events: "red turn, RedSeen, green turn, WorkRefused", outcome: schedule.Blocked,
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
		"a resolution that ends its own test early is not taken": {
			given:  func(f *fixture) { f.conflict("tests/feature.sh", "test -f run.sh") },
			turns:  []string{`printf 'test -f run.sh\nexit 0\ntest -f feature\n' > tests/feature.sh`, "echo 'test -f feature' > tests/mine.sh; " + writeCode},
			events: "fix turn, TestsReopened, red turn, RedSeen, proof red-green", outcome: schedule.Ready, files: "feature tests/mine.sh",
			told: []string{"changes a frozen test"},
		},
		"tests that do not fit go back to red": {
			given:  func(f *fixture) { f.conflict("tests/feature.sh", "test -f run.sh") },
			turns:  []string{writeTest, "echo 'test -f feature' > tests/mine.sh; " + writeCode},
			events: "fix turn, TestsReopened, red turn, RedSeen, proof red-green", outcome: schedule.Ready, files: "feature tests/mine.sh",
			told: []string{"the resolution of tests/feature.sh drops a line of a test"},
		},
	})
}
