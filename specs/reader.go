package specs

import (
	"fmt"

	"github.com/loop/loop/specs/internal/data"
	"github.com/loop/loop/specs/internal/markdown"
)

// A reader fills in a spec from its task document. It has what all dialects need to link and check their tasks.
type reader struct {
	spec *Spec
	doc  *document

	// edges counts the edges found so far, so that reading can stop at maxEdges.
	edges int
}

// read reads the tasks in a dialect, and reports the errors in the document.
func (r *reader) read(d *dialect) {
	s := r.spec
	otherType := ""
	if !d.noFrontMatter {
		otherType = r.readFrontMatter()
	}
	if otherType == "" || d.ignoresDocumentType || r.mayHaveTasks() {
		d.read(r)
	}
	r.checkSize()
	switch {
	case len(s.Tasks) == 0 && !s.Has(Error):
		r.reportNoTasks(otherType)
	case !d.structured && !d.reportsStrayBoxes:
		r.warnOfStrayBoxes()
	}
	for i := range s.Tasks {
		s.Tasks[i].takeChecks()
	}
	s.filterCommands(refuseHarm)
	r.checkCycles()
}

// mayHaveTasks reports whether the user named the dialect, or the document numbers its tasks.
func (r *reader) mayHaveTasks() bool {
	c := r.doc.stats()
	return !r.spec.Detected || c.numbered > 0 || c.headingTasks > 0
}

// readFrontMatter sets the spec's status. If the front matter gives the document a type other than "tasks", it returns that type.
// The other keys belong to other tools.
func (r *reader) readFrontMatter() (otherType string) {
	if r.doc.FrontMatter == "" {
		return ""
	}
	front, parseErr := data.YAML(r.doc.FrontMatter)
	if parseErr != nil {
		r.spec.report(Warning, "front-matter", r.doc.FrontMatterLine,
			"the front matter is ignored (%s); mend or remove it", markdown.OneLine(parseErr.Message))
	}
	r.spec.Status = front.Get("status").String()
	if documentType := front.Get("type").String(); documentType != "tasks" {
		return documentType
	}
	return ""
}

func (r *reader) reportNoTasks(otherType string) {
	s := r.spec
	draft := fmt.Sprintf(`have them written with "loop draft %s"`, s.Path)
	switch {
	case otherType != "":
		s.report(Error, "no-tasks", 1,
			"no tasks: the front matter says that this is a %s document; name the %s beside it, or %s", otherType, taskDocument, draft)
	case s.dialect().structured:
		s.report(Error, "no-tasks", 1, `no tasks; list them under "tasks", each with an "id" and a "title"`)
	case !s.Detected:
		s.report(Error, "no-tasks", 1, "no tasks in the dialect %s; name another, or none", s.Dialect)
	default:
		s.report(Error, "no-tasks", 1, `no tasks; write each as a box, as in "- [ ] 1. Title", or %s`, draft)
	}
}
