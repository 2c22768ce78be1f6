package state

import (
	"fmt"
	"testing"
)

func workOf(r *Run) *Work { return &r.Task("1").Work }

// begun returns a run whose task has had a red turn on the commit "base".
func begun() *Run {
	return apply(planned(Node{ID: "1"}),
		TaskStarted{Of: one, Base: "base", Phase: PhaseRed, Step: StepTurn}, TurnEnded{Of: one}, TurnSaved{Of: one, Commit: "turn"})
}

func position(r *Run) string {
	w := workOf(r)
	return fmt.Sprintf("%s %s red=%s failures=%d asked=%v", w.Phase, w.Step, w.Red.Commit, w.Failures, w.Unapproved(w.Asked))
}

func TestAmendedTestsNeedApproval(t *testing.T) {
	amended := []Exception{{Kind: ExceptAmended, Subject: "a_test.go", Version: "v1"}}
	r := begun()
	replay(t, r, position, []line{
		{RedSeen{Of: one, Red: Red{Commit: "first"}}, "green turn red=first failures=0 asked=[]"},
		{RedSeen{Of: one, Red: Red{Commit: "second"}, Amends: amended}, "green judge red=second failures=0 asked=[amended: a_test.go]"},
		{RedSeen{Of: one, Red: Red{Commit: "third"}, Amends: amended}, "green judge red=third failures=0 asked=[amended: a_test.go]"},
		{ExceptionsRaised{Of: one, Exceptions: amended}, "green review red=third failures=0 asked=[amended: a_test.go]"},
		{ExceptionsDecided{Of: one, Refusal: Refusal{Reason: "no"}}, "green turn red=first failures=1 asked=[]"},
		{RedSeen{Of: one, Red: Red{Commit: "fourth"}, Amends: amended}, "green judge red=fourth failures=1 asked=[amended: a_test.go]"},
		{ExceptionsRaised{Of: one, Exceptions: amended}, "green review red=fourth failures=1 asked=[amended: a_test.go]"},
		{ExceptionsDecided{Of: one, By: "alice"}, "green land red=fourth failures=1 asked=[]"},
	})
	same(t, "approvers", workOf(r).Approvers, "[alice]")
	edited := []Exception{{Kind: ExceptAmended, Subject: "a_test.go", Version: "v2"}}
	same(t, "another version of the file", workOf(r).Unapproved(edited), edited)
}

func TestAWaivedRedThatIsRefusedGoesBackToRed(t *testing.T) {
	noRed := []Exception{{Kind: ExceptNoRed, Subject: "none"}}
	replay(t, begun(), position, []line{
		{RedWaived{Of: one, Kind: "tests", Step: StepJudge}, "red judge red= failures=0 asked=[]"},
		{RedWaived{Of: one, Step: StepJudge, Exceptions: noRed}, "green judge red= failures=0 asked=[no-red: none]"},
		{ExceptionsRaised{Of: one, Exceptions: noRed}, "green review red= failures=0 asked=[no-red: none]"},
		{ExceptionsDecided{Of: one, Refusal: Refusal{Reason: "no"}}, "red turn red= failures=1 asked=[]"},
	})
}

func TestOwedTestsThatTheFirstReleaseTookForARedAreLeftToTheLanding(t *testing.T) {
	r := begun()
	replay(t, r, position, []line{
		{RedSeen{Of: one, Red: Red{Commit: "owed", Owed: true}}, "green turn red= failures=0 asked=[]"},
		{GreenSeen{Of: one, Green: Green{Commit: "work", Proof: RedGreen}}, "green land red= failures=0 asked=[]"},
	})
	same(t, "proof", workOf(r).Green.Proof, Checked)
}

