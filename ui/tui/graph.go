package tui

import (
	"math/big"
	"slices"

	"github.com/loop/loop/dag"
	"github.com/loop/loop/runner/state"
)

const (
	mostLanes   = 16  // an edge that finds no lane is only written out
	mostReduced = 500 // tasks, up to which edges that others imply are left undrawn
)

// A layout is the plan drawn as "git log --graph" draws commits: a row for each
// task, below all that it waits for, and a lane from each down to its last dependant.
type layout struct {
	order    []*state.Task
	deps     [][]int // by place in the order
	lanes    map[string]line
	width    int            // in columns
	critical map[string]int // each task's step on the critical path, from 1
}

func layOut(run *state.Run) layout {
	l := layout{lanes: make(map[string]line, len(run.Nodes)), critical: map[string]int{}}
	nodes, place := make([]dag.Node, 0, len(run.Nodes)), make(map[string]int, len(run.Nodes))
	for _, t := range run.Nodes {
		if t.Runs() {
			nodes = append(nodes, dag.Node{ID: t.ID, DependsOn: t.DependsOn})
		}
	}
	g, err := dag.New(nodes)
	if err != nil { // no run has such a plan
		return l
	}
	for i, id := range g.CriticalPath() {
		l.critical[id] = i + 1
	}
	// Document order, with whatever a task waits for pulled up above it.
	var visit func(t *state.Task)
	visit = func(t *state.Task) {
		if _, placed := place[t.ID]; placed {
			return
		}
		var deps []int
		for _, id := range t.DependsOn {
			visit(run.Task(id))
			deps = append(deps, place[id])
		}
		place[t.ID], l.order, l.deps = len(l.order), append(l.order, t), append(l.deps, deps)
	}
	for _, t := range run.Nodes {
		visit(t)
	}
	if len(l.order) <= mostReduced {
		l.reduce()
	}
	l.draw()
	return l
}

func (l *layout) reduce() {
	above := make([]big.Int, len(l.order))
	for i, deps := range l.deps {
		var implied big.Int
		for _, dep := range deps {
			implied.Or(&implied, &above[dep])
		}
		above[i].Set(&implied)
		for _, dep := range deps {
			above[i].SetBit(&above[i], dep, 1)
		}
		l.deps[i] = slices.DeleteFunc(deps, func(dep int) bool { return implied.Bit(dep) == 1 })
	}
}

const free = -1

func (l *layout) draw() {
	last := make([]int, len(l.order)) // each task's last dependant; 0 for none
	for i, deps := range l.deps {
		for _, dep := range deps {
			last[dep] = i
		}
	}
	lanes := slices.Repeat([]int{free}, mostLanes) // the task that each comes from
	for i, t := range l.order {
		own := slices.IndexFunc(lanes, func(from int) bool { return from != free && last[from] == i })
		if own < 0 {
			own = slices.Index(lanes, free)
		}
		l.lanes[t.ID] = l.cells(i, own, lanes, last)
		l.width = max(l.width, 2*len(l.lanes[t.ID]))
		for lane, from := range lanes {
			if from != free && last[from] == i {
				lanes[lane] = free
			}
		}
		if own >= 0 && last[i] > 0 {
			lanes[own] = i
		}
	}
}

// cells draws row i: its node in its own lane, joined to the lanes of what it waits for.
func (l *layout) cells(i, own int, lanes, last []int) line {
	left, right, end := own, own, own
	for lane, from := range lanes {
		if from != free {
			end = max(end, lane)
		}
		if own >= 0 && slices.Contains(l.deps[i], from) {
			left, right = min(left, lane), max(right, lane)
		}
	}
	cells := make(line, end+1)
	for lane, from := range lanes[:end+1] {
		cell := span{faint, " "}
		switch {
		case lane == own:
			cell = span{plain, mark(l.order[i])}
			from = i
		case own >= 0 && slices.Contains(l.deps[i], from):
			cell.text = junction(lane > left, lane < right, last[from] > i)
		case from != free:
			cell.text = "│"
		case lane > left && lane < right:
			cell.text = "─"
		}
		if from != free && l.critical[l.order[from].ID] > 0 {
			cell.tone = strong
		}
		if lane >= left && lane < right {
			cell.text += "─"
		} else {
			cell.text += " "
		}
		cells[lane] = cell
	}
	return cells
}

// junction is where a lane from above meets a row.
func junction(left, right, down bool) string {
	corners := []string{"╰", "╯", "┴"}
	if down {
		corners = []string{"├", "┤", "┼"}
	}
	switch {
	case left && right:
		return corners[2]
	case left:
		return corners[1]
	}
	return corners[0]
}
