package outlook

import (
	"math/big"
	"slices"

	"github.com/loop/loop/dag"
	"github.com/loop/loop/runner/state"
)

// maxReducedNodes is the number of nodes up to which edges that others imply are left out.
const maxReducedNodes = 500

// A Graph is the plan as it is drawn.
type Graph struct {
	Order    []*state.Task  // Each task comes after all that it waits for.
	Deps     [][]int        // Both the keys and the values are indexes into Order.
	Critical map[string]int // This has each task's step on the critical path, from 1.
}

// GraphOf returns the graph of a run's plan.
func GraphOf(run *state.Run) Graph {
	g := Graph{Critical: map[string]int{}}
	nodes := make([]dag.Node, 0, len(run.Nodes))
	place := make(map[string]int, len(run.Nodes))
	for _, t := range run.Nodes {
		if t.Runs() {
			nodes = append(nodes, dag.Node{ID: t.ID, DependsOn: t.DependsOn})
		}
	}
	plan, err := dag.New(nodes)
	if err != nil { // A run never starts with an invalid plan.
		return g
	}
	for i, id := range plan.CriticalPath() {
		g.Critical[id] = i + 1
	}
	// The order is the document's, with whatever a task waits for pulled up above it.
	var visit func(t *state.Task)
	visit = func(t *state.Task) {
		if _, placed := place[t.ID]; placed {
			return
		}
		var deps []int
		for _, id := range t.DependsOn {
			visit(run.Task(id))
			deps = append(deps, place[id])
		}
		place[t.ID] = len(g.Order)
		g.Order = append(g.Order, t)
		g.Deps = append(g.Deps, deps)
	}
	for _, t := range run.Nodes {
		visit(t)
	}
	if len(g.Order) <= maxReducedNodes {
		g.reduce()
	}
	return g
}

// reduce removes each edge that a longer path implies.
func (g *Graph) reduce() {
	above := make([]big.Int, len(g.Order))
	for i, deps := range g.Deps {
		var implied big.Int
		for _, dep := range deps {
			implied.Or(&implied, &above[dep])
		}
		above[i].Set(&implied)
		for _, dep := range deps {
			above[i].SetBit(&above[i], dep, 1)
		}
		g.Deps[i] = slices.DeleteFunc(deps, func(dep int) bool { return implied.Bit(dep) == 1 })
	}
}
