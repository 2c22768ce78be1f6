package schedule

import (
	"io"
	"testing"

	"github.com/loop/loop/runner/state"
)

func TestWhoCanJoinATrain(t *testing.T) {
	for name, c := range map[string]struct {
		change func(*state.Task)
		want   bool
	}{
		"an ordinary task":      {func(*state.Task) {}, true},
		"a checkpoint":          {func(t *state.Task) { t.Role = state.RoleCheckpoint }, false},
		"a rework":              {func(t *state.Task) { t.Rejection = "no" }, false},
		"tests alone":           {func(t *state.Task) { t.Work.Green.Proof = state.RedOnly }, false},
		"a task with debts":     {func(t *state.Task) { t.Work.Owed = []state.Debt{{}} }, false},
		"an open exception":     {func(t *state.Task) { t.Work.Asked = []state.Exception{{}} }, false},
		"an approved exception": {func(t *state.Task) { t.Work.Approved = []state.Exception{{}} }, false},
	} {
		s := newSimulation(t, io.Discard)
		s.play("tasks 1")
		s.play("start")
		c.change(s.state.Task("1"))
		if got := s.scheduler.canJoinTrain(s.scheduler.jobs.find("1")); got != c.want {
			t.Errorf("%s: got %t, want %t", name, got, c.want)
		}
	}
}