func TestWhatUsesAnAttempt(t *testing.T) {
	refusal := &Refusal{Reason: "no"}
	describe := func(r *Run) string {
		w := workOf(r)
		return fmt.Sprintf("%s %s failures=%d errors=%d unsaved=%s", w.Phase, w.Step, w.Failures, w.Errors, w.Unsaved)
	}
	replay(t, begun(), describe, []line{
		{TaskStumbled{Of: one}, "red judge failures=0 errors=1 unsaved="},
		{TurnSaved{Of: one, Commit: "cut", Refusal: refusal, Undone: true}, "red turn failures=0 errors=1 unsaved="},
		{TurnEnded{Of: one}, "red judge failures=0 errors=1 unsaved="},
		{TurnSaved{Of: one, Commit: "moved", Refusal: refusal}, "red turn failures=1 errors=0 unsaved="},
		{TurnEnded{Of: one, Error: "timed out", TimedOut: true}, "red turn failures=1 errors=0 unsaved="},
		{WorkRefused{Of: one}, "red turn failures=2 errors=0 unsaved="},
		{RedSeen{Of: one, Red: Red{Commit: "red"}}, "green turn failures=2 errors=0 unsaved="},
		{GreenSeen{Of: one}, "green land failures=2 errors=0 unsaved="},
		{TurnAdded{Of: one}, "green turn failures=2 errors=0 unsaved="},
		{TaskTaken{TaskStarted: TaskStarted{Of: one}, Worktree: "mine"}, "green turn failures=2 errors=0 unsaved="},
		{TaskRetried{Of: one, FromRed: true}, "red judge failures=0 errors=0 unsaved=mine"},
	})
}

func TestAGoalDefersTheJudgement(t *testing.T) {
	due := &Goal{Status: GoalActive, Objective: "it", Due: true}
	next := TurnStarted{Of: one, Worktree: "home", Goal: Goal{Status: GoalActive, Objective: "it", Continuation: 1}}
	describe := func(r *Run) string {
		w := workOf(r)
		return fmt.Sprintf("%s goal=%s stalled=%d home=%s", w.Step, w.Goal.Status, w.Stalled, w.Home())
	}
	replay(t, apply(begun(), WorkRefused{Of: one}), describe, []line{
		{next, "turn goal=active stalled=0 home=home"},
		{TurnEnded{Of: one, Goal: due}, "turn goal=active stalled=1 home=home"},
		{TurnSaved{Of: one, Commit: "same", Same: true}, "turn goal=active stalled=1 home=home"},
		{TurnEnded{Of: one, Goal: due}, "turn goal=active stalled=2 home=home"},
		{TurnSaved{Of: one, Commit: "changed"}, "turn goal=active stalled=0 home=home"},
		{TurnEnded{Of: one, Goal: &Goal{Status: GoalBlocked}}, "turn goal=blocked stalled=0 home="},
		{TaskRetried{Of: one}, "turn goal= stalled=0 home="},
		{TurnEnded{Of: one, Goal: &Goal{Status: GoalDone}, Conversation: Conversation{Worktree: "last"}}, "judge goal=done stalled=0 home=last"},
	})
}

func TestATurnAsideLeavesTheWorkAlone(t *testing.T) {
	describe := func(r *Run) string { return fmt.Sprint(workOf(r).Step, " ", workOf(r).Hidden) }
	replay(t, apply(begun(), RedSeen{Of: one}), describe, []line{
		{TurnStarted{Of: one, Aside: PhaseHidden}, "turn {false 0 }"},
		{TurnEnded{Of: one, Aside: PhaseHidden}, "turn {false 0 }"},
		{HiddenJudged{Of: one, Fault: "none"}, "turn {false 1 none}"},
		{HiddenJudged{Of: one}, "turn {true 1 }"},
	})
}

func TestALandingMovesTheBaselineOn(t *testing.T) {
	before := Baseline{Tests: []string{"a", "b"}, Failing: []string{"a"}, FailingChecks: []string{"lint"}}
	r := apply(planned(Node{ID: "1"}, Node{ID: "2"}),
		FlakySeen{Of: one, Tests: []string{"c"}},
		BaselineTaken{Baseline: before},
		TaskLanded{
			Of: one, Commit: "tip", With: []string{"2"}, Mended: []string{"a"}, Added: []string{"c"}, Gone: []string{"b"},
			Flaky: []string{"a", "c"}, ChecksPassed: []string{"lint"},
		},
	)
	b := r.Baseline
	same(t, "tests, failing, checks and flaky", fmt.Sprint(b.Tests, b.Failing, b.FailingChecks, b.Flaky), "[a c] [] [] [a c]")
	same(t, "the lists that an attempt may hold", fmt.Sprint(before.Tests, before.Failing, before.FailingChecks), "[a b] [a] [lint]")
	same(t, "the tip", r.Tip, "tip")
	same(t, "the carrier of the batch", r.Task("2").Carrier, "1")
}
