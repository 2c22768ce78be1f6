package attempt

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/loop/loop/runner/internal/agent"
	"github.com/loop/loop/runner/internal/schedule"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

// A talker is the fixture's agent, with conversations that it names a, b and so on.
type talker struct {
	*fixture
	begun int
	// history has the conversation of each turn, and its count of tokens after that.
	history []string
}

func newTalker(t *testing.T, attempts int) *talker {
	t.Helper()
	k := &talker{fixture: newFixture(t)}
	k.in.Attempts = attempts
	k.env.AgentsByName["scripted"] = k
	return k
}

func (k *talker) Take(ctx context.Context, turn agent.Turn) (agent.Result, error) {
	c := turn.Conversation
	if c.ID == "" {
		c.ID = string(rune('a' + k.begun))
		k.begun++
	}
	c.Total.InputTokens++
	k.history = append(k.history, fmt.Sprint(c.ID, c.Total.InputTokens))
	_, err := k.fixture.Take(ctx, turn)
	return agent.Result{Conversation: c}, err
}

func (k *talker) expect(want string) {
	k.t.Helper()
	if got := strings.Join(k.history, " "); got != want {
		k.t.Errorf("the conversations were %s, want %s", got, want)
	}
}

const (
	writeWrongCode = "echo more >> wrong"
	askQuestion    = `echo 'Which one?' > "$PRIVATE/QUESTION.md"`
	lastAttempt    = "# This is the last attempt"
)

func TestTheLastAttemptIsOneFreshConversation(t *testing.T) {
	k := newTalker(t, 3)
	k.run("touch kept; "+setGoal("perhaps"), timeOut, "test -f kept; "+askQuestion)
	for turn, want := range []bool{false, false, true} {
		if strings.Contains(k.promptOf(turn), lastAttempt) != want {
			t.Errorf("the prompt of turn %d is:\n%s", turn, k.promptOf(turn))
		}
	}
	for _, want := range []string{
		"This is attempt 3 of 3", "consider another", "Attempt 1, in the red phase, was refused: GOAL.md", "Attempt 2, in the red phase, was refused: the turn",
	} {
		if !strings.Contains(k.turns[2].Brief, want) {
			t.Errorf("the brief lacks %q:\n%s", want, k.turns[2].Brief)
		}
	}
	k.steering.Unread = []string{"The first."}
	out := k.run("rm kept; "+writeTest+"; "+setGoal("active"), setGoal("done"), writeCode)
	if out.Outcome != schedule.Ready {
		t.Errorf("the outcome is %s: %s", out.Outcome, out.Reason)
	}
	k.expect("a1 a2 b1 b2 b3 b4")
}

func TestARetriedTaskHasAnotherLastAttempt(t *testing.T) {
	k := newTalker(t, 2)
	k.run(writeTest, writeWrongCode, writeWrongCode)
	k.in.Work.Apply(state.TaskRetried{})
	k.run(writeWrongCode, writeCode)
	k.expect("a1 a2 b1 b2 c1")
	if brief := k.turns[1].Brief; strings.Count(brief, "was refused") != 1 {
		t.Errorf("the brief is:\n%s", brief)
	}
}

func TestAnOnlyAttemptIsNotCalledTheLast(t *testing.T) {
	k := newTalker(t, 1)
	k.run(writeTest, writeCode)
	k.expect("a1 a2")
	if strings.Contains(k.promptOf(0), lastAttempt) {
		t.Errorf("the prompt is:\n%s", k.promptOf(0))
	}
}

func TestTheLastTurnThatMayChangeNothingIsFresh(t *testing.T) {
	k := newTalker(t, 9)
	out := k.run(writeTest, doNothing, doNothing, doNothing)
	k.expect("a1 a2 a3 b1")
	if !strings.Contains(k.turns[3].Brief, "The last 2 turns changed nothing") || !strings.Contains(out.Reason, "3 turns in a row changed nothing") {
		t.Errorf("it ends with %q, after the brief:\n%s", out.Reason, k.turns[3].Brief)
	}
}

func TestAFreshConversationHasNothingOfAnOldGoal(t *testing.T) {
	k := newTalker(t, 9)
	k.run(writeTest, writeWrongCode, setGoal("active")+"; "+askQuestion)
	k.in.Attempts = 2
	k.run(`test ! -e "$PRIVATE/GOAL.md"; ` + writeCode)
	k.expect("a1 a2 a3 b1")
	if strings.Contains(k.promptOf(0), "Finish it") {
		t.Errorf("the prompt is:\n%s", k.promptOf(0))
	}
}

func TestAReviewerHasNeitherALastAttemptNorABuildersConversation(t *testing.T) {
	k := newTalker(t, 2)
	k.in.Task.Kind = specs.Check
	k.in.Work.Conversation = state.Conversation{ID: "built"}
	k.run(doNothing, approve)
	k.expect("a1 b1")
	if strings.Contains(k.promptOf(1), lastAttempt) {
		t.Errorf("the prompt is:\n%s", k.promptOf(1))
	}
}

func TestAWorkerBeginsAfreshOnlyWhenThatIsDue(t *testing.T) {
	f := newFixture(t)
	for name, c := range map[string]struct {
		failures, freshAttempt int
		want                   error
	}{
		"in the first attempt": {0, 0, ErrForged},
		"in the last":          {1, 0, nil},
		"in the last, again":   {1, 2, ErrForged},
	} {
		f.in.Work = state.Work{Phase: state.PhaseRed, Step: state.StepTurn, Failures: c.failures, FreshAttempt: c.freshAttempt}
		claim := Claim{Event: state.TurnStarted{Of: state.Of{Task: "1"}, Worktree: "there", Fresh: true}}
		if _, err := f.env.Vet(t.Context(), f.in, claim); !errors.Is(err, c.want) {
			t.Errorf("%s: got %v, want %v", name, err, c.want)
		}
	}
}
