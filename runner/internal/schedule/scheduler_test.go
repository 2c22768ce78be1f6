package schedule

import (
	"io"
	"testing"
	"time"
)

func TestAdvanceEndsHoweverSlowTheJournalIs(t *testing.T) {
	s := newSimulation(t, io.Discard)
	s.play("tasks 1")
	s.play("settings {budget: {task: {time: 1s}}}")
	s.play("start")
	for range 10 {
		s.now = s.now.Add(time.Second)
		out := s.scheduler.Step(Advance{}, s.now)
		if out.IsEmpty() {
			return
		}
		s.apply(out)
	}
	t.Error("Advance always has more to do, so no attempt would be answered")
}
