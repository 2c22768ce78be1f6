package attempt

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/loop/loop/runner/internal/schedule"

	"github.com/loop/loop/runner/internal/agent"
	"github.com/loop/loop/runner/internal/agent/standing"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

const choreDone = "green turn, proof checked"

func setGoal(status string) string {
	return `printf -- '---\nstatus: ` + status + `\nreason: no way on\n---\nFinish it\n' > "$PRIVATE/GOAL.md"`
}

func TestSteering(t *testing.T) {
	runStories(t, map[string]story{
		"a hold": {
			given: func(f *fixture) { f.steering.Hold = true }, outcome: schedule.Yielded,
		},
		"no permit": {
			given: func(f *fixture) { f.denial = schedule.Denial{Awaiting: state.AwaitingBudget, Reason: "it is spent"} }, outcome: schedule.Denied,
		},
		"a question": {
			turns: []string{`echo 'Which one?' > "$PRIVATE/QUESTION.md"`}, events: "red turn", outcome: schedule.Asked, reason: "Which one?",
		},
		"a message after the work has passed": {
			given: all(ofKind(specs.Chore), func(f *fixture) {
				f.run(writeCode)
				f.steering = schedule.Steering{Earlier: []state.Line{{From: state.FromAgent, Text: "Which one?"}}, Unread: []string{"Add more."}}
			}),
			turns: []string{"touch more"}, events: "TurnAdded, " + choreDone, outcome: schedule.Ready, files: "feature more",
			told: []string{"You asked:\n\n    Which one?", "# New from the person who runs this\n\nAdd more."},
		},
	})
}

func TestGoals(t *testing.T) {
	chore := ofKind(specs.Chore)
	runStories(t, map[string]story{
		"an active one has another turn before any judgement": {
			given: chore, turns: []string{"touch more; " + setGoal("active"), writeCode + "; " + setGoal("done")},
			events: "green turn, " + choreDone, outcome: schedule.Ready, files: "feature more", told: []string{"Finish it"},
		},
		"a blocked one blocks the task": {
			given: chore, turns: []string{setGoal("blocked")}, events: "green turn", outcome: schedule.Blocked, reason: "no way on",
		},
		"one that cannot be read is refused": {
			given: chore, turns: []string{setGoal("perhaps"), writeCode},
			events: "green turn, WorkRefused, " + choreDone, outcome: schedule.Ready, files: "feature", told: []string{"GOAL.md cannot be read"},
		},
	})
}

func TestSavingATurn(t *testing.T) {
	chore := ofKind(specs.Chore)
	runStories(t, map[string]story{
		"a timeout uses an attempt": {
			given: chore, turns: []string{timeOut, timeOut},
			events: "green turn, WorkRefused, green turn, WorkRefused", outcome: schedule.Blocked, reason: "(after 2 attempts)",
		},
		"files that a full disk may have cut short are undone": {
			given:  chore,
			turns:  []string{`echo whole > more; : > feature; : > "$DISK_MARK"; touch -t 210001010000 "$DISK_MARK"`, "test ! -e feature; " + writeCode},
			events: "green turn, TurnSaved, " + choreDone, outcome: schedule.Ready, files: "feature more",
			told: []string{"changes to feature were undone"},
		},
		"a merge by the agent brings nothing of others": {
			given: all(chore, func(f *fixture) {
				f.start()
				f.commit("echo theirs > other")
			}),
			turns: []string{"git merge -q main; " + writeCode}, events: choreDone, outcome: schedule.Ready, files: "feature",
		},
		"changes that cannot be carried back are shown": {
			given: all(chore, func(f *fixture) {
				f.start()
				f.commit("echo theirs > other")
			}),
			turns:  []string{"git merge -q main; echo mine > other", writeCode},
			events: "green turn, TurnSaved, " + choreDone, outcome: schedule.Ready, files: "feature",
			told: []string{"other could not be carried back", "+mine"},
		},
	})
}

func TestATurnWhoseWorktreeIsGoneIsTakenAgain(t *testing.T) {
	f := newFixture(t)
	f.start()
	f.in.Work.Apply(state.TurnStarted{Worktree: filepath.Join(t.TempDir(), "gone")})
	f.in.Work.Apply(state.TurnEnded{})
	if err := f.env.Salvage(t.Context(), f.in); !errors.Is(err, ErrWorktreeLost) {
		t.Errorf("got %v", err)
	}
	if w := f.in.Work; w.Step != state.StepTurn || w.Unsaved != "" || w.Failures != 0 {
		t.Errorf("got %+v", w)
	}
}

// A spender takes a turn that goes on until it is stopped.
type spender struct{}

func (spender) Name() string { return "spender" }

func (spender) Take(ctx context.Context, turn agent.Turn) (agent.Result, error) {
	turn.Meter(state.Usage{InputTokens: 100})
	<-ctx.Done()
	return agent.Result{}, ctx.Err()
}

func TestAnOverdrawnTurnIsStoppedAndUsesNoAttempt(t *testing.T) {
	f := newFixture(t)
	f.env.AgentsByName["scripted"] = spender{}
	f.env.Overdrawn = func(string) bool {
		if slices.Contains(f.events, "TurnMetered") {
			f.denial = schedule.Denial{Awaiting: state.AwaitingBudget, Reason: "it is spent"}
		}
		return f.denial != schedule.Denial{}
	}
	out := f.run()
	if out.Outcome != schedule.Denied || out.Denial != f.denial || out.Work.Failures != 0 {
		t.Errorf("got %+v", out)
	}
}

func TestWhatAPromptSaysOfTheProject(t *testing.T) {
	chore := ofKind(specs.Chore)
	each := func(f *fixture) { f.in.Rules.Each = []string{"sh lint.sh", "wc <changed>"} }
	runStories(t, map[string]story{
		"checks, before any file is changed": {
			given: all(chore, each), turns: []string{writeCode}, events: choreDone, outcome: schedule.Ready, files: "feature",
			told: []string{"on tests as on code:\n\n    sh lint.sh\n", "`wc FILES` must pass"},
		},
		"checks, with the files so far": {
			given: each, turns: []string{writeTest, writeCode}, events: built, outcome: schedule.Ready, files: builtFiles,
			told: []string{"    sh lint.sh\n    wc ", "tests/feature.sh"},
		},
		"standing rules": {
			given: all(chore, func(f *fixture) {
				f.commit("echo 'Use tabs.' > AGENTS.md")
				f.in.Standing = standing.Files{"CLAUDE.md": strings.Repeat("Be brief.\n", 5000)}
				f.in.Task.Files = []string{"old.sh"}
			}),
			turns:  []string{`test "$(grep -c brief "$PRIVATE/RULES-CLAUDE.md")" = 5000; ` + writeCode},
			events: choreDone, outcome: schedule.Ready, files: "feature",
			told: []string{"- AGENTS.md", "## From CLAUDE.md\n\n    Be brief.", "The rest is in "},
		},
	})
}
