package specs

import "slices"

// maxPassedTasks is how many earlier tasks one may be freed from. It keeps the work linear.
const maxPassedTasks = 64

// An eagerNode is a task whose implied order is being dropped.
type eagerNode struct {
	*Task
	rank     int    // This is its position in a topological order.
	original []Edge // These are its edges as the document has them.
	barrier  bool   // It still waits for every task before it.
}

// dropImpliedOrder drops the order that is only implied between tasks that name different files. A task that names
// none may touch any, and a check or a test is about what came before it, whatever its files.
func (r *reader) dropImpliedOrder() {
	s := r.spec
	g, err := s.Graph()
	if err != nil {
		return
	}
	s.StepsInOrder = len(g.CriticalPath())
	if !slices.ContainsFunc(s.Tasks, func(t Task) bool { return slices.ContainsFunc(t.Edges, Edge.implied) }) {
		return
	}
	nodes := make(map[string]*eagerNode, len(s.Tasks))
	for i := range s.Tasks {
		nodes[s.Tasks[i].ID] = &eagerNode{Task: &s.Tasks[i], original: s.Tasks[i].Edges}
	}
	for rank, id := range slices.Concat(g.Waves()...) {
		n := nodes[id]
		n.rank = rank
		n.relink(n.predecessors(nodes))
	}
	r.normalizeEdges()
}

// predecessors returns the tasks that n waits for, directly or not, back to the barriers. The latest comes first.
func (n *eagerNode) predecessors(nodes map[string]*eagerNode) []*eagerNode {
	var earlier []*eagerNode
	seen := map[string]bool{}
	for queue := slices.Clone(n.original); len(queue) > 0; queue = queue[1:] {
		other := nodes[queue[0].On]
		if seen[other.ID] {
			continue
		}
		seen[other.ID] = true
		earlier = append(earlier, other)
		if !other.barrier {
			queue = append(queue, other.original...)
		}
	}
	slices.SortFunc(earlier, func(a, b *eagerNode) int { return b.rank - a.rank })
	return earlier
}

// relink replaces the implied edges of n with edges to the earlier tasks that it must still follow.
func (n *eagerNode) relink(earlier []*eagerNode) {
	verifies := n.Kind == Check || n.Kind == Manual
	n.barrier = len(n.Files) == 0 || verifies || len(earlier) > maxPassedTasks
	n.Edges = slices.DeleteFunc(slices.Clone(n.original), Edge.implied)
	reached := setOf(n.DependsOn())
	for _, other := range earlier {
		if !reached[other.ID] {
			if !n.mustFollow(other) {
				continue
			}
			n.Edges = append(n.Edges, Edge{other.ID, FromOrder, n.Line})
			reached[other.ID] = true
		}
		for _, e := range other.Edges {
			reached[e.On] = true
		}
	}
}

func (n *eagerNode) mustFollow(other *eagerNode) bool {
	if n.barrier || other.barrier {
		return true
	}
	onlyOneIsTests := (n.Kind == Tests) != (other.Kind == Tests)
	return onlyOneIsTests || n.SharedFile(*other.Task) != ""
}
