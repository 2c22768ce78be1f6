package specs

import (
	"cmp"
	"slices"

	"github.com/loop/loop/specs/internal/markdown"
)

// A doneMark is where a document says that something is done: a box on a line, or else a value to set.
type doneMark struct {
	line   int
	splice markdown.Splice
	ticked bool
}

// A taskGroup is a group of tasks that is ticked once they all are.
type taskGroup struct {
	id     string
	marks  []doneMark
	leaves []int
}

// Tick returns the task document src with the given tasks marked as done. An id that is unknown, ticked or has no box changes nothing.
func Tick(src []byte, ids ...string) []byte { return Options{}.Tick(src, ids...) }

// Tick marks tasks as their dialect does, and leaves every other byte alone: a task's
// box with those of its steps, or its status. It also marks each group that is then complete.
func (o Options) Tick(src []byte, ids ...string) []byte {
	o.Eager = false
	s := o.Parse("", src)
	wanted := setOf(ids)
	var marks []doneMark
	fresh := func(task int) bool { return wanted[s.Tasks[task].ID] && !s.Tasks[task].Done }
	for task, t := range s.Tasks {
		if fresh(task) {
			marks = append(marks, t.marks...)
		}
	}
	for _, w := range s.taskGroups {
		staysOpen := func(task int) bool { return !s.Tasks[task].Done && !fresh(task) }
		if slices.ContainsFunc(w.leaves, fresh) && !slices.ContainsFunc(w.leaves, staysOpen) {
			marks = append(marks, w.marks...)
		}
	}
	var lines []int
	var splices []markdown.Splice
	for _, m := range marks {
		if !m.ticked && m.line > 0 {
			lines = append(lines, m.line)
		} else if !m.ticked {
			splices = append(splices, m.splice)
		}
	}
	if len(splices) == 0 {
		return markdown.Tick(src, cmp.Or(s.dialect().tickMark, "x"), lines...)
	}
	// YAML has more forms than an edit can allow for. If the edit breaks the plan, it is dropped: git still has the landing.
	ticked := markdown.ApplySplices(src, splices)
	after := s.Options.Parse("", ticked)
	sameTask := func(a, b Task) bool { return a.Text == b.Text && slices.Equal(a.DependsOn(), b.DependsOn()) }
	if len(after.Diagnostics) > len(s.Diagnostics) || !slices.EqualFunc(s.Tasks, after.Tasks, sameTask) {
		return slices.Clone(src)
	}
	return ticked
}
