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
	return addition{behind: parent, id: id, title: markdown.OneLine(title), field: "_Sub-task of:_ " + parent}
}

// WithSubTask returns the spec as it is after [AddSubTask]. The title may not
// carry fields, since a command in one would run without anyone's consent.
func (s *Spec) WithSubTask(parent, id, title string) (*Spec, error) {
	grown := s.with(subTask(parent, id, title))
	i := slices.IndexFunc(grown.Tasks, func(t Task) bool { return t.ID == id })
	switch fields := fieldsIn(&markdown.Block{Text: title}, 1); {
	case len(fields) > 0:
		return nil, errors.New("a sub-task is only a title; write its test or its dependencies in the task document")
	case i < 0 || len(grown.Tasks) != len(s.Tasks)+1 || grown.Tasks[i].Title == "" || grown.Tasks[i].Parent != parent || grown.Has(Error):
		return nil, fmt.Errorf("%q cannot be added under task %s of %s", title, parent, s.Path)
	}
	grown.trace(s.companions)
	return grown, nil
}

// An addition is a task that loop writes into a document.
type addition struct {
	behind           string // the task that it follows; "" for the last
	id, title, field string
	detail           string // is fenced, so that nothing in it is read as a field
}

// amends reports whether loop writes more than ticks into a document. Another tool's stays that tool's.
func (o Options) amends(src []byte) bool {
	return o.Dialect == theLoop || o.Dialect == "" && documentOf(src).detect("") == theLoop
}

// with returns the spec with one more task, and without what its companions add. Where the document cannot have it, only the spec does.
func (s *Spec) with(t addition) *Spec {
	grown := s.Options.Parse(s.Path, s.Options.add(s.src, t))
	if s.Dialect == theLoop {
		return grown
	}
	for _, t := range append(slices.Clip(s.added), t) {
		at := len(grown.Tasks)
		if t.behind != "" {
			at = 1 + slices.IndexFunc(grown.Tasks, func(other Task) bool { return other.ID == t.behind })
		}
		if at == 0 || slices.ContainsFunc(grown.Tasks, func(other Task) bool { return other.ID == t.id }) {
			return grown
		}
		alone := Options{Dialect: theLoop}.Parse(s.Path, []byte(strings.Join(addition{id: "0", title: t.title, field: t.field, detail: t.detail}.lines(""), "\n")))
		task, above := alone.Tasks[0], grown.Tasks[at-1]
		task.ID, task.Text, task.Line, task.end, task.Boxed, task.marks = t.id, t.id+strings.TrimPrefix(task.Text, "0"), above.Line, above.Line, false, nil
		grown.Tasks, grown.added = slices.Insert(grown.Tasks, at, task), append(grown.added, t)
	}
	linkSubTasks(grown, indexTasks(grown.Tasks))
	return grown
}

// add returns src with a task written into it, or as it is if it cannot be.
func (o Options) add(src []byte, t addition) []byte {
	if !o.amends(src) {
		return src
	}
	entries := outlineOf(markdown.Parse(src)).entries
	i := len(entries) - 1
	if t.behind != "" {
		i = slices.IndexFunc(entries, func(e *entry) bool { return e.ID == t.behind })
	}
	if i < 0 || slices.ContainsFunc(entries, func(e *entry) bool { return keyOf(e.ID) == keyOf(t.id) }) {
		return src
	}
	return markdown.InsertAfter(src, entries[i].end, t.lines(markdown.Lead(src, entries[i].Line)))
}

// lines writes the task as one that has a lead is written.
func (t addition) lines(lead string) []string {
	margin := lead[:len(lead)-len(strings.TrimLeft(lead, " \t"))]
	lines := []string{margin + "- [ ] " + t.id + ". " + t.title, margin + "  - " + t.field}
	margin += "  "
	if strings.Contains(lead, "#") {
		lines = []string{"", lead + "[ ] " + t.id + ". " + t.title, "", t.field}
		margin = ""
	}
	if t.detail != "" {
		lines = append(append(lines, ""), markdown.Fenced(margin, t.detail)...)
	}
	return lines
}

// linkSubTasks has each sub-task wait for what its parent waits for, and the parent for it.
func linkSubTasks(s *Spec, ids *index) {
	own := map[int][]Edge{} // of each parent, before its sub-tasks
	for i := range s.Tasks {
		child := &s.Tasks[i]
		if child.Parent == "" {
			continue
		}
		p, found := ids.find(child.Parent)
		if !found {
			s.report(Error, "unknown-id", child.Line, "task %s is a sub-task of %s, which does not exist; correct the id or remove the field", child.ID, child.Parent)
			continue
		}
		parent := &s.Tasks[p]
		if _, seen := own[p]; !seen {
			own[p] = slices.Clip(parent.Edges)
		}
		s.edges += len(own[p])
		if s.edges > mostEdges {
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
