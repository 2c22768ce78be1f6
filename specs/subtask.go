package specs

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/loop/loop/specs/internal/markdown"
)

// AddSubTask returns the task document src with one more task, which its parent
// waits for. No byte that was there changes. If the id is taken or the parent is
// not there, src comes back as it is.
func AddSubTask(src []byte, parent, id, title string) []byte {
	return Options{}.AddSubTask(src, parent, id, title)
}

// AddSubTask is [AddSubTask] with options.
func (o Options) AddSubTask(src []byte, parent, id, title string) []byte {
	return o.add(src, subTask(parent, id, title))
}

func subTask(parent, id, title string) addition {
	return addition{after: parent, id: id, title: markdown.OneLine(title), field: "_Sub-task of:_ " + parent}
}

// WithSubTask returns the spec as it is after [AddSubTask]. The title may not
// carry fields, since a command in one would run without anyone's consent.
func (s *Spec) WithSubTask(parent, id, title string) (*Spec, error) {
	if fields := fieldsIn(&markdown.Block{Text: title}, 1); len(fields) > 0 {
		return nil, errors.New("a sub-task is only a title; write its test or its dependencies in the task document")
	}
	grown := s.withAddition(subTask(parent, id, title))
	i := slices.IndexFunc(grown.Tasks, func(t Task) bool { return t.ID == id })
	readsBack := i >= 0 && grown.Tasks[i].Title != "" && grown.Tasks[i].Parent == parent
	if !readsBack || len(grown.Tasks) != len(s.Tasks)+1 || grown.Has(Error) {
		return nil, fmt.Errorf("%q cannot be added under task %s of %s", title, parent, s.Path)
	}
	grown.trace(s.companions)
	return grown, nil
}

// An addition is a task that loop writes into a document.
type addition struct {
	after            string // The new task follows this one, or the last if this is empty.
	id, title, field string
	detail           string // The detail is fenced, so that nothing in it is read as a field.
}

// canAmend reports whether loop writes more than ticks into a document. It does so only in its own dialect.
func (o Options) canAmend(src []byte) bool {
	return o.Dialect == OwnDialect || o.Dialect == "" && newDocument("", src).detect() == theLoop
}

// withAddition returns the spec with one more task, and without what its companions add. Where the document cannot have it, only the spec does.
func (s *Spec) withAddition(t addition) *Spec {
	grown := s.Options.Parse(s.Path, s.Options.add(s.src, t))
	if s.Dialect == OwnDialect {
		return grown
	}
	for _, t := range append(slices.Clip(s.added), t) {
		at := len(grown.Tasks)
		if t.after != "" {
			at = 1 + slices.IndexFunc(grown.Tasks, func(other Task) bool { return other.ID == t.after })
		}
		if at == 0 || slices.ContainsFunc(grown.Tasks, func(other Task) bool { return other.ID == t.id }) {
			return grown
		}
		grown.Tasks = slices.Insert(grown.Tasks, at, t.task(s.Path, grown.Tasks[at-1].Line))
		grown.added = append(grown.added, t)
	}
	r := &reader{spec: grown}
	r.linkSubTasks(indexTasks(grown.Tasks))
	return grown
}

// task returns the addition as a task that has no box in the document, and is said to stand on a given line.
func (t addition) task(path string, line int) Task {
	// The real id may have a form that the-loop does not read.
	standIn := addition{id: "0", title: t.title, field: t.field, detail: t.detail}
	task := Options{Dialect: OwnDialect}.Parse(path, []byte(strings.Join(standIn.lines(""), "\n"))).Tasks[0]
	task.ID = t.id
	task.Text = t.id + strings.TrimPrefix(task.Text, standIn.id)
	task.Line = line
	task.end = line
	task.Boxed = false
	task.marks = nil
	return task
}

// add returns src with a task written into it, or as it is if it cannot be.
func (o Options) add(src []byte, t addition) []byte {
	if !o.canAmend(src) {
		return src
	}
	entries := outlineOf(markdown.Parse(src)).entries
	i := len(entries) - 1
	if t.after != "" {
		i = slices.IndexFunc(entries, func(e *entry) bool { return e.ID == t.after })
	}
	if i < 0 || slices.ContainsFunc(entries, func(e *entry) bool { return keyOf(e.ID) == keyOf(t.id) }) {
		return src
	}
	return markdown.InsertAfter(src, entries[i].end, t.lines(markdown.Lead(src, entries[i].Line)))
}

// lines returns the task's Markdown. The lead is the indentation, and any heading marks, of the task before it.
func (t addition) lines(lead string) []string {
	margin := lead[:len(lead)-len(strings.TrimLeft(lead, " \t"))]
	lines := []string{margin + "- [ ] " + t.id + ". " + t.title, margin + "  - " + t.field}
	margin += "  "
	if strings.Contains(lead, "#") {
		lines = []string{"", lead + "[ ] " + t.id + ". " + t.title, "", t.field}
		margin = ""
	}
	if t.detail != "" {
		lines = slices.Concat(lines, []string{""}, markdown.Fenced(margin, t.detail))
	}
	return lines
}

// linkSubTasks has each sub-task wait for what its parent waits for, and the parent for it.
func (r *reader) linkSubTasks(ids *taskIndex) {
	s := r.spec
	own := map[int][]Edge{} // These are each parent's edges before its sub-tasks were linked.
	for i := range s.Tasks {
		child := &s.Tasks[i]
		if child.Parent == "" {
			continue
		}
		p, found := ids.find(child.Parent)
		if !found {
			s.report(Error, "unknown-id", child.Line,
				"task %s is a sub-task of %s, which does not exist; correct the id or remove the field", child.ID, child.Parent)
			continue
		}
		parent := &s.Tasks[p]
		if _, seen := own[p]; !seen {
			own[p] = slices.Clip(parent.Edges)
		}
		r.edges += len(own[p])
		if r.edges > maxEdges {
			return
		}
		for _, e := range own[p] {
			if e.Origin != FromSubTask && e.On != child.ID && !slices.Contains(child.DependsOn(), e.On) {
				child.Edges = append(child.Edges, e)
			}
		}
		child.Parent = parent.ID
		if !slices.ContainsFunc(own[p], func(e Edge) bool { return e.On == child.ID }) {
			parent.Edges = append(parent.Edges, Edge{child.ID, FromSubTask, child.Line})
		}
	}
}
