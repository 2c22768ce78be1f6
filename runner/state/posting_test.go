package state

import (
	"testing"
	"time"
)

func TestATurnOnAWorkerIsCountedOnce(t *testing.T) {
	of, start := Of{"1"}, time.Now()
	inTurn := Posting{ID: "p", Worker: "a", Heard: 4, Turn: 4}
	for name, c := range map[string]struct {
		then []Event
		want Spent
	}{
		"it outlives its run": {
			[]Event{RunEnded{Outcome: Interrupted}, RunStarted{}, TaskStarted{Of: of}, TurnEnded{Of: of, Usage: Usage{InputTokens: 150}}, ClockTicked{}},
			Spent{Tokens: 150, Time: 4 * time.Second},
		},
		"its worker is lost": {
			[]Event{AttemptPosted{Of: of}, ClockTicked{}, TurnStarted{Of: of}, TurnEnded{Of: of, Usage: Usage{InputTokens: 150}}},
			Spent{Tokens: 250, Time: 4 * time.Second},
		},
	} {
		var r Run
		now := start
		for _, e := range append([]Event{
			Planned{Tasks: []Node{{ID: "1"}}},
			RunStarted{},
			TaskStarted{Of: of, Phase: PhaseRed, Step: StepTurn},
			TurnStarted{Of: of, Worktree: "there"},
			AttemptPosted{Of: of, Posting: inTurn},
			TurnMetered{Of: of, Usage: Usage{InputTokens: 100}},
		}, c.then...) {
			now = now.Add(time.Second)
			r.Apply(Record{Time: now, Event: e})
		}
		if got := r.SpentOn(r.Task("1"), now.Add(time.Hour)); got != c.want {
			t.Errorf("%s: got %+v, want %+v", name, got, c.want)
		}
	}
}

func TestAPostingIsVoidOnceItsWorkIsChanged(t *testing.T) {
	var r Run
	for _, e := range []Event{Planned{Tasks: []Node{{ID: "1"}}}, AttemptPosted{Of{"1"}, Posting{ID: "p"}}, TaskPaused{Of{"1"}, true}} {
		r.Apply(Record{Event: e})
	}
	if !r.Task("1").Posting.Open() {
		t.Error("a pause has ended it")
	}
	r.Apply(Record{Event: TaskReset{Of: Of{"1"}}})
	if r.Task("1").Posting.Open() {
		t.Error("its worker would go on with work that has started over")
	}
}
