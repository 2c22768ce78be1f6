package specs

import (
	"cmp"
	"slices"

	"github.com/loop/loop/specs/internal/markdown"
	"github.com/loop/loop/specs/internal/saved"
)

// A mark is where a document says that something is done: a box on a line, or else a value to set.
type mark struct {
	line   int
	splice saved.Splice
	ticked bool
}

// A whole is a group that is ticked once its tasks are.
type whole struct {
	id     string
	marks  []mark
	leaves []int
}

// Tick returns the task document src with the given tasks marked as done. An id that is unknown, ticked or has no box changes nothing.
func Tick(src []byte, ids ...string) []byte { return Options{}.Tick(src, ids...) }

// Tick marks tasks as their dialect does, and leaves every other byte alone: a task's
// box with those of its steps, or its status; and likewise a group that is complete by that.
func (o Options) Tick(src []byte, ids ...string) []byte {
	o.Eager = false
	s := o.Parse("", src)
	wanted := make(map[string]bool, len(ids))
	for _, id := range ids {
		wanted[id] = true
	}
	var marks []mark
	fresh := func(task int) bool { return wanted[s.Tasks[task].ID] && !s.Tasks[task].Done }
	for task, t := range s.Tasks {
		if fresh(task) {
			marks = append(marks, t.marks...)
		}
	}
	for _, w := range s.wholes {
		if slices.ContainsFunc(w.leaves, fresh) && !slices.ContainsFunc(w.leaves, func(task int) bool { return !s.Tasks[task].Done && !fresh(task) }) {
			marks = append(marks, w.marks...)
		}
	}
	var lines []int
	var splices []saved.Splice
	for _, m := range marks {
		if !m.ticked && m.line > 0 {
			lines = append(lines, m.line)
		} else if !m.ticked {
			splices = append(splices, m.splice)
		}
	}
	if len(splices) == 0 {
		return markdown.Tick(src, cmp.Or(s.mark, "x"), lines...)
	}
	// YAML has more forms than an edit can allow for. Better no tick than a broken plan: git still has the landing.
	ticked := saved.Apply(src, splices)
	after := s.Options.Parse("", ticked)
	if len(after.Diagnostics) > len(s.Diagnostics) || !slices.EqualFunc(s.Tasks, after.Tasks, func(a, b Task) bool { return a.Text == b.Text && slices.Equal(a.DependsOn(), b.DependsOn()) }) {
		return slices.Clone(src)
	}
	return ticked
}
