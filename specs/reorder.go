package specs

import (
	"slices"

	"github.com/loop/loop/dag"
)

// An orderRule says how much is to stay of the order that a document only implies.
type orderRule struct {
	// isBarrier reports whether a task keeps its place: it waits for all before it, and all behind it wait for it.
	isBarrier func(t *Task) bool
	// follows reports whether a task still waits for one that the document puts before it, where neither is a barrier.
	follows func(t, earlier *Task) bool
	// edges returns those that a task gains.
	edges func(t *Task) []Edge
	// maxPassed is how many earlier tasks one may be freed from. It keeps the work linear.
	maxPassed int
}

// WrittenEdges returns what the task waits for in its document's own order.
func (t Task) WrittenEdges() []Edge {
	if t.isReordered {
		return t.writtenEdges
	}
	return t.Edges
}

// writtenNodes returns the tasks in the document's own order.
func (s *Spec) writtenNodes() []dag.Node {
	nodes := make([]dag.Node, len(s.Tasks))
	for i, t := range s.Tasks {
		nodes[i] = dag.Node{ID: t.ID, DependsOn: Prerequisites(t.WrittenEdges())}
	}
	return nodes
}

// IsReordered reports whether [Options].Eager or a [Placement] has replaced order that the document implies.
func (s *Spec) IsReordered() bool { return len(s.Tasks) > 0 && s.Tasks[0].isReordered }

// Steps returns how many open tasks the longest chain has: in the document's own order, and as the spec is now.
func (s *Spec) Steps() (written, now int) {
	isDone := map[string]bool{}
	for _, t := range s.Tasks {
		isDone[t.ID] = t.Done
	}
	steps := func(nodes []dag.Node) int {
		g, err := dag.New(nodes)
		if err != nil {
			return 0
		}
		return g.Steps(func(id string) bool { return isDone[id] })
	}
	return steps(s.writtenNodes()), steps(s.nodes())
}

// A reorderNode is a task whose implied order is being replaced.
type reorderNode struct {
	*Task
	rank      int // This is its position in a topological order.
	isBarrier bool
}

// reorder replaces the order that the document implies, whose graph is given. Stated edges stay.
func (pl placer) reorder(written *dag.Graph, rule orderRule) {
	nodes := make(map[string]*reorderNode, len(pl.Tasks))
	for i := range pl.Tasks {
		t := &pl.Tasks[i]
		t.writtenEdges = t.WrittenEdges()
		t.isReordered = true
		nodes[t.ID] = &reorderNode{Task: t}
	}
	for rank, id := range slices.Concat(written.Waves()...) {
		n := nodes[id]
		n.rank = rank
		n.relink(n.predecessors(nodes), rule)
	}
	r := reader{spec: pl.Spec}
	r.normalizeEdges()
}

// predecessors returns the tasks that the document puts before n, back to the barriers. The latest comes first.
func (n *reorderNode) predecessors(nodes map[string]*reorderNode) []*reorderNode {
	var earlier []*reorderNode
	seen := map[string]bool{}
	for queue := slices.Clone(n.writtenEdges); len(queue) > 0; queue = queue[1:] {
		other := nodes[queue[0].On]
		if seen[other.ID] {
			continue
		}
		seen[other.ID] = true
		earlier = append(earlier, other)
		if !other.isBarrier {
			queue = append(queue, other.writtenEdges...)
		}
	}
	slices.SortFunc(earlier, func(a, b *reorderNode) int { return b.rank - a.rank })
	return earlier
}

// relink replaces the implied edges of n with those of the rule, and with edges to the earlier tasks that it must still follow.
func (n *reorderNode) relink(earlier []*reorderNode, rule orderRule) {
	n.isBarrier = rule.isBarrier(n.Task) || len(earlier) > rule.maxPassed
	stated := slices.DeleteFunc(slices.Clone(n.writtenEdges), Edge.implied)
	n.Edges = slices.Concat(stated, rule.edges(n.Task))
	reached := setOf(n.DependsOn())
	for _, other := range earlier {
		mustFollow := n.isBarrier || other.isBarrier || rule.follows(n.Task, other.Task)
		if mustFollow && !reached[other.ID] {
			n.Edges = append(n.Edges, Edge{other.ID, FromOrder, n.Line})
			reached[other.ID] = true
		}
		if !reached[other.ID] {
			continue
		}
		for _, e := range other.Edges {
			reached[e.On] = true
		}
	}
}
