package specs

import (
	"fmt"
	"slices"
	"strings"
)

// A dialect is one kind of task document. All that is particular to it is in one file.
type dialect struct {
	name    string
	aliases []string

	// detect returns how strongly a document speaks for the dialect.
	detect func(d *document) evidence
	// read fills in the spec's tasks, edges and checkpoints.
	read func(r *reader)
	// companions lists the documents that belong to a task document.
	companions []companion

	// Each of the specFolders, which are paths from the project's root, has a subfolder for each spec.
	specFolders []string
	// find, if set, returns the possible task documents that the dialect keeps elsewhere under a root.
	find func(root string) []string
	// If anyFileName is set, [Find] accepts a Markdown document that is not named tasks.md.
	anyFileName bool

	// tickMark is written into a box to tick it. The default is "x".
	tickMark string
	// A structured document is JSON or YAML, and has no checkboxes.
	structured bool
	// If noFrontMatter is set, a leading "---" is part of the document itself.
	noFrontMatter bool
	// If ignoresDocumentType is set, a document is read even if its front matter says that it is not a task document.
	ignoresDocumentType bool
	// If reportsStrayBoxes is set, read itself warns of the boxes that belong to no task.
	reportsStrayBoxes bool
	// If skipsCoverage is set, tasks need not name the requirements that they build.
	skipsCoverage bool
}

// A new dialect is a file that declares it, and a line here. Where the evidence for two is equal, the earlier one wins.
var dialects = []*dialect{
	theLoop,
	kiro,
	specKit,
	openSpec,
	taskMaster,
	headings,
	plainYAML,
	checklist,
}

// An evidence says how strongly a document speaks for a dialect.
type evidence int

// The levels of evidence, from the weakest to the strongest.
const (
	noEvidence  evidence = iota
	byBoxes              // The document has a list of boxes that the dialect can read.
	byLayout             // It is laid out as the dialect's documents usually are.
	byFolder             // It lies in the folder of the dialect's tool.
	byStructure          // Its tasks have the fields or the headings that the dialect expects.
	byMarks              // It has marks or wording that other dialects do not use.
	byIDs                // Most of its tasks have ids in a form that only the dialect uses.
	byFormat             // The file's format rules out the other dialects.
)

// detect returns the dialect with the strongest evidence, or the-loop if there is none for any.
func (d *document) detect() *dialect {
	best, strongest := theLoop, noEvidence
	for _, candidate := range dialects {
		if e := candidate.detect(d); e > strongest {
			best, strongest = candidate, e
		}
	}
	return best
}

// dialect returns the-loop for a name that is unknown.
func (s *Spec) dialect() *dialect {
	d, _ := dialectNamed(s.Dialect)
	return d
}

// Dialects returns the names that [Options] may give.
func Dialects() []string {
	var names []string
	for _, d := range dialects {
		names = append(names, d.name)
		names = append(names, d.aliases...)
	}
	return names
}

func dialectNamed(name string) (*dialect, error) {
	name = strings.ToLower(name)
	i := slices.IndexFunc(dialects, func(d *dialect) bool { return d.name == name || slices.Contains(d.aliases, name) })
	if i < 0 {
		return theLoop, fmt.Errorf("%q is not a dialect; use one of %s", name, strings.Join(Dialects(), ", "))
	}
	return dialects[i], nil
}
