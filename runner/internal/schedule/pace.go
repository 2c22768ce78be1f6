package schedule

import (
	"time"

	"github.com/loop/loop/runner/state"
)

// weightUnit is coarse, because smaller differences are noise and should not upset the document's order.
const weightUnit = 10 * time.Second

// A category has the nodes that may be expected to take equally long. The zero category has all nodes.
type category struct {
	kind         string
	role         state.Role
	agent, model string
}

// A pace is how long the nodes that have landed took on average.
type pace struct {
	tasks   *Tasks
	weights map[category]int
}

func observePace(tasks *Tasks) pace {
	p := pace{tasks: tasks, weights: map[category]int{}}
	total := map[category]time.Duration{}
	count := map[category]int{}
	for _, t := range tasks.State.Nodes {
		took := timeInJob(t)
		if t.Status != state.Landed || took <= 0 {
			continue
		}
		for _, c := range []category{p.categoryOf(t), {}} {
			total[c] += took
			count[c]++
		}
	}
	for c, n := range count {
		average := total[c] / time.Duration(n)
		p.weights[c] = int(average.Round(weightUnit) / weightUnit)
	}
	return p
}

// weight returns what to expect of a node: what its category took, or else what any node did.
func (p pace) weight(id string) int {
	if weight, seen := p.weights[p.categoryOf(p.tasks.State.Task(id))]; seen {
		return weight
	}
	return p.weights[category{}]
}

func (p pace) categoryOf(t *state.Task) category {
	choice := p.tasks.tasksChoice(t.ID)
	return category{kind: t.Kind, role: t.Role, agent: choice.Agent, model: choice.Model}
}

func timeInJob(t *state.Task) time.Duration {
	var took time.Duration
	for _, span := range t.Spans {
		if span.Phase == "" && !span.To.IsZero() {
			took += span.To.Sub(span.From)
		}
	}
	return took
}
