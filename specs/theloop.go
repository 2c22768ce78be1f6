package specs

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/goccy/go-yaml"

	"github.com/loop/loop/specs/internal/markdown"
)

// theLoop reads the-loop's task documents: boxes or headings with ids, labelled
// fields, and a diagram.
type theLoop struct{}

func (theLoop) dialect() string        { return "the-loop" }
func (theLoop) recognises([]byte) bool { return true }

func (theLoop) tick(src []byte, tasks []Task) {
	for _, t := range tasks {
		// A heading has no box as a rule, and brackets in its title are none.
		if at, found := markdown.BoxOffset(src, t.Line); found && t.boxed {
			src[at] = 'x'
		}
	}
}

var (
	plainSection = regexp.MustCompile(`(?i)^(the |implementation )?(tasks?|task list|todo)$`)
	checkpoints  = regexp.MustCompile(`(?i)^checkpoints?\b`)
	commentary   = regexp.MustCompile(`(?i)^review comments`)
)

// outline sorts the blocks of a document by what they are for.
type outline struct {
	spec        *Spec
	doc         *markdown.Document
	entries     []entry
	prose       []passage // what is not part of a task
	checkpoints []*markdown.Block
	strayBoxes  []int // lines
}

// A passage is a block, with the heading that it stands under.
type passage struct {
	*markdown.Block
	heading string
}

func (theLoop) read(s *Spec, src []byte) {
	o := outline{spec: s, doc: markdown.Parse(src)}
	documentType := o.readFrontMatter()
	o.readBoxes()
	if len(o.entries) == 0 {
		o.readHeadings()
	}
	if len(o.entries) == 0 {
		o.reportNoTasks(documentType)
		return
	}
	for _, line := range o.strayBoxes {
		s.report(Warning, "ignored-box", line, `this box has no id, so it is not a task; to have it run, start it with one, as in "- [ ] 7. Title"`)
	}
	o.dropRepeats()
	for _, e := range o.entries {
		s.Tasks = append(s.Tasks, e.complete(s))
	}
	ids := indexTasks(s.Tasks)
	linkTasks(s, ids, o.entries, o.prose)
	s.Checkpoints = readCheckpoints(o.checkpoints, ids)
	s.checkStatedPath(o.prose, ids)
}

func (o *outline) readFrontMatter() (documentType string) {
	if o.doc.FrontMatter == "" {
		return ""
	}
	var front struct{ Type, Status string }
	if err := yaml.Unmarshal([]byte(o.doc.FrontMatter), &front); err != nil {
		o.spec.report(Warning, "front-matter", o.doc.FrontMatterLine, "the front matter is not valid YAML and is ignored (%s); mend or remove it",
			markdown.OneLine(yaml.FormatError(err, false, false)))
	}
	o.spec.Status = front.Status
	return front.Type
}

func (o *outline) readBoxes() {
	heading, group := "", ""
	for _, b := range o.doc.Blocks {
		switch {
		case b.Kind == markdown.Heading:
			heading = cleanTitle(b.Text)
			if group = heading; b.Level == 1 && o.spec.Title == "" {
				o.spec.Title, group = strings.TrimSpace(strings.TrimPrefix(heading, "Tasks:")), ""
			} else if plainSection.MatchString(heading) {
				group = ""
			}
		case commentary.MatchString(heading):
		case checkpoints.MatchString(heading) && !isTaskItem(b):
			o.checkpoints = append(o.checkpoints, b)
		default:
			o.readBlock(b, heading, group)
		}
	}
}

func (o *outline) readBlock(b *markdown.Block, heading, group string) {
	if e, ok := itemEntry(b); ok {
		e.Group, e.Text = group, withoutBox(o.doc.Lines(b.Line, b.End))
		o.entries = append(o.entries, e)
		o.reportNestedTasks(e, b)
		return
	}
	if hasBox(b) {
		o.strayBoxes = append(o.strayBoxes, b.Line)
	}
	o.prose = append(o.prose, passage{b, heading})
	for _, child := range b.Children {
		if b.Kind == markdown.Quote { // a quoted task is an example
			o.prose = append(o.prose, passage{child, heading})
		} else {
			o.readBlock(child, heading, group)
		}
	}
}

func hasBox(b *markdown.Block) bool {
	return b.Kind == markdown.Item && b.Children[0].Kind == markdown.Paragraph && box.MatchString(b.Children[0].Text)
}

func isTaskItem(b *markdown.Block) bool {
	_, ok := itemEntry(b)
	return ok
}

func itemEntry(b *markdown.Block) (entry, bool) {
	if !hasBox(b) {
		return entry{}, false
	}
	number := ""
	if b.Number > 0 {
		number = strconv.Itoa(b.Number)
	}
	return newEntry(b.Children[0], b.Children[1:], number)
}

// readHeadings takes headings such as "### T-1 — title" as tasks.
func (o *outline) readHeadings() {
	group := ""
	for i, b := range o.doc.Blocks {
		if b.Kind != markdown.Heading {
			continue
		}
		body := o.doc.Section(i)
		e, ok := newEntry(b, body, "")
		// Any document may number its sections; a task's heading says more.
		if ok && (e.boxed || len(e.fields) > 0 || strings.HasPrefix(strings.TrimLeft(b.Text, "*_"), "T")) {
			e.Group, e.Text = group, withoutBox(o.doc.SectionText(i))
			o.entries, o.strayBoxes = append(o.entries, e), nil
		} else if group = cleanTitle(b.Text); b.Level == 1 || plainSection.MatchString(group) {
			group = ""
		}
	}
}

func (o *outline) dropRepeats() {
	firstLine := make(map[string]int, len(o.entries))
	o.entries = slices.DeleteFunc(o.entries, func(e entry) bool {
		line, repeated := firstLine[e.ID]
		if repeated {
			o.spec.report(Error, "duplicate-id", e.Line, "the id %s is used again (first on line %d); give this task an id of its own", e.ID, line)
		} else {
			firstLine[e.ID] = e.Line
		}
		return repeated
	})
}

func (o *outline) reportNestedTasks(parent entry, item *markdown.Block) {
	for b := range markdown.Walk(item.Children) {
		if !hasBox(b) {
			continue
		}
		if e, ok := newEntry(b.Children[0], nil, ""); ok {
			o.spec.report(Warning, "nested-task", b.Line, "%s is indented under task %s, so it is a step of that task; move it to the margin to make it a task", e.ID, parent.ID)
		}
	}
}

func (o *outline) reportNoTasks(documentType string) {
	switch {
	case documentType != "" && documentType != "tasks":
		o.spec.report(Error, "no-tasks", 1, "no tasks: the front matter says that this is a %s document; name the %s beside it", documentType, taskDocument)
	case len(o.strayBoxes) > 0:
		o.spec.report(Error, "no-tasks", o.strayBoxes[0], `no tasks: no box has an id; number them, as in "- [ ] 1. Title"`)
	default:
		o.spec.report(Error, "no-tasks", 1, `no tasks; write each as a box with an id, as in "- [ ] 1. Title"`)
	}
}
