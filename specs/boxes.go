package specs

import (
	"slices"
	"strings"

	"github.com/loop/loop/specs/internal/markdown"
)

// A Box is a checkbox of the task document that is not a task.
type Box struct {
	Line   int    `json:"line"`
	Text   string `json:"text"`
	Reason string `json:"reason"`

	stray bool // The box is open, and no task will do its work.
}

// OtherBoxes accounts for every checkbox that is not a task's own.
func (s *Spec) OtherBoxes() []Box {
	if s.dialect().structured {
		return nil
	}
	return s.otherBoxes(markdown.Scan(s.src))
}

func (s *Spec) otherBoxes(d *markdown.Document) (boxes []Box) {
	groups := map[int]string{}
	for _, w := range s.taskGroups {
		for _, m := range w.marks {
			groups[m.line] = w.id
		}
	}
	tasks := s.Tasks // Tasks that end above the current line are dropped from the front.
	for _, l := range d.LineByLine() {
		for len(tasks) > 0 && tasks[0].end < l.N {
			tasks = tasks[1:]
		}
		text := d.Lines(l.N, l.N)
		hasBox := l.Box != 0 || strings.Contains(text, "[") && boxLike.MatchString(text)
		opensTask := len(tasks) > 0 && tasks[0].Line == l.N
		if !hasBox || opensTask {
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

// warnOfStrayBoxes gives one warning for all the open boxes that nothing will do.
func (r *reader) warnOfStrayBoxes() {
	s := r.spec
	strays := slices.DeleteFunc(s.otherBoxes(r.doc.Document), func(b Box) bool { return !b.stray })
	switch {
	case len(strays) == 1:
		s.report(Warning, "ignored-box", strays[0].Line,
			"this box is part of no task, and will not run; to have it run, write it as the tasks are written")
	case len(strays) > 1:
		s.report(Warning, "ignored-box", strays[0].Line,
			`this box and %d more are part of no task, and will not run; "loop plan --explain" lists them`, len(strays)-1)
	}
}
