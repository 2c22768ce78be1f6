package specs

import (
	"fmt"
	"slices"
	"strings"

	"github.com/loop/loop/dag"
)

// A placementChecker holds placements against a spec.
type placementChecker struct {
	spec    *Spec
	ids     *taskIndex
	written *dag.Graph
	// faults has what was wrong with the placements that it has checked.
	faults []placementFault
}

// A placementFault is why a task keeps its place, although it has a placement.
type placementFault struct {
	line int
	text string
}

func newPlacementChecker(s *Spec) (*placementChecker, error) {
	written, err := dag.New(s.writtenNodes())
	return &placementChecker{spec: s, ids: indexTasks(s.Tasks), written: written}, err
}

// holding returns, by id, the last placement of each task that is as it was placed. One that is unsound leaves its task in place.
func (c *placementChecker) holding(all []Placement) map[string]Placement {
	holding := map[string]Placement{}
	for _, p := range all {
		i, exists := c.ids.find(p.ID)
		if !exists || !c.spec.Tasks[i].isPlaceable() || !p.holdsFor(c.spec.Tasks[i]) {
			continue
		}
		p.ID = c.spec.Tasks[i].ID
		holding[p.ID] = c.check(p)
	}
	return holding
}

// check returns a placement with its needs as the ids of tasks. A placement may drop order or add some, and never reverse any.
func (c *placementChecker) check(p Placement) Placement {
	checked := p
	checked.Needs = nil
	checked.Why = map[string]string{}
	fault := func(format string, args ...any) Placement {
		c.faults = append(c.faults, placementFault{p.Line, "task " + p.ID + " needs " + fmt.Sprintf(format, args...)})
		return Placement{ID: p.ID, Seen: p.Seen, InPlace: true, Line: p.Line}
	}
	for _, name := range p.Needs {
		needs := c.resolve(name)
		if len(needs) == 0 {
			return fault("%q, which does not exist%s", name, c.ids.suggest(name, p.ID))
		}
		for _, id := range needs {
			if slices.Contains(c.written.Ancestors(id), p.ID) {
				return fault("%s, which the document puts behind it", id)
			}
			if id != p.ID {
				checked.Needs = appendNew(checked.Needs, id)
				checked.Why[id] = p.Why[name]
			}
		}
	}
	return checked
}

// resolve returns the task with an id, or the tasks of the group with that id.
func (c *placementChecker) resolve(name string) []string {
	if i, exists := c.ids.find(name); exists {
		return []string{c.spec.Tasks[i].ID}
	}
	var ids []string
	for _, t := range c.spec.Tasks {
		if strings.HasPrefix(t.ID, name+".") {
			ids = append(ids, t.ID)
		}
	}
	return ids
}

// cycle returns one that placements make together with the document's own order, or nothing.
func (c *placementChecker) cycle(placements map[string]Placement) []string {
	nodes := c.spec.writtenNodes()
	for i, n := range nodes {
		nodes[i].DependsOn = slices.Concat(n.DependsOn, placements[n.ID].Needs)
	}
	return firstCycle(nodes)
}

func firstCycle(nodes []dag.Node) []string {
	if cycles := dag.Cycles(nodes); len(cycles) > 0 {
		return cycles[0]
	}
	return nil
}
