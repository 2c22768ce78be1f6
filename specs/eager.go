package specs

import "slices"

// eagerRule drops the order that is only implied between tasks that name different files. A task that names
// none may touch any, and a check or a test is about what came before it, whatever its files.
var eagerRule = orderRule{
	isBarrier: func(t *Task) bool { return len(t.Files) == 0 || t.Kind == Check || t.Kind == Manual },
	follows: func(t, earlier *Task) bool {
		onlyOneIsTests := (t.Kind == Tests) != (earlier.Kind == Tests)
		return onlyOneIsTests || t.SharedFile(*earlier) != ""
	},
	edges:     func(*Task) []Edge { return nil },
	maxPassed: 64,
}

func (r *reader) dropImpliedOrder() {
	s := r.spec
	g, err := s.Graph()
	if err != nil {
		return
	}
	s.StepsInOrder = len(g.CriticalPath())
	if slices.ContainsFunc(s.Tasks, func(t Task) bool { return slices.ContainsFunc(t.Edges, Edge.implied) }) {
		placerOf(s).reorder(g, eagerRule)
	}
}
