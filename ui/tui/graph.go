package tui

import (
	"slices"

	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/ui/internal/outlook"
)

// maxLanes bounds the lanes that are drawn. An edge that finds no free lane is only written out.
const maxLanes = 16

// A layout is the plan drawn as "git log --graph" draws commits: a row for each
// task, below all that it waits for, and a lane from each down to its last dependant.
type layout struct {
	outlook.Graph
	lanes map[string]line
	width int // The width is in columns.
}

func layOut(run *state.Run) layout {
	l := layout{Graph: outlook.GraphOf(run), lanes: make(map[string]line, len(run.Nodes))}
	l.draw()
	return l
}

// free marks a lane that no task uses.
const free = -1

func (l *layout) draw() {
	last := make([]int, len(l.Order)) // This has each task's last dependant, or 0 if it has none.
	for i, deps := range l.Deps {
		for _, dep := range deps {
			last[dep] = i
		}
	}
	lanes := slices.Repeat([]int{free}, maxLanes) // This has the task that each lane comes from.
	for i, t := range l.Order {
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
	left := own
	right := own
	end := own
	for lane, from := range lanes {
		if from != free {
			end = max(end, lane)
		}
		if own >= 0 && slices.Contains(l.Deps[i], from) {
			left = min(left, lane)
			right = max(right, lane)
		}
	}
	cells := make(line, end+1)
	for lane, from := range lanes[:end+1] {
		cell := span{faint, " "}
		switch {
		case lane == own:
			cell = span{plain, mark(l.Order[i])}
			from = i
		case own >= 0 && slices.Contains(l.Deps[i], from):
			cell.text = junction(lane > left, lane < right, last[from] > i)
		case from != free:
			cell.text = "│"
		case lane > left && lane < right:
			cell.text = "─"
		}
		if from != free && l.Critical[l.Order[from].ID] > 0 {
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
