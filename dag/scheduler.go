package dag

import (
	"container/heap"
	"slices"
	"sort"
)

// A Scheduler hands out the nodes of a graph as they become ready. A node that
// is handed out and never finished holds up its descendants and nothing else.
type Scheduler struct {
	graph *Graph
	done  []bool
	unmet []int
	ready queue
}

// Schedule starts a pass over the graph. Nodes for which done is true are not
// handed out, but order still holds across them. A nil done means none.
func (g *Graph) Schedule(done func(id string) bool) *Scheduler {
	return g.ScheduleWeighted(done, func(string) int { return 1 })
}

// ScheduleWeighted is [Graph.Schedule] for nodes of unequal length. A weight below 1 counts as 1.
func (g *Graph) ScheduleWeighted(done func(id string) bool, weight func(id string) int) *Scheduler {
	s := &Scheduler{graph: g, done: make([]bool, len(g.ids)), unmet: make([]int, len(g.ids))}
	for node, id := range g.ids {
		s.done[node] = done != nil && done(id)
		s.unmet[node] = len(g.deps[node])
	}
	s.ready.lengths = g.remaining(func(node int) int {
		if s.done[node] {
			return 0
		}
		return max(1, weight(g.ids[node]))
	})
	for node, deps := range g.deps {
		if len(deps) == 0 {
			s.reach(node)
		}
	}
	return s
}

// Next takes the ready node with the longest remaining path, if any is ready.
func (s *Scheduler) Next() (id string, ok bool) {
	if s.ready.Len() == 0 {
		return "", false
	}
	return s.graph.ids[s.ready.take()], true
}

// Finish records that a node from Next has succeeded, which frees its dependants.
func (s *Scheduler) Finish(id string) {
	if node, known := s.graph.index[id]; known && !s.done[node] {
		s.done[node] = true
		s.reach(node)
	}
}

// reach queues a node whose dependencies are all met. If the node is done already, it frees its dependants instead.
func (s *Scheduler) reach(node int) {
	if !s.done[node] {
		heap.Push(&s.ready, node)
		return
	}
	for _, next := range s.graph.dependants[node] {
		s.unmet[next]--
		if s.unmet[next] == 0 {
			s.reach(next)
		}
	}
}

// Workers returns how many workers are worth having for the nodes that are not
// done: with that many, nodes of equal length end as soon as with any number.
func (g *Graph) Workers(done func(id string) bool) int {
	start := g.Schedule(done)
	fewest, widest := start.simulate(len(g.ids))
	if widest == 0 {
		return 0
	}
	open := len(slices.DeleteFunc(slices.Clone(start.done), func(done bool) bool { return done }))
	return 1 + sort.Search(widest-1, func(i int) bool {
		// So few workers would need more steps even if none were ever idle.
		if (i+1)*fewest < open {
			return false
		}
		steps, _ := start.simulate(i + 1)
		return steps == fewest
	})
}

// simulate runs a copy of the scheduler to its end. It returns the number of steps, and the most nodes that ran in one.
func (s *Scheduler) simulate(workers int) (steps, widest int) {
	trial := &Scheduler{
		graph: s.graph,
		done:  slices.Clone(s.done),
		unmet: slices.Clone(s.unmet),
		ready: queue{nodes: slices.Clone(s.ready.nodes), lengths: s.ready.lengths},
	}
	var running []int
	for trial.ready.Len() > 0 {
		running = running[:0]
		for len(running) < workers && trial.ready.Len() > 0 {
			running = append(running, trial.ready.take())
		}
		for _, node := range running {
			trial.done[node] = true
			trial.reach(node)
		}
		widest = max(widest, len(running))
		steps++
	}
	return steps, widest
}

// queue is a heap of ready nodes, the most urgent on top.
type queue struct {
	nodes   []int
	lengths lengths
}

func (q *queue) take() int { return heap.Pop(q).(int) }

func (q *queue) Len() int           { return len(q.nodes) }
func (q *queue) Less(i, j int) bool { return q.lengths.compare(q.nodes[i], q.nodes[j]) < 0 }
func (q *queue) Swap(i, j int)      { q.nodes[i], q.nodes[j] = q.nodes[j], q.nodes[i] }
func (q *queue) Push(node any)      { q.nodes = append(q.nodes, node.(int)) }

func (q *queue) Pop() any {
	last := q.nodes[len(q.nodes)-1]
	q.nodes = q.nodes[:len(q.nodes)-1]
	return last
}
