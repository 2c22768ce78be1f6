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
	return readerFor(src).addSubTask(src, parent, id, markdown.OneLine(title))
}

// WithSubTask returns the spec as it is after [AddSubTask]. The title may not
// carry fields, since a command in one would run without anyone's consent.
func (s *Spec) WithSubTask(parent, id, title string) (*Spec, error) {
	grown := Parse(s.Path, AddSubTask(s.src, parent, id, title))
	i := slices.IndexFunc(grown.Tasks, func(t Task) bool { return t.ID == id })
	switch fields := fieldsIn(&markdown.Block{Text: title}, 1); {
	case len(fields) > 0:
		return nil, errors.New("a sub-task is only a title; write its test or its dependencies in the task document")
	case i < 0 || len(grown.Tasks) != len(s.Tasks)+1 || grown.Tasks[i].Title == "" || grown.Tasks[i].Parent != parent || grown.Has(Error):
		return nil, fmt.Errorf("%q cannot be added under task %s of %s", title, parent, s.Path)
	}
	grown.Companions = s.Companions
	for j, t := range slices.Insert(slices.Clone(s.Tasks), i, Task{}) {
		grown.Tasks[j].Cited = t.Cited
	}
	return grown, nil
}

func (theLoop) addSubTask(src []byte, parent, id, title string) []byte {
	entries := outlineOf(markdown.Parse(src)).entries
	i := slices.IndexFunc(entries, func(e entry) bool { return e.ID == parent })
	if i < 0 || slices.ContainsFunc(entries, func(e entry) bool { return keyOf(e.ID) == keyOf(id) }) {
		return src
	}
	e := entries[i]
	lead := markdown.Lead(src, e.Line)
	margin := lead[:len(lead)-len(strings.TrimLeft(lead, " \t"))]
	lines := []string{margin + "- [ ] " + id + ". " + title, margin + "  - _Sub-task of:_ " + parent}
	if strings.Contains(lead, "#") {
		lines = []string{"", lead + "[ ] " + id + ". " + title, "", "_Sub-task of:_ " + parent}
	}
	return markdown.InsertAfter(src, e.end, lines)
}

// linkSubTasks has each sub-task wait for what its parent waits for, and the parent for it.
func linkSubTasks(s *Spec, ids *index) {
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
		for _, e := range parent.Edges {
			if e.Origin != FromSubTask && e.On != child.ID && !slices.Contains(child.DependsOn(), e.On) {
				child.Edges = append(child.Edges, e)
			}
		}
		if child.Parent = parent.ID; !slices.Contains(parent.DependsOn(), child.ID) {
			parent.Edges = append(parent.Edges, Edge{child.ID, FromSubTask, child.Line})
		}
	}
}
