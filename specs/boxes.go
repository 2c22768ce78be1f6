package specs

import (
	"slices"
	"strings"

	"github.com/loop/loop/specs/internal/markdown"
)

// A Box is a checkbox of the task document that is no task.
type Box struct {
	Line   int    `json:"line"`
	Text   string `json:"text"`
	Reason string `json:"reason"`

	stray bool // it is open, and nothing will do it
}

// OtherBoxes accounts for every checkbox that is not a task's own.
func (s *Spec) OtherBoxes() []Box {
	if s.Dialect == taskMaster || s.Dialect == plainYAML {
		return nil
	}
	return s.otherBoxes(markdown.Scan(s.src))
}

func (s *Spec) otherBoxes(d *markdown.Document) (boxes []Box) {
	groups := map[int]string{}
	for _, w := range s.wholes {
		for _, m := range w.marks {
			groups[m.line] = w.id
		}
	}
	tasks := s.Tasks // those that have not ended above the line at hand
	for _, l := range d.LineByLine() {
		for len(tasks) > 0 && tasks[0].end < l.N {
			tasks = tasks[1:]
		}
		text := d.Lines(l.N, l.N)
		if l.Box == 0 && (!strings.Contains(text, "[") || !boxLike.MatchString(text)) || len(tasks) > 0 && tasks[0].Line == l.N {
			continue
		}
		b := Box{Line: l.N, Text: strings.TrimSpace(text)}
		switch {
		case l.Kind > markdown.Item:
			b.Reason = "an example: it is quoted, fenced or commented out"
		case groups[l.N] != "":
			b.Reason = "of the group " + groups[l.N] + ", whose tasks run"
		case len(tasks) > 0 && tasks[0].Line < l.N:
			b.Reason = "a step of task " + tasks[0].ID
		default:
			b.Reason = "part of no task"
			b.stray = !l.Ticked()
		}
		boxes = append(boxes, b)
	}
	return boxes
}

// warnOfStrays gives one warning for all the open boxes that nothing will do.
func (s *Spec) warnOfStrays(d *document) {
	strays := slices.DeleteFunc(s.otherBoxes(d.Document), func(b Box) bool { return !b.stray })
	switch {
	case len(strays) == 1:
		s.report(Warning, "ignored-box", strays[0].Line, "this box is part of no task, and will not run; to have it run, write it as the tasks are written")
	case len(strays) > 1:
		s.report(Warning, "ignored-box", strays[0].Line, `this box and %d more are part of no task, and will not run; "loop plan --explain" lists them`, len(strays)-1)
	}
}
