// Package dag holds a dependency graph and decides what may start next.
//
// It knows nothing of documents, agents or git, and has no I/O, clock or
// goroutine. Every result is deterministic: ties go by the order of the nodes.
package dag

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// A Node is a piece of work and the ids that must finish before it.
type Node struct {
	ID        string
	DependsOn []string
}

// A Graph is an acyclic set of nodes. It does not change once made.
type Graph struct {
	ids        []string
	index      map[string]int
	deps       [][]int
	dependants [][]int
	order      []int // dependencies first; a node on or behind a cycle is absent
}

// New makes a graph. It refuses an empty, repeated or unknown id, and a cycle.
func New(nodes []Node) (*Graph, error) {
	g, err := link(nodes)
	if err != nil {
		return nil, err
	}
	if cycles := g.cycles(); len(cycles) > 0 {
		return nil, fmt.Errorf("dependency cycle: %s", strings.Join(cycles[0], " → "))
	}
	return g, nil
}

// link builds the graph from what is sound in nodes, and reports the rest.
func link(nodes []Node) (*Graph, error) {
	var faults []error
	g := &Graph{ids: make([]string, 0, len(nodes)), index: make(map[string]int, len(nodes))}
	for _, n := range nodes {
		if _, repeated := g.index[n.ID]; repeated {
			faults = append(faults, fmt.Errorf("node %q is there twice", n.ID))
		} else if n.ID == "" {
			faults = append(faults, errors.New("a node has no id"))
		} else {
			g.index[n.ID] = len(g.ids)
			g.ids = append(g.ids, n.ID)
		}
	}
	g.deps, g.dependants = make([][]int, len(g.ids)), make([][]int, len(g.ids))
	for _, n := range nodes {
		node, named := g.index[n.ID]
		if named {
			g.deps[node] = slices.Grow(g.deps[node], len(n.DependsOn))
		}
		for _, id := range n.DependsOn {
			dep, known := g.index[id]
			if !named || !known {
				faults = append(faults, fmt.Errorf("node %q depends on %q, which is not there", n.ID, id))
				continue
			}
			g.deps[node] = append(g.deps[node], dep)
			g.dependants[dep] = append(g.dependants[dep], node)
		}
	}
	g.sort()
	return g, errors.Join(faults...)
}

// sort is Kahn's algorithm. The graph library's own takes seconds at 10,000 nodes.
func (g *Graph) sort() {
	unmet := make([]int, len(g.ids))
	for node, deps := range g.deps {
		unmet[node] = len(deps)
		if len(deps) == 0 {
			g.order = append(g.order, node)
		}
	}
	for i := 0; i < len(g.order); i++ {
		for _, next := range g.dependants[g.order[i]] {
			unmet[next]--
			if unmet[next] == 0 {
				g.order = append(g.order, next)
			}
		}
	}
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
	for node, is := range seen {
		if is {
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
