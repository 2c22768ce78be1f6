package dag

import (
	"slices"

	"github.com/dominikbraun/graph"
)

// Cycles returns one cycle for each set of nodes that wait on each other. A
// cycle is in running order and ends with the id that it starts with. Unknown
// and repeated ids are ignored, so that a caller can report everything at once.
func Cycles(nodes []Node) [][]string {
	g, _ := build(nodes)
	return g.cycles()
}

// cycles returns a shortest cycle through the first node of each strongly connected component, in the nodes' order.
func (g *Graph) cycles() [][]string {
	// The library returns an error only for an undirected graph, or for a store that can fail.
	components, _ := graph.StronglyConnectedComponents(g.store)
	byStart := make([][]string, len(g.ids))
	for _, component := range components {
		if len(component) == 1 && !g.dependsOnItself(component[0]) {
			continue
		}
		members := make(map[int]bool, len(component))
		first := len(g.ids)
		for _, v := range component {
			members[v.node()] = true
			first = min(first, v.node())
		}
		byStart[first] = g.shortestCycle(first, members)
	}
	var cycles [][]string
	for _, cycle := range byStart {
		if cycle != nil {
			cycles = append(cycles, cycle)
		}
	}
	return cycles
}

// dependsOnItself is needed because a component of one node looks the same with and without such an edge.
func (g *Graph) dependsOnItself(v vertex) bool {
	_, err := g.store.Edge(v, v)
	return err == nil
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
