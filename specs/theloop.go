package specs

import (
	"github.com/goccy/go-yaml"

	"github.com/loop/loop/specs/internal/markdown"
)

// theLoop reads the-loop's task documents: boxes or headings with ids, labelled
// fields, and a diagram.
type theLoop struct{}

func (theLoop) dialect() string        { return "the-loop" }
func (theLoop) recognises([]byte) bool { return true }

func (theLoop) read(s *Spec, src []byte) {
	doc := markdown.Parse(src)
	documentType := readFrontMatter(s, doc)
	o := outlineOf(doc)
	if s.Title = o.title; len(o.entries) == 0 {
		reportNoTasks(s, o, documentType)
		return
	}
	for _, line := range o.strayBoxes {
		s.report(Warning, "ignored-box", line, `this box is not a task; to have it run, write it as one, such as "- [ ] 7. Title"`)
	}
	for _, n := range o.nested {
		s.report(Warning, "nested-task", n.line, "%s is indented under task %s, so it is a step of that task; move it to the margin to make it a task", n.id, n.parent)
	}
	var entries []entry
	firstLine := make(map[string]int, len(o.entries))
	for _, e := range o.entries {
		if line, repeated := firstLine[keyOf(e.ID)]; repeated {
			s.report(Error, "duplicate-id", e.Line, "the id %s is used again (first on line %d); give this task an id of its own", e.ID, line)
			continue
		}
		firstLine[keyOf(e.ID)] = e.Line
		entries, s.Tasks = append(entries, e), append(s.Tasks, e.complete(s))
	}
	ids := indexTasks(s.Tasks)
	linkTasks(s, ids, entries, o.prose)
	linkSubTasks(s, ids)
	s.readCheckpoints(o.checkpoints, ids)
	s.checkStatedPath(o.prose, ids)
}

func (theLoop) tick(src []byte, ids map[string]bool) {
	for _, e := range outlineOf(markdown.Parse(src)).entries {
		// A heading has no box as a rule, and brackets in its title are none.
		if !ids[e.ID] || !e.Boxed || e.Done {
			continue
		}
		if at, found := markdown.BoxOffset(src, e.Line); found {
			src[at] = 'x'
		}
	}
}

func readFrontMatter(s *Spec, doc *markdown.Document) (documentType string) {
	if doc.FrontMatter == "" {
		return ""
	}
	var front map[string]any // its other keys are other tools' business
	if err := yaml.Unmarshal([]byte(doc.FrontMatter), &front); err != nil {
		s.report(Warning, "front-matter", doc.FrontMatterLine, "the front matter is not valid YAML and is ignored (%s); mend or remove it",
			markdown.OneLine(yaml.FormatError(err, false, false)))
	}
	s.Status, _ = front["status"].(string)
	documentType, _ = front["type"].(string)
	return documentType
}

func reportNoTasks(s *Spec, o *outline, documentType string) {
	switch {
	case documentType != "" && documentType != "tasks":
		s.report(Error, "no-tasks", 1, "no tasks: the front matter says that this is a %s document; name the %s beside it", documentType, taskDocument)
	case len(o.strayBoxes) > 0:
		s.report(Error, "no-tasks", o.strayBoxes[0], `no tasks: no box has an id; number them, as in "- [ ] 1. Title"`)
	default:
		s.report(Error, "no-tasks", 1, `no tasks; write each as a box with an id, as in "- [ ] 1. Title"`)
	}
}
