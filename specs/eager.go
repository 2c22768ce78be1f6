package specs

import "slices"

// mostPassed is how many earlier tasks one may be freed from. It keeps the work linear.
const mostPassed = 64

// eager drops the order that is only implied between tasks that name different files. One that names
// none may touch any, and a check or a test is about what came before it whatever its files.
func (s *Spec) eager() {
	g, err := s.Graph()
	if err != nil {
		return
	}
	s.StepsInOrder = len(g.CriticalPath())
	if !slices.ContainsFunc(s.Tasks, func(t Task) bool {
		return slices.ContainsFunc(t.Edges, func(e Edge) bool { return e.Origin.Implied() })
	}) {
		return
	}
	type node struct {
		*Task
		rank    int
		before  []Edge // as the document has them
		barrier bool   // it still waits for all before it
	}
	nodes := make(map[string]*node, len(s.Tasks))
	for i := range s.Tasks {
		nodes[s.Tasks[i].ID] = &node{Task: &s.Tasks[i], before: s.Tasks[i].Edges}
	}
	for rank, id := range slices.Concat(g.Waves()...) {
		n := nodes[id]
		n.rank = rank
		var earlier []*node // back to the barriers
		seen := map[string]bool{}
		for queue := slices.Clone(n.before); len(queue) > 0; queue = queue[1:] {
			if other := nodes[queue[0].On]; !seen[other.ID] {
				seen[other.ID] = true
				earlier = append(earlier, other)
				if !other.barrier {
					queue = append(queue, other.before...)
				}
			}
		}
		n.barrier = len(n.Files) == 0 || n.Kind == Check || n.Kind == Manual || len(earlier) > mostPassed
		n.Edges = slices.DeleteFunc(slices.Clone(n.before), func(e Edge) bool { return e.Origin.Implied() })
		met := map[string]bool{} // through the edges that it has so far
		for _, e := range n.Edges {
			met[e.On] = true
		}
		slices.SortFunc(earlier, func(a, b *node) int { return b.rank - a.rank })
		for _, other := range earlier {
			if !met[other.ID] && (n.barrier || other.barrier || (n.Kind == Tests) != (other.Kind == Tests) || n.SharedFile(*other.Task) != "") {
				n.Edges = append(n.Edges, Edge{other.ID, FromOrder, n.Line})
				met[other.ID] = true
			}
			for i := 0; met[other.ID] && i < len(other.Edges); i++ {
				met[other.Edges[i].On] = true
			}
		}
	}
	s.settle()
}
