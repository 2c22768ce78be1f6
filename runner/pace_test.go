package runner

import (
	"testing"
	"time"

	"github.com/loop/loop/runner/internal/schedule"
	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/specs"
)

func TestANodeIsExpectedToTakeAsLongAsItsLike(t *testing.T) {
	spec := specs.Options{}.Parse("tasks.md", []byte(`
- [ ] 1. One
  - _Kind:_ code
- [ ] 2. Two
  - _Kind:_ chore
- [ ] 3. Three
  - _Kind:_ code
- [ ] 4. Four
  - _Kind:_ chore
- [ ] 5. Five
  - _Kind:_ tests
`))
	r := &run{site: site{spec: spec}, state: &state.Run{}}
	var err error
	r.plan, err = schedule.NewPlan(spec, nil, nil, false)
	if err != nil {
		t.Fatal(err)
	}
	var planned state.Planned
	for _, n := range r.plan.Nodes {
		planned.Tasks = append(planned.Tasks, n.Node)
	}
	r.state.Apply(state.Record{Event: planned})
	began := time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC)
	for id, took := range map[string]time.Duration{"1": 10 * time.Minute, "2": 2 * time.Minute} {
		r.state.Apply(state.Record{Time: began, Event: state.TaskStarted{Of: state.Of{Task: id}}})
		r.state.Apply(state.Record{Time: began.Add(took), Event: state.TaskLanded{Of: state.Of{Task: id}}})
	}
	for id, want := range map[string]time.Duration{"3": 10 * time.Minute, "4": 2 * time.Minute, "5": 6 * time.Minute} {
		if got := time.Duration(r.observePace().of(r.likeness(r.state.Task(id)))) * grain; got != want {
			t.Errorf("task %s is expected to take %s, want %s", id, got, want)
		}
	}
}
