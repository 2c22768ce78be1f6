package state

import (
	"testing"
	"time"
)

func TestATurnsTokensAreCountedOnce(t *testing.T) {
	for name, c := range map[string]struct{ metered, ended, want Usage }{
		"it went on":                     {Usage{1000, 10, 0.25}, Usage{2000, 20, 0.5}, Usage{2000, 20, 0.5}},
		"its end tells nothing":          {Usage{1000, 10, 0.25}, Usage{}, Usage{1000, 10, 0.25}},
		"its end tells less":             {Usage{2000, 20, 0.5}, Usage{1000, 10, 0.25}, Usage{2000, 20, 0.5}},
		"only its end tells in from out": {Usage{5050, 0, 0}, Usage{5000, 50, 0}, Usage{5000, 50, 0}},
		"that, after another request":    {Usage{4040, 0, 0}, Usage{5000, 50, 0}, Usage{5000, 50, 0}},
	} {
		var r Run
		of := Of{"1"}
		r.Apply(Record{Event: Planned{Tasks: []Node{{ID: "1"}}}})
		for range 2 {
			for _, e := range []Event{TurnStarted{Of: of}, TurnMetered{Of: of, Usage: c.metered}, TurnEnded{Of: of, Usage: c.ended}} {
				r.Apply(Record{Event: e})
			}
		}
		if want := c.want.Plus(c.want); r.Usage != want || r.Task("1").Usage != want {
			t.Errorf("%s: the run has %+v and the task %+v, want %+v", name, r.Usage, r.Task("1").Usage, want)
		}
	}
}

func TestTimeSpentSuspendedIsNoPartOfABudget(t *testing.T) {
	start := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	of := Of{"1"}
	for _, length := range []time.Duration{time.Minute, 8 * time.Hour} {
		for _, recordedLate := range []bool{false, true} {
			var r Run
			for _, e := range []Event{Planned{Tasks: []Node{{ID: "1"}}}, RunStarted{}, TaskStarted{Of: of, Phase: PhaseRed}, TurnStarted{Of: of}} {
				r.Apply(Record{Time: start, Event: e})
			}
			suspension := Suspension{From: start, To: start.Add(length)}
			now := suspension.To.Add(10 * time.Second)
			if recordedLate {
				r.Apply(Record{Time: suspension.To, Event: TurnMetered{Of: of}})
			}
			r.Apply(Record{Time: now, Event: ClockTicked{Suspended: suspension}})

			stored, _ := r.MarshalBinary()
			if err := r.UnmarshalBinary(stored); err != nil {
				t.Fatal(err)
			}
			if run, task := r.Spent().Time, r.SpentOn(r.Task("1"), now).Time; run != 10*time.Second || task != 10*time.Second {
				t.Errorf("suspended for %s, recorded late %t: the run has spent %s, and the task %s", length, recordedLate, run, task)
			}
		}
	}
}
