package runner

import (
	"time"

	"github.com/loop/loop/runner/state"
)

// grain is the unit of a weight. Smaller differences are noise, and should not upset the document's order.
const grain = 10 * time.Second

// A likeness is what nodes have in common that may be expected to take equally long. The zero one is that of any node.
type likeness struct {
	kind         string
	role         state.Role
	agent, model string
}

// A pace is how long the nodes that have landed took on average, in grains.
type pace map[likeness]int

func (r *run) likeness(t *state.Task) likeness {
	task := r.means(t.ID)
	return likeness{t.Kind, t.Role, task.Agent, task.Model}
}

func (r *run) observePace() pace {
	total, count := map[likeness]time.Duration{}, map[likeness]time.Duration{}
	for _, t := range r.state.Nodes {
		if took := heldAJob(t); t.Status == state.Landed && took > 0 {
			for _, like := range []likeness{r.likeness(t), {}} {
				total[like] += took
				count[like]++
			}
		}
	}
	p := pace{}
	for like, n := range count {
		p[like] = int((total[like] / n).Round(grain) / grain)
	}
	return p
}

func heldAJob(t *state.Task) (took time.Duration) {
	for _, span := range t.Spans {
		if span.Phase == "" && !span.To.IsZero() {
			took += span.To.Sub(span.From)
		}
	}
	return took
}

// of returns what to expect of a node: what its like took, or else what any did.
func (p pace) of(like likeness) int {
	if grains, seen := p[like]; seen {
		return grains
	}
	return p[likeness{}]
}
