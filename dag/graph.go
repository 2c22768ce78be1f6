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
	// The store has a vertex for each node, and an edge from each dependency to the node that waits for it.
	store graph.Graph[vertex, vertex]

	ids   []string
	index map[string]int

	// The edges are also kept by node, because the library copies all
	// of them whenever it is asked for the neighbours of one.
	deps       [][]int
	dependants [][]int
	order      []int // Each node comes after its dependencies.
}

// A vertex is a node's key in the store: its index plus one. The library finds wrong
// components in a graph that has a zero key, and is much slower with the ids as keys.
type vertex int

func vertexOf(node int) vertex { return vertex(node + 1) }

func (v vertex) node() int { return int(v) - 1 }

// New makes a graph. It refuses an empty, repeated or unknown id, and a cycle.
func New(nodes []Node) (*Graph, error) {
	g, err := build(nodes)
	if err != nil {
		return nil, err
	}
	g.order = g.topologicalOrder()
	if len(g.order) < len(g.ids) {
		return nil, fmt.Errorf("dependency cycle: %s", strings.Join(g.cycles()[0], " → "))
	}
	return g, nil
}

// build stores the valid nodes and edges, and returns an error for the others. The graph may have cycles.
func build(nodes []Node) (*Graph, error) {
	g := &Graph{
		store: graph.New(func(v vertex) vertex { return v }, graph.Directed()),
		index: make(map[string]int, len(nodes)),
	}
	var errs []error
	for _, n := range nodes {
		if err := g.addNode(n.ID); err != nil {
			errs = append(errs, err)
		}
	}
	g.deps = make([][]int, len(g.ids))
	g.dependants = make([][]int, len(g.ids))
	for _, n := range nodes {
		for _, dep := range n.DependsOn {
			if err := g.addEdge(dep, n.ID); err != nil {
				errs = append(errs, err)
			}
		}
	}
	return g, errors.Join(errs...)
}

func (g *Graph) addNode(id string) error {
	if id == "" {
		return errors.New("a node has no id")
	}
	if _, repeated := g.index[id]; repeated {
		return fmt.Errorf("node %q is there twice", id)
	}
	node := len(g.ids)
	g.index[id] = node
	g.ids = append(g.ids, id)
	return g.store.AddVertex(vertexOf(node))
}

// addEdge has the node id wait for dep. A repeated edge is ignored.
func (g *Graph) addEdge(dep, id string) error {
	from, hasDep := g.index[dep]
	to, hasNode := g.index[id]
	if !hasDep || !hasNode {
		return fmt.Errorf("node %q depends on %q, which is not there", id, dep)
	}
	err := g.store.AddEdge(vertexOf(from), vertexOf(to))
	if errors.Is(err, graph.ErrEdgeAlreadyExists) {
		return nil
	}
	if err != nil {
		return err
	}
	g.deps[to] = append(g.deps[to], from)
	g.dependants[from] = append(g.dependants[from], to)
	return nil
}

// topologicalOrder is Kahn's algorithm. It leaves out the nodes that are on a cycle, or wait for one.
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

// Steps returns how many nodes that are not done the longest chain has.
func (g *Graph) Steps(done func(id string) bool) int {
	return slices.Max(append(g.Schedule(done).ready.lengths, 0))
}

// Ancestors returns every node that must finish before id, in the nodes' order.
func (g *Graph) Ancestors(id string) []string {
	start, known := g.index[id]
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
