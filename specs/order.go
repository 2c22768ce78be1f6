package specs

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/loop/loop/dag"
	"github.com/loop/loop/specs/internal/markdown"
)

// link has tasks wait for others. Both lists hold indexes of the spec's tasks.
func (r *reader) link(tasks, on []int, origin Origin, line int) {
	r.edges += len(tasks) * len(on)
	if r.edges > maxEdges {
		return
	}
	for _, task := range tasks {
		for _, other := range on {
			if other != task {
				r.spec.Tasks[task].Edges = append(r.spec.Tasks[task].Edges, Edge{r.spec.Tasks[other].ID, origin, line})
			}
		}
	}
}

func (r *reader) linkInOrder() {
	for task := 1; task < len(r.spec.Tasks); task++ {
		r.link([]int{task}, []int{task - 1}, FromOrder, r.spec.Tasks[task].Line)
	}
}

// A frontier is where a sequence of tasks has got to.
type frontier struct {
	before []int // The current tasks wait for these.
	last   []int // The next task waits for these, unless it may run beside the current ones.
}

func frontierAt(tasks []int) frontier { return frontier{tasks, tasks} }

// next returns what a step waits for. Its ends are to be added to last.
func (f *frontier) next(beside bool) []int {
	if !beside || slices.Equal(f.before, f.last) {
		f.before = f.last
		f.last = nil
	}
	return f.before
}

// inlineDependency is how these dialects' authors put it in a title: "(depends on T012, T013)".
var inlineDependency = regexp.MustCompile(`(?i)(?:depends(?: on)?|[(（]after|blocked by|依赖|依存|depende de|dépend de|` +
	`abhängig von)[:：]?\s*((?:tasks? )?T?\d[^)）;|·\n]*)`)

// afterDuration is an "after" that names no task: "(after 2 seconds)".
var afterDuration = regexp.MustCompile(`(?i)after [\d.]+ ?\pL`)

// linkStated adds the edges that items name. An id may be a group's. One that names nothing is only
// a warning: the order that the dialect implies still holds.
func (ls *listReader) linkStated() {
	s := ls.spec
	all := make([]Task, len(ls.items))
	for i, it := range ls.items {
		all[i] = it.Task
	}
	ids := indexTasks(all)
	for _, it := range ls.items {
		for _, f := range it.dependencies() {
			list := ids.parseList(f.value)
			if f.label == needsLabel && !list.onlyTasks() {
				continue
			}
			for _, on := range list.everyTask() {
				if other := ls.items[on]; !it.within(other) && !other.within(it) {
					ls.link(it.leaves(), other.leaves(), FromField, f.line)
				}
			}
			for _, unknown := range list.unknown {
				s.report(Warning, "unknown-id", f.line,
					"task %s depends on %s, which does not exist%s and is ignored; correct the id or remove it",
					it.ID, unknown, ids.suggest(unknown, it.ID))
			}
		}
	}
}

func (it *item) dependencies() []field {
	fields := slices.DeleteFunc(slices.Clone(it.fields), func(f field) bool { return f.label != dependsLabel && f.label != needsLabel })
	if m := inlineDependency.FindStringSubmatch(markdown.Prose(it.title)); m != nil && !afterDuration.MatchString(m[0]) {
		fields = append(fields, field{value: strings.Trim(m[1], "*_ "), line: it.Line})
	}
	return fields
}

func (it *item) within(group *item) bool {
	return it != nil && (it == group || it.parent.within(group))
}

// maxCycleRounds bounds the attempts to break cycles. Those that are left are reported as errors.
const maxCycleRounds = 16

// normalizeEdges leaves one edge for each pair of tasks, in document order. A stated order overrules one that is only implied.
func (r *reader) normalizeEdges() {
	s := r.spec
	n := edgeNormalizer{tasks: s.Tasks, index: make(map[string]int, len(s.Tasks))}
	for i, t := range s.Tasks {
		n.index[t.ID] = i
	}
	// Only an edge that points down the document can close a cycle.
	mayHaveCycle := false
	for i := range s.Tasks {
		t := &s.Tasks[i]
		n.sortEdges(t)
		if len(t.Edges) > 0 && n.index[t.Edges[len(t.Edges)-1].On] > i {
			mayHaveCycle = true
		}
	}
	for round := 0; mayHaveCycle && round < maxCycleRounds; round++ {
		mayHaveCycle = false
		for _, cycle := range dag.Cycles(s.nodes()) {
			if n.breakCycle(cycle) {
				mayHaveCycle = true
			}
		}
	}
}

type edgeNormalizer struct {
	tasks []Task
	index map[string]int
}

// sortEdges puts a task's edges in document order. Of several to the same task, it keeps one, and prefers a stated one.
func (n edgeNormalizer) sortEdges(t *Task) {
	slices.SortStableFunc(t.Edges, func(a, b Edge) int { return cmp.Or(n.index[a.On]-n.index[b.On], a.rank()-b.rank()) })
	t.Edges = slices.CompactFunc(t.Edges, func(a, b Edge) bool { return a.On == b.On })
}

func (e Edge) implied() bool { return e.Origin.Implied() }

// impliedEdge returns the index of the task's implied edge to another task, or -1.
func (t *Task) impliedEdge(on string) int {
	return slices.IndexFunc(t.Edges, func(e Edge) bool { return e.On == on && e.implied() })
}

func (e Edge) rank() int {
	if e.Origin.Implied() {
		return 1
	}
	return 0
}

// breakCycle removes the first implied edge of a cycle, and reports whether there was one.
// The edge's task then waits for what the other task waited for by implied order.
func (n edgeNormalizer) breakCycle(cycle []string) bool {
	for i := 1; i < len(cycle); i++ {
		task := n.index[cycle[i]]
		t := &n.tasks[task]
		on := n.tasks[n.index[cycle[i-1]]]
		at := t.impliedEdge(on.ID)
		if at < 0 {
			continue
		}
		t.Edges = slices.Delete(t.Edges, at, at+1)
		for _, e := range on.Edges {
			if e.implied() && e.On != t.ID {
				t.Edges = append(t.Edges, e)
			}
		}
		n.sortEdges(t)
		// The next task in the document still comes after both.
		if task+1 < len(n.tasks) && n.tasks[task+1].impliedEdge(t.ID) >= 0 {
			next := &n.tasks[task+1]
			next.Edges = append(next.Edges, Edge{on.ID, FromOrder, next.Line})
			n.sortEdges(next)
		}
		return true
	}
	return false
}
