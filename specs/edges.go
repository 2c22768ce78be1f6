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
	if l.mention(task); l[task][on] == 0 {
		l[task][on] = line
	}
}

// reaches reports whether task waits for on, directly or not.
func reaches(task, on int, depsOf func(int) map[int]int) bool {
	seen := map[int]bool{}
	for queue := []int{task}; len(queue) > 0; queue = queue[1:] {
		deps := depsOf(queue[0])
		if _, direct := deps[on]; direct {
			return true
		}
		for dep := range deps {
			if !seen[dep] {
				seen[dep] = true
				queue = append(queue, dep)
			}
		}
	}
	return false
}

// A linker works out the edges of a spec from its fields and its diagrams.
type linker struct {
	spec          *Spec
	ids           *index
	fields, drawn links
	afterAll      map[int]int // the tasks that depend on "all", and the line
}

func linkTasks(s *Spec, ids *index, entries []entry, prose []passage) {
	l := linker{spec: s, ids: ids, fields: links{}, drawn: links{}, afterAll: map[int]int{}}
	for task, e := range entries {
		for _, f := range e.fields {
			if f.label == dependsLabel {
				l.readField(task, f)
			}
		}
	}
	for _, p := range prose {
		l.readDiagram(p)
	}
	l.expandAll()
	l.compare()

	for task := range s.Tasks {
		t := &s.Tasks[task]
		if len(l.fields)+len(l.drawn) == 0 && task > 0 {
			t.Edges = []Edge{{s.Tasks[task-1].ID, FromOrder, t.Line}}
			continue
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

func (l *linker) merged(task int) map[int]int {
	if len(l.drawn[task]) == 0 {
		return l.fields[task]
	}
	deps := maps.Clone(l.drawn[task])
	maps.Copy(deps, l.fields[task])
	return deps
}

func (l *linker) readField(task int, f field) {
	id, list := l.spec.Tasks[task].ID, l.ids.list(f.value)
	l.fields.mention(task)
	for _, on := range list.tasks {
		l.fields.add(task, on, f.line)
	}
	for _, on := range list.ranged {
		if on != task {
			l.fields.add(task, on, f.line)
		}
	}
	for on := 0; list.earlier && on < task; on++ {
		l.fields.add(task, on, f.line)
	}
	if list.all {
		l.afterAll[task] = f.line
	}
	for _, unknown := range list.unknown {
		l.spec.report(Error, "unknown-id", f.line, "task %s depends on %s, which does not exist%s; correct the id or remove it",
			id, unknown, l.ids.suggest(unknown, id))
	}
	if len(list.unread) == 0 {
		return
	}
	if len(list.everyTask())+len(list.unknown) == 0 && !list.all && !list.earlier {
		l.spec.report(Error, "unknown-id", f.line, `task %s depends on %q, which names no task; write task ids, or "none"`, id, f.value)
	} else {
		l.spec.report(Warning, "ignored-dependency", f.line, "task %s depends on %q, which names no task and is ignored; write its id, or put the remark in parentheses",
			id, strings.Join(list.unread, ", "))
	}
}

// expandAll has a task that depends on "all" wait for every task that does not
// wait for it. Of two such tasks, the later waits for the earlier.
func (l *linker) expandAll() {
	for _, task := range slices.Backward(slices.Sorted(maps.Keys(l.afterAll))) {
		for on := range l.spec.Tasks {
			if on != task && !reaches(on, task, l.merged) {
				l.fields.add(task, on, l.afterAll[task])
			}
		}
	}
}

// compare warns where the fields and the diagram give different orders. An edge
// that the other source implies through a longer way is no disagreement.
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
				t.ID, strings.Join(l.ids.ids(extra), ", "))
		}
		if extra := l.unmatched(task, l.fields, drawn); len(extra) > 0 {
			l.spec.report(Warning, "diagram-mismatch", l.fields[task][extra[0]],
				"task %s depends on %s, but the diagram does not show it; it will wait; add the edge, or correct the field",
				t.ID, strings.Join(l.ids.ids(extra), ", "))
		}
	}
}

func (l *linker) unmatched(task int, source links, other func(int) map[int]int) []int {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(source[task])), func(on int) bool { return reaches(task, on, other) })
}
