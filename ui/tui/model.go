package tui

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/loop/loop/runner/state"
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
	{"needs you", (*model).needsYou},
	{"running", func(_ *model, t *state.Task) bool { return t.Status == state.Running }},
	{"open", func(_ *model, t *state.Task) bool { return !t.Finished() }},
	{"ended", func(_ *model, t *state.Task) bool { return t.Finished() }},
}

func (m *model) needsYou(t *state.Task) bool {
	return !m.waitsItOut(t) && (t.Status == state.Waiting || t.Status == state.Blocked || m.holding[t])
}

// waitsItOut reports whether a task will go on by itself.
func (m *model) waitsItOut(t *state.Task) bool { return m.live && t.Awaiting == state.AwaitingAgent }

// A row is a task, or else a heading.
type row struct {
	task    *state.Task
	heading string
}

// A model is what the dashboard knows and what is chosen in it. It has no part of a screen.
type model struct {
	run      state.Run
	live     bool
	note     string // the run's latest
	graph    layout
	held     map[string]*state.Task
	holding  map[*state.Task]bool // the tasks that hold others up, cancelled ones too
	needy    []*state.Task
	idWidth  int
	searched map[string]string // each task's id, title and group, in lower case

	view     view
	filter   int
	search   string
	rows     []row
	selected int  // among the rows; on a task if there is any
	steered  bool // a person has chosen it, so it no longer follows the action
}

func (m *model) update(records []state.Record, live bool) {
	replanned := m.searched == nil // the state may begin after its plan
	if m.live = live; len(records) == 0 && !replanned {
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
		m.graph, m.idWidth, m.searched = layOut(&m.run), 0, map[string]string{}
		for _, t := range m.run.Nodes {
			m.idWidth, m.searched[t.ID] = max(m.idWidth, len(t.ID)), strings.ToLower(t.ID+" "+t.Title+" "+t.Group)
		}
	}
	m.held, m.holding = m.run.Holders(), map[*state.Task]bool{}
	for _, cause := range m.held {
		m.holding[cause] = true
	}
	m.needy = slices.DeleteFunc(slices.Clone(m.run.Nodes), func(t *state.Task) bool { return !m.needsYou(t) })
	m.arrange()
}

// running returns how many nodes are at work.
func (m *model) running() (n int) {
	for _, t := range m.run.Nodes {
		if t.Status == state.Running {
			n++
		}
	}
	return n
}

// task returns the selected task, or nil.
func (m *model) task() *state.Task {
	if m.selected >= len(m.rows) {
		return nil
	}
	return m.rows[m.selected].task
}

// arrange makes the rows of the view. The selection stays on its task.
func (m *model) arrange() {
	before := m.task()
	tasks := m.run.Nodes
	switch m.view {
	case graphView:
		tasks = m.graph.order
	case timelineView:
		tasks = slices.DeleteFunc(slices.Clone(tasks), func(t *state.Task) bool { return len(t.Spans) == 0 })
		slices.SortStableFunc(tasks, func(a, b *state.Task) int { return a.Spans[0].From.Compare(b.Spans[0].From) })
	}
	m.rows = m.rows[:0]
	search, group := strings.ToLower(m.search), ""
	shown := func(t *state.Task) bool {
		return filters[m.filter].keeps(m, t) && strings.Contains(m.searched[t.ID], search)
	}
	if m.view == tasksView {
		for _, t := range m.needy {
			if shown(t) {
				m.add(t, "Needs you", &group)
			}
		}
	}
	for _, t := range tasks {
		switch {
		case !shown(t) || m.view == tasksView && m.needsYou(t):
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
		m.rows, *last = append(m.rows, row{heading: heading}), heading
	}
	m.rows = append(m.rows, row{task: t})
}

func (m *model) reselect(before *state.Task) {
	wishes := []func(*state.Task) bool{func(t *state.Task) bool { return t == before }, func(*state.Task) bool { return true }}
	if !m.steered {
		running := func(t *state.Task) bool { return t.Status == state.Running }
		stays := func(t *state.Task) bool { return t == before && (m.needsYou(t) || running(t) && len(m.needy) == 0) }
		wishes = slices.Insert(wishes, 0, stays, m.needsYou, running)
	}
	m.selected = 0
	for _, wish := range wishes {
		if i := slices.IndexFunc(m.rows, func(r row) bool { return r.task != nil && wish(r.task) }); i >= 0 {
			m.selected = i
			return
		}
	}
}

// move moves the selection by a number of rows, and off a heading.
func (m *model) move(by int) {
	if m.steered = true; len(m.rows) == 0 {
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

// nextNeedy selects the next task that waits for a person, and reports whether there is one.
func (m *model) nextNeedy() bool {
	for step := 1; step <= len(m.rows); step++ {
		if i := (m.selected + step) % len(m.rows); m.rows[i].task != nil && m.needsYou(m.rows[i].task) {
			m.selected, m.steered = i, true
			return true
		}
	}
	return false
}

// timeLeft is the longest chain of what remains, or all of it shared among the
// jobs if that is longer, at the mean time of the tasks that have landed.
func (m *model) timeLeft(now time.Time) (time.Duration, bool) {
	var mean time.Duration
	landed := 0
	for _, t := range m.run.Nodes {
		if t.Status == state.Landed && len(t.Spans) > 0 && t.Role == "" {
			mean, landed = mean+worked(t, now), landed+1
		}
	}
	if landed == 0 {
		return 0, false
	}
	mean /= time.Duration(landed)
	var longest, all time.Duration
	ends := make([]time.Duration, len(m.graph.order))
	for i, t := range m.graph.order {
		for _, dep := range m.graph.deps[i] {
			ends[i] = max(ends[i], ends[dep])
		}
		if !t.Finished() && !m.needsYou(t) && m.held[t.ID] == nil {
			own := max(mean-worked(t, now), mean/10)
			if t.Role != "" && t.Role != state.RoleReview { // as a rule, no agent works on it
				own = mean / 10
			}
			ends[i], all = ends[i]+own, all+own
		}
		longest = max(longest, ends[i])
	}
	return max(longest, all/time.Duration(max(1, m.run.Jobs))), all > 0
}

// worked returns how long a task has held a job.
func worked(t *state.Task, now time.Time) (total time.Duration) {
	for _, s := range t.Spans {
		if s.Phase == "" {
			total += cmp.Or(s.To, now).Sub(s.From)
		}
	}
	return total
}
