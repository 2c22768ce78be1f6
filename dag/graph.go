// Package dag holds a dependency graph and decides what may start next.
//
// It knows nothing of documents, agents or git, and has no I/O, clock or
// goroutine. Every result is deterministic: ties go by the order of the nodes.
//
// The library dominikbraun/graph stores each graph and finds its cycles. The ordering is
// this package's own linear pass, because the library's takes seconds at 10,000 nodes.
package dag

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/dominikbraun/graph"
)

// A Node is a piece of work and the ids that must finish before it.
type Node struct {
	ID        string
	DependsOn []string
}

// A Graph is an acyclic set of nodes. It does not change once made.
type Graph struct {
	// The store has an edge from each dependency to the node that waits for it.
	store graph.Graph[string, vertex]

	// The other fields index the store by the position of each node. The library
	// copies all its edges whenever it is asked for a node's neighbours.
	ids        []string
	deps       [][]int
	dependants [][]int
	order      []int // Each node comes after its dependencies.
}

// A vertex is a node as the store holds it.
type vertex struct {
	id       string
	position int
}

// New makes a graph. It refuses an empty, repeated or unknown id, and a cycle.
func New(nodes []Node) (*Graph, error) {
	g, err := build(nodes)
	if err != nil {
		return nil, err
	}
	if cycles := g.cycles(); len(cycles) > 0 {
		return nil, fmt.Errorf("dependency cycle: %s", strings.Join(cycles[0], " → "))
	}
	g.order = g.topologicalOrder()
	return g, nil
}

// build stores the valid nodes and edges, and returns an error for the others. The graph may have cycles.
func build(nodes []Node) (*Graph, error) {
	g := &Graph{store: graph.New(func(v vertex) string { return v.id }, graph.Directed())}
	var errs []error
	for _, n := range nodes {
		errs = append(errs, g.addNode(n.ID))
	}
	g.deps = make([][]int, len(g.ids))
	g.dependants = make([][]int, len(g.ids))
	for _, n := range nodes {
		for _, dep := range n.DependsOn {
			errs = append(errs, g.addEdge(dep, n.ID))
		}
	}
	return g, errors.Join(errs...)
}

func (g *Graph) addNode(id string) error {
	// The library finds wrong components in a graph that has an empty key.
	if id == "" {
		return errors.New("a node has no id")
	}
	err := g.store.AddVertex(vertex{id, len(g.ids)})
	if errors.Is(err, graph.ErrVertexAlreadyExists) {
		return fmt.Errorf("node %q is there twice", id)
	}
	if err != nil {
		return err
	}
	g.ids = append(g.ids, id)
	return nil
}

// addEdge has the node id wait for dep. A repeated edge is ignored.
func (g *Graph) addEdge(dep, id string) error {
	err := g.store.AddEdge(dep, id)
	switch {
	case errors.Is(err, graph.ErrEdgeAlreadyExists):
		return nil
	case errors.Is(err, graph.ErrVertexNotFound):
		return fmt.Errorf("node %q depends on %q, which is not there", id, dep)
	case err != nil:
		return err
	}
	from, _ := g.position(dep)
	to, _ := g.position(id)
	g.deps[to] = append(g.deps[to], from)
	g.dependants[from] = append(g.dependants[from], to)
	return nil
}

// position returns the index of a node, and whether the graph has it.
func (g *Graph) position(id string) (int, bool) {
	v, err := g.store.Vertex(id)
	return v.position, err == nil
}

// topologicalOrder is Kahn's algorithm. The graph must have no cycle.
func (g *Graph) topologicalOrder() []int {
	order := make([]int, 0, len(g.ids))
	unmet := make([]int, len(g.ids))
	for node, deps := range g.deps {
		unmet[node] = len(deps)
		if len(deps) == 0 {
			order = append(order, node)
		}
	}
	for i := 0; i < len(order); i++ {
		for _, next := range g.dependants[order[i]] {
			unmet[next]--
			if unmet[next] == 0 {
				order = append(order, next)
			}
		}
	}
	return order
}

// Waves groups the nodes by the earliest step at which each could start.
func (g *Graph) Waves() [][]string {
	depth := make([]int, len(g.ids))
	for _, node := range g.order {
		for _, dep := range g.deps[node] {
			depth[node] = max(depth[node], depth[dep]+1)
		}
	}
	var waves [][]string
	for node, id := range g.ids {
		for len(waves) <= depth[node] {
			waves = append(waves, nil)
		}
		waves[depth[node]] = append(waves[depth[node]], id)
	}
	return waves
}

// CriticalPath returns one longest chain, first node first. It is never nil.
func (g *Graph) CriticalPath() []string {
	remaining := g.remaining(func(int) int { return 1 })
	path := []string{}
	for candidates := g.order; len(candidates) > 0; {
		best := slices.MinFunc(candidates, remaining.compare)
		path = append(path, g.ids[best])
		candidates = g.dependants[best]
	}
	return path
}

// Ancestors returns every node that must finish before id, in the nodes' order.
func (g *Graph) Ancestors(id string) []string {
	start, known := g.position(id)
	if !known {
		return nil
	}
	seen := make([]bool, len(g.ids))
	for queue := []int{start}; len(queue) > 0; queue = queue[1:] {
		for _, dep := range g.deps[queue[0]] {
			if !seen[dep] {
				seen[dep] = true
				queue = append(queue, dep)
			}
		}
	}
	var ids []string
	for node, isAncestor := range seen {
		if isAncestor {
			ids = append(ids, g.ids[node])
		}
	}
	return ids
}

// lengths gives, for each node, the work on the longest path that starts there.
type lengths []int

func (g *Graph) remaining(work func(node int) int) lengths {
	length := make(lengths, len(g.ids))
	for _, node := range slices.Backward(g.order) {
		for _, next := range g.dependants[node] {
			length[node] = max(length[node], length[next])
		}
		length[node] += work(node)
	}
	return length
}

// compare puts the longer path first, then the earlier node.
func (l lengths) compare(a, b int) int {
	if l[a] != l[b] {
		return l[b] - l[a]
	}
	return a - b
}
