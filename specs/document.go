package specs

import (
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"github.com/loop/loop/specs/internal/markdown"
)

// A document is the content of a file, in the forms that readers need.
type document struct {
	*markdown.Document
	path  string
	text  string
	stats func() documentStats
}

func newDocument(path string, src []byte) *document {
	d := &document{Document: markdown.Scan(src), path: path, text: markdown.Decode(src)}
	d.stats = sync.OnceValue(d.computeStats)
	return d
}

// inFolder reports whether any folder on the document's path has the name.
func (d *document) inFolder(name string) bool {
	return strings.Contains("/"+filepath.ToSlash(d.path), "/"+name+"/")
}

// documentStats holds what several dialects need to know of a document, so that it is scanned only once.
type documentStats struct {
	boxes       int
	boxesWithID int
	bareBoxes   int  // These are the boxes at the margin that have no id.
	startsBare  bool // The first box has no id.

	// These describe only the first maxSampledBoxes boxes that have an id.
	numbered    int
	dotted      int  // These have an id like 1.2.
	padded      int  // These have an id like T001.
	hasGroups   bool // Some box is followed by one with an id under its own, as 1 is by 1.1.
	hasParallel bool // Some task is marked as parallel.
	lastID      string

	headingTasks   int  // These headings read like "Task 1: Title".
	paddedHeadings int  // These headings start with an id like T001.
	hasSteps       bool // Some line starts like "**Step 1:" or "Run:".

	fields    int // These lines have a field that the-loop reads.
	ownFields int // These have a field that the authors of other dialects never borrow.

	hasKiroMarks bool // The document has a block of waves, or a numbered task that is marked (P) or *.
	hasKiroHints bool // It has a heading or a field that is usual in Kiro.
	hasDiagram   bool // It has a diagram, or a section of checkpoints.
}

var (
	paddedID     = regexp.MustCompile(`^T\d{3}`)
	dependsField = regexp.MustCompile(`(?i)(?:^|[_*·.—] ?)(?:depends[ -](?:up)?on|blocked by|dependenc(?:y|ies)|deps)[_*]* ?[:：]`)
	ownField     = regexp.MustCompile(`(?i)(?:^|[_*·.—] ?)(?:kind|sub-task of|finding of)[_*]* ?[:：]|(?:^|\s)_test[_*]*[:：]`)
	kiroField    = regexp.MustCompile(`(?i)^[_*]*(?:boundary|depends)[_*]*[:：]`)
	kiroHint     = regexp.MustCompile(`(?i)^(?:[_*]*(?:` + requirementsWords + `)[_*]*[:：][_* ]*\d|implementation plan)`)
	stepLine     = regexp.MustCompile("^(?:\\*\\*\\pL+ \\d+(?:\\.\\d+)?[:：]|Run: `)")
)

// maxSampledBoxes is how many boxes are enough to tell a document's dialect.
const maxSampledBoxes = 500

func (d *document) computeStats() documentStats {
	var c documentStats
	for _, l := range d.LineByLine() {
		switch {
		case l.Kind == markdown.Fence:
			c.hasKiroMarks = c.hasKiroMarks || strings.Contains(l.Text, `"waves"`)
			c.hasDiagram = c.hasDiagram || l.Language == "mermaid"
		case l.Kind == markdown.Heading:
			c.countHeading(l)
		case isBox(l):
			c.countBox(l)
		}
		if l.Kind <= markdown.Item && c.numbered < maxSampledBoxes && strings.ContainsAny(l.Text, ":：") {
			c.countLabels(l)
		}
	}
	return c
}

func (c *documentStats) countHeading(l markdown.Line) {
	c.hasKiroHints = c.hasKiroHints || kiroHint.MatchString(l.Text)
	c.hasDiagram = c.hasDiagram || checkpointSection.MatchString(l.Text) || strings.Contains(l.Text, "DAG")
	if taskHeading.MatchString(l.Text) {
		c.headingTasks++
	} else if h := readPaddedHeading(l); h.id != "" {
		c.paddedHeadings++
		c.hasParallel = c.hasParallel || h.parallel
	}
}

func (c *documentStats) countBox(l markdown.Line) {
	h := readBoxHead(l)
	c.boxes++
	if h.id == "" {
		c.startsBare = c.startsBare || c.boxes == 1
		if l.Indent == 0 {
			c.bareBoxes++
		}
		return
	}
	c.boxesWithID++
	if c.numbered >= maxSampledBoxes {
		return
	}
	c.numbered++
	if parent := parentID(h.id); parent != "" {
		c.dotted++
		c.hasGroups = c.hasGroups || c.lastID == parent && !strings.Contains(parent, ".")
	}
	c.lastID = h.id
	if paddedID.MatchString(h.id) {
		c.padded++
	}
	c.hasParallel = c.hasParallel || h.parallel
	if h.parallel || h.optionalMark {
		c.hasKiroMarks = c.hasKiroMarks || isDigit(h.id[0])
	}
}

func (c *documentStats) countLabels(l markdown.Line) {
	if l.Kind != markdown.Heading && l.Indent == 0 && stepLine.MatchString(l.Text) {
		c.hasSteps = c.hasSteps || !taskHeading.MatchString(l.Text)
	}
	switch {
	case c.boxes+c.headingTasks+c.paddedHeadings == 0:
	case containsFold(l.Text, "kind", "task of", "finding of", "_test") && ownField.MatchString(l.Text):
		c.fields++
		c.ownFields++
	case containsFold(l.Text, "dep", "blocked") && dependsField.MatchString(l.Text):
		c.fields++
	case kiroField.MatchString(l.Text) || kiroHint.MatchString(l.Text):
		c.hasKiroHints = true
	}
}

// unnumbered reports whether the boxes have no ids, but for a few whose first word only looks like one.
func (c documentStats) unnumbered() bool {
	mostlyBare := c.startsBare && 2*c.boxesWithID < c.bareBoxes
	idsAreUsed := c.padded > 0 || c.fields > 0 || c.hasGroups
	return c.numbered == 0 || mostlyBare && !idsAreUsed
}
