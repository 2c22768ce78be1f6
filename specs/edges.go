package specs

import (
	"maps"
	"slices"
	"strings"
)

// links maps a task to the tasks that it waits for, and each of those to the
// line that says so. A task is a key once the source speaks of it at all.
type links map[int]map[int]int

func (l links) mention(task int) {
	if l[task] == nil {
		l[task] = map[int]int{}
	}
}

func (l links) add(task, on, line int) {
	l.mention(task)
	if l[task][on] == 0 {
		l[task][on] = line
	}
}

// reachable returns every task that next leads to from task, directly or not.
func reachable(task int, next func(int) map[int]int) map[int]bool {
	seen := map[int]bool{}
	for queue := []int{task}; len(queue) > 0; queue = queue[1:] {
		for other := range next(queue[0]) {
			if !seen[other] {
				seen[other] = true
				queue = append(queue, other)
			}
		}
	}
	return seen
}

// A linker works out the edges of a spec from its fields and its diagrams.
type linker struct {
	*reader
	ids           *taskIndex
	fields, drawn links
	afterAll      map[int]int     // This maps each task that depends on "all" to the line that says so.
	unknownNodes  map[string]bool // These have been reported already.
	compared      int             // This counts the tasks that were visited to compare the fields with the diagram.
}

func linkTasks(r *reader, ids *taskIndex, entries []*entry, prose []passage) {
	s := r.spec
	l := linker{reader: r, ids: ids, fields: links{}, drawn: links{}, afterAll: map[int]int{}, unknownNodes: map[string]bool{}}
	for task, e := range entries {
		for _, f := range e.fields {
			if r.edges <= maxEdges && l.isDependency(f) {
				l.readField(task, f)
			}
		}
	}
	for _, p := range prose {
		l.readPassage(p)
	}
	// A last task that waits for "all" does not put the others in any order.
	unordered := len(l.drawn) == 0 && len(l.fields) == len(l.afterAll)
	l.expandAll()
	if r.edges > maxEdges {
		return
	}
	l.compare()

	previous := ""
	for task := range s.Tasks {
		t := &s.Tasks[task]
		if unordered && l.afterAll[task] == 0 && t.Parent == "" {
			if previous != "" {
				t.Edges = []Edge{{previous, FromOrder, t.Line}}
			}
			previous = t.ID
		}
		for _, on := range slices.Sorted(maps.Keys(l.merged(task))) {
			if line, ok := l.fields[task][on]; ok {
				t.Edges = append(t.Edges, Edge{s.Tasks[on].ID, FromField, line})
			} else {
				t.Edges = append(t.Edges, Edge{s.Tasks[on].ID, FromDiagram, l.drawn[task][on]})
			}
		}
	}
}

func (l *linker) isDependency(f field) bool {
	return f.label == dependsLabel || f.label == needsLabel && l.ids.parseList(f.value).onlyTasks()
}

// merged returns what a task waits for by its fields and by the diagram together.
func (l *linker) merged(task int) map[int]int {
	if len(l.drawn[task]) == 0 {
		return l.fields[task]
	}
	deps := maps.Clone(l.drawn[task])
	maps.Copy(deps, l.fields[task])
	return deps
}

func (l *linker) readField(task int, f field) {
	id := l.spec.Tasks[task].ID
	list := l.ids.parseList(f.value)
	l.fields.mention(task)
	for _, on := range list.tasks {
		l.fields.add(task, on, f.line)
	}
	for _, on := range list.ranged {
		l.addUnnamedEdge(task, on, f.line)
	}
	for on := 0; list.earlier && on < task; on++ {
		l.addUnnamedEdge(task, on, f.line)
	}
	if list.all {
		l.afterAll[task] = f.line
	}
	for _, unknown := range list.unknown {
		l.spec.report(Error, "unknown-id", f.line, "task %s depends on %s, which does not exist%s; correct the id or remove it",
			id, unknown, l.ids.suggest(unknown, id))
	}
	passedOver := slices.DeleteFunc(list.mentioned, func(on int) bool { return on == task || l.fields[task][on] != 0 })
	namesNothing := len(list.everyTask())+len(list.unknown) == 0 && !list.all && !list.earlier
	switch {
	case len(list.unread) > 0 && namesNothing:
		l.spec.report(Error, "unknown-id", f.line, `task %s depends on %q, which names no task; write task ids, or "none"`, id, f.value)
	case len(list.unread) > 0:
		l.spec.report(Warning,
			"ignored-dependency",
			f.line, "task %s depends on %q, which names no task and is ignored; write its id, or put the remark in parentheses",
			id, strings.Join(list.unread, ", "))
	case len(passedOver) > 0:
		l.spec.report(Warning,
			"ignored-dependency",
			f.line, "task %s does not wait for %s, which stands in a remark; put it in the list, or the remark in parentheses",
			id, strings.Join(l.ids.idsOf(passedOver), ", "))
	}
}

