package specs

import (
	"slices"
	"strings"

	"github.com/loop/loop/specs/internal/markdown"
)

// OwnDialect names loop's own dialect. Only its documents get findings, sub-tasks and comments written into them.
const OwnDialect = "the-loop"

var theLoop = &dialect{
	name:                OwnDialect,
	detect:              detectTheLoop,
	read:                readTheLoop,
	companions:          theLoopCompanions,
	specFolders:         []string{"docs/specs", "specs"},
	anyFileName:         true,
	ignoresDocumentType: true,
	reportsStrayBoxes:   true,
}

var theLoopCompanions = []companion{
	{"requirements.md", asRequirements},
	{"bugfix.md", asRequirements},
	{"design.md", asReferenceDesign},
	{testingDocument, asTestingPlan},
}

func detectTheLoop(d *document) evidence {
	c := d.stats()
	if c.unnumbered() {
		if hasNumberedTaskHeadings(d) {
			return byStructure
		}
		return noEvidence
	}
	mostHaveFields := 2*c.fields >= c.numbered
	isFlatList := c.dotted == 0 || !c.hasGroups && mostHaveFields
	if c.fields > 0 && isFlatList && !borrowsFields(d) {
		return byStructure
	}
	if c.hasDiagram && c.dotted == 0 && !d.inFolder(".kiro") {
		return byStructure
	}
	return noEvidence
}

// borrowsFields reports whether a document is another tool's list with a few dependency fields in it.
// In the-loop, a task that names no dependency has none, so reading such a list that way would lose its order.
func borrowsFields(d *document) bool {
	c := d.stats()
	if c.ownFields > 0 || 2*c.fields >= c.numbered || c.hasDiagram {
		return false
	}
	return c.hasKiroHints || d.inFolder(".kiro") || d.inFolder("openspec")
}

func hasNumberedTaskHeadings(d *document) bool {
	hasTaskID := func(l markdown.Line) bool {
		if l.Kind != markdown.Heading || readHead(l.Text).id == "" {
			return false
		}
		return d.stats().boxes == 0 || strings.HasPrefix(strings.TrimLeft(l.Text, "*_"), "T")
	}
	return slices.ContainsFunc(d.LineByLine(), hasTaskID) && len(taskHeadings(d.Parsed())) > 0
}

// readTheLoop reads the-loop's task documents: boxes or headings with ids, labelled fields, and a diagram.
func readTheLoop(r *reader) {
	s := r.spec
	o := outlineOf(r.doc.Parsed())
	s.Title = o.title
	if len(o.entries) == 0 {
		return
	}
	for _, line := range o.strayBoxes {
		s.report(Warning, "ignored-box", line, `this box is not a task; to have it run, write it as one, such as "- [ ] 7. Title"`)
	}
	for _, n := range o.nested {
		s.report(Warning, "nested-task", n.line,
			"%s is indented under task %s, so it is a step of that task; move it to the margin to make it a task", n.id, n.parent)
	}
	var entries []*entry
	firstLine := make(map[string]int, len(o.entries))
	for _, e := range o.entries {
		if line, repeated := firstLine[keyOf(e.ID)]; repeated {
			s.report(Error, "duplicate-id", e.Line, "the id %s is used again (first on line %d); give this task an id of its own", e.ID, line)
			continue
		}
		firstLine[keyOf(e.ID)] = e.Line
		// Most headings have no box, and brackets in a heading's title must not be ticked.
		if e.Boxed {
			e.marks = []doneMark{{line: e.Line}}
		}
		entries = append(entries, e)
	}
	r.completeAll(entries)
	ids := indexTasks(s.Tasks)
	linkTasks(r, ids, entries, o.prose)
	r.linkSubTasks(ids)
	r.readCheckpoints(o.checkpoints, ids)
	r.checkCriticalPath(o.prose, ids)
}
