package specs

import (
	"regexp"

	"github.com/loop/loop/specs/internal/markdown"
)

var openSpec = &dialect{
	name:   "openspec",
	detect: detectOpenSpec,
	read:   readOpenSpec,
	companions: []companion{
		{"proposal.md", asContext},
		{"design.md", asContextDesign},
		{"specs/*/spec.md", asNamedRequirements},
		{testingDocument, asTestingPlan},
	},
	specFolders:   []string{"openspec/changes"},
	skipsCoverage: true,
}

func detectOpenSpec(d *document) evidence {
	c := d.stats()
	switch {
	case c.boxes == 0:
		return noEvidence
	case c.unnumbered():
		return byBoxes
	case d.inFolder("openspec"):
		return byFolder
	case 2*c.dotted > c.numbered && !c.hasDiagram:
		return byBoxes
	}
	return noEvidence
}

// readOpenSpec reads a change's tasks, which run in order. Where they have no ids, they are numbered by position.
func readOpenSpec(r *reader) {
	read := boxWithID
	if r.doc.stats().unnumbered() {
		read = func(l markdown.Line) (boxHead, bool) { return boxHead{title: l.Text}, true }
	}
	ls := listBoxes(r, read)
	ls.nest()
	ls.addTasks(nil)
	r.linkInOrder()
	ls.linkStated()
	r.normalizeEdges()
}

var namedRequirementHeading = regexp.MustCompile(`(?i)^requirement\s*[:：]\s*(.+)`)

// asNamedRequirements reads OpenSpec's requirements, which have names for ids. A task cites one by using its name.
func asNamedRequirements(c *companions, f companionFile) {
	doc := f.Parsed()
	r := requirements{path: f.path, text: map[string]string{}}
	for i, b := range doc.Blocks {
		if b.Kind != markdown.Heading || len(r.named) >= maxRange {
			continue
		}
		if m := namedRequirementHeading.FindStringSubmatch(cleanTitle(b.Text)); m != nil {
			r.text[m[1]] = doc.SectionText(i)
			r.named = append(r.named, m[1])
			r.titled = append(r.titled, Requirement{ID: m[1], Text: m[1], File: f.path, Line: b.Line})
		}
	}
	c.requirements = append(c.requirements, r)
	asContext(c, f)
}
