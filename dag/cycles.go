package dag

import (
	"slices"

	"github.com/dominikbraun/graph"
)

// Cycles returns one cycle for each knot of nodes that wait on each other. A
// cycle is in running order and ends with the id that it starts with. Unknown
// and repeated ids are passed over, so that a caller can report everything at once.
func Cycles(nodes []Node) [][]string {
	g, _ := link(nodes)
	return g.cycles()
}

func (g *Graph) cycles() [][]string {
	if len(g.order) == len(g.ids) {
		return nil
	}
	// The library fails only on a repeated or unknown key, which link has
	// ruled out, and on a repeated edge, which does no harm.
	store := graph.New(graph.StringHash, graph.Directed())
	for _, id := range g.ids {
		_ = store.AddVertex(id)
	}
	for node, deps := range g.deps {
		for _, dep := range deps {
			_ = store.AddEdge(g.ids[dep], g.ids[node])
		}
	}
	knots, _ := graph.StronglyConnectedComponents(store)

	var cycles [][]string
	for _, knot := range knots {
		members := make(map[int]bool, len(knot))
		first := len(g.ids)
		for _, id := range knot {
			members[g.index[id]] = true
			first = min(first, g.index[id])
		}
		if cycle := g.shortestCycle(first, members); cycle != nil {
			cycles = append(cycles, cycle)
		}
	}
	slices.SortFunc(cycles, func(a, b []string) int { return g.index[a[0]] - g.index[b[0]] })
	return cycles
}

// shortestCycle searches breadth first for a way from start back to start.
func (g *Graph) shortestCycle(start int, within map[int]bool) []string {
	cameFrom := map[int]int{}
	for queue := []int{start}; len(queue) > 0; queue = queue[1:] {
		for _, next := range g.dependants[queue[0]] {
			if next == start {
				cycle := []string{g.ids[start]}
				for node := queue[0]; node != start; node = cameFrom[node] {
					cycle = append(cycle, g.ids[node])
				}
				cycle = append(cycle, g.ids[start])
				slices.Reverse(cycle)
				return cycle
			}
			if _, seen := cameFrom[next]; !seen && within[next] {
				cameFrom[next] = queue[0]
				queue = append(queue, next)
			}
		}
	}
	return nil
}
