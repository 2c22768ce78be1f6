package specs

import (
	"regexp"
	"slices"
	"strings"

	"github.com/loop/loop/dag"
	"github.com/loop/loop/specs/internal/markdown"
)

// link has tasks wait for others. All are places in s.Tasks.
func (s *Spec) link(tasks, on []int, origin Origin, line int) {
	s.edges += len(tasks) * len(on)
	if s.edges > mostEdges {
		return
	}
	for _, task := range tasks {
		for _, other := range on {
			if other != task {
				s.Tasks[task].Edges = append(s.Tasks[task].Edges, Edge{s.Tasks[other].ID, origin, line})
			}
		}
	}
}

func (s *Spec) linkInOrder() {
	for task := 1; task < len(s.Tasks); task++ {
		s.link([]int{task}, []int{task - 1}, FromOrder, s.Tasks[task].Line)
	}
}

// A frontier is where a sequence of tasks has got to.
type frontier struct {
	before []int // what the tasks at hand wait for
	last   []int // what the next must wait for, unless it may run beside them
}

func frontierAt(tasks []int) frontier { return frontier{tasks, tasks} }

// next returns what a step waits for. Its ends are to be added to last.
func (f *frontier) next(beside bool) []int {
	if !beside || slices.Equal(f.before, f.last) {
		f.before, f.last = f.last, nil
	}
	return f.before
}

// inlineDependency is how these dialects' authors put it in a title: "(depends on T012, T013)".
var inlineDependency = regexp.MustCompile(`(?i)(?:depends(?: on)?|[(（]after|blocked by|依赖|依存|depende de|dépend de|abhängig von)[:：]?\s*((?:tasks? )?T?\d[^)）;|·\n]*)`)

// inTime is an "after" that names no task: "(after 2 seconds)".
var inTime = regexp.MustCompile(`(?i)after [\d.]+ ?\pL`)

// linkStated adds the edges that items name. An id may be a group's. One that names nothing is only
// a warning: the order that the dialect implies still holds.
func (ls *lister) linkStated() {
	s := ls.spec
	all := make([]Task, len(ls.items))
	for i, it := range ls.items {
		all[i] = it.Task
	}
	ids := indexTasks(all)
	for _, it := range ls.items {
		for _, f := range it.dependencies() {
			list := ids.list(f.value)
			if f.label == needsLabel && !list.onlyTasks() {
				continue
			}
			for _, on := range list.everyTask() {
				if other := ls.items[on]; !it.within(other) && !other.within(it) {
					s.link(it.leaves(), other.leaves(), FromField, f.line)
				}
			}
			for _, unknown := range list.unknown {
				s.report(Warning, "unknown-id", f.line, "task %s depends on %s, which does not exist%s and is ignored; correct the id or remove it", it.ID, unknown, ids.suggest(unknown, it.ID))
			}
		}
	}
}

func (it *item) dependencies() []field {
	fields := slices.DeleteFunc(slices.Clone(it.fields), func(f field) bool { return f.label != dependsLabel && f.label != needsLabel })
	if m := inlineDependency.FindStringSubmatch(markdown.Prose(it.title)); m != nil && !inTime.MatchString(m[0]) {
		fields = append(fields, field{value: strings.Trim(m[1], "*_ "), line: it.Line})
	}
	return fields
}

func (it *item) within(group *item) bool {
	return it != nil && (it == group || it.parent.within(group))
}

// settle leaves one edge for each pair of tasks, in document order, and lets an order that is stated overrule one that is only implied.
func (s *Spec) settle() {
	place := make(map[string]int, len(s.Tasks))
	forward := false
	for i, t := range s.Tasks {
		place[t.ID] = i
	}
	tidy := func(t *Task) {
		slices.SortStableFunc(t.Edges, func(a, b Edge) int { return 2*(place[a.On]-place[b.On]) + a.rank() - b.rank() })
		t.Edges = slices.CompactFunc(t.Edges, func(a, b Edge) bool { return a.On == b.On })
	}
	for i := range s.Tasks {
		t := &s.Tasks[i]
		tidy(t)
		forward = forward || len(t.Edges) > 0 && place[t.Edges[len(t.Edges)-1].On] > i
	}
	for round := 0; forward && round < 16; round++ { // what is left after that is reported as a cycle
		forward = false
		for _, cycle := range dag.Cycles(s.nodes()) {
			forward = s.giveWay(cycle, place, tidy) || forward
		}
	}
}

func (e Edge) rank() int {
	if e.Origin.Implied() {
		return 1
	}
	return 0
}

// giveWay takes the first implied edge out of a cycle. Its task then waits for what the other one did by the same order.
func (s *Spec) giveWay(cycle []string, place map[string]int, tidy func(*Task)) bool {
	for i := 1; i < len(cycle); i++ {
		t, on := &s.Tasks[place[cycle[i]]], s.Tasks[place[cycle[i-1]]]
		if at := slices.IndexFunc(t.Edges, func(e Edge) bool { return e.On == on.ID && e.Origin.Implied() }); at >= 0 {
			t.Edges = append(slices.Delete(t.Edges, at, at+1), slices.DeleteFunc(slices.Clone(on.Edges), func(e Edge) bool { return !e.Origin.Implied() || e.On == t.ID })...)
			for j := place[t.ID] + 1; j < min(len(s.Tasks), place[t.ID]+2); j++ { // and the next still comes after both
				if next := &s.Tasks[j]; slices.ContainsFunc(next.Edges, func(e Edge) bool { return e.On == t.ID && e.Origin.Implied() }) {
					next.Edges = append(next.Edges, Edge{on.ID, FromOrder, next.Line})
					tidy(next)
				}
			}
			tidy(t)
			return true
		}
	}
	return false
}