// addUnnamedEdge adds an edge to a task that a field does not name itself. A sub-task is reached through its parent.
func (l *linker) addUnnamedEdge(task, on, line int) {
	l.edges++
	if l.edges <= maxEdges && on != task && l.spec.Tasks[on].Parent == "" {
		l.fields.add(task, on, line)
	}
}

// expandAll has a task that depends on "all" wait for every task that does not
// wait for it. Of two such tasks, the later waits for the earlier.
func (l *linker) expandAll() {
	if len(l.afterAll) == 0 {
		return
	}
	dependants := links{}
	latest := map[int]int{} // This has the dependant of each task that was added here last.
	for later := range l.spec.Tasks {
		for on, line := range l.merged(later) {
			dependants.add(on, later, line)
		}
	}
	for _, task := range slices.Backward(slices.Sorted(maps.Keys(l.afterAll))) {
		waiting := reachable(task, func(on int) map[int]int { return dependants[on] })
		for on, t := range l.spec.Tasks {
			if waiting[on] || on == task || t.Parent != "" {
				continue
			}
			if other, added := latest[on]; added && waiting[other] { // The other task now reaches it through this one.
				delete(dependants[on], other)
			}
			l.addUnnamedEdge(task, on, l.afterAll[task])
			dependants.add(on, task, l.afterAll[task])
			latest[on] = task
		}
		if l.edges > maxEdges {
			return
		}
	}
}

// compare warns where the fields and the diagram give different orders. An edge
// that the other source implies through a longer way is not a disagreement.
func (l *linker) compare() {
	stated := func(task int) map[int]int {
		if deps, hasField := l.fields[task]; hasField {
			return deps
		}
		return l.drawn[task]
	}
	drawn := func(task int) map[int]int { return l.drawn[task] }
	for task, t := range l.spec.Tasks {
		if l.fields[task] == nil || l.drawn[task] == nil {
			continue
		}
		if extra := l.unmatched(task, l.drawn, stated); len(extra) > 0 {
			l.spec.report(Warning, "diagram-mismatch", l.drawn[task][extra[0]],
				"the diagram has task %s wait for %s, but its field does not; it will wait; add that to the field, or remove the edge",
				t.ID, strings.Join(l.ids.idsOf(extra), ", "))
		}
		if extra := l.unmatched(task, l.fields, drawn); len(extra) > 0 {
			l.spec.report(Warning, "diagram-mismatch", l.fields[task][extra[0]],
				"task %s depends on %s, but the diagram does not show it; it will wait; add the edge, or correct the field",
				t.ID, strings.Join(l.ids.idsOf(extra), ", "))
		}
	}
}

// maxCompared ends the search for longer ways, which takes the square of the tasks. It only ever gives warnings.
const maxCompared = 500_000

func (l *linker) unmatched(task int, source links, other func(int) map[int]int) []int {
	extra := slices.DeleteFunc(slices.Sorted(maps.Keys(source[task])), func(on int) bool { return other(task)[on] != 0 })
	if len(extra) == 0 || l.compared > maxCompared {
		return nil
	}
	implied := reachable(task, other)
	l.compared += len(implied)
	return slices.DeleteFunc(extra, func(on int) bool { return implied[on] })
}
