package tui

import (
	"cmp"
	"slices"
	"strings"

	"github.com/loop/loop/runner/state"
	"github.com/loop/loop/ui/internal/outlook"
)

// A view is a way of laying out the tasks.
type view int

const (
	tasksView view = iota
	graphView
	timelineView
)

var viewNames = []string{"Tasks", "Graph", "Timeline"}

// A filter narrows the tasks by where they stand.
type filter struct {
	name  string
	keeps func(*model, *state.Task) bool
}

var filters = []filter{
	{"", func(*model, *state.Task) bool { return true }},
	{"needs you", (*model).NeedsYou},
	{"running", func(_ *model, t *state.Task) bool { return t.Status == state.Running }},
	{"open", func(_ *model, t *state.Task) bool { return !t.Finished() }},
	{"ended", func(_ *model, t *state.Task) bool { return t.Finished() }},
}

// A row is a task, or else a heading.
type row struct {
	task     *state.Task
	heading  string
	needsYou bool // The heading is that of the tasks that wait for a person.
}

// A model is what the dashboard knows and what is chosen in it. It has no part of a screen.
type model struct {
	outlook.Outlook
	run      state.Run
	note     string // This is the run's latest note.
	graph    layout
	idWidth  int
	searched map[string]string // This has each task's id, title and group, in lower case.

	view            view
	filter          int
	search          string
	rows            []row
	selected        int  // This indexes the rows. It is on a task if there is any.
	selectionPinned bool // A person has chosen a task, so the selection no longer follows the action.
}

func (m *model) update(records []state.Record, live bool) {
	replanned := m.searched == nil // The first state may come from a snapshot, and so without a Planned event.
	if len(records) == 0 && !replanned && live == m.Live {
		return
	}
	for _, r := range records {
		m.run.Apply(r)
		switch e := r.Event.(type) {
		case state.Planned:
			replanned = true
		case state.Noted:
			m.note = e.Text
		case state.RunStarted:
			m.note = ""
		}
	}
	if replanned {
		m.graph = layOut(&m.run)
		m.idWidth = 0
		m.searched = map[string]string{}
		for _, t := range m.run.Nodes {
			m.idWidth = max(m.idWidth, len(t.ID))
			m.searched[t.ID] = strings.ToLower(t.ID + " " + t.Title + " " + t.Group)
		}
	}
	m.Outlook = outlook.Of(&m.run, live)
	m.buildRows()
}

// task returns the selected task, or nil.
func (m *model) task() *state.Task {
	if m.selected >= len(m.rows) {
		return nil
	}
	return m.rows[m.selected].task
}

// buildRows makes the rows of the view. The selection stays on its task.
func (m *model) buildRows() {
	before := m.task()
	tasks := m.run.Nodes
	switch m.view {
	case graphView:
		tasks = m.graph.Order
	case timelineView:
		tasks = slices.DeleteFunc(slices.Clone(tasks), func(t *state.Task) bool { return len(t.Spans) == 0 })
		slices.SortStableFunc(tasks, func(a, b *state.Task) int { return a.Spans[0].From.Compare(b.Spans[0].From) })
	}
	m.rows = m.rows[:0]
	search := strings.ToLower(m.search)
	group := ""
	shown := func(t *state.Task) bool {
		return filters[m.filter].keeps(m, t) && strings.Contains(m.searched[t.ID], search)
	}
	if m.view == tasksView {
		for _, t := range m.NeedingYou {
			if shown(t) {
				m.add(t, "Needs you", &group)
			}
		}
	}
	for _, t := range tasks {
		switch {
		case !shown(t) || m.view == tasksView && m.NeedsYou(t):
		case m.view == tasksView && group != "":
			m.add(t, cmp.Or(t.Group, "Tasks"), &group)
		case m.view == tasksView:
			m.add(t, t.Group, &group)
		default:
			m.rows = append(m.rows, row{task: t})
		}
	}
	m.reselect(before)
}

func (m *model) add(t *state.Task, heading string, last *string) {
	if heading != *last {
		m.rows = append(m.rows, row{heading: heading, needsYou: m.NeedsYou(t)})
		*last = heading
	}
	m.rows = append(m.rows, row{task: t})
}

func (m *model) reselect(before *state.Task) {
	preferences := []func(*state.Task) bool{func(t *state.Task) bool { return t == before }, func(*state.Task) bool { return true }}
	if !m.selectionPinned {
		running := func(t *state.Task) bool { return t.Status == state.Running }
		stays := func(t *state.Task) bool {
			deservesAttention := m.NeedsYou(t) || running(t) && len(m.NeedingYou) == 0
			return t == before && deservesAttention
		}
		preferences = slices.Insert(preferences, 0, stays, m.NeedsYou, running)
	}
	m.selected = 0
	for _, prefers := range preferences {
		if i := slices.IndexFunc(m.rows, func(r row) bool { return r.task != nil && prefers(r.task) }); i >= 0 {
			m.selected = i
			return
		}
	}
}

// move moves the selection by a number of rows, and off a heading.
func (m *model) move(by int) {
	m.selectionPinned = true
	if len(m.rows) == 0 {
		return
	}
	i := max(0, min(m.selected+by, len(m.rows)-1))
	if m.rows[i].task == nil && by < 0 && i > 0 {
		i--
	} else if m.rows[i].task == nil {
		i++
	}
	m.selected = i
}

// nextNeedingYou selects the next task that waits for a person, and reports whether there is one.
func (m *model) nextNeedingYou() bool {
	for step := 1; step <= len(m.rows); step++ {
		if i := (m.selected + step) % len(m.rows); m.rows[i].task != nil && m.NeedsYou(m.rows[i].task) {
			m.selected = i
			m.selectionPinned = true
			return true
		}
	}
	return false
}
