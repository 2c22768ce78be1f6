package specs

import (
	"github.com/loop/loop/specs/internal/data"
	"github.com/loop/loop/specs/internal/markdown"
)

// readTheLoop reads the-loop's task documents: boxes or headings with ids, labelled fields, and a diagram.
func readTheLoop(s *Spec, d *document) {
	o := outlineOf(d.Parsed())
	s.Title = o.title
	if len(o.entries) == 0 {
		return
	}
	for _, line := range o.strayBoxes {
		s.report(Warning, "ignored-box", line, `this box is not a task; to have it run, write it as one, such as "- [ ] 7. Title"`)
	}
	for _, n := range o.nested {
		s.report(Warning, "nested-task", n.line, "%s is indented under task %s, so it is a step of that task; move it to the margin to make it a task", n.id, n.parent)
	}
	var entries []*entry
	firstLine := make(map[string]int, len(o.entries))
	for _, e := range o.entries {
		if line, repeated := firstLine[keyOf(e.ID)]; repeated {
			s.report(Error, "duplicate-id", e.Line, "the id %s is used again (first on line %d); give this task an id of its own", e.ID, line)
			continue
		}
		firstLine[keyOf(e.ID)] = e.Line
		if e.Boxed { // a heading has none as a rule, and brackets in its title are none
			e.marks = []mark{{line: e.Line}}
		}
		entries = append(entries, e)
	}
	s.completeAll(entries)
	ids := indexTasks(s.Tasks)
	linkTasks(s, ids, entries, o.prose)
	linkSubTasks(s, ids)
	s.readCheckpoints(o.checkpoints, ids)
	s.checkStatedPath(o.prose, ids)
}

func readFrontMatter(s *Spec, d *document) (documentType string) {
	if d.FrontMatter == "" || s.Dialect == plainYAML {
		return ""
	}
	front, fault := data.YAML(d.FrontMatter) // its other keys are other tools' business
	if fault != nil {
		s.report(Warning, "front-matter", d.FrontMatterLine, "the front matter is ignored (%s); mend or remove it", markdown.OneLine(fault.Message))
	}
	s.Status = front.Get("status").String()
	return front.Get("type").String()
}
