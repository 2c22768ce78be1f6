package attempt

import (
	"fmt"
	"strings"
	"testing"

	"github.com/loop/loop/runner/internal/schedule"

	"github.com/loop/loop/runner/internal/agent"
	"github.com/loop/loop/runner/internal/proof"
	"github.com/loop/loop/runner/internal/store"
	"github.com/loop/loop/runner/internal/sys/git/gittest"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

func inRole(role state.Role, commands ...string) func(*fixture) {
	return all(ofKind(specs.Check, commands...), func(f *fixture) { f.in.Role = role })
}

func afterTask(f *fixture) {
	f.in.Dependencies = []Dependency{{ID: "0", Title: "Earlier", Commit: f.commit("echo text > earlier")}}
}

func TestHowEachRoleBegins(t *testing.T) {
	command := specs.Test{Commands: []string{"true"}}
	for _, c := range []struct {
		in   Input
		want string
	}{
		{Input{Task: specs.Task{Kind: specs.Code}}, "red turn"},
		{Input{Task: specs.Task{Kind: specs.Chore}}, "green turn"},
		{Input{Task: specs.Task{Kind: specs.Check, Test: command}}, "fix judge"},
		{Input{Task: specs.Task{Kind: specs.Check}}, "review turn"},
		{Input{Task: specs.Task{Kind: specs.Check}, Role: state.RoleDebt}, "fix judge"},
		{Input{Task: specs.Task{Kind: specs.Check}, Role: state.RoleReview}, "review turn"},
		{Input{Task: specs.Task{Kind: specs.Chore}, Role: state.RoleGate, Rework: true}, "fix turn"},
	} {
		phase, step := c.in.Opening()
		if got := fmt.Sprint(phase, " ", step); got != c.want {
			t.Errorf("a %s %s begins with %q, want %q", c.in.Task.Kind, c.in.Role, got, c.want)
		}
	}
}

func TestCheckpoints(t *testing.T) {
	runStories(t, map[string]story{
		"one that passes needs no agent": {
			given: all(inRole(state.RoleCheckpoint, "grep -q text <changed>"), afterTask), events: "proof checked", outcome: schedule.Ready,
		},
		"one without files is idle": {
			given: inRole(state.RoleCheckpoint, "grep -q text <changed>"), outcome: schedule.Idle,
		},
		"one that fails is fixed": {
			given: all(inRole(state.RoleCheckpoint, "grep -q fixed earlier"), afterTask), turns: []string{"echo fixed > earlier"},
			events: "WorkRefused, fix turn, proof checked", outcome: schedule.Ready, files: "earlier",
			told: []string{"# Now: make the check pass", "- Task 0: Earlier (changed earlier)"},
		},
	})
}

func TestVerification(t *testing.T) {
	plan := func(command string) func(*fixture) {
		return all(inRole(state.RoleVerification), func(f *fixture) {
			f.in.Task.Test.RunsPlan = true
			f.in.Rules.Rows = []specs.Row{{ID: "T1", Commands: []string{command}}}
		})
	}
	justPassed := func(f *fixture) {
		f.in.Verified = state.Verification{Plan: proof.RowsHash(f.in.Rules.Rows), Commit: f.sh("git rev-parse HEAD")}
		f.commit("echo ticked > tasks.md")
	}
	runStories(t, map[string]story{
		"a row that fails is fixed": {
			given: plan("ls | grep -q feature"), turns: []string{writeCode},
			events: "PlanVerified, WorkRefused, fix turn, PlanVerified, proof checked", outcome: schedule.Ready, files: "feature",
			told: []string{"row T1: "},
		},
		"a plan that has just passed is not run again": {
			given: all(plan("false"), justPassed), events: "proof checked", outcome: schedule.Ready,
		},
	})
}

func TestReviews(t *testing.T) {
	review := all(inRole(state.RoleReview), afterTask)
	runStories(t, map[string]story{
		"an approval passes, and the reviewer's edits are dropped": {
			given: review, turns: []string{`grep -q '^+text' "$PRIVATE/CHANGES.patch"; ` + writeCode + "; " + approve},
			events: "review turn, proof reported", outcome: schedule.Ready, told: []string{"You are reviewing", "Each finding becomes a task"},
		},
		"findings end the attempt": {
			given: review, turns: []string{doNothing, object},
			events: "review turn, WorkRefused, review turn", outcome: schedule.Reviewed, told: []string{noVerdict},
		},
		"a check without a command fixes what it finds": {
			given: ofKind(specs.Check), turns: []string{object, writeCode},
			events: "review turn, LandingRefused, fix turn, proof checked", outcome: schedule.Ready, files: "feature",
			told: []string{"the check does not hold: It is wrong", "See line 1."},
		},
	})
}

func TestExceptions(t *testing.T) {
	raised := func(f *fixture) {
		work := f.run("echo false > tests/feature.sh", writeTest+"; "+writeCode+"; "+plead).Work
		f.in.Work.Apply(state.ExceptionsRaised{Exceptions: work.Asked})
	}
	const amended = "amended: tests/feature.sh"
	runStories(t, map[string]story{
		"a review approves": {
			given: raised, turns: []string{`grep -q 'How the frozen tests were amended' "$PRIVATE/CHANGES.patch"; ` + approve},
			events: "review turn, ExceptionsDecided", outcome: schedule.Ready, files: builtFiles, asked: amended,
			told: []string{amended + " (changed after the tests were frozen)", "only its word:\n\n    it is needed"},
		},
		"a review refuses": {
			given: all(raised, func(f *fixture) { f.in.Attempts = 1 }), turns: []string{object},
			events: "review turn, ExceptionsDecided", outcome: schedule.Blocked, reason: "not approved: " + amended + " (after 1 attempt)",
		},
		"a person decides": {
			given: all(raised, func(f *fixture) { f.in.ByPerson = true }), outcome: schedule.NeedsApproval, reason: amended, asked: amended,
		},
	})
}

func TestHiddenTests(t *testing.T) {
	f := newFixture(t)
	f.in.Rules.Hidden = true
	f.in.Attempts = 3
	out := f.run(writeTest, writeCode, "echo true > tests/hidden.sh", "echo 'test -s feature' > tests/hidden.sh", "test ! -f tests/hidden.sh; "+writeCode)
	story{
		events:  "red turn, RedSeen, " + strings.Repeat("hidden turn, HiddenJudged, ", 3) + "green turn, proof red-green",
		outcome: schedule.Ready, files: builtFiles,
	}.check(t, f, out)
	for i, fault := range map[int]string{2: "no new test file was written", 3: "pass without the change"} {
		if turn := f.turns[i]; !strings.Contains(turn.Request, fault) || turn.Attempt != i {
			t.Errorf("attempt %d is not told %q:\n%s", turn.Attempt, fault, turn.Request)
		}
	}
	if sealed := store.UnsealHidden(f.env.Sealed("1")); string(sealed["tests/hidden.sh"]) != "test -s feature\n" {
		t.Errorf("sealed %q", sealed)
	}
}

func TestVerdictsAsReviewersWriteThem(t *testing.T) {
	for src, want := range map[string]string{
		"\ufeff" + `{"approve": true}`:                                                    "",
		`{"approve": true, "findings": ["One\nmore"]}`:                                    "finding: One\nmore\n",
		`{"approve": false, "findings": [{"message": "One", "file": "a.go", "line": 3}]}`: "finding: One\na.go:3\n",
		`{"approve": false}`:                                                              "the reviewer's verdict neither approves nor has a finding",
		`{"approve": false, "findings": [" "]}`:                                           "a finding in the reviewer's verdict has no text",
		`{"approve": false, "findings": [7]}`:                                             `the reviewer's verdict cannot be read: a finding must be a string, or an object with "title" and "detail"`,
		strings.Repeat(" ", maxVerdictBytes+1):                                            "the reviewer's verdict is not a plain file of at most 1 MB",
	} {
		private := t.TempDir()
		gittest.Write(t, private, gittest.Files{store.Verdict: src})
		v := readVerdict(t.Context(), agent.Turn{Private: private, Dir: t.TempDir()})
		if got := v.Fault + listFindings(v.Findings); got != want {
			t.Errorf("%.60s gave %q, want %q", src, got, want)
		}
	}
}
