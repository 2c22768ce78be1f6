package schedule

import (
	"flag"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/loop/loop/runner/config"
	"github.com/loop/loop/runner/state"
)

func TestTurnsSideBySideCannotOverspend(t *testing.T) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		t.Fatal(err)
	}
	rapid.Check(t, func(t *rapid.T) {
		dollars := rapid.Float64Range(0.01, 50)
		b := config.Budget{Task: config.Caps{Cost: dollars.Draw(t, "task")}, Run: config.Caps{Cost: dollars.Draw(t, "run")}}
		spent := state.Spent{Cost: dollars.Draw(t, "spent")}
		promised := 0.0
		for takers := rapid.IntRange(1, 8).Draw(t, "jobs"); takers > 0; takers-- {
			cost, ok := shareOfBudget(b, state.Spent{}, spent, promised, takers)
			promised += cost
			if ok && (cost <= 0 || cost > b.Task.Cost || spent.Cost+promised > b.Run.Cost+1e-9) {
				t.Fatalf("a share of %v, and %v in all", cost, promised)
			}
		}
	})
}

func TestBackoffDoublesUpToHalfAnHour(t *testing.T) {
	for strikes, want := range map[int]time.Duration{0: 30 * time.Second, 2: 2 * time.Minute, 6: 30 * time.Minute, 1000: 30 * time.Minute} {
		if got := backoff(strikes); got != want {
			t.Errorf("after %d: %v", strikes, got)
		}
	}
}

func TestLeftIsByTheNearerCap(t *testing.T) {
	task, run := state.Spent{Tokens: 40, Time: time.Minute}, state.Spent{Tokens: 980, Time: time.Hour}
	for _, c := range []struct {
		budget config.Budget
		tokens int64
		time   time.Duration
	}{
		{config.Budget{}, 0, 0},
		{config.Budget{Task: config.Caps{Tokens: 100}, Run: config.Caps{Time: 2 * time.Hour}}, 60, time.Hour},
		{config.Budget{Task: config.Caps{Tokens: 100, Time: 3 * time.Minute}, Run: config.Caps{Tokens: 1000, Time: 2 * time.Hour}}, 20, 2 * time.Minute},
		{config.Budget{Task: config.Caps{Tokens: 40}}, 1, 0},
	} {
		if tokens, left := remaining(c.budget, task, run); tokens != c.tokens || left != c.time {
			t.Errorf("%+v leaves %d tokens and %s", c.budget, tokens, left)
		}
	}
}
